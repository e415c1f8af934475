use super::{Format, Output};
use crate::env;
use crate::model::Result;
use crate::stages::Work;
use crate::stages::status::Status;

/// Show who you are, what you may touch, each gate's state and who acts next
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hooks status\n  hooks status --agent --format json")]
pub struct Args {
    /// Show the agents' status, from the person's terminal
    #[arg(long)]
    agent: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, output: &Output) -> Result<u8> {
    output.use_format(args.format);
    let (work, agent) = (Work::open()?, args.agent || env::inside_agent());
    let status = Status::of(&work, work.acting(agent)?, agent)?;
    output.answer(|| status.text(), || status.json());
    Ok(0)
}
