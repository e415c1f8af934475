use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::validate::{Problem, known};
use super::{Event, List, Pattern, Scalar, Word};

/// One command of the quality gate.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// A shell command. `{files}` stands for the matching changed files.
    pub run: Word,
    /// Default: `push`. CI runs every check.
    pub on: Option<List<Event>>,
    /// Run only when one of these changed.
    #[serde(default)]
    pub paths: List<Pattern>,
    /// What the cached result depends on. Default: the whole tree.
    pub inputs: Option<List<Pattern>>,
    /// Checks that must pass first.
    #[serde(default)]
    pub needs: List<Word>,
    /// The folder to run in, from the root.
    pub dir: Option<Word>,
    /// Variables to set.
    #[serde(default)]
    pub env: IndexMap<String, Scalar>,
    /// Seconds, or a time such as `5m`.
    pub timeout: Option<Scalar>,
    /// A formatter: its changes go into the commit.
    #[serde(default)]
    pub fix: bool,
}

/// Prepares a scratch checkout for the checks.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// A shell command, such as `npm ci`.
    pub run: Word,
    /// It runs again when one of these changes.
    pub inputs: Option<List<Pattern>>,
}

impl Check {
    pub fn is_on(&self, event: Event) -> bool {
        self.on.as_ref().map_or(event == Event::Push, |events| events.contains(&event))
    }
}

pub(super) fn validate(checks: &IndexMap<Word, Check>) -> Result<(), Problem> {
    let mut needs = checks.values().flat_map(|check| check.needs.iter());
    needs.try_for_each(|name| known("check", name, checks.keys()))
}
