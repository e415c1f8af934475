use crate::fixture::{self, Fixture, source_file};
use crate::timing::{medians, row, table, time};

const COMMITS: usize = 10_000;
const FILES: usize = 5_000;

pub fn run(turns: usize) {
    let fixture = Fixture::with_files(FILES);
    let mut stream = "reset refs/heads/topic\nfrom refs/heads/main^0\n".to_owned();
    for n in 0..COMMITS {
        let files = (0..3).map(|k| (source_file((n * 37 + k * 1_201) % FILES), format!("{n}\n")));
        stream +=
            &fixture::commit("topic", &format!("feat: step {n}\n\nRole: dev\nTask: 1\n"), files);
    }
    fixture.import(&stream);
    fixture.sh("git repack -adfq");
    let commands = ["git log --raw main..topic", "hooks ci --no-checks --base main --head topic"];
    let costs = medians(turns, commands.len(), |at| time(fixture.words(commands[at]), 0));
    table("A replay of 10,000 commits with a gate", &["Command", "ms", "MB", "÷ git log"]);
    for (command, cost) in commands.iter().zip(&costs) {
        row(&[
            format!("`{command}`"),
            format!("{:.0}", cost.ms),
            format!("{:.0}", cost.mb),
            format!("{:.2}x", cost.ms / costs[0].ms),
        ]);
    }
}
