//! Hardware queues, each served by a thread of its own.

use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::{io, ptr};

use parking_lot::Mutex;

use super::backing::{DOORBELLS, View};
use super::{Driver, errno, kfd, processor};

const MAX_QUEUES: u32 = 1024;
const DOORBELL_SIZE: u64 = 8;
const SILENT: u64 = u64::MAX;

pub struct Queue {
    /// The address of the `amd_queue_t`.
    pub address: u64,
    ring: u64,
    ring_size: u64,
    id: u32,
    doorbells: View,
    pub suspended: AtomicBool,
    pub destroyed: AtomicBool,
}

impl Queue {
    pub fn slot(&self, index: u64) -> u64 {
        self.ring + index.wrapping_mul(kfd::packet::SIZE) % self.ring_size
    }

    fn doorbell_offset(&self) -> u64 {
        u64::from(self.id) * DOORBELL_SIZE
    }

    /// Whether the doorbell was rung since this was last asked.
    pub fn answer_doorbell(&self) -> bool {
        let doorbell = self.doorbells.address() + self.doorbell_offset();
        // SAFETY: the word is aligned and inside the view, which this queue owns.
        unsafe { AtomicU64::from_ptr(doorbell as _) }.swap(SILENT, SeqCst) != SILENT
    }
}

struct Served {
    queue: Arc<Queue>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
pub struct Queues(Mutex<BTreeMap<u32, Served>>);

impl Queues {
    pub fn create(
        &self,
        driver: &'static Driver,
        request: &mut kfd::CreateQueue,
    ) -> io::Result<()> {
        if request.kind != kfd::QUEUE_COMPUTE_AQL || !request.ring_size.is_power_of_two() {
            return Err(errno(libc::EINVAL));
        }
        let mut queues = self.0.lock();
        let id = (0..MAX_QUEUES).find(|id| !queues.contains_key(id)).ok_or(errno(libc::ENOMEM))?;
        let queue = Arc::new(Queue {
            address: request.read_pointer.wrapping_sub(kfd::queue::READ_INDEX),
            ring: request.ring,
            ring_size: request.ring_size.into(),
            id,
            doorbells: driver.backing.view(DOORBELLS, u64::from(MAX_QUEUES) * DOORBELL_SIZE)?,
            suspended: AtomicBool::new(false),
            destroyed: AtomicBool::new(false),
        });
        queue.answer_doorbell();
        (request.id, request.doorbell_offset) = (id, DOORBELLS + queue.doorbell_offset());
        let served = Arc::clone(&queue);
        let thread = spawn_deaf(move || processor::serve(driver, &served))?;
        queues.insert(id, Served { queue, thread });
        Ok(())
    }

    pub fn update(&self, request: &kfd::UpdateQueue) -> io::Result<()> {
        let queues = self.0.lock();
        let served = queues.get(&request.id).ok_or(errno(libc::EINVAL))?;
        served.queue.suspended.store(request.percentage == 0, SeqCst);
        Ok(())
    }

    /// Returns once the queue's kernel, if any, has stopped touching memory.
    pub fn destroy(&self, id: u32) -> io::Result<()> {
        // The lock is kept so that no new queue takes this doorbell while it is still answered.
        let mut queues = self.0.lock();
        let Served { queue, thread } = queues.remove(&id).ok_or(errno(libc::EINVAL))?;
        queue.destroyed.store(true, SeqCst);
        thread.thread().unpark();
        thread.join().map_err(|_| errno(libc::EIO))
    }
}

/// Starts a thread that takes none of the program's signals, just as a GPU takes none.
fn spawn_deaf(body: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is filled before it is read.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
    }
    let thread = thread::Builder::new().name("emulated queue".into()).spawn(body);
    // SAFETY: `before` was filled above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), ptr::null_mut()) };
    thread
}
