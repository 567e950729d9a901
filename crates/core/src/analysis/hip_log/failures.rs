//! The failures in a log, and which launch each is held against.

use alloc::{format, string::String, vec::Vec};

use super::events::Report;
use super::{Launch, Log, Process};
use crate::analysis::dispatch::{Failure, FailureKind};
use crate::model::limits;

/// A failure, with all the lines that report it taken together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LoggedFailure {
    kind: FailureKind,
    line: usize,
    process: Process,
    kernel: Option<String>,
    /// For a refusal, the launch's number, if it got as far as to be logged.
    refused: Option<usize>,
}

impl LoggedFailure {
    fn is_after(&self, launch: &Launch) -> bool {
        match self.kind.is_refusal() {
            true => self.refused == Some(launch.number),
            false => launch.line < self.line && self.process.may_be(&launch.process),
        }
    }

    pub(super) fn bare(&self) -> Failure {
        Failure::new(self.kind.clone(), format!("Line {}", self.line))
    }
}

/// How much a report tells.
fn weight(kind: &FailureKind) -> u8 {
    match kind {
        FailureKind::Fault(Some(_)) => 3,
        FailureKind::Aperture | FailureKind::Trap | FailureKind::NoAtomics => 2,
        FailureKind::Fault(None) => 1,
        _ => 0,
    }
}

impl Log {
    /// `unsent` is the thread's launch whose packet has not come.
    pub(super) fn add_failure(
        &mut self,
        report: Report,
        line: usize,
        process: Process,
        unsent: Option<usize>,
    ) {
        let Report { kind, kernel, is_echo } = report;
        let since = |failure: &LoggedFailure| {
            self.launches
                .iter()
                .rev()
                .take_while(|it| it.line > failure.line)
                .any(|it| process.may_be(&it.process))
        };
        let is_same = |failure: &LoggedFailure| {
            // After a fault every call fails, launches too.
            let is_sticky = is_echo && !failure.kind.is_refusal();
            let is_like = failure.kind.is_refusal() == kind.is_refusal()
                && (unsent.is_none() || failure.refused.is_none_or(|it| Some(it) == unsent));
            failure.process.may_be(&process) && (is_sticky || is_like && !since(failure))
        };
        let kernel = kernel.map(String::from);
        match self.failures.iter().rposition(is_same) {
            Some(place) => {
                let known = &mut self.failures[place];
                if !is_echo && weight(&kind) > weight(&known.kind) {
                    (known.kind, known.line) = (kind, line);
                }
                known.kernel = known.kernel.take().or(kernel);
                known.process.pid = known.process.pid.or(process.pid);
            }
            None => {
                let refused = unsent.filter(|_| kind.is_refusal());
                self.failures.push(LoggedFailure { kind, line, process, kernel, refused });
                self.failures
                    .drain(..self.failures.len().saturating_sub(limits::LOG_THREADS.max as usize));
            }
        }
    }

    /// ROCr's line has no pid, but processes' memory lies far apart.
    pub(super) fn place_faults(&mut self) {
        for failure in self.failures.iter_mut().filter(|it| it.process.pid.is_none()) {
            let FailureKind::Fault(Some(address)) = failure.kind else { continue };
            let mut owners = self
                .memory
                .iter()
                .filter(|(it, memory)| failure.process.may_be(it) && memory.is_around(address));
            if let (Some((owner, _)), None) = (owners.next(), owners.next()) {
                failure.process.pid = owner.pid;
            }
        }
    }

    /// The place in `launches` of the launch that a failure is held against, unless the user picks one.
    fn suspect(&self, failure: &LoggedFailure) -> Option<usize> {
        let last = |is_wanted: &dyn Fn(&Launch) -> bool| {
            self.launches.iter().rposition(|it| failure.is_after(it) && is_wanted(it))
        };
        let named = failure.kernel.as_ref().and_then(|name| last(&|launch| launch.is_named(name)));
        named.or_else(|| last(&|launch| !launch.is_runtimes())).or_else(|| last(&|_| true))
    }

    /// The place in `launches` of the likeliest cause of the last failure, else of the last launch
    /// that is not the runtime's own, else of the last.
    pub fn default_launch(&self) -> usize {
        let of = |is_refusal| {
            self.failures.iter().rev().filter(move |it| it.kind.is_refusal() == is_refusal)
        };
        (of(false).chain(of(true)).find_map(|failure| self.suspect(failure)))
            .or_else(|| self.launches.iter().rposition(|launch| !launch.is_runtimes()))
            .unwrap_or(self.launches.len().saturating_sub(1))
    }

    /// Whether a failure may be this launch's.
    pub fn may_have_failed(&self, launch: &Launch) -> bool {
        self.failures.iter().any(|failure| failure.is_after(launch))
    }

    /// The first failure after a launch, and what else failed in the log.
    pub(super) fn failures_of(&self, launch: &Launch) -> (Option<Failure>, Option<Failure>) {
        let own = self.failures.iter().position(|failure| failure.is_after(launch));
        let others: Vec<_> = (0..self.failures.len())
            .filter(|&at| Some(at) != own)
            .map(|at| &self.failures[at])
            .collect();
        let other = others.last().map(|failure| {
            let whose = match self.suspect(failure) {
                Some(place) => {
                    format!("It is not this launch's: see launch {}.", self.launches[place].number)
                }
                None => "The log does not show its launch.".into(),
            };
            let more = (others.len() > 1).then(|| {
                format!(
                    " There are {} such failures, from line {} on.",
                    others.len(),
                    others[0].line
                )
            });
            Failure { doubt: whose + &more.unwrap_or_default(), ..failure.bare() }
        });
        (
            own.map(|at| Failure {
                doubt: self.doubt(&self.failures[at], launch),
                ..self.failures[at].bare()
            }),
            other,
        )
    }

    fn doubt(&self, failure: &LoggedFailure, launch: &Launch) -> String {
        let is_of_another = |it: &Launch| failure.is_after(it) && it.process != launch.process;
        match &failure.kernel {
            _ if failure.kind.is_refusal() => "",
            Some(name) if launch.is_named(name) => "The runtime blames this kernel.",
            Some(name) => return format!("The runtime blames another kernel: {name}."),
            None if self.launches.iter().any(is_of_another) => {
                "That line names no process, and the log has several, so another may be the cause. \
                 Give each its own log with AMD_LOG_LEVEL_FILE."
            }
            None => "Launches do not wait, so another may be the cause. With AMD_SERIALIZE_KERNEL=3 it is the last.",
        }
        .into()
    }
}
