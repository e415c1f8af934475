use super::Output;
use crate::git::Repo;
use crate::install::{init, shims, templates};
use crate::model::{Result, text};

/// Install the git hooks, beside any that are there
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, output: &Output) -> Result<u8> {
    let repo = Repo::open()?;
    if !init::has_policy(&repo)? {
        init::write(&repo, &templates::ALL[0], false)?;
        output.note("wrote hooks.toml");
    }
    let installed = shims::install(&repo)?;
    let dir = text::printable(installed.dir.as_os_str().as_encoded_bytes());
    output.note(format!("installed the hooks in {dir}"));
    if !installed.beside.is_empty() {
        output.note(format!("your own keep running: {}", installed.beside.join(", ")));
    }
    Ok(0)
}
