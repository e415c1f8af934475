//! A fix of the staged file, merged with the work tree's version of it.

use bstr::ByteSlice;
use git2::MergeFileInput;
use similar::Algorithm;

/// `None` at any conflict: taking one side of it could repeat a line that the formatter moved.
pub fn merge(base: &[u8], mine: &[u8], fixed: &[u8]) -> Option<Vec<u8>> {
    if base == mine {
        return Some(fixed.to_vec());
    }
    let [base, mine, fixed] = [base, mine, fixed].map(|content| {
        let mut input = MergeFileInput::new();
        input.content(content);
        input
    });
    let merged = git2::merge_file(&base, &mine, &fixed, None).ok()?;
    merged.is_automergeable().then(|| merged.content().to_vec())
}

/// The same where CRLF and LF count alike. Each line ends as it does in `mine`, and a new one as
/// its neighbour does.
pub fn merge_keeping_line_ends(base: &[u8], mine: &[u8], fixed: &[u8]) -> Option<Vec<u8>> {
    let [base, plain, fixed] = [base, mine, fixed].map(|text| text.replace("\r\n", "\n"));
    let merged = merge(&base, &plain, &fixed)?;
    let ends = mine.lines_with_terminator().filter(|line| line.ends_with(b"\n"));
    let has_return: Vec<bool> = ends.map(|line| line.ends_with(b"\r\n")).collect();
    let [before, after] = [&plain, &merged].map(|it| Vec::from_iter(it.lines_with_terminator()));
    let mut text = Vec::new();
    for edit in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
        let old = edit.old_range();
        for (at, line) in (old.start..).zip(&after[edit.new_range()]) {
            let model = at.min(old.end.min(has_return.len()).saturating_sub(1));
            match line.strip_suffix(b"\n").filter(|_| has_return.get(model) == Some(&true)) {
                Some(start) => text.extend([start, b"\r\n"].concat()),
                None => text.extend(*line),
            }
        }
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_lines_keep_their_ends_and_new_ones_follow_their_neighbours() {
        for (base, mine, fixed, expected) in [
            ("a\nb\n", "a\r\nb\r\nc", "0\n1\na\nb\n", Some("0\r\n1\r\na\r\nb\r\nc")),
            ("a\nb\nc\n", "a\r\nb\nc\r\nd\n", "x\ny\nb\nc\n", Some("x\r\ny\r\nb\nc\r\nd\n")),
            ("a\nb", "a\r\nb", "a\nb\n", Some("a\r\nb\r\n")),
            ("a\n", "b\r\n", "c\n", None),
        ] {
            let merged = merge_keeping_line_ends(base.as_ref(), mine.as_ref(), fixed.as_ref());
            assert_eq!(merged.as_deref().map(<[u8]>::as_bstr), expected.map(Into::into));
        }
    }
}
