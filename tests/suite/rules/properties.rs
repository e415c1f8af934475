use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::history::{GONE, History};

const PATHS: [&str; 3] = ["docs/plans/1.md", "docs/plans/2.md", "docs/plans/old/1.md"];
const STATES: [&str; 7] =
    ["Draft", "Approved", "approved ✅", "**Approved**", "Not Approved", "Approved?", "Rejected"];
const FROZEN: [&str; 3] =
    ["Build the form.", "Build the site.", "Build the form.\n\n## Extra\n\nAnd more."];
const ROLES: [&str; 5] = ["architect", "dev", "qa", "devops", "lead"];

/// A plan as the test knows it, apart from the reader: a state, a frozen text and open notes.
#[derive(Clone, Copy, Debug)]
struct Plan {
    state: usize,
    frozen: usize,
    notes: usize,
}

impl Plan {
    fn approved_text(self) -> Option<usize> {
        (1..=3).contains(&self.state).then_some(self.frozen)
    }

    fn text(self) -> String {
        let (state, frozen) = (STATES[self.state], FROZEN[self.frozen]);
        format!(
            "# Plan\n\nStatus: {state}\n\n## Goal\n\n{frozen}\n\n## QA Results\n\nStatus: {}\n",
            STATES[self.notes]
        )
    }
}

fn edits() -> impl Strategy<Value = Vec<(usize, Option<Plan>)>> {
    let plan = (0..STATES.len(), 0..FROZEN.len(), 0..2usize)
        .prop_map(|(state, frozen, notes)| Plan { state, frozen, notes });
    prop::collection::vec((0..PATHS.len(), prop::option::weighted(0.8, plan)), 1..3)
}

/// Each task's approved texts, once for every file that holds one.
fn approved(plans: &[Option<Plan>; 3]) -> Vec<(bool, usize)> {
    let texts = plans
        .iter()
        .enumerate()
        .filter_map(|(at, plan)| Some((at == 1, (*plan)?.approved_text()?)));
    texts.collect()
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_is_approved_or_rewritten_without_an_approver(
        attempts in prop::collection::vec((0..ROLES.len(), edits()), 1..30),
    ) {
        let policy = super::sections::policy().replace("docs/plans/{task}.md", "docs/plans/**/{task}.md");
        let mut history = History::new(&policy, &[]);
        let mut plans = [None; 3];
        for (role, edits) in attempts {
            let mut next = plans;
            edits.iter().for_each(|&(at, plan)| next[at] = plan);
            let texts = next.map(|plan| plan.map_or(GONE.into(), Plan::text));
            let files: Vec<_> = PATHS.into_iter().zip(texts.iter().map(String::as_str)).collect();
            let passed = history.by(ROLES[role], &files).0.is_empty();
            if ROLES[role] == "lead" {
                prop_assert!(passed, "the approver was refused {next:?}");
            } else if passed {
                let mut before = approved(&plans);
                for text in approved(&next) {
                    let kept = before.iter().position(|old| *old == text);
                    prop_assert!(kept.is_some(), "{} made {next:?} from {plans:?}", ROLES[role]);
                    before.swap_remove(kept.unwrap());
                }
            }
            if passed {
                plans = next;
            }
        }
        history.push("main").passes();
    }
}
