//! `hooks audit`, on histories made through real git.

mod page;
mod record;
mod trial;
mod void;

use serde_json::Value;

use crate::support::{POLICY, Sandbox};

/// Shell functions. `by ROLE TASK SUBJECT` commits through the hooks, `past` without them, and
/// `plan TASK` writes a draft.
const VERBS: &str = r#"
by() { HOOKS_ROLE=$1 HOOKS_TASK=$2 git commit -qm "$3"; }
past() { git unhooked commit -qm "$3" --trailer "Role: $1" --trailer "Task: $2"; }
plan() { put "docs/plans/$1.md" 'Status: Draft'; by architect "$1" "plan $1"; }
approve() { hooks approve plan --task "$1" --yes -q; }
publish() { git unhooked push -q origin main; }
"#;

fn play(sandbox: &Sandbox, script: &str) {
    sandbox.ok(&format!("{VERBS}{script}"));
}

fn history(script: &str) -> Sandbox {
    let sandbox = Sandbox::with_policy(POLICY);
    play(&sandbox, script);
    sandbox
}

#[track_caller]
fn audit(sandbox: &Sandbox, flags: &str, code: i32) -> Value {
    sandbox.sh(&format!("hooks audit --format json {flags}")).exits(code).json()
}

/// The item of a list that has this value under this key.
#[track_caller]
fn find<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|item| item[key] == value);
    found.unwrap_or_else(|| panic!("no {key} {value} in {list:#}"))
}

/// Commits, approvals, exemptions, infractions and score.
#[track_caller]
fn figures(audit: &Value, of: &str, name: &str) -> [u64; 5] {
    let record = find(&audit[format!("{of}s")], of, name);
    ["commits", "approvals", "exemptions", "infractions", "score"]
        .map(|column| record[column].as_u64().unwrap())
}

fn void_subjects(audit: &Value) -> Vec<&str> {
    let void = audit["commits"].as_array().unwrap().iter().filter(|c| !c["void"].is_null());
    void.map(|commit| commit["subject"].as_str().unwrap()).collect()
}
