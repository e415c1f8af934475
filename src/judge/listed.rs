//! `listed-in`: the artifact names every gated path.

use std::collections::HashSet;

use super::case::Case;
use super::{Judge, View, remedy};
use crate::model::text::count;
use crate::model::{Change, Finding, Fix, RepoPath, Result, Rule};
use crate::policy::{Gate, same_spelling};

pub(super) fn judge(
    case: &mut Case<'_>,
    gate: &Gate,
    task: Option<&str>,
    changes: &[&Change],
) -> Result<()> {
    let (Some(section), Some(kind)) = (&gate.listed_in, &gate.artifact) else { return Ok(()) };
    // An agent cannot write a file and its listing in one step.
    if matches!(case.footing.moment, super::Moment::Edit) && is_open(case, kind, section) {
        return Ok(());
    }
    let before = case.commit.view_before();
    let view = if is_open(case, kind, section) { case.commit.view_after() } else { before };
    if let Some(finding) = case.judge.unlisted(gate, task, changes, view, before)? {
        case.refuse(Finding { fix: remedy::redo(case, &finding.fix), ..finding });
    }
    Ok(())
}

/// Whether this role may add to the list in the same commit. An approved list is read from
/// before the commit, like the approval itself.
fn is_open(case: &Case<'_>, kind: &str, section: &str) -> bool {
    let kind = &case.policy.artifacts[kind];
    let mut open = kind.sections.iter().filter(|(_, open)| {
        case.is_admin() || case.role().is_some_and(|role| open.by.admits(role))
    });
    !kind.needs_approval() || open.any(|(heading, _)| same_spelling(heading, section))
}

impl Judge<'_> {
    /// A deleted path may also be named `earlier`, since an index drops what is gone.
    pub(super) fn unlisted(
        &self,
        gate: &Gate,
        task: Option<&str>,
        changes: &[&Change],
        view: View<'_>,
        earlier: View<'_>,
    ) -> Result<Option<Finding>> {
        let (Some(section), Some(kind)) = (&gate.listed_in, &gate.artifact) else {
            return Ok(None);
        };
        let (now, files) = self.names(kind, section, task, view)?;
        let (before, _) = self.names(kind, section, task, earlier)?;
        let named = |change: &Change| {
            let path = change.path.as_bytes();
            now.contains(path) || change.new.is_none() && before.contains(path)
        };
        let unnamed =
            changes.iter().filter(|change| !named(change) && !files.contains(&change.path));
        let paths: Vec<RepoPath> = unnamed.map(|change| change.path.clone()).collect();
        let Some(file) = files.first().filter(|_| !paths.is_empty()) else { return Ok(None) };
        let place = if section.as_str() == "*" {
            file.to_string()
        } else {
            format!("\"{section}\" of {file}")
        };
        let message = format!("{place} does not name {}", count(paths.len(), "changed file"));
        let finding = Finding::new(
            Rule::Unlisted,
            message,
            Fix::new(format!("list each path in {place}, or leave it out")),
        );
        Ok(Some(finding.paths(paths).origin(self.policy.origin("gate", &gate.name))))
    }

    /// Each name, read both from the root and from the artifact's folder; and the artifacts.
    fn names(
        &self,
        kind: &str,
        section: &str,
        task: Option<&str>,
        view: View<'_>,
    ) -> Result<(HashSet<Vec<u8>>, Vec<RepoPath>)> {
        let (mut names, mut files) = (HashSet::new(), Vec::new());
        for (file, _) in self.standings(view, &self.subject(kind, task))? {
            let listed =
                self.document(&file)?.as_ref().as_ref().ok().and_then(|doc| doc.listed(section));
            let mut folder: Vec<&[u8]> = file.path.segments().collect();
            folder.pop();
            for name in listed.unwrap_or_default() {
                names.extend([resolve(Vec::new(), &name), resolve(folder.clone(), &name)]);
            }
            files.push(file.path);
        }
        Ok((names, files))
    }
}

fn resolve<'a>(mut segments: Vec<&'a [u8]>, name: &'a str) -> Vec<u8> {
    for segment in name.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment.as_bytes()),
        }
    }
    segments.join(&b'/')
}
