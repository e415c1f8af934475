use super::Output;
use crate::git::Repo;
use crate::install::{agents, shims};
use crate::model::Result;

/// Remove the hooks, and put back the ones that were there
///
/// The guard is taken out of coding agents' settings too. hooks.toml stays, and CI still
/// enforces it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hooks uninstall")]
pub struct Args {}

pub fn run(_args: Args, output: &Output) -> Result<u8> {
    let repo = Repo::open()?;
    let removed = shims::uninstall(&repo)?;
    output.note(if removed { "removed the hooks" } else { "the hooks were not installed" });
    agents::uninstall(repo.work_tree()?)?.iter().for_each(|line| output.note(line));
    Ok(0)
}
