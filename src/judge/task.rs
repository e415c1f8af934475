//! A gated change belongs to a task.

use indexmap::IndexSet;

use super::case::Case;
use super::trailers::{self, Trailers};
use super::{View, remedy};
use crate::model::shell::quote;
use crate::model::text::{either, excerpt};
use crate::model::{Finding, Fix, RepoPath, Result, Rule};
use crate::policy::{Gate, Policy};

/// The tasks in a message's trailers or, with none there, those that it cites. A body may
/// mention other tasks in passing, so it counts only where the subject cites none.
pub fn named_in(policy: &Policy, message: &str) -> Vec<String> {
    let named = Trailers::read(message).names(trailers::TASK).into_iter();
    let named = named.filter(|named| named.exact || policy.tasks.is_id(named.name));
    let mut tasks: IndexSet<String> = named.map(|named| named.name.to_owned()).collect();
    for text in [message.trim_start().lines().next().unwrap_or_default(), message] {
        if tasks.is_empty() {
            tasks.extend(policy.tasks.cited(text));
        }
    }
    tasks.into_iter().collect()
}

/// Why a text cannot be a task's id, if it cannot.
pub fn malformed(policy: &Policy, task: &str) -> Option<Finding> {
    let form = match &policy.tasks.id {
        Some(id) => format!("use an id that matches {id}"),
        None => "use an id of letters, digits, dots and dashes, such as 1.2".into(),
    };
    let message = || format!("\"{}\" is not a task id", excerpt(task));
    let origin = policy.tasks.id.as_ref().map(|id| policy.origin("task id", id));
    (!policy.tasks.is_id(task))
        .then(|| Finding::new(Rule::Task, message(), Fix::new(form)).origin(origin))
}

pub(super) fn missing(policy: &Policy, gate: &Gate, paths: Vec<RepoPath>, fix: Fix) -> Finding {
    let message = format!("gate \"{}\" holds these changes, and they name no task", gate.name);
    Finding::new(Rule::Task, message, fix).paths(paths).origin(policy.origin("gate", &gate.name))
}

/// Names the tasks that the gate is open for, and gives the command where there is just one.
pub(super) fn how_to_name(case: &Case<'_>, gate: &Gate) -> Result<Fix> {
    if case.is_recorded() {
        return Ok(remedy::redo(case, &Fix::new("name the task with `hooks task ID`")));
    }
    Ok(match open_tasks(case, gate, case.commit.view_before())?.as_slice() {
        [] => Fix::new("name the task with `hooks task ID`, or in a `Task: ID` trailer"),
        [only] => Fix::new(format!("name the task; the gate is open for {only}"))
            .run(format!("hooks task {}", quote(only))),
        open => Fix::new(format!(
            "name the task with `hooks task ID`; the gate is open for {}",
            either(open)
        )),
    })
}

fn open_tasks(case: &Case<'_>, gate: &Gate, view: View<'_>) -> Result<Vec<String>> {
    // A hint is not worth reading thousands of files for.
    const MOST_READ: usize = 100;
    const MOST_NAMED: usize = 5;
    let Some(name) = &gate.artifact else { return Ok(Vec::new()) };
    let kind = &case.policy.artifacts[name];
    let files = case.judge.files(view, kind, None)?;
    let mut open = IndexSet::new();
    for file in files.iter().filter(|_| files.len() <= MOST_READ) {
        if let Some(task) = case.policy.tasks.of_artifact(kind, &file.path).flatten()
            && case.judge.applies(gate, Some(task), view)?
            && case.judge.block(gate, Some(task), view)?.is_none()
        {
            open.insert(task.to_owned());
        }
    }
    Ok(open.into_iter().take(MOST_NAMED).collect())
}
