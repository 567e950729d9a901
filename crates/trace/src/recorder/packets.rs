//! Records each dispatch, just before the device gets it.

use std::borrow::Cow;

use crate::keep::HeldLaunch;
use crate::queues::Queue;
use crate::record::{self, Kind};
use crate::session::{self, Session};
use crate::{api, os};

pub type Packet = [[u8; 8]; 8];

/// How far a queue is known to have come.
#[derive(Default)]
pub struct Progress {
    sent: u64,
    ended: u64,
    /// The completion signal of a packet that ends after so many dispatches have.
    watched: Option<(u64, u64)>,
}

pub unsafe extern "C-unwind" fn on_packets(
    packets: *const Packet,
    count: u64,
    _index: u64,
    queue: &Queue,
    write: unsafe extern "C-unwind" fn(*const Packet, u64),
) {
    // SAFETY: the runtime gives so many.
    let packets = unsafe { std::slice::from_raw_parts(packets, count as usize) };
    let mut held = Vec::new();
    session::with(|session| {
        let Ok(mut progress) = queue.progress.lock() else { return };
        for (place, packet) in packets.iter().enumerate() {
            progress.look(&mut session.buffer);
            if is_dispatch(packet) {
                progress.sent += 1;
                held.extend(
                    record(session, packet, queue, progress.ended).map(|launch| (place, launch)),
                );
            }
            progress.watch(packet);
        }
    });
    // ROCr 5 takes only one call of `write`.
    let mut packets = Cow::from(packets);
    for (place, launch) in held.iter().rev() {
        packets.to_mut().splice(*place..*place, launch.barriers());
    }
    // SAFETY: the program's are passed on as they came.
    unsafe { write(packets.as_ptr(), packets.len() as u64) };
    held.into_iter().for_each(|(_, launch)| os::keeping_errno(|| launch.copy_and_release()));
}

fn word(packet: &Packet, place: usize) -> u64 {
    u64::from_le_bytes(packet[place])
}

/// The standard packet, or AMD's extended one, which has the same addresses in the same places.
fn is_dispatch(packet: &Packet) -> bool {
    matches!(packet[0], [2, ..] | [0, _, 3 | 4, ..])
}

impl Progress {
    fn watch(&mut self, packet: &Packet) {
        let waits_for_earlier =
            packet[0][1] & 1 == 1 || self.sent == self.ended + 1 && is_dispatch(packet);
        if waits_for_earlier && word(packet, 7) != 0 {
            self.watched = Some((word(packet, 7), self.sent));
        }
    }

    /// A signal's handle is its address. Its value is 1 again if it is already in use for the next
    /// packet.
    fn look(&mut self, buffer: &mut Vec<u8>) {
        let Some((signal, sent)) = self.watched.filter(|&(_, sent)| sent > self.ended) else {
            return;
        };
        buffer.clear();
        os::read_into(buffer, signal.saturating_add(8), 8);
        if buffer[..] == [0; 8] {
            self.ended = sent;
        }
    }
}

fn record(session: &mut Session, packet: &Packet, queue: &Queue, ended: u64) -> Option<HeldLaunch> {
    let Session { channel, code, stacks, probed, awaits_verdicts, buffer } = session;
    let (answer, mut is_new) = code.segment_size(word(packet, 4), channel);
    let size = answer & !record::KEEP;
    buffer.clear();
    buffer.extend(packet.as_flattened());
    os::read_into(buffer, word(packet, 5), size);

    // Only now can it be told what an address is: the process may be gone when the command looks.
    let values =
        buffer[size_of::<Packet>()..].as_chunks().0.iter().map(|&value| u64::from_le_bytes(value));
    for value in values.filter(|value| (1 << 16..1 << 47).contains(value)) {
        if std::mem::replace(&mut probed[record::probe_place(value)], value / os::PAGE)
            != value / os::PAGE
        {
            let is_mapped = os::is_mapped(value);
            let known = is_mapped.then(|| api::pointer_info(value)).flatten().unwrap_or_default();
            channel.send(
                Kind::Probe,
                &[value, u64::from(is_mapped) * record::MAPPED, known.start, known.size],
                &[],
            );
            is_new = true;
        }
    }
    // A launch with nothing new in it is as right or wrong as an earlier one.
    if is_new {
        stacks.send(channel);
    }
    let host = os::data_and_heap();
    channel.send(
        Kind::Dispatch,
        &[queue.agent, &raw const *queue as u64, ended, host.start, host.end],
        buffer,
    );
    if *awaits_verdicts && channel.answer() != 0 {
        os::_exit(1);
    }
    (answer & record::KEEP != 0).then(|| HeldLaunch::ask(channel, queue.agent))?
}
