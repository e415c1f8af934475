//! What a written value means: `✅ **Done** (merged)` is Done, and `Done?` is nothing.
//!
//! A value is decoration, a name, and a tail that punctuation sets apart. Any other word beside
//! the name makes another name, so "Not Approved" needs no rule of its own.

use super::Value;
use crate::policy::Artifact;

/// Past this many bytes, or words of a tail, a value is commentary on something else.
const LONGEST_READ: usize = 1000;
const WORDS_READ: usize = 12;

const CROSSES: &[char] = &['❌', '❎', '✗', '✘', '✖', '🚫', '⛔', '👎', '☐', '⬜', '🔲'];
const QUESTIONS: &[char] = &['?', '¿', '？', '❓', '❔'];
const ALTERNATIVES: &[&str] = &["|", "\\|", "/", "->", "=>", "→", "⇒", "➡", "⟶", "or "];
/// Words that open a tail with no punctuation: "Approved by the lead".
const ATTRIBUTIONS: &[&str] = &["by", "on", "por", "em"];

/// Words in a tail that take the state back, or put a condition on it.
const DENIALS: &str = "not never false if unless once until when after but except maybe tbd todo \
    revoked withdrawn rescinded retracted rejected denied declined unapproved reverted superseded \
    cancelled canceled expired void obsolete condition conditional conditionally provisional \
    provisionally tentative tentatively subject proposed requested example placeholder \
    não nao revogado rejeitado revocado rechazado";
/// Words in a tail that say the state is still to come.
const DELAYS: &str = "pending awaiting awaits waiting needs requires required hold blocked \
    pendente pendiente aguardando aguarda esperando";
/// Waiting for one of these is the next step, and no doubt about this one.
const DELIVERIES: &str = "push merge deploy deployment release";
/// A state so named is unfinished by nature: "In Review (awaiting QA)" takes nothing back.
const UNFINISHED: &[&str] = &["review", "progress"];

/// As much of a value as can bear on a state.
pub(super) fn opening(value: &str) -> &str {
    &value[..value.floor_char_boundary(LONGEST_READ)]
}

/// The state that a value gives, under its name in the policy.
pub(super) fn state<'k>(value: &str, kind: &'k Artifact) -> Option<&'k str> {
    let value = opening(value).trim();
    if let Some(state) = kind.state(value) {
        return Some(state);
    }
    let (lead, name, tail) = split(value);
    let state = whole_state(value, kind).or_else(|| kind.state(name).filter(|_| is_apart(tail)))?;
    let harmless = !kind.approved.is_empty() && !kind.approved.has(state);
    let doubted = lead.contains(CROSSES) || lead.contains(QUESTIONS) || takes_back(name, tail);
    (!names_rival(tail, state, kind) && (harmless || !doubted)).then_some(state)
}

/// "Approved (Draft)" gives two states. "Done (approved by qa)" only tells how it got there.
fn names_rival(tail: &str, state: &str, kind: &Artifact) -> bool {
    let (_, name, rest) = split(tail.trim_start_matches(|c: char| !c.is_alphanumeric()));
    let is_history = |other| kind.approved.has(other) && rest.contains(char::is_alphanumeric);
    kind.state(name).is_some_and(|other| other != state && is_apart(rest) && !is_history(other))
}

/// The state that a value spells with nothing but decoration around it.
pub(super) fn whole_state<'k>(value: &str, kind: &'k Artifact) -> Option<&'k str> {
    kind.state(opening(value).trim_matches(is_decoration))
}

/// A value as its leading decoration, its name and the rest.
pub(super) fn split(value: &str) -> (&str, &str, &str) {
    let body = value.trim_start_matches(is_decoration);
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_');
    let run = &body[..body.find(|c| !in_name(c)).unwrap_or(body.len())];
    let mut words = run.split_inclusive(' ');
    let first = words.next().map_or(0, str::len);
    let more: usize = words.take_while(|word| !opens_tail(word.trim_end())).map(str::len).sum();
    let name = run[..first + more].trim_end_matches([' ', '_']);
    (&value[..value.len() - body.len()], name, &body[name.len()..])
}

fn opens_tail(word: &str) -> bool {
    let number = word.strip_prefix(['v', 'V']).unwrap_or(word);
    word.starts_with('-')
        || number.starts_with(|c: char| c.is_ascii_digit())
        || ATTRIBUTIONS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Emphasis, quotes and emoji.
fn is_decoration(c: char) -> bool {
    c.is_whitespace() || "*_`\"'".contains(c) || !(c.is_ascii() || c.is_alphanumeric())
}

/// Whether what follows a name is a remark, rather than more of a sentence or another choice.
fn is_apart(tail: &str) -> bool {
    let is_choice = |rest: &str| ALTERNATIVES.iter().any(|sign| rest.starts_with(sign));
    let decorated = tail.len() - tail.trim_start_matches(is_decoration).len();
    let mut starts = tail.char_indices().map(|(at, _)| at).take_while(|&at| at <= decorated);
    if starts.any(|at| is_choice(&tail[at..])) {
        return false;
    }
    let rest = tail.trim_start_matches(|c: char| c.is_whitespace() || "*_`\"'".contains(c));
    let word = rest.split(' ').next().unwrap_or_default();
    let is_stop = word.trim_end_matches(['*', '_']) == ".";
    rest.chars().next().is_none_or(|c| "()[],;:!@#+".contains(c) || is_decoration(c))
        || is_stop
        || opens_tail(word)
}

fn takes_back(name: &str, tail: &str) -> bool {
    let tail = tail.to_lowercase();
    let near: Vec<&str> = tail.split_whitespace().take(WORDS_READ).collect();
    let words = near.iter().flat_map(|word| word.split(|c: char| !c.is_alphanumeric() && c != '-'));
    let words: Vec<&str> = words.map(|w| w.trim_matches('-')).filter(|w| !w.is_empty()).collect();
    let has = |list: &str| list.split_whitespace().any(|word| words.contains(&word));
    let name = name.to_lowercase();
    near.iter().any(|word| word.contains(QUESTIONS) || word.contains(CROSSES))
        || matches!(words[..], ["no"] | ["no", "longer", ..])
        || has(DENIALS)
        || (has(DELAYS) && !has(DELIVERIES) && !UNFINISHED.iter().any(|word| name.contains(word)))
}

/// A scalar, unless it is a blank that a template left to be filled in.
pub(super) fn filled(value: &str) -> Value {
    let value = value.trim();
    let wrapped = |(open, close)| value.starts_with(open) && value.ends_with(close);
    let unfilled = [('{', '}'), ('[', ']'), ('<', '>')].into_iter().any(wrapped)
        || value.chars().all(|c| "_-.…—?".contains(c))
        || (value.contains(" | ") && !value.contains('\n'))
        || ["null", "tbd", "todo"].iter().any(|word| word.eq_ignore_ascii_case(value));
    if unfilled { Value::Missing } else { Value::Text(value.to_owned()) }
}

/// A value in Markdown, without its decoration or a remark that takes nothing back.
pub(super) fn cleaned(value: &str) -> Value {
    let remark = [" (", " — ", " – ", " - "].iter().filter_map(|sign| value.find(sign)).min();
    let (head, tail) = value.split_at(remark.unwrap_or(value.len()));
    let head = if takes_back(head, tail) { value } else { head };
    let bare = head.trim_matches(|c| is_decoration(c) && !QUESTIONS.contains(&c));
    filled(if bare.is_empty() { head.trim_matches(['*', '`', ' ']) } else { bare })
}
