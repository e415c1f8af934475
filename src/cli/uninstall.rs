use super::Output;
use crate::git::Repo;
use crate::install::shims;
use crate::model::Result;

/// Remove the hooks, and put back the ones that were there
#[derive(clap::Args)]
#[command(after_help = "hooks.toml stays, and CI still enforces it.")]
pub struct Args {}

pub fn run(_args: Args, output: &Output) -> Result<u8> {
    let removed = shims::uninstall(&Repo::open()?)?;
    output.note(if removed { "removed the hooks" } else { "the hooks were not installed" });
    Ok(0)
}
