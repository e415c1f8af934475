//! Commit time and replay give the same verdict on random plain commits.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{CONVENTIONAL, project};
use crate::support::Run;

const EDITS: [&str; 9] = [
    "echo x >>src/app.rs",
    "echo x >>src/a.test.ts",
    "rm -f tests/app.rs",
    "echo x >>README.md",
    "echo '# x' >>hooks.toml",
    "echo x >>docs/plans/1.md",
    "echo 'Status: Approved' >docs/plans/2.md",
    "echo 'Status: Draft' >docs/plans/1.md",
    "echo 'Status: Draft' >docs/plans/3.md",
];

fn message() -> impl Strategy<Value = String> {
    let subject = select(&["feat: x", "fix(a): y", "docs: z", "Stuff"][..]);
    let role = select(&["dev", "dev", "qa", "architect", "lead", "wizard"][..]);
    let task = select(&["", "Task: 1", "Task: 1", "Task: 2", "Task: 1, 3"][..]);
    (subject, role, task)
        .prop_map(|(subject, role, task)| format!("{subject}\n\nRole: {role}\n{task}"))
}

fn broken(run: &Run) -> BTreeSet<String> {
    let verdict = run.json();
    let findings = verdict["findings"].as_array().unwrap().iter();
    findings.map(|finding| format!("{} {}", finding["rule"], finding["path"])).collect()
}

#[test]
fn on_random_commits() {
    let s = project(CONVENTIONAL);
    let config = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let outcomes = std::cell::RefCell::new(BTreeSet::new());
    let commits = (subsequence(&EDITS[..], 1..=2), message());
    let agree = |(edits, message): (Vec<&str>, String)| {
        let stage = format!("git reset -q --hard main; {}; git add -A", edits.join("; "));
        let staged = broken(&s.sh(&format!("{stage}; hooks verify --format json -m '{message}'")));
        let passed = s.sh(&format!("git commit -qm '{message}'")).code == 0;
        let force =
            if passed { ":".into() } else { format!("git unhooked commit -qm '{message}'") };
        let replayed = broken(&s.sh(&format!("{force}; hooks ci --format json")));
        prop_assert_eq!(passed, replayed.is_empty());
        // A refused commit was never stamped, so replay also misses the digest of its approval.
        let unstamped = |finding: &&String| !passed && finding.starts_with("\"approval\"");
        prop_assert!(staged.is_subset(&replayed), "{staged:?} against {replayed:?}");
        prop_assert!(replayed.difference(&staged).all(|f| unstamped(&f)), "{replayed:?}");
        outcomes.borrow_mut().insert(passed);
        Ok(())
    };
    TestRunner::new(config).run(&commits, agree).unwrap();
    assert_eq!(outcomes.borrow().len(), 2, "both verdicts occur");
}
