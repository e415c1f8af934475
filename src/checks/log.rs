//! A check's output: all of it on disk, and only its end in memory.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::cache;
use crate::git::Repo;
use crate::git::content::Content;

const TAIL_BYTES: usize = 32 << 10;
const TAIL_LINES: usize = 60;
/// A check that prints without end must not fill the disk.
const LARGEST_FILE: u64 = 4 << 30;
const MOST_FILES: usize = 64;
const MOST_BYTES: u64 = 1 << 30;

pub struct Log {
    path: PathBuf,
    /// Made at the first output. A log that cannot be written changes no verdict.
    file: Option<io::Result<File>>,
    length: u64,
    tail: Vec<u8>,
}

impl Log {
    /// One push can check several commits, and each keeps its log.
    pub fn new(repo: &Repo, name: &str, content: Content) -> Self {
        let name = match content {
            Content::Commit(commit) => format!("{name}.{}.log", commit.short()),
            _ => format!("{name}.log"),
        };
        let path = repo.state().dir().join("logs").join(name);
        let _ = fs::remove_file(&path);
        Self { path, file: None, length: 0, tail: Vec::new() }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        let file = self.file.get_or_insert_with(|| create(&self.path));
        self.length += bytes.len() as u64;
        if let Ok(open) = file
            && self.length <= LARGEST_FILE
            && let Err(cause) = open.write_all(bytes)
        {
            *file = Err(cause);
        }
        self.tail.extend(bytes);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
    }

    pub fn path(&self) -> Option<&Path> {
        matches!(self.file, Some(Ok(_))).then_some(&self.path)
    }

    /// The last lines, as a terminal would have left them.
    pub fn tail(&self) -> String {
        let text = String::from_utf8_lossy(&self.tail);
        let lines: Vec<&str> = text.trim_end().lines().collect();
        let shown = &lines[lines.len().saturating_sub(TAIL_LINES)..];
        let is_cut = shown.len() < lines.len() || self.length > self.tail.len() as u64;
        let mark = is_cut.then(|| "…".to_owned());
        mark.into_iter().chain(shown.iter().map(|line| plain(line))).collect::<Vec<_>>().join("\n")
    }
}

fn create(path: &Path) -> io::Result<File> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    cache::prune(folder, MOST_FILES, MOST_BYTES);
    File::create(path)
}

/// Without colour codes, and without what a carriage return wrote over.
fn plain(line: &str) -> String {
    let last = line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default();
    let mut pieces = last.split("\x1b[");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        text + piece.split_once(|c| ('@'..='~').contains(&c)).map_or("", |(_, rest)| rest)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn colours_and_overwritten_progress_are_dropped() {
        assert_eq!(super::plain("10%\r\x1b[2K\x1b[1;31merror\x1b[0m: é\r"), "error: é");
    }
}
