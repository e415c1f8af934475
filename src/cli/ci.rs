use super::{Format, Output};
use crate::checks;
use crate::git::Repo;
use crate::model::Result;
use crate::model::text::count;
use crate::stages::ci::{self, Asked};

/// Replay the verdicts on a range of commits, then run every check
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hooks ci\n  hooks ci --base origin/main --no-checks --format json"
)]
pub struct Args {
    /// Judge exactly BASE..HEAD, starting from the policy at BASE
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The last commit to judge [default: HEAD]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// The target branch [default: the default branch]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Judge the commits only
    #[arg(long)]
    no_checks: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, output: &Output) -> Result<u8> {
    output.use_format(args.format);
    let repo = Repo::open()?;
    let range = ci::range(&repo, &Asked { base: args.base, head: args.head, branch: args.branch })?;
    let options = checks::Options { no_cache: true, quiet: output.quiet, ..Default::default() };
    let (verdict, commits) = ci::replay(&repo, &range, (!args.no_checks).then_some(&options))?;
    Ok(output.verdict(&verdict, format!("passed: {}", count(commits, "commit"))))
}
