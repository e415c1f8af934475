//! YAML, from the parser's events.
//!
//! Agents often write YAML that is invalid far from the key that matters. Such a file is read
//! entry by entry, and only the entries that do not parse are lost.

use std::collections::HashMap;
use std::ops::Range;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::{Content, Id, Tree, check_depth, invalid};
use crate::artifact::{Unreadable, line_end, span_of};

/// How many levels of an invalid entry are searched for valid ones. Each parses the text again.
const SALVAGED_LEVELS: usize = 3;
const MOST_SALVAGED: usize = 20_000;

enum Failure {
    Syntax(String, usize),
    Limit(Unreadable),
}

pub(super) fn read(tree: &mut Tree, text: &str, part: Range<usize>) -> Result<Vec<Id>, Unreadable> {
    let (cause, offset) = match documents(tree, text, part.clone()) {
        Ok(roots) => return Ok(roots),
        Err(Failure::Limit(limit)) => return Err(limit),
        Err(Failure::Syntax(cause, offset)) => (cause, offset),
    };
    let entries = salvage(tree, text, part.clone(), SALVAGED_LEVELS)?;
    if entries.iter().all(|&(_, id)| matches!(tree.nodes[id].content, Content::Invalid)) {
        return Err(invalid("YAML", &cause, text, offset));
    }
    Ok(vec![tree.add(part, Content::Table(entries))?])
}

/// The plain key with which a line starts, and what follows its colon.
pub(in crate::artifact) fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let plain = key.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && key.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c));
    (plain && (rest.is_empty() || rest.starts_with([' ', '\t']))).then_some((key, rest))
}

fn is_blank(line: &str) -> bool {
    line.trim_start().chars().next().is_none_or(|first| first == '#')
}

/// Cuts a block at each of its own keys, and parses the pieces apart.
fn salvage(
    tree: &mut Tree,
    text: &str,
    part: Range<usize>,
    levels: usize,
) -> Result<Vec<(String, Id)>, Unreadable> {
    let lines = || text[part.clone()].lines().filter(|line| !is_blank(line));
    let indent_of = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let indent = lines().map(indent_of).min().unwrap_or(0);
    let is_cut = |line: &&str| key_of(&line[indent..]).is_some() || line.starts_with("---");
    let mut cuts = lines().filter(is_cut).take(MOST_SALVAGED + 1).peekable();
    let mut entries = Vec::new();
    while let Some(line) = cuts.next() {
        if tree.nodes.len() > MOST_SALVAGED {
            return Err(Unreadable("it is not valid YAML, and too long to read in parts".into()));
        }
        let end = cuts.peek().map_or(part.end, |next| span_of(text, next).start);
        let Some((key, rest)) = key_of(&line[indent..]) else {
            tree.add(span_of(text, line), Content::Null)?;
            continue;
        };
        let content = match documents(tree, text, span_of(text, line).start..end) {
            Ok(roots) => {
                entries.extend(roots.into_iter().flat_map(|root| entries_of(tree, root)));
                continue;
            }
            Err(Failure::Limit(limit)) => return Err(limit),
            Err(_) if levels > 1 && is_blank(rest) => {
                let inner = salvage(tree, text, span_of(text, line).end..end, levels - 1)?;
                if inner.is_empty() { Content::Invalid } else { Content::Table(inner) }
            }
            Err(_) => Content::Invalid,
        };
        entries.push((key.to_owned(), tree.add(span_of(text, rest.trim()), content)?));
    }
    Ok(entries)
}

fn entries_of(tree: &Tree, id: Id) -> Vec<(String, Id)> {
    match &tree.nodes[id].content {
        Content::Table(entries) => entries.clone(),
        _ => Vec::new(),
    }
}

fn documents(tree: &mut Tree, text: &str, part: Range<usize>) -> Result<Vec<Id>, Failure> {
    let known = tree.nodes.len();
    let mut cursor = Cursor { text: &text[..part.end], offset: part.start, line: 1, column: 0 };
    let mut builder =
        Builder { tree, text, open: Vec::new(), anchors: HashMap::new(), roots: Vec::new() };
    for event in Parser::new_from_str(&text[part]) {
        match event {
            Ok((event, span)) => {
                let span = cursor.seek(span.start)..cursor.seek(span.end);
                builder
                    .take(event, span.start..span.end.max(span.start))
                    .map_err(Failure::Limit)?;
            }
            Err(why) => {
                tree.nodes.truncate(known);
                return Err(Failure::Syntax(why.info().to_owned(), cursor.seek(*why.marker())));
            }
        }
    }
    Ok(builder.roots)
}

struct Builder<'a> {
    tree: &'a mut Tree,
    text: &'a str,
    /// The lists and tables being filled, each with the key that awaits its value.
    open: Vec<(Id, Option<Id>)>,
    anchors: HashMap<usize, Id>,
    roots: Vec<Id>,
}

impl Builder<'_> {
    fn take(&mut self, event: Event, mut span: Range<usize>) -> Result<(), Unreadable> {
        let (content, anchor) = match event {
            Event::Scalar(value, style, anchor, _) => {
                let plain = style == ScalarStyle::Plain;
                let unwritten =
                    value.is_empty() || (value == "~" && self.text[span.clone()] != *"~");
                span =
                    if plain && unwritten { self.after_key(span) } else { self.trim(span, style) };
                let null = plain && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                (if null { Content::Null } else { Content::Scalar(value.into_owned()) }, anchor)
            }
            Event::Alias(anchor) => {
                (self.anchors.get(&anchor).map_or(Content::Null, |&id| Content::Alias(id)), 0)
            }
            Event::SequenceStart(anchor, _) => (Content::List(Vec::new()), anchor),
            Event::MappingStart(anchor, _) => (Content::Table(Vec::new()), anchor),
            Event::SequenceEnd | Event::MappingEnd => {
                if let Some((id, _)) = self.open.pop().filter(|_| !span.is_empty()) {
                    self.tree.nodes[id].span.end = span.start + 1;
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        let opens = matches!(content, Content::List(_) | Content::Table(_));
        let id = self.tree.add(span, content)?;
        if anchor != 0 {
            self.anchors.insert(anchor, id);
        }
        self.attach(id);
        if opens {
            self.open.push((id, None));
        }
        check_depth(self.open.len())
    }

    fn attach(&mut self, id: Id) {
        let Some((parent, key)) = self.open.last_mut() else { return self.roots.push(id) };
        let name = key.take().map(|key| match &self.tree.nodes[key].content {
            Content::Scalar(name) => name.clone(),
            _ => String::new(),
        });
        match (&mut self.tree.nodes[*parent].content, name) {
            (Content::List(items), _) => items.push(id),
            (Content::Table(entries), Some(name)) => entries.push((name, id)),
            _ => *key = Some(id),
        }
    }

    /// The parser gives a value that is left out the position of whatever comes next.
    fn after_key(&self, span: Range<usize>) -> Range<usize> {
        let key = self.open.last().and_then(|(_, key)| *key);
        let rest = key.map(|key| self.text[self.tree.nodes[key].span.end..].trim_start());
        let rest = rest.and_then(|rest| rest.strip_prefix(':'));
        let at = rest.map_or(span.start, |rest| span_of(self.text, rest).start);
        at..at
    }

    /// The parser's span can run on past the closing quote, over a comment.
    fn trim(&self, span: Range<usize>, style: ScalarStyle) -> Range<usize> {
        let written = self.text[span.clone()].trim_end();
        let mut bytes = written.bytes().enumerate().skip(1).peekable();
        while let Some((at, byte)) = bytes.next() {
            match (style, byte) {
                (ScalarStyle::DoubleQuoted, b'\\') => drop(bytes.next()),
                (ScalarStyle::SingleQuoted, b'\'') if bytes.next_if(|n| n.1 == b'\'').is_some() => {
                }
                (ScalarStyle::DoubleQuoted, b'"') | (ScalarStyle::SingleQuoted, b'\'') => {
                    return span.start..span.start + at + 1;
                }
                _ => {}
            }
        }
        span_of(self.text, written)
    }
}

/// Turns the parser's lines and columns into byte offsets. Positions come nearly in order, so
/// walking from the last one is linear even on one long line.
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
    column: usize,
}

impl Cursor<'_> {
    fn seek(&mut self, to: Marker) -> usize {
        while self.line < to.line() && line_end(self.text, self.offset) < self.text.len() {
            self.offset = line_end(self.text, self.offset) + 1;
            (self.line, self.column) = (self.line + 1, 0);
        }
        if self.line != to.line() {
            return if self.line < to.line() { self.text.len() } else { self.offset };
        }
        while self.column > to.col() {
            self.offset = self.text.floor_char_boundary(self.offset - 1);
            self.column -= 1;
        }
        let ahead = self.text[self.offset..].chars().take(to.col() - self.column);
        for c in ahead.take_while(|&c| c != '\n') {
            self.offset += c.len_utf8();
            self.column += 1;
        }
        self.offset
    }
}
