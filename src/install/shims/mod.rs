//! The scripts through which git calls the hook programs, beside whatever hooks were there.
//!
//! They go into git's own hooks folder where git reads it, and else into a folder of ours
//! that stands in for the one `core.hooksPath` names. Either way, only the git folder changes.

mod in_place;
mod redirect;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::files;
use crate::env;
use crate::git::Repo;
use crate::model::{Result, shell};

pub const HOOKS: [&str; 4] = ["pre-commit", "prepare-commit-msg", "commit-msg", "pre-push"];

const SCRIPT: &str = include_str!("../../../hooks/shim.sh");
const MARK: &str = "# rolegate shim:";

pub struct Installed {
    pub dir: PathBuf,
    /// Hooks, or a folder of them, that were there before and keep running.
    pub beside: Vec<String>,
}

pub fn install(repo: &Repo) -> Result<Installed> {
    let root = repo.work_tree()?;
    let theirs = redirect::their_folder(repo, root)?;
    uninstall(repo)?;
    match theirs {
        Some(theirs) => redirect::install(repo, &theirs),
        None => in_place::install(repo.common_dir()),
    }
}

/// Puts back what was there, and says whether there was anything of ours.
pub fn uninstall(repo: &Repo) -> Result<bool> {
    Ok(in_place::uninstall(repo.common_dir())? | redirect::uninstall(repo)?)
}

/// The program for a hook sits beside the running one.
pub fn program(hook: &str) -> Result<PathBuf> {
    Ok(env::current_exe()?.with_file_name(format!("hooks-{hook}")))
}

fn is_shim(path: &Path) -> bool {
    files::mentions(path, MARK)
}

/// The shim of a hook that rolegate has no program for only passes the call on.
fn write(dir: &Path, hook: &str) -> Result<()> {
    let program = if HOOKS.contains(&hook) { program(hook)? } else { PathBuf::new() };
    let program = shell::quote(program.as_os_str().as_bytes());
    let script = SCRIPT.replace("{{hook}}", hook).replace("'{{program}}'", &program);
    files::write_script(&dir.join(hook), script)
}
