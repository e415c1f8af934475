//! `cargo bench`: makes its own repositories, runs rolegate and its peers turn by turn, and prints
//! medians and ratios. `docs/performance.md` gives the method.

mod commands;
mod commit;
mod fixture;
mod peers;
mod replay;
mod scaling;
mod timing;

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Args {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// Turns for each measurement
    #[arg(long, default_value_t = 31)]
    turns: usize,
    /// Also time every command in a clone of this repository
    #[arg(long)]
    repo: Vec<PathBuf>,
    /// Time the programs in this folder, such as those of another release
    #[arg(long, default_value = env!("CARGO_BIN_EXE_hooks").trim_end_matches("hooks"))]
    programs: PathBuf,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// All the hooks of one commit, beside the peers that are on PATH
    Commit,
    /// 10,000 commits, beside `git log --raw`
    Replay,
    /// Each input at one size, and at ten times that
    Scaling,
    /// Every command and hook
    Commands,
}

static ARGS: LazyLock<Args> = LazyLock::new(Args::parse);

fn main() {
    let args = &*ARGS;
    let wanted = |part| args.parts.is_empty() || args.parts.contains(&part);
    // First, while this process is small: a child's peak memory starts from its parent's.
    if wanted(Part::Scaling) {
        scaling::run(args.turns.min(11));
    }
    if wanted(Part::Commit) {
        commit::run(args.turns);
    }
    if wanted(Part::Replay) {
        replay::run(args.turns.min(11));
    }
    if wanted(Part::Commands) {
        commands::run(args.turns.min(11), &args.repo);
    }
}
