//! The paths that a section names.
//!
//! Lines are read as written, because Markdown would take `__init__.py` for emphasis.

use super::Markdown;

impl Markdown {
    pub fn listed(&self, section: &str) -> Option<Vec<String>> {
        let mut pieces = self.pieces([section]);
        pieces.retain(|(_, owner)| owner.is_some() || section == "*");
        if pieces.is_empty() {
            return self.front_matter.as_ref()?.listed(section);
        }
        let mut paths = Vec::new();
        let mut in_fence = false;
        for line in pieces.into_iter().flat_map(|(span, _)| self.visible[span].lines()) {
            let line = line.trim();
            if line.starts_with("```") || line.starts_with("~~~") {
                in_fence = !in_fence;
            } else {
                paths.extend(named(line, in_fence));
            }
        }
        let paths = paths.into_iter().map(|path| path.trim_start_matches("./").replace("\\_", "_"));
        Some(paths.filter(|path| path.contains(char::is_alphanumeric)).collect())
    }
}

fn named(line: &str, in_fence: bool) -> Vec<&str> {
    let item = item(line).or(in_fence.then_some(line));
    if let Some(path) = item.and_then(leading_name) {
        let rest = item.and_then(|item| item.split_once(path)).map_or("", |(_, rest)| rest);
        return [path].into_iter().chain(words(rest)).collect();
    }
    let mut paths = Vec::new();
    for (at, run) in line.split('`').enumerate() {
        if at % 2 == 0 {
            paths.extend(words(run));
        } else if !run.trim().contains(' ') || has_extension(run.trim()) {
            paths.push(without_position(run.trim()));
        }
    }
    paths
}

/// The text of a list item, or the first cell of a row.
fn item(line: &str) -> Option<&str> {
    if let Some(row) = line.strip_prefix('|') {
        return row.split('|').next().map(str::trim).filter(|cell| cell.contains('/'));
    }
    let (marker, rest) = line.split_once(' ')?;
    let number = marker.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u32>().is_ok());
    (number || matches!(marker, "-" | "*" | "+")).then_some(rest.trim())
}

/// A name that only its place marks as a path: `Makefile`, or one with spaces in it.
fn leading_name(item: &str) -> Option<&str> {
    let tail = [" (", " - ", " — ", " – ", " #"].iter().filter_map(|sign| item.find(sign)).min();
    let name = item[..tail.unwrap_or(item.len())].trim_end();
    let fits = match (name.split_once(' '), name.rsplit_once(' ')) {
        (Some((first, _)), Some((_, last))) => {
            first.contains('/') && !has_extension(first) && has_extension(last)
        }
        _ => name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_')),
    };
    (fits && !name.is_empty() && !item.contains('`') && !name.contains(',')).then_some(name)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split([' ', '\t', '|']).flat_map(|word| word.split("]("));
    let is_path = |word: &&str| word.contains('/') || has_extension(word);
    words.map(unwrapped).filter(is_path).filter(|word| !word.contains("://"))
}

fn has_extension(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.contains(char::is_alphabetic)
            && extension.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
    })
}

/// Drops the punctuation around a word, but not the brackets of `app/(shop)/[id]`.
fn unwrapped(word: &str) -> &str {
    let mut word = word.trim_end_matches([',', ';', ':', '.']).trim_matches(['"', '\'']);
    if let Some(bold) = word.strip_prefix("**").filter(|rest| !rest.starts_with('/')) {
        word = bold.trim_end_matches(['*', ':']);
    }
    for (open, close) in [('(', ')'), ('[', ']')] {
        let balance = word.matches(open).count().cmp(&word.matches(close).count());
        let is_wrapped = word.find(close) == Some(word.len().saturating_sub(1));
        if word.starts_with(open) && (balance.is_gt() || is_wrapped) {
            word = word[1..].trim_end_matches(close);
        } else if balance.is_lt() {
            word = word.strip_suffix(close).unwrap_or(word);
        }
    }
    without_position(word)
}

/// `src/a.rs:10-20` and `src/a.rs#L10` name `src/a.rs`.
fn without_position(path: &str) -> &str {
    let is_position = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || "L-,:".contains(c));
    path.split_once([':', '#']).filter(|(_, rest)| is_position(rest)).map_or(path, |(path, _)| path)
}
