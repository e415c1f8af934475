//! Walks a syntax tree in the order that a shell would run it.

use std::path::PathBuf;
use std::sync::Arc;

use brush_parser::ast::{
    AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList,
    IoFileRedirectKind, IoFileRedirectTarget, IoRedirect, Pipeline, RedirectList, SimpleCommand,
};
use brush_parser::{Parser, ParserOptions};

use super::words::{UNKNOWN, is_known};
use super::{Effect, Script, Step, Variables};
use crate::agents::edit::{Edit, How};

/// How often a command may hand text to another shell or program.
const DEEPEST: usize = 16;

#[derive(Default)]
pub struct Walker {
    pub script: Script,
    pub scope: Scope,
    /// The tags that the script has made so far.
    pub tags: Vec<String>,
    pub makes_repository: bool,
    depth: usize,
}

/// What a subshell gets a copy of.
#[derive(Clone, Default)]
pub struct Scope {
    pub folder: Option<PathBuf>,
    pub variables: Variables,
}

/// What a command prints, where its text tells.
#[derive(Clone, Default)]
pub enum Printed {
    Text(String),
    /// A file as some commit has it: the way to put a file back.
    Committed,
    #[default]
    Unknown,
}

impl Printed {
    pub fn text(text: String) -> Self {
        if is_known(&text) { Self::Text(text) } else { Self::Unknown }
    }
}

/// A file that a command's output goes to.
pub struct Sink {
    pub word: String,
    pub append: bool,
    pub takes_stdout: bool,
}

#[derive(Default)]
struct Streams {
    input: Printed,
    sinks: Vec<Sink>,
}

pub fn script(source: &str, folder: PathBuf) -> Script {
    let mut walker = Walker::default();
    walker.scope.folder = Some(folder);
    walker.source(source);
    walker.script
}

impl Walker {
    pub fn source(&mut self, source: &str) {
        self.deeper(|walker| {
            match Parser::new(source.as_bytes(), &ParserOptions::default()).parse_program() {
                Ok(program) => program.complete_commands.iter().for_each(|list| walker.list(list)),
                Err(_) => {
                    walker.script.acts = true;
                    walker.script.fires_hooks |= source.contains("git ");
                }
            }
        });
    }

    pub fn deeper<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == DEEPEST {
            self.script.acts = true;
            return T::default();
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    /// As in a subshell: a change of folder or of a variable ends with it.
    pub fn apart<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scope.clone();
        let result = walk(self);
        self.scope = scope;
        result
    }

    pub fn note(&mut self, effect: Effect) {
        let Scope { folder, variables } = self.scope.clone();
        self.script.steps.push(Step { effect, folder, variables });
    }

    pub fn set(&mut self, name: &str, value: &str) {
        Arc::make_mut(&mut self.scope.variables).insert(name.to_owned(), value.to_owned());
    }

    pub fn assign(&mut self, assignment: &str) {
        match assignment.split_once('=') {
            Some((name, _)) if name.ends_with('+') => self.set(name.trim_end_matches('+'), UNKNOWN),
            Some((name, value)) => self.set(name, value),
            None => {}
        }
    }

    fn list(&mut self, list: &CompoundList) {
        for item in &list.0 {
            self.pipeline(&item.0.first);
            for next in &item.0.additional {
                match next {
                    AndOr::And(pipeline) => self.pipeline(pipeline),
                    AndOr::Or(pipeline) => self.perhaps(|walker| walker.pipeline(pipeline)),
                }
            }
        }
    }

    /// Commands that may not run: whatever they change is unknown afterwards.
    fn perhaps(&mut self, walk: impl FnOnce(&mut Self)) {
        let after = self.apart(|walker| {
            walk(walker);
            walker.scope.clone()
        });
        if after.folder != self.scope.folder {
            self.scope.folder = None;
        }
        if !Arc::ptr_eq(&after.variables, &self.scope.variables) {
            for (name, value) in after.variables.iter() {
                if self.scope.variables.get(name) != Some(value) {
                    self.set(name, UNKNOWN);
                }
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        if let [only] = pipeline.seq.as_slice() {
            self.command(only, Printed::Unknown);
            return;
        }
        let mut piped = Printed::Unknown;
        for command in &pipeline.seq {
            piped = self.apart(|walker| walker.command(command, piped));
        }
    }

    fn command(&mut self, command: &Command, input: Printed) -> Printed {
        match command {
            Command::Simple(simple) => return self.simple(simple, input),
            Command::Compound(compound, redirects) => {
                self.redirect_all(redirects.as_ref());
                self.compound(compound);
            }
            Command::Function(function) => self.perhaps(|walker| walker.compound(&function.body.0)),
            Command::ExtendedTest(_, redirects) => self.redirect_all(redirects.as_ref()),
        }
        Printed::Unknown
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        let bodies: Vec<&CompoundList> = match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list),
            CompoundCommand::Subshell(shell) => {
                return self.apart(|walker| walker.list(&shell.list));
            }
            CompoundCommand::Coprocess(process) => {
                self.apart(|walker| walker.command(&process.body, Printed::Unknown));
                return;
            }
            CompoundCommand::Arithmetic(_) => return,
            CompoundCommand::ArithmeticForClause(clause) => vec![&clause.body.list],
            CompoundCommand::ForClause(clause) => {
                for word in clause.values.iter().flatten() {
                    self.value(&word.value);
                }
                self.set(&clause.variable_name, UNKNOWN);
                vec![&clause.body.list]
            }
            CompoundCommand::CaseClause(clause) => {
                clause.cases.iter().filter_map(|case| case.cmd.as_ref()).collect()
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition);
                let others = clause.elses.iter().flatten();
                let others = others.flat_map(|other| other.condition.iter().chain([&other.body]));
                [&clause.then].into_iter().chain(others).collect()
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0);
                vec![&clause.1.list]
            }
        };
        bodies.into_iter().for_each(|body| self.perhaps(|walker| walker.list(body)));
    }

    fn simple(&mut self, command: &SimpleCommand, input: Printed) -> Printed {
        let mut streams = Streams { input, sinks: Vec::new() };
        let (mut assignments, mut words) = (Vec::new(), Vec::new());
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.item(item, &mut assignments, &mut streams);
        }
        words.extend(command.word_or_name.iter().flat_map(|name| self.arguments(&name.value)));
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.item(item, &mut words, &mut streams);
        }
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let run = |walker: &mut Self| {
            assignments.iter().for_each(|assignment| walker.assign(assignment));
            walker.run(&words, &streams.input)
        };
        // Assignments before a program's name last only as long as it runs.
        let lasting = words.is_empty() || assignments.is_empty();
        let printed = if lasting { run(self) } else { self.apart(run) };
        self.write_to(&streams.sinks, &printed);
        printed
    }

    fn item(&mut self, item: &Item, words: &mut Vec<String>, streams: &mut Streams) {
        match item {
            Item::Word(word) => words.extend(self.arguments(&word.value)),
            Item::AssignmentWord(_, word) => words.push(self.value(&word.value)),
            Item::IoRedirect(redirect) => self.redirect(redirect, streams),
            Item::ProcessSubstitution(_, shell) => {
                self.apart(|walker| walker.list(&shell.list));
                words.push(UNKNOWN.to_owned());
            }
        }
    }

    fn redirect_all(&mut self, redirects: Option<&RedirectList>) {
        let mut streams = Streams::default();
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut streams);
        }
        self.write_to(&streams.sinks, &Printed::Unknown);
    }

    fn redirect(&mut self, redirect: &IoRedirect, streams: &mut Streams) {
        use IoFileRedirectKind::{Append, Clobber, Write};
        let (word, append, takes_stdout) = match redirect {
            IoRedirect::OutputAndError(word, append) => (word, *append, true),
            IoRedirect::File(
                fd,
                kind @ (Write | Append | Clobber),
                IoFileRedirectTarget::Filename(word),
            ) => (word, matches!(kind, Append), fd.is_none_or(|fd| fd == 1)),
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(_, shell)) => {
                return self.apart(|walker| walker.list(&shell.list));
            }
            IoRedirect::File(..) => return,
            IoRedirect::HereString(_, word) => {
                streams.input = Printed::text(self.value(&word.value) + "\n");
                return;
            }
            IoRedirect::HereDocument(_, here) => {
                let body = &here.doc.value;
                let expands = here.requires_expansion && body.contains(['$', '`', '\\']);
                streams.input =
                    Printed::text(if expands { self.here_document(body) } else { body.clone() });
                return;
            }
        };
        streams.sinks.push(Sink { word: self.value(&word.value), append, takes_stdout });
    }

    pub fn write_to(&mut self, sinks: &[Sink], printed: &Printed) {
        for sink in sinks.iter().filter(|sink| !sink.word.starts_with("/dev/")) {
            self.script.acts = true;
            let how = match printed {
                Printed::Committed if sink.takes_stdout && !sink.append => continue,
                Printed::Text(text) if sink.takes_stdout && sink.append => {
                    How::Append(text.clone())
                }
                Printed::Text(text) if sink.takes_stdout => How::Write(text.clone()),
                _ => How::Unknown,
            };
            if let Some(path) = self.path(&sink.word) {
                self.note(Effect::Edit(vec![Edit { path, how }]));
            }
        }
    }
}
