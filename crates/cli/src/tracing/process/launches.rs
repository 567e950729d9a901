//! Judges a process's dispatches, and holds a failure against those that were in flight.

use std::mem;
use std::rc::Rc;

use kernarg_core::check::{Code, Finding, Severity};
use kernarg_core::decode::Capture;
use kernarg_core::dispatch::{Clock, Diagnosis, Dispatch, Failure, FailureKind, Packet};
use kernarg_core::trace::{LaunchRecord, Record as Stored};
use kernarg_trace::record::Record;

use super::Process;
use crate::tracing::journal::{Journal, Launched};

/// How many of a process's dispatches a failure is held against.
const LATEST_KEPT: usize = 4096;

/// A dispatch that may be in flight.
pub struct Sent {
    number: u64,
    queue: u64,
    /// Its place among its queue's, from 1.
    place: u64,
    judged: Rc<Judged>,
}

/// What launches with the same bytes share, while memory does not change.
struct Judged {
    kernel: Rc<Launched>,
    packet: Packet,
    device: u64,
    generation: u64,
    capture: Capture,
    stack: Vec<u64>,
    diagnosis: Diagnosis,
    /// The numbers of its findings.
    findings: Vec<usize>,
}

impl Process {
    fn seen<'a>(&'a self, judged: &'a Judged, number: u64, segment: u64) -> Dispatch<'a> {
        let mut dispatch = Dispatch::new(&judged.kernel.side.kernel, &judged.capture, &self.memory);
        (dispatch.time, dispatch.device, dispatch.segment) =
            (number as usize * Clock::EVENTS, judged.device, Some(segment));
        dispatch
    }

    fn as_sent<'a>(&'a self, sent: &'a Sent) -> Dispatch<'a> {
        self.seen(&sent.judged, sent.number, sent.judged.packet.segment())
    }

    /// Gives 1 if the process is to end before the device gets it.
    pub(super) fn dispatch(&mut self, record: &Record, journal: &mut Journal) -> u64 {
        let [device, queue, ended, host_start, host_end] = record.words;
        let Some((&packet, segment)) = record.bytes.split_first_chunk() else { return 0 };
        let (packet, stack) = (Packet(packet), mem::take(&mut self.stack));
        journal.launches += 1;
        self.memory.data_and_heap = host_start..host_end;
        let progress = self.queues.entry(queue).or_default();
        *progress = (progress.0 + 1, ended);
        let (number, place) = (journal.launches, progress.0);
        let mut launch = LaunchRecord {
            number,
            kernel: None,
            pid: self.pid,
            packet,
            segment,
            allocations: Vec::new(),
            findings: Vec::new(),
        };
        let Some(kernel) = self.kernels.get(&packet.kernel_object()).cloned().flatten() else {
            journal.file.write(&Stored::Launch(launch));
            return journal.has_stopped.into();
        };

        // What lies past the segment's memory is some buffer's contents.
        let room = self
            .memory
            .extent_at(packet.segment())
            .map_or(usize::MAX, |memory| (memory.end - packet.segment()) as usize);
        launch.segment = &segment[..segment.len().min(room)];
        let is_same = |last: &Rc<Judged>| {
            (last.generation, last.device) == (self.generation, device)
                && last.packet.is_like(&packet)
                && last.capture.leading(0..u32::MAX) == launch.segment
        };
        let judged =
            self.latest.back().map(|sent| sent.judged.clone()).filter(is_same).unwrap_or_else(
                || {
                    let mut capture = Capture::new();
                    capture.put(0, launch.segment);
                    let (generation, (diagnosis, findings)) = (self.generation, Default::default());
                    self.judge(
                        Judged {
                            kernel,
                            packet,
                            device,
                            generation,
                            capture,
                            stack,
                            diagnosis,
                            findings,
                        },
                        number,
                        journal,
                    )
                    .into()
                },
            );
        if judged.kernel.is_kept {
            let own = judged
                .kernel
                .is_checked
                .then(|| self.seen(&judged, number, packet.segment()).segment_findings());
            launch.findings = self.write_findings(&judged, own.unwrap_or_default(), &[], journal);
            launch.findings.extend(&judged.findings);
            (launch.kernel, launch.allocations) =
                (Some(judged.kernel.number), judged.diagnosis.allocations.clone());
            if let Some(keeper) = journal.keeper.as_mut().filter(|_| judged.kernel.is_checked) {
                self.order_copy(&launch, &judged.kernel.side.kernel, keeper);
            }
            journal.file.write(&Stored::Launch(launch));
        }
        if self.latest.len() == LATEST_KEPT {
            self.latest.pop_front();
        }
        self.latest.push_back(Sent { number, queue, place, judged });
        journal.has_stopped.into()
    }

    fn judge(&self, mut judged: Judged, number: u64, journal: &mut Journal) -> Judged {
        if judged.kernel.is_checked {
            let dispatch = self.seen(&judged, number, judged.packet.segment());
            let mut diagnosis = dispatch.diagnose(&[]);
            diagnosis.findings.extend(dispatch.implicit_findings(&judged.packet));
            if judged.capture.end() < judged.kernel.side.kernel.layout.size()
                && dispatch.segment_findings().iter().all(|it| it.code != Code::SegmentTooSmall)
            {
                journal.gap(&format!(
                    "a segment of {} is in memory that the host cannot read",
                    judged.kernel.side.kernel.name
                ));
            }
            judged.findings =
                self.write_findings(&judged, diagnosis.findings.clone(), &diagnosis.frees, journal);
            judged.diagnosis = diagnosis;
        }
        judged
    }

    fn write_findings(
        &self,
        judged: &Judged,
        findings: Vec<Finding>,
        frees: &[(u32, usize)],
        journal: &mut Journal,
    ) -> Vec<usize> {
        let write = |finding: Finding| {
            let freed = frees.iter().find(|(offset, _)| {
                finding.bytes.as_ref().is_some_and(|bytes| bytes.start == *offset)
            });
            let free_stack = freed
                .and_then(|(_, time)| self.free_stacks.get(time))
                .map_or(&[][..], Vec::as_slice);
            journal.finding(judged.kernel.number, finding, |symbols| {
                [
                    symbols.lines("Launched from:", &judged.stack, &self.modules),
                    symbols.lines("Freed from:", free_stack, &self.modules),
                ]
                .concat()
            })
        };
        findings.into_iter().filter_map(write).collect()
    }

    pub(super) fn fail(
        &mut self,
        kind: FailureKind,
        device: u64,
        queue: Option<u64>,
        journal: &mut Journal,
    ) {
        // A fault stops every queue of the process, and each may report that.
        if self.has_faulted {
            return;
        }
        self.has_faulted = matches!(kind, FailureKind::Fault(_));
        let own = self.latest.iter().filter(|sent| {
            sent.judged.device == device && queue.is_none_or(|queue| queue == sent.queue)
        });
        let in_flight: Vec<_> = own
            .filter(|sent| {
                self.queues.get(&sent.queue).is_none_or(|&(_, ended)| sent.place > ended)
            })
            .collect();
        let weight = |sent: &&Sent| match kind {
            FailureKind::Fault(Some(address)) => self.as_sent(sent).weight_for(address),
            FailureKind::Fault(None) | FailureKind::Aperture => sent
                .judged
                .diagnosis
                .findings
                .iter()
                .any(|it| it.severity() > Severity::Note)
                .into(),
            _ => 0,
        };
        let weights: Vec<_> = in_flight.iter().map(weight).collect();
        let best = weights.iter().copied().max().unwrap_or(0);
        let suspects: Vec<_> = in_flight
            .iter()
            .zip(weights)
            .filter(|(_, weight)| *weight == best)
            .map(|(sent, _)| *sent)
            .collect();
        let mut failure = Failure::new(kind, "The runtime".into());
        // A queue runs in order, so of launches that would fault alike, the first did.
        let Some(&sent) = (if best > 0 { suspects.first() } else { suspects.last() }) else {
            let finding = journal.finding(
                usize::MAX,
                failure.finding("No launch that was seen was in flight."),
                |_| Vec::new(),
            );
            journal.file.write(&Stored::Verdict(0, Vec::from_iter(finding)));
            return;
        };
        if let [first, .., last] = suspects[..] {
            let (count, first, last) = (suspects.len(), first.number, last.number);
            failure.doubt = format!(
                "Any of {count} launches in flight, from {first} to {last}, fits as well. With AMD_SERIALIZE_KERNEL=3, HIP sends one at a time."
            );
        }
        let Judged { kernel, packet, capture, diagnosis: before, .. } = &*sent.judged;
        let Diagnosis { mut findings, frees, allocations, .. } =
            self.as_sent(sent).diagnose(&[failure]);
        findings.retain(|new| {
            !before.findings.iter().any(|old| (old.code, &old.bytes) == (new.code, &new.bytes))
        });
        let findings = self.write_findings(&sent.judged, findings, &frees, journal);
        if !kernel.is_kept {
            let (number, segment) = (sent.number, capture.leading(0..u32::MAX));
            let launch = LaunchRecord {
                number,
                kernel: Some(kernel.number),
                pid: self.pid,
                packet: *packet,
                segment,
                allocations,
                findings: Vec::new(),
            };
            journal.file.write(&Stored::Launch(launch));
        }
        journal.file.write(&Stored::Verdict(sent.number, findings));
    }
}
