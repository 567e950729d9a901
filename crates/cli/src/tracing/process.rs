//! Follows one process's records: its memory, its code and its launches.

mod keeping;
mod launches;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kernarg_core::dispatch::{Clock, FailureKind, Memory, Page};
use kernarg_trace::record::{self, Kind, Record};

use super::journal::{Journal, Launched};
use super::kernels::CodeObject;
use super::stacks::Module;
use launches::Sent;

const FREES_KEPT: usize = 4096;
const PAGE: u64 = 4096;
/// A segment past this is not recorded whole.
const LARGEST_SEGMENT: u32 = 1 << 20;

#[derive(Default)]
pub struct Process {
    pid: u32,
    folder: PathBuf,
    pub has_queue: bool,
    memory: Memory,
    time: usize,
    /// Rises with every change to `memory`.
    generation: u64,
    /// The page in each of the recorder's places, so that both forget the same.
    probed: HashMap<usize, u64>,
    /// For a locked host address, the device's and how many times it is locked.
    locks: HashMap<u64, (u64, u32)>,
    code: Vec<CodeObject>,
    /// By kernel object. `None` if its layout is unknown.
    kernels: foldhash::HashMap<u64, Option<Rc<Launched>>>,
    modules: Vec<Module>,
    /// Of the next dispatch or free.
    stack: Vec<u64>,
    /// By the time of the free.
    free_stacks: BTreeMap<usize, Vec<u64>>,
    /// For each queue, how many dispatches it has been sent, and how many have ended.
    queues: foldhash::HashMap<u64, (u64, u64)>,
    latest: VecDeque<Sent>,
    has_faulted: bool,
    keeping: keeping::Keeping,
}

impl Process {
    pub fn new(pid: u32, folder: &Path) -> Self {
        let mut process = Self { pid, folder: folder.into(), ..Self::default() };
        (process.memory.clock, process.memory.is_whole) = (Clock::Launches, true);
        process
    }

    /// Gives the answer, should the recorder wait for one.
    pub fn take(&mut self, record: &Record, journal: &mut Journal) -> u64 {
        let &Record { kind, words: [a, b, c, d, _], bytes } = record;
        let last_launch = journal.launches as usize * Clock::EVENTS;
        self.time = (self.time + 1).clamp(last_launch + 1, last_launch + Clock::EVENTS - 1);
        self.generation += u64::from(!matches!(kind, Kind::Dispatch | Kind::Stack));
        let text = || String::from_utf8_lossy(bytes);
        match kind {
            Kind::Dispatch => return self.dispatch(record, journal),
            Kind::Kernel => return self.kernel(a, b, &text(), journal),
            Kind::Wanted => return self.keeping.wanted.pop_front().unwrap_or(0),
            Kind::Copied => self.take_copy(
                a,
                if b == 0 { Ok(OsStr::from_bytes(bytes)) } else { Err(text().into()) },
                journal,
            ),
            Kind::Allocate => {
                self.memory.allocate(a..a.saturating_add(b), self.time);
                if c != 0 {
                    self.memory.restrict(a, c, d != 0);
                }
            }
            Kind::Free => self.free(a),
            Kind::Allow => self.memory.share(a, b),
            Kind::Lock => self.lock(a, b, c),
            Kind::Unlock => self.unlock(a),
            Kind::Load => {
                // Its global variables may be passed as pointers.
                self.memory.allocate(a..a.saturating_add(b), self.time);
                let copy = Path::new(OsStr::from_bytes(bytes))
                    .file_name()
                    .map(|name| self.folder.join(name));
                self.code.push(CodeObject { range: a..a.saturating_add(b), copy });
            }
            Kind::Unload => {
                self.memory.free(a, self.time);
                for code in self.code.extract_if(.., |code| code.range.start == a) {
                    self.kernels.retain(|object, _| !code.range.contains(object));
                }
            }
            Kind::Queue => {
                (self.has_queue, self.memory.reaches_host) =
                    (true, self.memory.reaches_host || a != 0)
            }
            Kind::Probe => {
                self.probed
                    .insert(record::probe_place(a), a / PAGE)
                    .and_then(|old| self.memory.pages.remove(&old));
                let unknown = if b & record::MAPPED == 0 { Page::Unmapped } else { Page::Host };
                let range = c..c.saturating_add(d);
                self.memory.pages.insert(
                    a / PAGE,
                    if range.contains(&a) { Page::Runtime(range) } else { unknown },
                );
            }
            Kind::Module => self.modules.push(Module {
                range: a..b,
                bias: c,
                path: OsStr::from_bytes(bytes).into(),
            }),
            Kind::Stack => {
                self.stack = bytes.as_chunks().0.iter().map(|&it| u64::from_ne_bytes(it)).collect()
            }
            Kind::Fault => self.fail(FailureKind::Fault(Some(b)), a, None, journal),
            Kind::Abort if b == 0 => self.fail(
                FailureKind::Aborted("a hang or another hardware exception".into()),
                a,
                None,
                journal,
            ),
            Kind::Abort => self.fail(FailureKind::of_queue_status(c as u32), a, Some(b), journal),
            Kind::Blind => journal.gap(&text()),
            Kind::Note => journal.note(&text()),
        }
        0
    }

    fn free(&mut self, start: u64) {
        self.memory.free(start, self.time);
        self.memory.keep_freed(FREES_KEPT);
        self.free_stacks.insert(self.time, std::mem::take(&mut self.stack));
        if self.free_stacks.len() > FREES_KEPT {
            self.free_stacks.pop_first();
        }
    }

    /// Managed memory comes with no host address, and is never unlocked.
    fn lock(&mut self, host: u64, start: u64, size: u64) {
        let end = start.saturating_add(size);
        if self.memory.extent_at(start).is_none_or(|known| known.end < end) {
            self.memory.allocate(start..end, self.time);
            self.locks.entry(host).or_default().0 = start;
        }
        self.locks.entry(host).or_default().1 += u32::from(host != 0);
    }

    fn unlock(&mut self, host: u64) {
        match self.locks.get_mut(&host) {
            Some((_, count @ 2..)) => *count -= 1,
            _ => self
                .locks
                .remove(&host)
                .into_iter()
                .for_each(|(start, _)| self.memory.forget(start)),
        }
    }

    /// Gives how many bytes of its segments to record, and whether its launches may be kept.
    fn kernel(&mut self, object: u64, loaded_at: u64, symbol: &str, journal: &mut Journal) -> u64 {
        let code =
            self.code.iter().find(|code| code.range.start == loaded_at && !symbol.is_empty());
        let side = code
            .ok_or_else(|| "its code was not loaded through the runtime".to_owned())
            .and_then(|code| code.kernel(symbol));
        let kernel =
            side.and_then(|side| journal.kernel(side).ok_or("its layout is past a limit".into()));
        if let Err(cause) = &kernel {
            journal.gap(&format!(
                "the layout of {} is unknown: {cause}",
                Some(symbol).filter(|it| !it.is_empty()).unwrap_or("a kernel")
            ));
        }
        let size = kernel
            .as_ref()
            .map_or(0, |kernel| kernel.side.kernel.layout.size().min(LARGEST_SEGMENT));
        let keeps = journal.keeper.is_some() && kernel.as_ref().is_ok_and(|it| it.is_checked);
        self.kernels.insert(object, kernel.ok());
        u64::from(size) | if keeps { record::KEEP } else { 0 }
    }
}
