//! One run of the checks on one content: what it knows between waves, and its scratch checkout.

use std::collections::HashSet;
use std::path::Path;

use super::cache::{self, Passes, Stamps};
use super::job::{self, Job};
use super::log::Log;
use super::process::{Ended, Pool, Task};
use super::progress::{self, Progress};
use super::scratch::Scratch;
use super::{Content, Request, wave};
use crate::git::Repo;
use crate::git::content::View;
use crate::model::{Change, Finding, Result, text};
use crate::policy::{Policy, Setup};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    WorkTree,
    Scratch,
}

pub struct Gate<'a> {
    pub repo: &'a Repo,
    pub policy: &'a Policy,
    pub request: &'a Request<'a>,
    pub view: View<'a>,
    /// The request's changes, with the fixes made so far.
    pub changed: Option<Vec<Change>>,
    pub passes: Passes,
    pub progress: Progress,
    /// Checks that passed on the current content in this run, and where; `None` is the cache.
    pub passed: HashSet<(usize, Option<Place>)>,
    /// Checks that failed, or could not run because another did.
    pub failed: HashSet<usize>,
    pub findings: Vec<Finding>,
    pub scratch: Option<Scratch>,
    /// Whether the scratch checkout has the current content.
    pub is_filled: bool,
    /// A formatter undid all that was staged, so nothing is left to check.
    pub is_emptied: bool,
    setup_failed: bool,
}

impl<'a> Gate<'a> {
    pub fn new(repo: &'a Repo, policy: &'a Policy, request: &'a Request<'a>) -> Self {
        Self {
            repo,
            policy,
            request,
            view: View::new(repo, request.content),
            changed: None,
            passes: Passes::of(repo),
            progress: Progress::new(request.options.quiet),
            passed: HashSet::new(),
            failed: HashSet::new(),
            findings: Vec::new(),
            scratch: None,
            is_filled: false,
            is_emptied: false,
            setup_failed: false,
        }
    }

    pub fn run(mut self, waves: &[Vec<usize>]) -> Result<Vec<Finding>> {
        for checks in waves.iter().filter(|checks| !checks.is_empty()) {
            let was_disturbed = wave::run(&mut self, checks, None)?;
            if was_disturbed {
                wave::run(&mut self, checks, Some(Place::Scratch))?;
            }
        }
        self.findings.sort_by_key(|finding| finding.origin.as_ref().map(|origin| origin.line));
        Ok(self.findings)
    }

    pub fn changes(&self) -> Option<&[Change]> {
        self.changed.as_deref().or(self.request.changed)
    }

    pub fn has_given_up(&self) -> bool {
        self.is_emptied || (self.request.options.fail_fast && !self.findings.is_empty())
    }

    /// After a formatter has changed files, nothing known of them holds.
    pub fn look_again(&mut self) {
        self.view = View::new(self.repo, self.request.content);
    }

    /// The work tree, if it has what this check must see and the check can do no harm there.
    pub fn place(&self, job: &Job<'_>) -> Result<Place> {
        if self.request.content == Content::WorkTree {
            return Ok(Place::WorkTree);
        }
        // What `setup` makes, or refuses to make, is part of the verdict.
        let is_barred = job.check.fix
            || self.policy.setup.is_some()
            || self.request.options.in_scratch
            || self.repo.is_bare();
        let differs = is_barred
            || if job.covers_only_its_files() {
                !self.repo.unlike_on_disk(&job.files)?.is_empty()
            } else {
                self.view.differences()?.iter().any(|path| job.covers(path))
            };
        Ok(if differs { Place::Scratch } else { Place::WorkTree })
    }

    pub fn scratch_at(&self, place: Place) -> Option<&Scratch> {
        self.scratch.as_ref().filter(|_| place == Place::Scratch)
    }

    pub fn root(&self, place: Place) -> Result<&Path> {
        self.scratch_at(place).map_or_else(|| self.repo.root(), |scratch| Ok(scratch.root()))
    }

    pub fn stamps(&self, place: Place) -> Stamps {
        let own = || Stamps(self.repo.state().dir().join("stamps"));
        self.scratch_at(place).map_or_else(own, Scratch::stamps)
    }

    /// Says whether checks can run there, which they cannot if `setup` fails.
    pub fn prepare_scratch(&mut self) -> Result<bool> {
        if self.is_filled || self.setup_failed {
            return Ok(!self.setup_failed);
        }
        let mut scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => {
                let scratch = Scratch::open(self.repo, self.request.options.no_cache)?;
                let root = text::printable(scratch.root().as_os_str().as_encoded_bytes());
                self.progress.say(format_args!("checks: using the scratch checkout {root}"));
                scratch
            }
        };
        if scratch.fill(&self.view)? {
            // What needs these checks would not find their output.
            self.passed.retain(|(_, place)| *place != Some(Place::Scratch));
        }
        let failure = match &self.policy.setup {
            Some(setup) => self.set_up(setup, &mut scratch)?.map(|ended| (setup, ended)),
            None => scratch.borrow_packages().map(|()| None)?,
        };
        self.scratch = Some(scratch);
        self.is_filled = true;
        if let Some((setup, ended)) = failure {
            self.setup_failed = true;
            self.findings.extend(self.setup_finding(setup, &ended));
        }
        Ok(!self.setup_failed)
    }

    /// Gives the run, if it failed.
    fn set_up(&mut self, setup: &Setup, scratch: &mut Scratch) -> Result<Option<Ended>> {
        let key = cache::setup_key(self.repo, setup, scratch.checkout.files());
        if scratch.is_set_up(&key) {
            return Ok(None);
        }
        scratch.forget_setup();
        scratch.stamps().clear();
        // This sweeps away what the last setup made, unless git ignores it.
        scratch.fill(&self.view)?;
        let mut command = job::shell(&setup.run, scratch.root());
        scratch.prepare(&mut command);
        let mut pool = Pool::new()?;
        pool.start(Task {
            id: 0,
            title: "setup".to_owned(),
            commands: vec![command],
            timeout: setup.timeout.map(|timeout| timeout.0),
            log: Log::new(self.repo, "_setup", self.request.content),
            is_quick: false,
        });
        let ended = pool.next(&mut self.progress);
        drop(pool);
        if let Some(ended) = ended {
            let outcome = if ended.failure.is_some() { "failed" } else { "done" };
            self.progress.say(format_args!("setup: {outcome} in {}", progress::time(ended.time)));
            if ended.failure.is_some() {
                return Ok(Some(ended));
            }
        }
        scratch.record_setup(&key)?;
        // It may have rewritten a tracked file, such as a lock file.
        scratch.fill(&self.view)?;
        Ok(None)
    }
}
