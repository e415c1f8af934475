//! JSON, through raw values, which are slices of the text and so give their own positions.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Content, Id, Tree, check_depth};
use crate::artifact::{Unreadable, span_of};

pub(super) fn read(tree: &mut Tree, text: &str, part: Range<usize>) -> Result<Id, Unreadable> {
    add(tree, text, parse(&text[part])?, 0)
}

fn add(tree: &mut Tree, text: &str, raw: &RawValue, depth: usize) -> Result<Id, Unreadable> {
    check_depth(depth)?;
    let source = raw.get();
    let mut child = |raw| add(tree, text, raw, depth + 1);
    let content = match source.as_bytes().first() {
        Some(b'{') => {
            let entries = parse::<Entries>(source)?.0.into_iter();
            let entries = entries.map(|(key, raw)| Ok((key, child(raw)?)));
            Content::Table(entries.collect::<Result<_, Unreadable>>()?)
        }
        Some(b'[') => {
            let items = parse::<Vec<&RawValue>>(source)?.into_iter();
            Content::List(items.map(child).collect::<Result<_, _>>()?)
        }
        Some(b'"') => Content::Scalar(parse(source)?),
        Some(b'n') => Content::Null,
        _ => Content::Scalar(source.to_owned()),
    };
    tree.add(span_of(text, source), content)
}

fn parse<'t, T: Deserialize<'t>>(source: &'t str) -> Result<T, Unreadable> {
    serde_json::from_str(source).map_err(|why| Unreadable(format!("it is not valid JSON: {why}")))
}

/// An object with its repeated keys, which a map would drop.
struct Entries<'t>(Vec<(String, &'t RawValue)>);

impl<'t> Deserialize<'t> for Entries<'t> {
    fn deserialize<D: Deserializer<'t>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self(Vec::new()))
    }
}

impl<'t> Visitor<'t> for Entries<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
