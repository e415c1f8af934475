use crate::fixture::Fixture;
use crate::peers;
use crate::timing::{medians, row, table};

pub fn run(turns: usize) {
    let peers = peers::on_path();
    let mut columns = vec!["Files".to_owned(), "rolegate".to_owned()];
    columns.extend(peers.iter().map(|peer| peer.title()));
    columns.push("Fastest peer ÷ rolegate".into());
    table("The hooks of one commit, in ms", &columns);
    for files in [1_000, 100_000] {
        let fixture = Fixture::with_files(files);
        let mut folders = vec![".git/hooks".to_owned()];
        folders.extend(peers.iter().map(|peer| peer.install(&fixture)));
        let costs = medians(turns, folders.len(), |tool| {
            fixture.stage(5);
            let cost = fixture.commit_hooks(&folders[tool]);
            fixture.commit_unhooked();
            cost
        });
        let fastest = costs[1..].iter().map(|cost| cost.ms).min_by(f64::total_cmp);
        let mut cells = vec![files.to_string()];
        cells.extend(costs.iter().map(|cost| format!("{:.1}", cost.ms)));
        cells.push(fastest.map_or("no peer".into(), |ms| format!("{:.1}x", ms / costs[0].ms)));
        row(&cells);
    }
}
