use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Content, Id, Tree, check_depth, invalid};
use crate::artifact::Unreadable;

pub(super) fn read(tree: &mut Tree, text: &str, part: Range<usize>) -> Result<Id, Unreadable> {
    let table = DeTable::parse(&text[part.clone()]).map_err(|why| {
        invalid("TOML", why.message(), text, part.start + why.span().map_or(0, |span| span.start))
    })?;
    let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
    add(tree, part.start, &root, 0)
}

fn add(
    tree: &mut Tree,
    base: usize,
    value: &Spanned<DeValue>,
    depth: usize,
) -> Result<Id, Unreadable> {
    check_depth(depth)?;
    let mut child = |value| add(tree, base, value, depth + 1);
    let content = match value.get_ref() {
        DeValue::Table(table) => {
            let entries = table.iter().map(|(k, value)| Ok((k.to_string(), child(value)?)));
            Content::Table(entries.collect::<Result<_, Unreadable>>()?)
        }
        DeValue::Array(items) => Content::List(items.iter().map(child).collect::<Result<_, _>>()?),
        DeValue::String(text) => Content::Scalar(text.to_string()),
        DeValue::Integer(number) => Content::Scalar(number.to_string()),
        DeValue::Float(number) => Content::Scalar(number.to_string()),
        DeValue::Boolean(flag) => Content::Scalar(flag.to_string()),
        DeValue::Datetime(time) => Content::Scalar(time.to_string()),
    };
    tree.add(base + value.span().start..base + value.span().end, content)
}
