use super::Output;
use crate::git::Repo;
use crate::install::{agents, server, shims};
use crate::model::Result;

/// Remove the hooks, and put back the ones that were there
///
/// The guard is taken out of coding agents' settings too. hooks.toml stays, and CI still
/// enforces it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hooks uninstall")]
pub struct Args {
    /// Remove the hook that judges received pushes, as is done in any bare repository
    #[arg(long)]
    server: bool,
}

pub fn run(args: Args, output: &Output) -> Result<u8> {
    let repo = Repo::open()?;
    let on_server = args.server || repo.is_bare();
    let removed = if on_server { server::uninstall(&repo)? } else { shims::uninstall(&repo)? };
    output.note(if removed { "removed the hooks" } else { "the hooks were not installed" });
    if !on_server {
        agents::uninstall(repo.work_tree()?)?.iter().for_each(|line| output.note(line));
    }
    Ok(0)
}
