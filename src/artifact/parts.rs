//! A file, taken apart into what an approval freezes and what stays open.
//!
//! Commits carry a digest of `fixed` for ever. A change to its definition voids their approvals.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Body, Document, Spot, span_of, wording};
use crate::policy::Artifact;

const STATE: &str = "<state>";
/// In characters. A longer remark on a state is content, and is frozen with the rest.
const LONGEST_VALUE: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    /// The text without its open sections, with `<state>` for each state and every box unticked.
    /// One blank line stands for whatever blank lines and rules precede a heading.
    pub fixed: String,
    /// Each of the policy's headings that the file has, with all of its text, headings included.
    pub sections: BTreeMap<String, String>,
    /// Whether each checkbox outside the open sections is ticked.
    pub boxes: Vec<bool>,
}

impl Document {
    /// `kinds` are all the kinds of artifact that this file is.
    pub fn parts(&self, kinds: &[&Artifact]) -> Parts {
        let headings = kinds.iter().flat_map(|kind| kind.sections.keys()).map(|key| key.as_str());
        let (pieces, boxes) = match &self.body {
            Body::Markdown(markdown) => (markdown.pieces(headings), &markdown.boxes[..]),
            Body::Data(_) => (vec![(0..self.text.len(), None)], &[][..]),
        };
        let spots = kinds.iter().flat_map(|kind| self.statements(kind));
        let states = spots.map(|spot| (self.changeable(&spot), STATE));
        let mut blanks: Vec<_> = states.chain(boxes.iter().map(|&at| (at..at + 1, " "))).collect();
        blanks.sort_by_key(|(span, _)| span.start);
        let mut blanks = blanks.into_iter().peekable();

        let mut parts =
            Parts { fixed: String::new(), sections: BTreeMap::new(), boxes: Vec::new() };
        for (piece, owner) in pieces {
            let is_inside = |(span, _): &(Range<usize>, &str)| span.end <= piece.end;
            let inside: Vec<_> = std::iter::from_fn(|| blanks.next_if(is_inside)).collect();
            if let Some(heading) = owner {
                append(parts.sections.entry(heading.to_owned()).or_default(), &self.text[piece]);
                continue;
            }
            let (mut blanked, mut done) = (String::new(), piece.start);
            for (span, blank) in inside {
                if span.start >= done {
                    blanked.extend([&self.text[done..span.start], blank]);
                    parts.boxes.extend((blank != STATE).then(|| self.text[span.clone()] != *" "));
                    done = span.end;
                }
            }
            append(&mut parts.fixed, &(blanked + &self.text[done..piece.end]));
        }
        parts
    }

    /// What may change with a state. HTML after it may not, as a tag could hide what follows.
    fn changeable(&self, spot: &Spot) -> Range<usize> {
        let room = &self.text[spot.room.clone()];
        let is_tag = |at: &usize| {
            room[at + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '!')
                && spot.syntax.is_none()
                && spot.room.start + at > spot.span.start
        };
        let tag = room.match_indices('<').map(|(at, _)| at).find(is_tag);
        let room = tag.map_or(room, |at| room[..at].trim_end());
        if room.chars().nth(LONGEST_VALUE).is_none() {
            return span_of(&self.text, room);
        }
        let (lead, name, _) = wording::split(&room[..room.floor_char_boundary(LONGEST_VALUE)]);
        spot.room.start..spot.room.start + lead.len() + name.len()
    }
}

/// Adds a piece without the blank lines and rules at its end, which belong to no section.
fn append(whole: &mut String, piece: &str) {
    let is_rule = |line: &str| {
        line.len() >= 3 && ['-', '*', '_'].iter().any(|&sign| line.chars().all(|c| c == sign))
    };
    let mut piece = piece.trim_end();
    while let Some((rest, _)) = piece.rsplit_once('\n').filter(|(_, last)| is_rule(last)) {
        piece = rest.trim_end();
    }
    if !piece.is_empty() {
        whole.extend([if whole.is_empty() { "" } else { "\n" }, piece, "\n"]);
    }
}
