use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Output};
use crate::model::Result;
use crate::report;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hooks completions bash > ~/.local/share/bash-completion/completions/hooks
  hooks completions zsh > ~/.zfunc/_hooks
  hooks completions fish > ~/.config/fish/completions/hooks.fish")]
pub struct Args {
    /// The shell to complete for
    shell: Shell,
}

pub fn run(args: Args, _output: &Output) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "hooks", &mut script);
    report::out(script);
    Ok(0)
}
