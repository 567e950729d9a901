//! Reads on every core, with results in file order and few large bundles expanded at once.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};
use std::iter::Peekable;
use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, RwLock, mpsc};

use kernarg_core::Zstd;
use kernarg_core::input::{Engine, NameCache, Names, OpenUnit, PendingUnit};
use kernarg_core::names::Demangled;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::File;
use crate::zstd::Libzstd;

/// One writer cannot keep up with more.
const MOST_THREADS: usize = 16;
/// How many jobs may wait for each thread. With fewer, one slow unit idles the other threads.
const WAITING: usize = 4;
/// A bundle that expands to more is read by every core together.
const LARGE_BUNDLE: u64 = 8 << 20;
/// Small units share a job up to this weight, since waking a thread takes longer than skipping one.
const JOB_WEIGHT: u64 = 8 << 20;
/// A job grows by a unit after each so many jobs of every thread, so that a few units still spread.
const JOBS_PER_UNIT: usize = 2;
const MOST_UNITS: usize = 16;
/// How many large bundles are expanded at once, however many cores there are.
const LARGE_AT_ONCE: usize = 2;

/// With the process that has its threads. `None` if the system gives none.
static POOL: LazyLock<Option<(ThreadPool, u32)>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let pool = ThreadPoolBuilder::new().num_threads(threads.min(MOST_THREADS)).build().ok()?;
    Some((pool, std::process::id()))
});

/// A forked child, as of Python's `multiprocessing`, would wait for ever on its parent's threads.
fn pool() -> Option<&'static ThreadPool> {
    POOL.as_ref().filter(|(_, owner)| *owner == std::process::id()).map(|(pool, _)| pool)
}

/// How many numbers below `count` come before the first that passes `test`. It says 0 if it has no
/// threads to try them on.
pub(crate) fn count_before_first(count: usize, test: impl Fn(usize) -> bool + Sync) -> usize {
    let Some(pool) = pool().filter(|pool| pool.current_num_threads() > 1 && count > 1) else {
        return 0;
    };
    pool.install(|| (0..count).into_par_iter().position_first(&test)).unwrap_or(count)
}

/// The decoders of large bundles outlast a read, since the allocator would hold on to their
/// buffers while the next read made its own.
static IDLE_DECODERS: Mutex<Vec<Libzstd>> = Mutex::new(Vec::new());

thread_local! {
    /// For small bundles.
    static OWN_DECODER: RefCell<Libzstd> = RefCell::default();
}

/// Frees the memory that is kept for the next read.
pub fn release_buffers() {
    lock(&IDLE_DECODERS).clear();
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The engine of a native [`Input`](crate::Input). All of them share one pool of threads.
#[derive(Default)]
pub struct Threads {
    names: RwLock<NameCache>,
    /// The names that are being demangled.
    taken: Mutex<HashSet<String>>,
    on_progress: Option<fn(u64, usize)>,
}

impl Threads {
    /// `on_progress` hears how many bytes and code objects a read has passed.
    pub fn with_progress(on_progress: fn(u64, usize)) -> Self {
        Self { on_progress: Some(on_progress), ..Self::default() }
    }

    fn known(&self, name: &str) -> Option<Arc<Demangled>> {
        self.names.read().unwrap_or_else(PoisonError::into_inner).get(name)
    }
}

impl Names for Threads {
    fn demangle(&self, name: &str) -> Arc<Demangled> {
        self.known(name).unwrap_or_else(|| {
            let demangled = Demangled::new(name);
            self.names.write().unwrap_or_else(PoisonError::into_inner).keep(name, demangled)
        })
    }

    fn demangle_unless_taken(&self, name: &str) -> Option<Arc<Demangled>> {
        self.known(name).or_else(|| {
            lock(&self.taken).insert(name.into()).then_some(())?;
            let demangled = self.demangle(name);
            lock(&self.taken).remove(name);
            Some(demangled)
        })
    }
}

/// A large unit, and where its results go.
type Job<T> = (PendingUnit<File>, mpsc::Sender<Vec<T>>);

/// Large bundles wait here, since a thread that blocked on its turn could stall the pool.
struct LargeJobs<T> {
    queued: VecDeque<Job<T>>,
    running: usize,
}

impl<T> LargeJobs<T> {
    /// Whether another task must start to work the queue off.
    fn push(&mut self, job: Job<T>) -> bool {
        self.queued.push_back(job);
        let has_room = self.running < LARGE_AT_ONCE;
        self.running += usize::from(has_room);
        has_room
    }

    /// A task that gets `None` has ended.
    fn pop(&mut self) -> Option<Job<T>> {
        let job = self.queued.pop_front();
        self.running -= usize::from(job.is_none());
        job
    }
}

fn is_large(unit: &PendingUnit<File>) -> bool {
    unit.expanded_size().is_some_and(|size| size > LARGE_BUNDLE)
}

/// `first`, with the small units after it that can share its job.
fn with_followers(
    first: PendingUnit<File>,
    rest: &mut Peekable<impl Iterator<Item = PendingUnit<File>>>,
    most: usize,
) -> Vec<PendingUnit<File>> {
    let (mut weight, mut job) = (first.weight(), vec![first]);
    while job.len() < most
        && let Some(unit) = rest.next_if(|unit| {
            let has_room = weight.saturating_add(unit.weight()) <= JOB_WEIGHT;
            has_room && !is_large(unit) && unit.shares_file_with(&job[0])
        })
    {
        weight += unit.weight();
        job.push(unit);
    }
    job
}

fn run<T: Send>(
    unit: PendingUnit<File>,
    zstd: &mut Libzstd,
    read: &(impl Fn(&OpenUnit<File>, usize) -> T + Sync),
) -> Vec<T> {
    let is_large = is_large(&unit);
    let unit = unit.open(zstd);
    let places = 0..unit.places();
    let read = |place| read(&unit, place);
    let results = if is_large {
        places.into_par_iter().with_max_len(1).map(read).collect()
    } else {
        places.map(read).collect()
    };
    unit.close(zstd);
    results
}

fn run_large<T: Send>(
    jobs: &Mutex<LargeJobs<T>>,
    read: &(impl Fn(&OpenUnit<File>, usize) -> T + Sync),
) {
    for (unit, reply) in std::iter::from_fn(|| lock(jobs).pop()) {
        let mut zstd = lock(&IDLE_DECODERS).pop().unwrap_or_default();
        // Nobody listens once the caller has had enough.
        let _ = reply.send(run(unit, &mut zstd, read));
        lock(&IDLE_DECODERS).push(zstd);
    }
}

impl Engine<File> for Threads {
    fn zstd(&self) -> Box<dyn Zstd> {
        Box::new(Libzstd::default())
    }

    fn read_all<T: Send, B>(
        &self,
        units: impl Iterator<Item = PendingUnit<File>>,
        read: impl Fn(&OpenUnit<File>, usize, &dyn Names) -> T + Sync,
        mut take: impl FnMut(T) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some(pool) = pool() else { return self.read_in_turn(units, read, take) };
        let read = &|unit: &OpenUnit<File>, place| read(unit, place, self);
        let large = Mutex::new(LargeJobs { queued: VecDeque::new(), running: 0 });
        let most_waiting = WAITING * pool.current_num_threads();
        let mut units = units.fuse().peekable();
        let mut waiting = VecDeque::new();
        let mut jobs = 0;
        pool.in_place_scope_fifo(|scope| {
            loop {
                while waiting.len() < most_waiting
                    && let Some(unit) =
                        units.next_if(|unit| !is_large(unit) || waiting.len() < 2 * LARGE_AT_ONCE)
                {
                    let (reply, results) = mpsc::channel();
                    waiting.push_back(results);
                    if !is_large(&unit) {
                        let most = (1 + jobs / (JOBS_PER_UNIT * pool.current_num_threads()))
                            .min(MOST_UNITS);
                        let job = with_followers(unit, &mut units, most);
                        jobs += 1;
                        scope.spawn_fifo(move |_| {
                            let run =
                                |unit| OWN_DECODER.with_borrow_mut(|zstd| run(unit, zstd, read));
                            let _ = reply.send(job.into_iter().flat_map(run).collect());
                        });
                    } else if lock(&large).push((unit, reply)) {
                        scope.spawn_fifo(|_| run_large(&large, read));
                    }
                }
                // A reply is lost only if its thread panicked, which the scope then passes on.
                let Some(Ok(results)) = waiting.pop_front().map(|results| results.recv()) else {
                    return ControlFlow::Continue(());
                };
                let flow = results.into_iter().try_for_each(&mut take);
                if flow.is_break() {
                    lock(&large).queued.clear();
                    return flow;
                }
            }
        })
    }

    fn progress(&self, bytes: u64, objects: usize) {
        self.on_progress.iter().for_each(|hear| hear(bytes, objects));
    }
}
