use std::io::{BufRead, IsTerminal};

use serde_json::json;

use super::{Format, Output};
use crate::judge::remedy;
use crate::model::text::printable;
use crate::model::{Context, Error, Fix, Result, Verdict};
use crate::stages::Work;
use crate::stages::decide::{self, Decision, Prepared};
use crate::{env, report};

/// Approve an artifact and commit that file alone, or list what awaits a decision
///
/// On an artifact that is approved already, this reaffirms it.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hooks approve\n  hooks approve plan --task 7\n  hooks approve qa --task 1.2 --state CONCERNS --yes"
)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
}

// What `approve` and `reject` both take. A doc comment here would replace their own help.
#[derive(clap::Args)]
pub struct Flags {
    /// The kind of artifact, such as plan
    kind: Option<String>,
    /// Its task [default: this branch's]
    #[arg(long, value_name = "ID", requires = "kind")]
    task: Option<String>,
    /// The state to set, where the kind has several
    #[arg(long, requires = "kind")]
    state: Option<String>,
    /// Why; it goes into the commit's message
    #[arg(long, value_name = "TEXT", requires = "kind")]
    reason: Option<String>,
    /// Decide without being asked
    #[arg(long, short)]
    yes: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, output: &Output) -> Result<u8> {
    decide(args.flags, true, output)
}

pub fn decide(flags: Flags, approve: bool, output: &Output) -> Result<u8> {
    output.use_format(flags.format);
    let work = Work::open()?;
    let Some(kind) = flags.kind else { return list(&work, output) };
    let decision =
        Decision { kind, task: flags.task, approve, state: flags.state, reason: flags.reason };
    let prepared = match decision.prepare(&work)? {
        Ok(prepared) => prepared,
        Err(findings) => return Ok(output.verdict(&Verdict::refusing(findings), "")),
    };
    if !flags.yes && !std::io::stdin().is_terminal() {
        let command = remedy::decide(if approve { "approve" } else { "reject" }, &prepared.subject);
        return Err(Error::new("there is no terminal to ask on")
            .fix(Fix::new("read the artifact, then confirm").run(command + " --yes")));
    }
    if !(flags.yes && output.quiet) {
        show(&prepared);
    }
    if !flags.yes && !confirmed(&prepared)? {
        output.note("nothing was changed");
        return Ok(1);
    }
    prepared.commit(&work)?;
    Ok(output.verdict(&Verdict::default(), format!("committed: {}", prepared.summary)))
}

fn show(prepared: &Prepared) {
    for (path, text) in &prepared.shown {
        let lines: String = text
            .lines()
            .map(|line| format!("  | {}\n", printable(line.replace('\t', "    "))))
            .collect();
        report::err(format!("{path}\n{lines}"));
    }
}

fn confirmed(prepared: &Prepared) -> Result<bool> {
    report::err(format!("{}? [y/N] ", prepared.summary));
    let mut answer = String::new();
    std::io::stdin().lock().read_line(&mut answer).context(|| "cannot read the answer")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn list(work: &Work, output: &Output) -> Result<u8> {
    let role = match work.acting(env::inside_agent())? {
        Ok(role) => role,
        Err(finding) => return Ok(output.verdict(&Verdict::refusing(vec![*finding]), "")),
    };
    let waiting = decide::awaiting(work, role.as_deref())?;
    let text = || match waiting.is_empty() {
        true => format!("nothing awaits {}\n", role.as_deref().unwrap_or("you")),
        false => waiting
            .iter()
            .map(|(subject, why)| {
                format!("{}\n    {}\n", printable(why), remedy::decide("approve", subject))
            })
            .collect(),
    };
    let entries = waiting
        .iter()
        .map(|(subject, why)| json!({ "kind": subject.kind, "task": subject.task, "why": why }));
    output.answer(text, || json!({ "role": role, "awaiting": entries.collect::<Vec<_>>() }));
    Ok(0)
}
