use super::Output;
use crate::git::Repo;
use crate::install::init::{self, Source};
use crate::install::{doctor, templates};
use crate::model::{Error, Fix, Result};
use crate::policy::FILE;

/// Write a starter policy, hooks.toml
///
/// It makes you the admin, by your git email, drafts domains from the repository's folders, and
/// finds its lint, typecheck, test and build commands.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hooks init
  hooks init --template checks-only
  hooks init --from-codeowners --force")]
pub struct Args {
    /// The policy to start from [default: that of the framework in use, else team]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = names())]
    template: Option<String>,
    /// Take roles and domains from GitHub's CODEOWNERS file
    #[arg(long, conflicts_with = "template")]
    from_codeowners: bool,
    /// Replace the policy that is there; `hooks restore` brings it back
    #[arg(long)]
    force: bool,
}

fn names() -> Vec<&'static str> {
    templates::ALL.iter().map(|template| template.name).collect()
}

pub fn run(args: Args, output: &Output) -> Result<u8> {
    let repo = Repo::open()?;
    if !args.force && init::has_policy(&repo)? {
        return Err(Error::new(format!("{FILE} already exists"))
            .fix(Fix::new("edit it, or add --force to replace it and keep a backup")));
    }
    let source = match &args.template {
        Some(name) => Source::Template(templates::named(name)?),
        None if args.from_codeowners => Source::Codeowners,
        None => Source::Recognised,
    };
    init::draft(&repo, source)?.write(&repo)?.iter().for_each(|line| output.note(line));
    next(output, &["hooks install", &doctor::commit_policy()]);
    Ok(0)
}

pub(super) fn next(output: &Output, commands: &[&str]) {
    output.note(format!("\nnext, read {FILE}, then:"));
    commands.iter().for_each(|command| output.note(format!("        {command}")));
}
