//! Ways forward. They differ by the moment of the refusal, and none of them loses work.

use super::case::{Case, Moment};

use crate::model::shell::quote;
use crate::model::{Awaited, Fix, ObjectId, RepoPath};

/// The variable that declares the acting role.
pub const ROLE_VARIABLE: &str = "HOOKS_ROLE";

/// With more paths than this, a command reads them from `hooks verify`.
const MOST_PATHS: usize = 20;

/// Paths as git's arguments: never globs, and right from any folder.
pub fn pathspecs<'p>(paths: impl IntoIterator<Item = &'p RepoPath>, in_subfolder: bool) -> String {
    let spec = |path: &RepoPath| {
        let bytes = path.as_bytes();
        let special = bytes.starts_with(b":") || bytes.iter().any(|byte| b"*?[\\!^".contains(byte));
        let magic: &[u8] = match (in_subfolder, special) {
            (false, false) => b"",
            (true, false) => b":/",
            (_, true) => b":(top,literal)",
        };
        quote([magic, bytes].concat())
    };
    paths.into_iter().map(spec).collect::<Vec<_>>().join(" ")
}

/// `hooks approve` or `hooks reject`, for one artifact.
pub fn decide(verb: &str, subject: &Awaited) -> String {
    let task = subject.task.as_ref().map(|task| format!(" --task {}", quote(task)));
    format!("hooks {verb} {}{}", quote(&subject.kind), task.unwrap_or_default())
}

/// Takes paths out of the commit and leaves them in the work tree.
pub(super) fn leave_out(case: &Case<'_>, advice: &str, paths: &[RepoPath]) -> Fix {
    let commit = case.commit;
    let Moment::Staged { in_subfolder, own_index } = case.footing.moment else {
        return redo(case, &Fix::new(advice));
    };
    if paths.iter().any(|path| commit.is_conflicted(path)) {
        return unmerge(
            case,
            "keep the trunk's version of these, or leave this merge to their owner",
        );
    }
    let unstage = match (commit.before, commit.parents.len()) {
        (None, _) => "reset -q".into(),
        (Some(merged), 2..) => format!("restore --staged --source={}", merged.short()),
        _ => "restore --staged".to_owned(),
    };
    let command = if paths.len() <= MOST_PATHS {
        format!("git {unstage} -- {}", pathspecs(paths, in_subfolder))
    } else {
        let role = case
            .role()
            .map(|role| format!("{}={} ", ROLE_VARIABLE, quote(role)))
            .unwrap_or_default();
        format!(
            "{role}hooks verify --paths | git {unstage} --pathspec-from-file=- --pathspec-file-nul"
        )
    };
    if !own_index {
        return Fix::new(advice).run(command);
    }
    let fix = Fix::new(format!("{advice}; then commit without -a or paths"));
    let known = commit.changes.iter().filter(|change| change.old.is_some() && change.new.is_some());
    let stage = match known.count() {
        all if all == commit.changes.len() && all <= MOST_PATHS => {
            format!(
                "git add -u -- {}",
                pathspecs(commit.changes.iter().map(|c| &c.path), in_subfolder)
            )
        }
        // Git refuses to name a path whose deletion is staged already.
        _ => "git add -u".to_owned(),
    };
    fix.run(stage).run(command)
}

/// Before a commit is made, the fix is enough. Afterwards the commit must be opened up first.
pub(super) fn redo(case: &Case<'_>, fix: &Fix) -> Fix {
    let (Moment::Recorded { .. }, Some(id)) = (&case.footing.moment, case.commit.id) else {
        return fix.clone();
    };
    let (mut commands, rebasing) = stop_at(case, id);
    let again = if case.commit.parents.len() == 1 {
        commands.push(format!("git reset --soft {}^", id.short()));
        "this leaves the commit's changes staged, to commit again"
    } else {
        "make this commit again"
    };
    commands.extend(fix.commands.iter().cloned());
    let then = if rebasing { " before `git rebase --continue`" } else { "" };
    Fix { advice: format!("{}; {again}{then}", fix.advice), commands }
}

/// Rewrites a finished commit's message, and takes in nothing that happens to be staged.
pub(super) fn amend(case: &Case<'_>, advice: &str, role: &str, flags: &str) -> Fix {
    let Some(id) = case.commit.id else { return Fix::new(advice) };
    let (mut commands, rebasing) = stop_at(case, id);
    commands.push(format!("{}={} {AMEND} {flags}", ROLE_VARIABLE, quote(role)));
    commands.extend(rebasing.then(|| "git rebase --continue".to_owned()));
    Fix { advice: advice.to_owned(), commands }
}

pub(super) const AMEND: &str = "git commit --amend --only --allow-empty";

pub(super) fn unmerge(case: &Case<'_>, advice: &str) -> Fix {
    match case.footing.moment {
        Moment::Staged { .. } => Fix::new(advice).run("git merge --abort"),
        _ => redo(case, &Fix::new(advice)),
    }
}

pub(super) fn switch(moment: &Moment) -> Vec<String> {
    match moment {
        Moment::Recorded { elsewhere: Some(branch), .. } => {
            vec![format!("git switch {}", quote(branch))]
        }
        _ => Vec::new(),
    }
}

/// The commands that make a commit `HEAD`, and whether they leave a rebase under way.
fn stop_at(case: &Case<'_>, id: ObjectId) -> (Vec<String>, bool) {
    let mut commands = switch(&case.footing.moment);
    let buried = matches!(case.footing.moment, Moment::Recorded { tip, .. } if tip != id);
    if buried {
        let start = if case.commit.parents.is_empty() { "--root".into() } else { id.short() + "^" };
        // The list of steps abbreviates ids, to seven digits by default. `break` also works after
        // a merge, which `edit` does not; `G` adds the line for it in every sed.
        let script = format!("/^[pm][a-zC -]* {}/{{G;s/\\$/break/;}}", &id.short()[..7]);
        let editor = quote(format!("sed -i.orig \"{script}\""));
        commands.push(format!("git -c sequence.editor={editor} rebase -i --rebase-merges {start}"));
    }
    (commands, buried)
}
