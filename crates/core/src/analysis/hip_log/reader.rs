//! Puts each thread's lines together into launches, in memory that does not grow with the log.

use alloc::collections::BTreeSet;
use alloc::{string::String, vec::Vec};
use core::mem;

use super::events::MemoryEvent;
use super::line::{self, Logged, Record};
use super::{Error, Launch, Log, Process, spelling};
use crate::analysis::dispatch::Memory;
use crate::analysis::rank;
use crate::launch::Geometry;
use crate::model::limits;

/// How many of the latest launches are always kept.
const LATEST: usize = limits::LOG_LAUNCHES.max as usize;
const UNREAD_NAMED: usize = 8;
/// So many processes may each launch as many different kernels as a log may have.
const RANKS: usize = 4;

/// Reads a log line by line.
#[derive(Default)]
pub struct LogParser {
    log: Log,
    wanted: Option<usize>,
    /// Those in the middle of a launch.
    threads: Vec<Thread>,
    /// How many launches the last thinning left.
    kept: usize,
    /// Whether an earlier line was the runtime's, so that the next launch is not cut at its start.
    has_begun: bool,
    /// Whether the log's level is high enough to show arguments.
    shows_args: bool,
}

#[derive(Default)]
struct Thread {
    tag: String,
    process: Process,
    /// The size of the allocation that it is asking for.
    asked: Option<u64>,
    /// Its last launch, until the call that made it returns or the packet comes.
    unsent: Option<usize>,
    args: Vec<(usize, Logged)>,
    /// The line of the last of them.
    line: usize,
    is_cut: bool,
    is_damaged: bool,
    /// Launches whose arguments are mixed, and whose names are yet to come.
    tangled: usize,
    /// The launches that wait for a packet. The runtime may send one of its own in between.
    waiting: Vec<usize>,
    /// Packets yet to come that could belong to either of two launches.
    doubtful: usize,
}

impl LogParser {
    /// The launch with the number `wanted` is kept, however long the log.
    pub fn new(wanted: Option<usize>) -> Self {
        Self { wanted, ..Self::default() }
    }

    /// Takes a line that has been [cleaned](crate::text::clean).
    pub fn line(&mut self, number: usize, line: &str) -> Result<(), Error> {
        let (rank, line) = rank::split(line);
        for (tag, record) in line::records(line) {
            let place = self
                .threads
                .iter()
                .position(|thread| thread.tag == tag && thread.process.rank == rank);
            let mut thread = match place {
                Some(place) => self.threads.remove(place),
                None => {
                    let process = Process { rank: rank.into(), pid: line::pid(tag) };
                    Thread {
                        tag: tag.into(),
                        process,
                        is_cut: !self.has_begun,
                        ..Thread::default()
                    }
                }
            };
            self.record(&mut thread, number, record)?;
            self.has_begun = true;
            self.put_back(thread);
        }
        self.has_begun = self.has_begun || line::is_runtimes(line);
        Ok(())
    }

    /// Hands over the launches that no later line will add to, for a caller that lists them all.
    pub fn take_settled(&mut self) -> Vec<Launch> {
        let count = self.log.launches.len().saturating_sub(LATEST);
        self.log.launches.drain(..count).collect()
    }

    /// After the last line.
    pub fn finish(mut self) -> Result<Log, Error> {
        for thread in mem::take(&mut self.threads) {
            if !thread.args.is_empty() {
                self.unread(thread.line);
            }
        }
        self.log.place_faults();
        match self.log.failures.last() {
            _ if !self.log.launches.is_empty() => Ok(self.log),
            Some(failure) => Err(Error::OnlyFailure(failure.bare().finding("").message)),
            None => Err(Error::NoLaunch),
        }
    }

    fn record(&mut self, thread: &mut Thread, line: usize, record: Record) -> Result<(), Error> {
        match record {
            Record::Arg(index, value) => {
                limits::ARGUMENTS.check(index as u64).map_err(Error::Limit)?;
                self.shows_args = true;
                (thread.line, thread.unsent) = (line, None);
                if let Logged::Pointer { allocation: Some(range), .. } = &value {
                    self.with_memory(&thread.process, |memory| memory.notice(range.clone(), line));
                }
                thread.arg(index, value);
            }
            Record::Name(name) => self.launch(thread, line, name)?,
            Record::Packet(geometry, has_dimensions) => {
                self.packet(thread, geometry, has_dimensions);
            }
            Record::Replay => (thread.waiting, thread.doubtful) = (Vec::new(), 0),
            Record::Failure(report) => {
                self.log.add_failure(report, line, thread.process.clone(), thread.unsent)
            }
            Record::Memory(event) => self.memory_event(thread, line, event),
            Record::Call => thread.unsent = None,
            Record::Unreadable => {
                thread.is_damaged = true;
                self.unread(line);
            }
        }
        Ok(())
    }

    fn memory_event(&mut self, thread: &mut Thread, line: usize, event: MemoryEvent) {
        let asked = &mut thread.asked;
        self.with_memory(&thread.process, |memory| match event {
            MemoryEvent::Start => memory.is_whole = true,
            MemoryEvent::ReachesHost(reaches) => memory.reaches_host |= reaches,
            MemoryEvent::Asked(size) => *asked = Some(size),
            MemoryEvent::Given(start) => asked
                .take()
                .into_iter()
                .for_each(|size| memory.allocate(start..start.saturating_add(size), line)),
            MemoryEvent::Allocated(range) => memory.allocate(range, line),
            MemoryEvent::Freed(start) => memory.free(start, line),
            MemoryEvent::HostBuffer(range) => memory.notice_host(range),
        });
    }

    /// The processes share the limit.
    fn with_memory(&mut self, process: &Process, change: impl FnOnce(&mut Memory)) {
        let all = &mut self.log.memory;
        if !all.contains_key(process) {
            if all.len() as u64 >= limits::LOG_THREADS.max {
                all.pop_first();
            }
            all.insert(process.clone(), Memory::default());
        }
        let share = limits::LOG_ALLOCATIONS.max as usize / all.len();
        if let Some(memory) = all.get_mut(process) {
            change(memory);
            memory.keep_at_most(share);
        }
    }

    fn launch(&mut self, thread: &mut Thread, line: usize, name: &str) -> Result<(), Error> {
        self.log.count += 1;
        let (args, is_tangled) = (mem::take(&mut thread.args), thread.tangled > 0);
        let first = args.first().map(|(index, _)| *index);
        let whole_from = if mem::take(&mut thread.is_cut) { first } else { Some(0) };
        let is_whole = !mem::take(&mut thread.is_damaged) && !is_tangled;
        let launch = Launch {
            number: self.log.count,
            name: name.into(),
            respelled: spelling::Respelled::new(name),
            process: thread.process.clone(),
            line,
            thread: thread.tag.clone(),
            args: if is_tangled { Vec::new() } else { args },
            whole_from: whole_from.filter(|_| is_whole),
            is_tangled,
            shows_args: self.shows_args,
            ..Launch::default()
        };
        thread.tangled = thread.tangled.saturating_sub(1);
        thread.await_packet(&launch);
        thread.unsent = Some(launch.number).filter(|_| !launch.is_runtimes()).or(thread.unsent);
        self.log.launches.push(launch);
        self.thin()
    }

    fn packet(&mut self, thread: &mut Thread, geometry: Geometry, has_dimensions: bool) {
        thread.doubtful = thread.doubtful.saturating_sub(1);
        let Some(number) = thread.waiting.pop() else { return };
        thread.unsent.take_if(|unsent| *unsent == number);
        let mut latest = self.log.launches.iter_mut().rev().take(LATEST);
        if let Some(launch) = latest.find(|launch| launch.number == number) {
            (launch.geometry, launch.has_dimensions) = (Some(geometry), has_dimensions);
            // Arguments are logged at the packet's level, or below.
            launch.shows_args = true;
        }
    }

    fn put_back(&mut self, thread: Thread) {
        let is_idle = thread.args.is_empty() && thread.waiting.is_empty() && !thread.is_damaged;
        if !is_idle || thread.asked.is_some() || thread.tangled + thread.doubtful > 0 {
            self.threads.push(thread);
        }
        // At a low level no packet comes, so threads that have ended would gather.
        if self.threads.len() as u64 > limits::LOG_THREADS.max {
            self.threads.remove(0);
        }
    }

    fn unread(&mut self, line: usize) {
        self.log.unread_count += 1;
        self.log.unread.push(line);
        if self.log.unread.len() > UNREAD_NAMED {
            self.log.unread.remove(0);
        }
    }

    /// Keeps the latest launches, each process's last of each kernel, and the wanted one.
    fn thin(&mut self) -> Result<(), Error> {
        let launches = &mut self.log.launches;
        if launches.len() < 2 * self.kept.max(LATEST) {
            return Ok(());
        }
        let mut names = BTreeSet::new();
        let mut stays = Vec::new();
        for (age, launch) in launches.iter().rev().enumerate() {
            let is_last = names.insert((launch.name.as_str(), &launch.process));
            stays.push(is_last || age < LATEST || Some(launch.number) == self.wanted);
        }
        let kernels: BTreeSet<_> = names.iter().map(|(name, _)| name).collect();
        limits::LOG_KERNELS
            .check(kernels.len().max(names.len() / RANKS) as u64)
            .map_err(Error::Limit)?;
        launches.retain(|_| stays.pop() == Some(true));
        self.kept = launches.len();
        Ok(())
    }
}

impl Thread {
    fn arg(&mut self, index: usize, value: Logged) {
        if self.args.last().is_some_and(|(last, _)| *last >= index) {
            if self.tag.is_empty() {
                // An index comes once for each launch that is under way.
                let count = self.args.iter().filter(|(other, _)| *other == index).count();
                self.tangled = self.tangled.max(count + 1).max(2);
            }
            // With a tag, the earlier lines were of a launch that failed.
            if !self.tag.is_empty() || self.args.len() as u64 > limits::LOG_THREADS.max {
                self.args.clear();
            }
        }
        self.args.push((index, value));
    }

    fn await_packet(&mut self, launch: &Launch) {
        let is_nested = launch.name.ends_with("_initHeap") && self.waiting.len() == 1;
        if !is_nested {
            let overtaken = mem::take(&mut self.waiting).len();
            if self.tag.is_empty() && self.doubtful + overtaken > 0 {
                self.doubtful += overtaken + 1;
                return;
            }
        }
        self.waiting.push(launch.number);
    }
}
