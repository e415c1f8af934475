//! Running commands side by side, from one thread that sleeps until something happens.

use std::io::{self, PipeReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};

use super::log::Log;
use super::progress::Progress;
use super::signals::Signals;
use crate::model::Result;

/// From SIGTERM to SIGKILL.
const GRACE: Duration = Duration::from_secs(1);
/// How long a quick task goes without a watchdog, which would cost as much as the task.
const UNWATCHED: Duration = Duration::from_millis(20);
/// A member of the task's process group, which ends it if this process is killed outright.
const WATCHDOG: &str = "trap '' TERM; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0";

pub struct Task {
    pub id: usize,
    pub title: String,
    /// Run one after another, all of them even if one fails.
    pub commands: Vec<Command>,
    pub timeout: Option<Duration>,
    pub log: Log,
    /// It is likely to take milliseconds, and changes no file.
    pub is_quick: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    Exited(i32),
    Killed(i32),
    TimedOut(Duration),
    WantedTerminal,
    Unstarted(String),
    Cancelled,
}

pub struct Ended {
    pub id: usize,
    pub failure: Option<Failure>,
    pub log: Log,
    pub time: Duration,
}

pub struct Pool {
    running: Vec<Running>,
    signals: Signals,
}

struct Running {
    task: Task,
    started: Instant,
    group: Option<Group>,
    failure: Option<Failure>,
}

/// One command, with all that it started.
struct Group {
    id: Pid,
    shell: Pid,
    has_exited: bool,
    output: Option<PipeReader>,
    watch_at: Option<Instant>,
    watchdog: Option<Child>,
    kill_at: Option<Instant>,
}

impl Pool {
    pub fn new() -> Result<Self> {
        Ok(Self { running: Vec::new(), signals: Signals::hold()? })
    }

    pub fn count(&self) -> usize {
        self.running.len()
    }

    pub fn start(&mut self, mut task: Task) {
        task.commands.reverse();
        let mut running = Running { task, started: Instant::now(), group: None, failure: None };
        running.start_next();
        self.running.push(running);
    }

    pub fn cancel_all(&mut self) {
        self.running.iter_mut().for_each(|running| running.stop(Failure::Cancelled));
    }

    /// Waits for a task to end; `None` when none is left. An interrupt ends them all, and then
    /// this process.
    pub fn next(&mut self, progress: &mut Progress) -> Option<Ended> {
        loop {
            if self.signals.interrupted() {
                self.cancel_all();
                self.running.retain(|running| running.group.is_some());
            }
            if let Some(at) = self.running.iter().position(|running| running.group.is_none()) {
                let Running { task, started, failure, .. } = self.running.remove(at);
                return Some(Ended {
                    id: task.id,
                    failure,
                    log: task.log,
                    time: started.elapsed(),
                });
            }
            if self.running.is_empty() {
                progress.clear();
                self.signals.deliver();
                return None;
            }
            let titles = self.running.iter().map(|it| (it.task.title.as_str(), it.started));
            let redraw = progress.tick(titles);
            self.wait(self.running.iter().filter_map(Running::alarm).chain(redraw).min());
            self.running.iter_mut().for_each(Running::advance);
        }
    }

    fn wait(&self, until: Option<Instant>) {
        let outputs = self.running.iter().filter_map(|it| it.group.as_ref()?.output.as_ref());
        let mut watched: Vec<_> = outputs.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        watched.push(PollFd::from_borrowed_fd(self.signals.bell(), PollFlags::IN));
        let left = until.map(|until| until.saturating_duration_since(Instant::now()));
        // It fails when a signal comes, which is one of the things that it waits for.
        let _ = poll(&mut watched, left.and_then(|left| Timespec::try_from(left).ok()).as_ref());
        self.signals.clear();
    }
}

impl Running {
    fn start_next(&mut self) {
        self.group = None;
        let Some(command) = self.task.commands.pop() else { return };
        match Group::start(command, self.task.is_quick.then(|| self.started + UNWATCHED)) {
            Ok(group) => self.group = Some(group),
            Err(cause) => self.stop(Failure::Unstarted(cause.to_string())),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        self.task.timeout.map(|timeout| self.started + timeout)
    }

    fn alarm(&self) -> Option<Instant> {
        let group = self.group.as_ref()?;
        group.kill_at.or_else(|| self.deadline()).into_iter().chain(group.watch_at).min()
    }

    fn stop(&mut self, reason: Failure) {
        let is_over = self.group.as_ref().is_none_or(|group| group.kill_at.is_some());
        if !is_over || !self.task.commands.is_empty() || matches!(reason, Failure::Unstarted(_)) {
            self.failure.get_or_insert(reason);
        }
        self.task.commands.clear();
        self.group.iter_mut().for_each(Group::terminate);
    }

    fn advance(&mut self) {
        let Some(group) = &mut self.group else { return };
        group.copy_output(&mut self.task.log);
        match group.reap() {
            Some(Failure::WantedTerminal) => self.stop(Failure::WantedTerminal),
            failure => self.failure = self.failure.take().or(failure),
        }
        let now = Instant::now();
        if let Some(timeout) = self.task.timeout.filter(|&it| now >= self.started + it) {
            self.stop(Failure::TimedOut(timeout));
        }
        if self.group.as_mut().is_some_and(|group| group.is_over(now)) {
            self.start_next();
        }
    }
}

impl Group {
    /// With no `watch_at`, the watchdog founds the group, so the command is never without it.
    fn start(mut command: Command, watch_at: Option<Instant>) -> io::Result<Self> {
        let watchdog = watch_at.is_none().then(|| watchdog(None)).transpose()?;
        let founder = watchdog.as_ref().map(Pid::from_child);
        // One pipe keeps the two streams in order.
        let (output, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&output, true)?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let shell = Pid::from_child(&command.process_group(Pid::as_raw(founder)).spawn()?);
        Ok(Self {
            id: founder.unwrap_or(shell),
            shell,
            has_exited: false,
            output: Some(output),
            watch_at,
            watchdog,
            kill_at: None,
        })
    }

    fn copy_output(&mut self, log: &mut Log) {
        let Some(output) = &mut self.output else { return };
        let mut bytes = Vec::new();
        // The limit gives timeouts and other tasks their turn.
        let read = output.take(256 << 10).read_to_end(&mut bytes);
        if !bytes.is_empty() {
            log.write(&bytes);
        }
        if read.is_ok_and(|length| length == 0) {
            self.output = None;
        }
    }

    fn reap(&mut self) -> Option<Failure> {
        if self.has_exited {
            return None;
        }
        let status = match waitpid(Some(self.shell), WaitOptions::NOHANG | WaitOptions::UNTRACED) {
            Ok(status) => Ok(status?.1),
            Err(cause) => Err(Failure::Unstarted(cause.to_string())),
        };
        if let Some(signal) = status.as_ref().ok().and_then(|status| status.stopping_signal()) {
            // A background group that uses the terminal is stopped, and would wait for ever.
            let by_terminal = [Signal::TTIN, Signal::TTOU].map(Signal::as_raw).contains(&signal);
            return by_terminal.then_some(Failure::WantedTerminal);
        }
        self.has_exited = true;
        self.terminate();
        status.map_or_else(Some, |status| {
            let code = status.exit_status().filter(|code| *code != 0).map(Failure::Exited);
            code.or(status.terminating_signal().map(Failure::Killed))
        })
    }

    fn terminate(&mut self) {
        if self.kill_at.is_none() {
            self.signal(Signal::TERM);
            self.signal(Signal::CONT);
            self.kill_at = Some(Instant::now() + GRACE);
        }
    }

    fn is_over(&mut self, now: Instant) -> bool {
        if self.watch_at.take_if(|at| now >= *at).is_some() && !self.has_exited {
            self.watchdog = watchdog(Some(self.id)).ok();
        }
        // A daemon that left the group may hold the pipe open for good.
        self.kill_at.is_some_and(|at| now >= at) || (self.has_exited && self.output.is_none())
    }

    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(self.id, signal);
    }
}

fn watchdog(group: Option<Pid>) -> io::Result<Child> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WATCHDOG]).process_group(Pid::as_raw(group));
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        if !self.has_exited {
            // It may have left the group, by `exec setsid`.
            let _ = kill_process(self.shell, Signal::KILL);
            let _ = waitpid(Some(self.shell), WaitOptions::empty());
        }
        let _ = self.watchdog.as_mut().map(Child::wait);
    }
}
