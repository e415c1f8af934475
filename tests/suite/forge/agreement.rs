//! Push, CI and the server give one verdict on every commit of a random history.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Team;
use crate::support::Run;

const BRANCHES: [&str; 3] = ["main", "one", "two"];

/// Each runs on some branch, with `$other` another and `$n` the step's number. A subject says
/// whether the commit is lawful or stray wherever it ends up.
const STEPS: [&str; 11] = [
    "put tests/$n; done_as qa lawful",
    "put tests/shared $n; done_as qa lawful",
    "put tests/$n; done_as dev stray",
    "put tests/$n; git commit -qm stray",
    "as dev src/$n",
    "as lead hooks.toml \"# $n\"",
    "edit docs/plans/7.md s/Approved/Draft/; done_as architect",
    "begin $other; git checkout -q --theirs . || :; done_as dev",
    "begin $other; git checkout -q --ours . || :; done_as qa",
    "begin -s ours $other; done_as dev",
    "git rebase -q $other >/dev/null 2>&1 || git rebase --abort",
];

fn script(steps: &[(usize, usize, usize)]) -> String {
    let step = |(n, &(step, branch, offset)): (usize, &(usize, usize, usize))| {
        let (branch, other) = (BRANCHES[branch], BRANCHES[(branch + offset) % BRANCHES.len()]);
        format!("n={n}; other={other}; git switch -q {branch}; {}\n", STEPS[step])
    };
    steps.iter().enumerate().map(step).collect()
}

/// What was refused and in which commits, without the ways forward.
fn refusals(run: &Run) -> Vec<&str> {
    let lines = run.stderr.lines().map(|line| line.strip_prefix("remote: ").unwrap_or(line));
    let is_kept = |line: &&str| {
        let is_path = line.strip_prefix("    ").is_some_and(|rest| !rest.starts_with(' '));
        is_path || line.starts_with("refused[") || line.starts_with("  in:")
    };
    lines.map(str::trim_end).filter(is_kept).collect()
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(5), cases: 8, max_shrink_iters: 32, failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn push_ci_and_server_agree(steps in vec((0..STEPS.len(), 0..3usize, 1..3usize), 8..16)) {
        let team = Team::new();
        team.ok(&format!(
            "plan; as qa tests/shared; git branch one; git branch two\n{}
            git switch -q one; begin two; done_as qa; seed main; hooks install",
            script(&steps)
        ));
        let ci = team.sh("hooks ci");
        let push = team.sh("HOOKS_ROLE=devops git push --dry-run origin one");
        let server = team.sh("git push --no-verify origin one");
        for other in [&push, &server] {
            prop_assert_eq!((ci.code, refusals(&ci)), (other.code, refusals(other)), "{}{}", ci, other);
        }

        let verdict = team.sh("hooks ci --format json").json();
        let findings = verdict["findings"].as_array().unwrap().iter();
        let refused: BTreeSet<_> = findings.filter_map(|found| found["commit"].as_str()).collect();
        for line in team.ok("git log --format='%H %s' origin/main..").stdout.lines() {
            let (id, subject) = line.split_once(' ').unwrap();
            if subject != "work" {
                prop_assert_eq!(refused.contains(id), subject == "stray", "{}{}", line, ci);
            }
        }
    }
}
