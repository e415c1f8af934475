//! A change of role is the last easy moment to commit what the outgoing role wrote.

use super::{Edit, Work, hints};
use crate::judge::Objects;
use crate::model::text::count;
use crate::model::{Finding, Fix, RepoPath, Result, Rule};

impl Work {
    /// The refusal to leave a role that has uncommitted artifact changes. Only changes that the
    /// role could commit count: any other would leave no way out.
    pub fn unfinished(&self, role: &str) -> Result<Option<Finding>> {
        if self.policy.artifacts.is_empty() {
            return Ok(None);
        }
        let (judge, tree) = (self.judge(), self.tree()?);
        let mut paths: Vec<RepoPath> = Vec::new();
        for (path, _) in
            self.repo.uncommitted(&hints::folders(self.policy.artifacts.values()), false)?
        {
            if self.policy.kinds_of(&path).next().is_none() {
                continue;
            }
            let old =
                self.repo.at(tree, &path)?.map(|entry| judge.content(entry)).transpose()?.flatten();
            let edit = Edit { path: path.clone(), old, new: self.repo.read_file(&path)? };
            if edit.old != edit.new
                && self.judge_edit(Ok(Some(role.to_owned())), vec![edit])?.is_empty()
            {
                paths.push(path);
            }
        }
        if paths.is_empty() {
            return Ok(None);
        }
        let artifacts = count(paths.len(), "artifact");
        let commands = hints::commit_commands(
            self,
            &paths.iter().collect::<Vec<_>>(),
            &format!("update {artifacts}"),
            false,
        );
        let fix = Fix {
            advice: format!("commit as {role} before handing over"),
            commands: commands.into(),
        };
        let finding =
            Finding::new(Rule::Role, format!("{role} has uncommitted changes to {artifacts}"), fix);
        Ok(Some(Finding { role: Some(role.to_owned()), ..finding.paths(paths) }))
    }
}
