//! Conventional Commits, with the errors of commitlint's conventional configuration.

use super::case::{Case, Moment};
use super::{remedy, trailers};
use crate::model::shell::quote;
use crate::model::text::{either, excerpt, nearest};
use crate::model::{Finding, Fix, Rule};
use crate::policy::{MessageRules, Setting};

const TYPES: [&str; 11] =
    ["build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test"];
const LONGEST_LINE: usize = 100;

/// `kind(scope)!: subject`.
#[derive(Default)]
pub(super) struct Header<'m> {
    pub kind: &'m str,
    scope: &'m str,
    subject: &'m str,
}

impl<'m> Header<'m> {
    /// A line in another form has no type and no subject.
    pub fn of(message: &'m str) -> Self {
        Self::parse(first_line(message)).unwrap_or_default()
    }

    fn parse(line: &'m str) -> Option<Self> {
        let end = line.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
        let (kind, rest) = line.split_at(end);
        let after_colon = |text: &'m str| text.strip_prefix('!').unwrap_or(text).strip_prefix(": ");
        let Some(scoped) = rest.strip_prefix('(') else {
            return Some(Self { kind, scope: "", subject: after_colon(rest)? });
        };
        scoped.match_indices(')').find_map(|(at, _)| {
            Some(Self { kind, scope: &scoped[..at], subject: after_colon(&scoped[at + 1..])? })
        })
    }
}

fn first_line(message: &str) -> &str {
    message.lines().find(|line| !line.trim().is_empty()).unwrap_or_default()
}

pub(super) fn judge(case: &mut Case<'_>) {
    let rules = &case.policy.message;
    let Some(message) = case.commit.message.as_deref().filter(|_| rules.conventional) else {
        return;
    };
    let merge = case.commit.parents.len() > 1 && message.starts_with("Merge ");
    if merge
        || is_generated(first_line(message))
        || case.role().is_some_and(|role| rules.exempt.admits(role))
    {
        return;
    }
    let problems = problems(rules, message);
    if !problems.is_empty() {
        let summary = format!("the message is not a Conventional Commit: {}", problems.join("; "));
        let finding = Finding::new(Rule::Message, summary, fix(case, message));
        case.refuse(finding.detail(first_line(message)));
    }
}

/// Subjects that git, forges and release tools write.
fn is_generated(line: &str) -> bool {
    const STARTS: [&str; 13] = [
        "Merge pull request",
        "Merge branch ",
        "Merge tag ",
        "Merge remote-tracking branch",
        "Merged PR ",
        "Automatic merge",
        "Revert ",
        "revert ",
        "Reapply ",
        "reapply ",
        "amend!",
        "fixup!",
        "squash!",
    ];
    const PAIRS: [(&str, &str); 4] = [
        ("Merge ", " into "),
        ("Merged ", "in "),
        ("Merged ", "into "),
        ("Auto-merged ", " into "),
    ];
    STARTS.iter().any(|start| line.starts_with(start))
        || PAIRS
            .iter()
            .any(|(start, word)| line.strip_prefix(start).is_some_and(|rest| rest.contains(word)))
        || is_version(line)
}

fn is_version(line: &str) -> bool {
    let header = Header::parse(line).filter(|header| header.kind == "chore");
    let text = header.map_or(line, |header| header.subject).trim().to_lowercase();
    let (version, note) = text.split_once(' ').unwrap_or((&text, "[skip ci]"));
    let note = note.trim_matches(['[', ']', '(', ')', ' ']).replace('-', " ");
    let core = version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    matches!(note.as_str(), "skip ci" | "ci skip")
        && core.split('.').count() == 3
        && core.split('.').all(|number| number.parse::<u64>().is_ok())
}

fn types(rules: &MessageRules) -> Option<Vec<&str>> {
    match &rules.type_enum {
        Setting::Switch(on) => on.then(|| TYPES.to_vec()),
        Setting::Value(types) => Some(types.iter().map(String::as_str).collect()),
    }
}

/// A first line that these rules accept, for a commit that rolegate makes or suggests.
pub fn subject_line(rules: &MessageRules, summary: &str) -> String {
    let kind = types(rules)
        .filter(|types| !types.contains(&"docs"))
        .and_then(|types| types.first().copied());
    let scope = rules.scope_enum.first().map_or("artifacts", String::as_str);
    let scope = if rules.scope_empty { format!("({scope})") } else { String::new() };
    format!("{}{scope}: {summary}", kind.unwrap_or("docs"))
}

/// Each broken rule, under commitlint's name for it.
fn problems(rules: &MessageRules, message: &str) -> Vec<String> {
    let line = first_line(message);
    let Header { kind, scope, subject } = Header::of(message);
    let on = |rule: Option<bool>| rule != Some(false);
    let mut problems = Vec::new();
    let mut check = |broken: bool, name: &str, what: &str| {
        problems.extend(broken.then(|| format!("{what} ({name})")));
    };
    check(
        on(rules.header_trim) && line != line.trim(),
        "header-trim",
        "the first line has space around it",
    );
    check(on(rules.type_empty) && kind.is_empty(), "type-empty", "it does not start with `type: `");
    check(
        on(rules.type_case) && kind != kind.to_lowercase(),
        "type-case",
        "the type is not in lower case",
    );
    if let Some(types) = types(rules).filter(|types| !kind.is_empty() && !types.contains(&kind)) {
        check(true, "type-enum", &format!("\"{}\" is not {}", excerpt(kind), either(types)));
    }
    check(rules.scope_empty && scope.is_empty(), "scope-empty", "it has no scope");
    let listed = |scope: &str| rules.scope_enum.iter().any(|known| known == scope.trim());
    if !rules.scope_enum.is_empty()
        && !scope.is_empty()
        && !listed(scope)
        && !scope.split(['/', '\\', ',']).all(listed)
    {
        check(true, "scope-enum", &format!("the scope is not {}", either(rules.scope_enum.iter())));
    }
    check(
        on(rules.subject_empty) && subject.trim().is_empty(),
        "subject-empty",
        "no subject follows the type",
    );
    check(
        on(rules.subject_case) && subject.starts_with(char::is_uppercase),
        "subject-case",
        "the subject starts with a capital",
    );
    let full_stop = line.ends_with('.') && !line.ends_with("...");
    check(
        on(rules.subject_full_stop) && full_stop,
        "subject-full-stop",
        "the subject ends with a full stop",
    );

    let rest: Vec<&str> = message.trim_start().lines().skip(1).collect();
    let starts_footer =
        |line: &&str| line.starts_with("BREAKING CHANGE:") || trailers::split(line).is_some();
    let (body, footer) = rest.split_at(rest.iter().position(starts_footer).unwrap_or(rest.len()));
    for (name, limit, lines) in [
        ("header-max-length", &rules.header_max_length, &[line][..]),
        ("body-max-line-length", &rules.body_max_line_length, body),
        ("footer-max-line-length", &rules.footer_max_line_length, footer),
    ] {
        let limit = match *limit {
            Setting::Switch(on) => {
                if on {
                    LONGEST_LINE
                } else {
                    usize::MAX
                }
            }
            Setting::Value(limit) => limit,
        };
        let too_long =
            |text: &&str| text.encode_utf16().count() > limit && (*text == line || can_wrap(text));
        check(
            lines.iter().any(too_long),
            name,
            &format!("a line is longer than {limit} characters"),
        );
    }
    problems
}

/// A link cannot be wrapped, and neither can a trailer that the hooks wrote.
fn can_wrap(line: &str) -> bool {
    let ours = [trailers::ROLE, trailers::TASK, trailers::APPROVAL, trailers::REVIEWED];
    let stamped =
        trailers::split(line).is_some_and(|(key, _)| ours.iter().any(|own| key.starts_with(own)));
    !stamped && !line.contains("http://") && !line.contains("https://")
}

/// Offers the mended message where mending its first line is enough.
fn fix(case: &Case<'_>, message: &str) -> Fix {
    const MOST_LINES: usize = 8;
    let rules = &case.policy.message;
    let header = mend(rules, first_line(message).trim());
    let rest = message.trim_start().lines().skip(1).filter(|line| !line.trim().is_empty());
    let lines: Vec<&str> = [header.as_str()].into_iter().chain(rest).collect();
    let flags: Vec<String> = lines.iter().map(|line| format!("-m {}", quote(line))).collect();
    let mended = lines.len() <= MOST_LINES && problems(rules, &lines.join("\n\n")).is_empty();
    let advice = "write it as `type(scope): subject`";
    match (&case.footing.moment, case.role()) {
        (Moment::Staged { own_index: false, .. }, _)
            if mended && !case.commit.changes.is_empty() =>
        {
            Fix::new(format!("{advice}, for example"))
                .run(format!("git commit {}", flags.join(" ")))
        }
        (Moment::Recorded { .. }, role) => {
            let flags = if mended { flags.join(" ") } else { "--edit".into() };
            remedy::amend(case, advice, role.unwrap_or_default(), &flags)
        }
        _ if mended => Fix::new(format!("{advice}, for example `{header}`")),
        _ => Fix::new(format!("{advice}, and wrap long lines")),
    }
}

fn mend(rules: &MessageRules, line: &str) -> String {
    let Header { kind, subject, .. } =
        Header::parse(line).unwrap_or(Header { subject: line, ..Header::default() });
    let middle = line[kind.len()..line.len() - subject.len()].to_owned();
    let kind = if kind.is_empty() { "chore".into() } else { kind.to_lowercase() };
    let kind = types(rules).and_then(|types| nearest(&kind, types)).unwrap_or(&kind);
    let mut subject = subject.trim_end_matches('.').chars();
    let first: String = subject.next().into_iter().flat_map(char::to_lowercase).collect();
    format!("{kind}{}{first}{}", if middle.is_empty() { ": " } else { &middle }, subject.as_str())
}
