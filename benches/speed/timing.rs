use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

/// Wall time, and the peak memory of the largest process.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub ms: f64,
    pub mb: f64,
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |a, b| Self { ms: a.ms + b.ms, mb: a.mb.max(b.mb) })
    }
}

/// Runs a command that must end with this code: a tool that fails early would look fast.
#[expect(clippy::zombie_processes, reason = "wait4 reaps it, and also gives its memory")]
pub fn time(mut command: Command, code: i32) -> Cost {
    let mut errors = tempfile::tempfile().unwrap();
    command.stdout(Stdio::null()).stderr(errors.try_clone().unwrap());
    let start = Instant::now();
    let child = command.spawn().unwrap();
    let mut status = 0;
    // SAFETY: all zeros is a valid rusage, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    let ms = start.elapsed().as_secs_f64() * 1000.0;
    if !libc::WIFEXITED(status) || libc::WEXITSTATUS(status) != code {
        let mut text = String::new();
        errors.rewind().and_then(|()| errors.read_to_string(&mut text)).unwrap();
        panic!("{command:?} ended with status {status}:\n{text}");
    }
    let unit = if cfg!(target_os = "macos") { 1e6 } else { 1e3 };
    Cost { ms, mb: usage.ru_maxrss as f64 / unit }
}

/// Gives each contestant a turn in every round, so that a busy moment falls on all alike. The
/// first round warms the caches and is left out.
pub fn medians(turns: usize, contestants: usize, mut turn: impl FnMut(usize) -> Cost) -> Vec<Cost> {
    let mut costs = vec![Vec::new(); contestants];
    for round in 0..=turns {
        for at in (0..contestants).map(|at| (at + round) % contestants) {
            let cost = turn(at);
            costs[at].extend((round > 0).then_some(cost));
        }
    }
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let of = |costs: &Vec<Cost>| Cost {
        ms: median(costs.iter().map(|cost| cost.ms).collect()),
        mb: median(costs.iter().map(|cost| cost.mb).collect()),
    };
    costs.iter().map(of).collect()
}

/// Starts a Markdown table, ready to paste into the docs.
pub fn table(title: &str, columns: &[impl AsRef<str>]) {
    println!("\n## {title}\n");
    row(columns);
    println!("|{}", "---|".repeat(columns.len()));
}

pub fn row(cells: &[impl AsRef<str>]) {
    println!("| {} |", cells.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" | "));
}
