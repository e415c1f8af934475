use super::Output;
use crate::git::Repo;
use crate::install::{init, templates};
use crate::model::Result;

/// Write a starter policy, hooks.toml
#[derive(clap::Args)]
pub struct Args {
    /// The policy to start from
    #[arg(long, value_name = "NAME", default_value = "team")]
    template: String,
    /// Replace the policy that is there
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, output: &Output) -> Result<u8> {
    let template = templates::named(&args.template)?;
    init::write(&Repo::open()?, template, args.force)?;
    output.note(format!("wrote hooks.toml from the {} template", template.name));
    Ok(0)
}
