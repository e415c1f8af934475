//! One pass over the parser's events.

use std::cell::OnceCell;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::outline::{self, Section};
use super::{Fence, Line, Markdown, Shape};
use crate::artifact::data::Syntax;
use crate::artifact::{line_end, span_of};

/// HTML whose content is struck out, quoted or a sample.
const DISOWNING_TAGS: [&str; 5] = ["del", "s", "strike", "blockquote", "samp"];

/// Reads the text from `start`, which is past any front matter.
pub(super) fn scan(text: &str, start: usize) -> Markdown {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut scan = Scan { text, ..Scan::default() };
    scan.found.sections.push(Section::default());
    for (event, span) in Parser::new_ext(&text[start..], options).into_offset_iter() {
        scan.take(&event, start + span.start..start + span.end);
    }
    // A tag that is never closed hides only its line: `<s>` may be a placeholder.
    if let Some(from) = scan.disowned_from {
        scan.hidden.push(from..line_end(text, from));
    }
    scan.found.visible = without(text, scan.hidden);
    outline::arrange(&mut scan.found);
    scan.found
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a str,
    found: Markdown,
    quotes: usize,
    lists: usize,
    /// Whether the next inline event starts a line of prose.
    awaits_line: bool,
    /// Whether that line follows a break within a paragraph.
    broke_line: bool,
    in_heading: bool,
    /// Where the last line ended, whether it was kept or not.
    read_to: usize,
    /// The last line announced an example, which is the rest of its block or else the next one.
    example_next: bool,
    example_to: usize,
    block_end: usize,
    disowned_from: Option<usize>,
    hidden: Vec<Range<usize>>,
}

impl Scan<'_> {
    fn take(&mut self, event: &Event, span: Range<usize>) {
        match event {
            Event::Start(tag) => self.open(tag, span),
            Event::End(TagEnd::BlockQuote(_)) => self.quotes -= 1,
            Event::End(TagEnd::List(_)) => self.lists -= 1,
            Event::End(TagEnd::Heading(_)) => self.in_heading = false,
            Event::End(_) | Event::Rule | Event::Html(_) => {}
            Event::SoftBreak | Event::HardBreak => {
                (self.awaits_line, self.broke_line) = (!self.in_heading, !self.in_heading);
            }
            Event::TaskListMarker(_) => {
                self.found.boxes.push(span.end - 2);
                self.inline(span.end - 3);
            }
            Event::Code(_) => {
                self.inline(span.start);
                self.found.code_spans.push(span);
            }
            Event::InlineHtml(_) => {
                self.inline(span.start);
                self.html(span);
            }
            _ => self.inline(span.start),
        }
    }

    fn open(&mut self, tag: &Tag, span: Range<usize>) {
        match tag {
            Tag::Heading { level, .. } => self.heading(*level as usize, span),
            Tag::Paragraph => {
                self.block(&span);
                self.awaits_line = true;
            }
            Tag::Item => self.awaits_line = true,
            Tag::BlockQuote(_) => {
                self.block(&span);
                self.quotes += 1;
            }
            Tag::List(_) => {
                self.block(&span);
                self.lists += 1;
            }
            Tag::Table(_) => self.block(&span),
            Tag::TableHead => self.line(span.start, Shape::TableHead),
            Tag::TableRow => self.line(span.start, Shape::TableRow),
            Tag::TableCell => {}
            Tag::CodeBlock(kind) => {
                self.block(&span);
                self.fence(kind, span);
            }
            Tag::HtmlBlock => {
                self.awaits_line = false;
                self.html_block(span);
            }
            Tag::Strikethrough => {
                self.inline(span.start);
                self.hidden.push(span);
            }
            _ => self.inline(span.start),
        }
    }

    fn block(&mut self, span: &Range<usize>) {
        self.awaits_line = false;
        self.block_end = span.end;
        if std::mem::take(&mut self.example_next) {
            self.example_to = self.example_to.max(span.end);
        }
    }

    fn heading(&mut self, level: usize, span: Range<usize>) {
        let written = self.text[span.clone()].trim_end();
        let words = match written.rsplit_once('\n') {
            None => written.trim_start_matches('#').trim_end_matches('#').trim(),
            Some((words, rule)) if self.is_underlined(words, rule) => words.trim(),
            Some(_) => return self.open(&Tag::Paragraph, span),
        };
        (self.awaits_line, self.example_next, self.in_heading) = (false, false, true);
        if self.quotes + self.lists > 0 {
            return;
        }
        let start = self.text[..span.start].trim_end_matches([' ', '\t']).len();
        self.read_to = span.start + written.len();
        let (span, section) = (span_of(self.text, words), self.found.sections.len());
        self.found.sections.push(Section::new(start, level, span.clone()));
        self.found.lines.push(Line { span, section, shape: Shape::Heading, continues: false });
    }

    /// A rule typed right under a line makes it a heading, which its author seldom meant.
    fn is_underlined(&self, words: &str, rule: &str) -> bool {
        let follows_heading = self.found.lines.last().is_some_and(|l| l.shape == Shape::Heading);
        let is_prose = words.contains('\n') || words.contains(": ") || words.contains(":*");
        rule.contains('=')
            || !(is_prose || words.ends_with('.') || (follows_heading && rule.trim() == "---"))
    }

    fn inline(&mut self, start: usize) {
        if std::mem::take(&mut self.awaits_line) {
            self.line(start, Shape::Prose);
        }
    }

    fn line(&mut self, start: usize, shape: Shape) {
        let continues = std::mem::take(&mut self.broke_line);
        if start < self.read_to {
            return;
        }
        let span = start..line_end(self.text, start);
        self.read_to = span.end;
        if self.quotes > 0 || self.lists > 1 || start < self.example_to {
            return;
        }
        if outline::announces_example(&self.text[span.clone()]) {
            self.example_to = self.block_end;
            self.example_next = self.text[span.end..self.block_end.max(span.end)].trim().is_empty();
        }
        let section = self.found.sections.len() - 1;
        self.found.lines.push(Line { span, section, shape, continues });
    }

    fn fence(&mut self, kind: &CodeBlockKind, span: Range<usize>) {
        let CodeBlockKind::Fenced(info) = kind else { return };
        let Some(syntax) = info.split_whitespace().next().and_then(Syntax::named) else { return };
        let Some((_, inside)) = self.text[span.clone()].split_once('\n') else { return };
        let inside = inside.trim_end().trim_end_matches(['`', '~']);
        if self.quotes == 0 && span.start >= self.example_to {
            let (span, section) = (span_of(self.text, inside), self.found.sections.len() - 1);
            self.found.fences.push(Fence { span, section, syntax, tree: OnceCell::new() });
        }
    }

    /// Comments are hidden. The rest stays, as a list of files may sit in a `<details>` block.
    fn html_block(&mut self, span: Range<usize>) {
        let mut rest = &self.text[span];
        while let Some(start) = rest.find('<') {
            let close = if rest[start..].starts_with("<!--") { "-->" } else { ">" };
            let end = rest[start..].find(close).map_or(rest.len(), |at| start + at + close.len());
            self.html(span_of(self.text, &rest[start..end]));
            rest = &rest[end..];
        }
    }

    fn html(&mut self, span: Range<usize>) {
        let tag = self.text[span.clone()].trim_start_matches('<');
        let name = tag.trim_start_matches('/').split([' ', '>', '\n']).next().unwrap_or_default();
        if !DISOWNING_TAGS.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            self.hidden.push(span);
        } else if tag.starts_with('/') {
            let from = self.disowned_from.take().unwrap_or(span.start);
            self.hidden.push(from..span.end);
        } else {
            self.disowned_from.get_or_insert(span.start);
        }
    }
}

/// The text with spaces for every byte in the spans, line ends apart.
fn without(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.sort_by_key(|span| span.start);
    let mut visible = String::with_capacity(text.len());
    for span in spans {
        let start = span.start.max(visible.len());
        visible.push_str(&text[visible.len()..start]);
        let hidden = text[start..span.end.max(start)].bytes();
        visible.extend(hidden.map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
    }
    visible.push_str(&text[visible.len()..]);
    visible
}
