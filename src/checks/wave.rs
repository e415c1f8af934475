//! Checks that run side by side: where each runs, whether it must, and what its end means.

use std::collections::{BTreeMap, HashSet};

use super::gate::{Gate, Place};
use super::job::Job;
use super::log::Log;
use super::process::{Ended, Failure, Pool, Task};
use super::{Content, cache, fixes, plan, progress};
use crate::git::content::Drift;
use crate::model::{RepoPath, Result};

struct Step<'a> {
    job: Job<'a>,
    key: Option<String>,
    /// All that it waits for, directly or not, itself included.
    chain: HashSet<usize>,
    /// `None` while an earlier pass can stand for it.
    place: Option<Place>,
}

/// Says whether the work tree changed under a check, which must then run again elsewhere.
pub fn run(gate: &mut Gate<'_>, checks: &[usize], forced: Option<Place>) -> Result<bool> {
    if gate.has_given_up() {
        return Ok(false);
    }
    let mut steps = steps(gate, checks)?;
    for step in &mut steps {
        if !has_passed(gate, step) && !is_blocked(gate, step) {
            step.place = Some(forced.map_or_else(|| gate.place(&step.job), Ok)?);
        }
    }
    let own_places: Vec<_> = steps.iter().map(|step| step.place).collect();
    keep_together(&mut steps);
    let in_scratch = |step: &&Step<'_>| step.place == Some(Place::Scratch);
    if steps.iter().any(|step| in_scratch(&step)) && !gate.prepare_scratch()? {
        gate.failed.extend(steps.iter().filter(in_scratch).map(|step| step.job.id));
    }
    for (step, own_place) in steps.iter_mut().zip(own_places) {
        if own_place.is_none() && step.place.is_some_and(|it| has_passed_at(gate, step, it)) {
            step.place = None;
        }
    }
    schedule(gate, steps)
}

fn steps<'a>(gate: &Gate<'a>, checks: &[usize]) -> Result<Vec<Step<'a>>> {
    let mut steps = Vec::new();
    for &id in checks.iter().filter(|id| !gate.failed.contains(id)) {
        let Some(entry) = gate.policy.checks.get_index(id) else { continue };
        if let Some(job) = Job::new(id, entry, gate.changes(), &gate.view)? {
            let key = cache::key(gate.repo, gate.policy, &job, &gate.view)?;
            let chain = plan::with_needs(gate.policy, &[id]).into_iter().collect();
            steps.push(Step { job, key, chain, place: None });
        }
    }
    Ok(steps)
}

fn has_passed(gate: &Gate<'_>, step: &Step<'_>) -> bool {
    let places = [Place::WorkTree, Place::Scratch];
    places.iter().any(|&place| gate.passed.contains(&(step.job.id, Some(place))))
        || usable_key(gate, step).is_some_and(|key| gate.passes.has(key))
}

fn has_passed_at(gate: &Gate<'_>, step: &Step<'_>, place: Place) -> bool {
    gate.passed.contains(&(step.job.id, Some(place)))
        || usable_key(gate, step).is_some_and(|key| gate.stamps(place).has(step.job.name, key))
}

fn usable_key<'s>(gate: &Gate<'_>, step: &'s Step<'_>) -> Option<&'s str> {
    step.key.as_deref().filter(|_| !gate.request.options.no_cache)
}

fn is_blocked(gate: &Gate<'_>, step: &Step<'_>) -> bool {
    !step.chain.is_disjoint(&gate.failed)
}

/// A check may use what those it needs have built, so they all run in one place. That holds for
/// one that has passed before, too.
fn keep_together(steps: &mut [Step<'_>]) {
    let chains_at = |steps: &[Step<'_>], place| -> HashSet<usize> {
        let placed = steps.iter().filter(|step| step.place == Some(place));
        placed.flat_map(|step| step.chain.iter().copied()).collect()
    };
    loop {
        let moved = chains_at(steps, Place::Scratch);
        let mut must_move = steps.iter_mut().filter(|step| match step.place {
            Some(Place::Scratch) => false,
            Some(Place::WorkTree) => !step.chain.is_disjoint(&moved),
            None => moved.contains(&step.job.id),
        });
        let Some(step) = must_move.next() else { break };
        step.place = Some(Place::Scratch);
    }
    let needed = chains_at(steps, Place::WorkTree);
    for step in steps.iter_mut().filter(|step| needed.contains(&step.job.id)) {
        step.place = Some(Place::WorkTree);
    }
}

fn schedule(gate: &mut Gate<'_>, mut waiting: Vec<Step<'_>>) -> Result<bool> {
    let mut unfinished: HashSet<usize> = waiting.iter().map(|step| step.job.id).collect();
    let mut running = BTreeMap::new();
    let mut pool = Pool::new()?;
    let most = gate.request.options.jobs.unwrap_or_else(|| default_jobs(waiting.len()));
    loop {
        let is_ready = |step: &Step<'_>, unfinished: &HashSet<usize>| {
            step.chain.iter().all(|id| *id == step.job.id || !unfinished.contains(id))
        };
        while pool.count() < most.max(1)
            && !gate.has_given_up()
            && let Some(at) = waiting.iter().position(|step| is_ready(step, &unfinished))
        {
            let step = waiting.remove(at);
            match step.place.filter(|_| !is_blocked(gate, &step)) {
                Some(place) => {
                    pool.start(task(gate, &step.job, place)?);
                    running.insert(step.job.id, (step, place));
                }
                None => {
                    unfinished.remove(&step.job.id);
                    skip(gate, &step);
                }
            }
        }
        let Some(ended) = pool.next(&mut gate.progress) else { break };
        let Some((step, place)) = running.remove(&ended.id) else { continue };
        if conclude(gate, &step, place, &ended)? {
            unfinished.remove(&step.job.id);
        }
        if gate.has_given_up() {
            pool.cancel_all();
        }
    }
    Ok(!unfinished.is_empty())
}

/// Checks often wait rather than compute, so a small machine still runs several.
fn default_jobs(checks: usize) -> usize {
    const LEAST: usize = 4;
    if checks <= LEAST {
        return LEAST;
    }
    std::thread::available_parallelism().map_or(LEAST, |cores| cores.get().max(LEAST))
}

fn task(gate: &Gate<'_>, job: &Job<'_>, place: Place) -> Result<Task> {
    let scratch = gate.scratch_at(place);
    gate.stamps(place).remove(job.name);
    Ok(Task {
        id: job.id,
        title: format!("check {}", job.name),
        commands: job.commands(gate.root(place)?, |it| scratch.iter().for_each(|s| s.prepare(it))),
        timeout: job.check.timeout.map(|timeout| timeout.0),
        log: Log::new(gate.repo, job.name, gate.request.content),
        is_quick: job.covers_only_its_files() && !job.check.fix && scratch.is_none(),
    })
}

fn skip(gate: &mut Gate<'_>, step: &Step<'_>) {
    let Job { id, name, .. } = step.job;
    if is_blocked(gate, step) {
        let failed = step.chain.iter().filter(|it| **it != id && gate.failed.contains(it)).min();
        let cause = failed.and_then(|&it| gate.policy.checks.get_index(it));
        let cause = cause.map_or("setup", |(name, _)| name);
        gate.progress.say(format_args!("check {name}: skipped, as {cause} did not pass"));
        gate.failed.insert(id);
    } else if !gate.passed.iter().any(|(passed, _)| *passed == id) {
        gate.progress.say(format_args!("check {name}: passed (cached)"));
        gate.passed.insert((id, None));
    }
}

/// Says whether the result is about the content, as it is unless the work tree changed meanwhile.
fn conclude(gate: &mut Gate<'_>, step: &Step<'_>, place: Place, ended: &Ended) -> Result<bool> {
    let Job { id, name, check, .. } = step.job;
    if ended.failure == Some(Failure::Cancelled) {
        gate.progress.say(format_args!("check {name}: stopped"));
        return Ok(true);
    }
    let (drift, edited) = drift(gate, &step.job, place)?;
    let is_movable = place == Place::WorkTree && gate.request.content != Content::WorkTree;
    if drift == Drift::Changed && is_movable {
        gate.progress.say(format_args!("check {name}: its files changed while it ran"));
        return Ok(false);
    }
    let mut finding = gate.check_finding(&step.job, place, ended);
    if check.fix {
        if finding.is_none() && drift == Drift::Changed {
            finding = fixes::settle(gate, &step.job, &edited)?;
        }
        if drift != Drift::Steady {
            gate.look_again();
        }
        // Whatever else it changed there, the next check must not see it.
        gate.is_filled = false;
    }
    let outcome = if finding.is_some() { "failed" } else { "passed" };
    gate.progress.say(format_args!("check {name}: {outcome} in {}", progress::time(ended.time)));
    if let Some(finding) = finding {
        step.key.iter().for_each(|key| gate.passes.remove(key));
        gate.failed.insert(id);
        gate.findings.push(finding);
        return Ok(true);
    }
    gate.passed.insert((id, Some(place)));
    if let Some(key) = step.key.as_ref().filter(|_| drift == Drift::Steady) {
        gate.passes.add(key);
        gate.stamps(place).set(name, key);
    }
    Ok(true)
}

/// With the files that may have been changed, if that was in the scratch checkout.
fn drift(gate: &Gate<'_>, job: &Job<'_>, place: Place) -> Result<(Drift, Vec<RepoPath>)> {
    let mut edited = match (gate.scratch_at(place), job.covers_only_its_files()) {
        (None, true) => return Ok((gate.view.drift_of(&job.files)?, Vec::new())),
        (None, false) => return Ok((gate.view.drift_where(|path| job.covers(path))?, Vec::new())),
        // Nobody else edits there, so it matters only to the cache and to a formatter.
        (Some(_), true) if !job.check.fix => Vec::new(),
        (Some(scratch), true) => gate.repo.unlike_as_stored(scratch.root(), &job.files),
        (Some(scratch), false) => scratch.checkout.edited()?,
    };
    edited.retain(|path| job.check.fix || job.covers(path));
    Ok((if edited.is_empty() { Drift::Steady } else { Drift::Changed }, edited))
}
