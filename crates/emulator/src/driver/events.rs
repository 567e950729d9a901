//! Events, on which a runtime's threads sleep until the device interrupts.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::memory::Memory;
use super::{GPU_ID, PAGE_SIZE, errno, kfd};

const EMPTY_MAILBOX: u64 = u64::MAX;

/// Counts every setting of an event.
static TIMES_SET: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// That count, when this thread last woke.
    static SEEN: Cell<u64> = const { Cell::new(0) };
}

#[derive(Default)]
pub struct Events {
    table: Mutex<Table>,
    changed: Condvar,
}

#[derive(Default)]
struct Table {
    events: BTreeMap<u32, Event>,
    /// The device's address of the mailboxes: one word for each signal event.
    mailboxes: u64,
}

#[derive(Default)]
struct Event {
    kind: u32,
    auto_reset: bool,
    is_set: bool,
    /// ROCr's threads share an event, and one may reset it just before another falls asleep.
    /// So a setting also wakes each thread that has not been woken since.
    last_setting: u64,
    fault: Option<kfd::MemoryException>,
}

impl Event {
    fn set(&mut self) {
        self.is_set = true;
        self.last_setting = TIMES_SET.fetch_add(1, SeqCst) + 1;
    }
}

impl Table {
    fn get(&mut self, id: u32) -> io::Result<&mut Event> {
        self.events.get_mut(&id).ok_or(errno(libc::EINVAL))
    }
}

/// Whether the device wrote to an event's mailbox since this was last asked.
fn empty_mailbox(memory: &Memory, mailboxes: u64, id: u32) -> bool {
    let mailbox = memory.writable_u64(mailboxes + 8 * u64::from(id));
    mailbox.is_ok_and(|mailbox| mailbox.swap(EMPTY_MAILBOX, SeqCst) != EMPTY_MAILBOX)
}

impl Events {
    pub fn create(&self, memory: &Memory, request: &mut kfd::CreateEvent) -> io::Result<()> {
        let mut table = self.table.lock();
        if request.page != 0 {
            table.mailboxes = memory.address(request.page)?;
        }
        let has_mailbox = request.kind == kfd::EVENT_SIGNAL;
        let limit = kfd::SIGNAL_EVENT_LIMIT;
        let mut ids = if has_mailbox { 1..limit } else { limit..u32::MAX };
        let id = ids.find(|id| !table.events.contains_key(id)).ok_or(errno(libc::ENOSPC))?;
        if has_mailbox {
            empty_mailbox(memory, table.mailboxes, id);
        }
        let auto_reset = request.auto_reset != 0;
        table.events.insert(id, Event { kind: request.kind, auto_reset, ..Event::default() });
        (request.id, request.slot, request.trigger_data) = (id, id, id);
        request.page = has_mailbox.into();
        Ok(())
    }

    pub fn destroy(&self, id: u32) -> io::Result<()> {
        self.table.lock().events.remove(&id).ok_or(errno(libc::EINVAL))?;
        self.changed.notify_all();
        Ok(())
    }

    pub fn set(&self, id: u32) -> io::Result<()> {
        self.table.lock().get(id)?.set();
        self.changed.notify_all();
        Ok(())
    }

    pub fn reset(&self, id: u32) -> io::Result<()> {
        let mut table = self.table.lock();
        let event = table.get(id)?;
        (event.is_set, event.last_setting) = (false, 0);
        Ok(())
    }

    /// An interrupt carries only part of an id, so the mailboxes tell which events are meant.
    pub fn interrupt(&self, memory: &Memory) {
        let Table { events, mailboxes } = &mut *self.table.lock();
        for (&id, event) in events.range_mut(..kfd::SIGNAL_EVENT_LIMIT) {
            if empty_mailbox(memory, *mailboxes, id) {
                event.set();
            }
        }
        self.changed.notify_all();
    }

    /// Like hardware, this names the page and not the byte.
    pub fn report_fault(&self, address: u64, read_only: bool) {
        let fault = kfd::MemoryException {
            not_present: (!read_only).into(),
            read_only: read_only.into(),
            address: address & !(PAGE_SIZE - 1),
            gpu_id: GPU_ID,
            ..Default::default()
        };
        let mut table = self.table.lock();
        for event in table.events.values_mut().filter(|event| event.kind == kfd::EVENT_MEMORY) {
            event.fault = Some(fault);
            event.set();
        }
        self.changed.notify_all();
    }

    /// Returns whether the events were set in time.
    pub fn wait(
        &self,
        awaited: &mut [kfd::EventData],
        all: bool,
        timeout: Duration,
    ) -> io::Result<bool> {
        let deadline = Instant::now() + timeout;
        let needed = if all { awaited.len() } else { 1 };
        let mut table = self.table.lock();
        let mut is_late = false;
        loop {
            let mut fired = Vec::new();
            for data in awaited.iter_mut() {
                let event = table.get(data.id)?;
                if event.is_set || event.last_setting > SEEN.get() {
                    data.fault = event.fault.unwrap_or(data.fault);
                    fired.push(data.id);
                }
            }
            if fired.len() >= needed {
                for id in fired {
                    let event = table.get(id)?;
                    event.is_set &= !event.auto_reset;
                }
                SEEN.set(TIMES_SET.load(SeqCst));
                return Ok(true);
            }
            if is_late {
                return Ok(false);
            }
            is_late = self.changed.wait_until(&mut table, deadline).timed_out();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_wakes_each_thread_once() {
        let events = Events::default();
        events.table.lock().events.insert(1, Event { auto_reset: true, ..Event::default() });
        let wakes = || {
            let data = kfd::EventData { fault: Default::default(), extension: 0, id: 1 };
            events.wait(&mut [data], false, Duration::ZERO).unwrap()
        };
        events.set(1).unwrap();
        assert!(std::thread::scope(|scope| scope.spawn(wakes).join().unwrap()));
        assert_eq!([wakes(), wakes()], [true, false]);
    }
}
