use serde_json::json;

use super::{Format, Output};
use crate::git::Repo;
use crate::install::backup::{self, Backup};
use crate::model::Result;

/// Bring back what `hooks init --force` replaced
///
/// What it replaces in turn becomes a new backup, so running it again undoes it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hooks restore
  hooks restore --list
  hooks restore 2")]
pub struct Args {
    /// Which backup [default: the newest]
    number: Option<usize>,
    /// List the backups, oldest first
    #[arg(long, conflicts_with = "number")]
    list: bool,
    /// How to print the list
    #[arg(long, value_enum, default_value_t, requires = "list")]
    format: Format,
}

pub fn run(args: Args, output: &Output) -> Result<u8> {
    output.use_format(args.format);
    let repo = Repo::open()?;
    if args.list {
        let backups = backup::list(&repo);
        let line = |backup: &Backup| format!("{}  {}\n", backup.number, names(backup).join(" "));
        let entry = |backup: &Backup| json!({ "number": backup.number, "files": names(backup) });
        output
            .answer(|| backups.iter().map(line).collect(), || backups.iter().map(entry).collect());
        return Ok(0);
    }
    let backup = backup::find(&repo, args.number)?;
    let replaced = backup.restore(&repo)?;
    output.note(format!("restored {} from backup {}", names(&backup).join(", "), backup.number));
    if let Some(replaced) = replaced {
        output.note(format!("what was there is now backup {}", replaced.number));
    }
    Ok(0)
}

fn names(backup: &Backup) -> Vec<String> {
    backup.paths().iter().map(|path| path.display().to_string()).collect()
}
