//! Maps items on every core, and gives the results in order.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};
use std::thread;

/// Each thread may hold an expanded bundle of 100 MB, and one writer cannot keep up with more.
const MOST_THREADS: usize = 16;

/// Each thread has a state `S` of its own. At most two results a thread wait for `take`.
pub fn map_in_order<T: Send, R: Send, S: Default, B>(
    items: impl Iterator<Item = T>,
    map: impl Fn(&mut S, T) -> R + Sync,
    mut take: impl FnMut(R) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let (jobs, queue) = mpsc::channel::<(T, mpsc::Sender<R>)>();
    let queue = Mutex::new(queue);
    let mut items = items.fuse();
    let next_job = || queue.lock().ok()?.recv().ok();
    thread::scope(|scope| {
        // Leaving the scope drops the sender, which ends the threads.
        let jobs = jobs;
        let mut waiting = VecDeque::new();
        let mut started = 0;
        loop {
            for item in items.by_ref().take(2 * threads - waiting.len()) {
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
