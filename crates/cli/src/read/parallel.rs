//! Maps items on every core, and gives the results in order.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::sync::{LazyLock, Mutex, mpsc};
use std::thread;

/// One writer cannot keep up with more.
const MOST_THREADS: usize = 16;
/// How many results may wait for each thread. With fewer, one slow item idles the other threads.
const WAITING: usize = 4;

pub fn threads() -> usize {
    static THREADS: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS));
    *THREADS
}

/// Runs `stripe` for each number below `count` on a thread of its own, and interleaves the results.
pub fn in_stripes<R: Send>(count: usize, stripe: impl Fn(usize) -> Vec<R> + Sync) -> Vec<R> {
    let stripe = &stripe;
    let mut stripes: Vec<_> = thread::scope(|scope| {
        let others: Vec<_> = (1..count).map(|number| scope.spawn(move || stripe(number))).collect();
        let joined = others.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)));
        [stripe(0)].into_iter().chain(joined).map(Vec::into_iter).collect()
    });
    (0..count).cycle().map_while(|number| stripes[number].next()).collect()
}

/// Each thread has a state `S` of its own. `at_once` says how many items like this one may be
/// under way or waiting for `take`.
pub fn map_in_order<T: Send, R: Send, S: Default, B>(
    items: impl Iterator<Item = T>,
    at_once: impl Fn(&T) -> usize,
    map: impl Fn(&mut S, T) -> R + Sync,
    mut take: impl FnMut(R) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let threads = threads();
    let (jobs, queue) = mpsc::channel::<(T, mpsc::Sender<R>)>();
    let queue = Mutex::new(queue);
    let mut items = items.fuse().peekable();
    let next_job = || queue.lock().ok()?.recv().ok();
    thread::scope(|scope| {
        // Leaving the scope drops the sender, which ends the threads.
        let jobs = jobs;
        let mut waiting = VecDeque::new();
        let mut started = 0;
        loop {
            while waiting.len() < WAITING * threads
                && let Some(item) = items.next_if(|item| waiting.len() < at_once(item))
            {
                if started < threads {
                    started += 1;
                    scope.spawn(|| {
                        let mut state = S::default();
                        while let Some((item, reply)) = next_job() {
                            // Nobody listens once `take` has had enough.
                            let _ = reply.send(map(&mut state, item));
                        }
                    });
                }
                let (reply, result) = mpsc::channel();
                jobs.send((item, reply)).expect("the queue outlives the scope");
                waiting.push_back(result);
            }
            // A reply is lost only if its thread panicked, which the scope then passes on.
            match waiting.pop_front().map(|result| result.recv()) {
                Some(Ok(result)) => take(result)?,
                _ => return ControlFlow::Continue(()),
            }
        }
    })
}
