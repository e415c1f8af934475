//! Bytes → a policy, or an error that shows the line.

use std::ops::Range;

use super::validate::{self, Problem};
use super::{FILE, Policy};
use crate::model::{Error, Fix, Result, text};

/// A policy of a thousand domains takes about 100 KB.
const LARGEST: usize = 4 << 20;

impl Policy {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > LARGEST {
            return Err(Error::new(format!("{FILE} is larger than 4 MiB")));
        }
        let source = str::from_utf8(bytes).map_err(|cause| {
            Error::new(format!("{FILE} is not UTF-8 text"))
                .detail(cause.to_string())
                .fix(Fix::new("save it as UTF-8"))
        })?;
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        let mut policy: Self =
            toml::from_str(source).map_err(|error| show(source, syntax_problem(&error)))?;
        policy.line_ends = source.match_indices('\n').map(|(at, _)| at).collect();
        validate::resolve(&mut policy).map_err(|problem| show(source, problem))?;
        Ok(policy)
    }
}

/// Serde words it "unknown field `a`, expected one of `b`, `c`", and gives the names no other way.
fn syntax_problem(error: &toml::de::Error) -> Problem {
    let message = error.message();
    let offset = error.span().map(|span: Range<usize>| span.start);
    let what = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find_map(|(start, what)| message.starts_with(start).then_some(what));
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (what, quoted.next()) {
        (Some(what), Some(name)) => Problem { offset, ..Problem::unknown(what, name, quoted) },
        _ => Problem {
            offset,
            message: message.replace("missing field", "missing key"),
            advice: None,
        },
    }
}

fn show(source: &str, problem: Problem) -> Error {
    let message = text::printable(&problem.message);
    let error = match problem.offset.and_then(|offset| source.get(..offset)) {
        None => Error::new(format!("{FILE}: {message}")),
        Some(before) => {
            let start = before.rfind('\n').map_or(0, |end| end + 1);
            let number = before.matches('\n').count() + 1;
            let line = text::excerpt(source[start..].lines().next().unwrap_or_default());
            let gutter = number.to_string().len();
            let column = text::excerpt(&before[start..]).chars().count();
            Error::new(format!("{FILE}:{number}: {message}"))
                .detail(format!("{number} | {line}\n{:gutter$} | {:column$}^", "", ""))
        }
    };
    error.fix(Fix::new(problem.advice.unwrap_or_else(|| format!("correct {FILE}"))))
}
