//! Hostcall on plain memory. The test plays the device, with the offsets of AMD's device library.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use kernarg_core::abi::{Hidden, ValueKind};
use kernarg_core::launch::hostcall::{Buffer, Host, Server, Violation};
use kernarg_core::launch::printf::{self, Printed, Stream};
use kernarg_core::launch::{self, Geometry, Hostcall, Launch, Services, Value};
use kernarg_core::{Arg, Kernel};

/// Not a power of two, so that the mask lets through indices that are out of range.
const PACKETS: usize = 5;
const READY: u64 = 1 << 32;
const BEGIN: u64 = 1;
const END: u64 = 2;

struct Device(Vec<AtomicU64>);

#[derive(Default)]
struct Log {
    messages: Vec<Vec<u64>>,
    allocations: Vec<(u64, u64)>,
}

impl Host for Log {
    type Error = Violation;

    fn format(&mut self, message: &[u64]) -> Result<Printed, printf::Error> {
        self.messages.push(message.into());
        Ok(Printed { stream: Stream::Stdout, bytes: vec![b'x'; message.len()] })
    }

    fn print(&mut self, _: Stream, _: &[u8]) -> Result<(), Violation> {
        Ok(())
    }

    fn allocate(&mut self, size: u64, align: u64) -> Option<u64> {
        self.allocations.push((size, align));
        Some(align)
    }

    fn free(&mut self, address: u64) -> bool {
        address == 0x1000
    }

    fn call(&mut self, function: u64, inputs: [u64; 7]) -> Result<Option<[u64; 2]>, Violation> {
        Ok((function == 1).then_some([inputs[0], inputs[6]]))
    }
}

impl Device {
    fn new() -> Self {
        Self((0..Buffer::words_for(PACKETS)).map(|_| AtomicU64::new(0xcdcd)).collect())
    }

    fn server(&self) -> Server<'_> {
        Server::new(Buffer::new(&self.0, 77))
    }

    /// Follows the pointer in the buffer's word `field`, then goes `offset` bytes on.
    fn follow(&self, field: usize, offset: usize) -> &[AtomicU64] {
        &self.0[(self.0[field].load(Relaxed) as usize - self.0.as_ptr().addr() + offset) / 8..]
    }

    fn header(&self, index: usize) -> &[AtomicU64] {
        self.follow(0, 24 * index)
    }

    fn slot(&self, index: usize, lane: usize) -> &[AtomicU64] {
        self.follow(1, 4096 * index + 64 * lane)
    }

    fn send(&self, index: usize, service: u64, lanes: &[(usize, &[u64])]) {
        for (lane, words) in lanes {
            let slot = self.slot(index, *lane).iter();
            slot.zip(*words).for_each(|(word, &value)| word.store(value, Relaxed));
        }
        let header = self.header(index);
        header[1].store(lanes.iter().map(|(lane, _)| 1 << lane).sum(), Relaxed);
        header[2].store(READY | service, Relaxed);
        header[0].store(self.0[4].swap(0xf00 | index as u64, Relaxed), Relaxed);
    }

    fn reply(&self, index: usize, lane: usize) -> [u64; 2] {
        assert_eq!(self.header(index)[2].load(Relaxed) & READY, 0);
        [0, 1].map(|word| self.slot(index, lane)[word].load(Relaxed))
    }
}

#[test]
fn every_packet_starts_free() {
    let device = Device::new();
    device.server();
    let word = |index: usize| device.0[index].load(Relaxed);
    assert_eq!([word(2), word(4), word(5)], [77, 0, 7]);
    let next = |link: &u64| Some(device.header(*link as usize & 7)[0].load(Relaxed));
    let free = std::iter::successors(Some(word(3)), next).take_while(|&link| link != 0);
    assert_eq!(Vec::from_iter(free.take(9)), [4, 3, 2, 1, 8]);
    assert_eq!(device.slot(PACKETS - 1, 63).len(), 8);
}

#[test]
fn interleaved_messages_are_joined_for_each_lane() {
    let (device, mut log) = (Device::new(), Log::default());
    let mut server = device.server();
    device.send(0, 2, &[(0, &[BEGIN | 2 << 5, 1, 2]), (63, &[BEGIN | 1 << 5, 10])]);
    device.send(4, 2, &[(0, &[BEGIN | END | 7 << 5, 1, 2, 3, 4, 5, 6, 7])]);
    server.serve(&mut log).unwrap();
    let [low, high] = [0, 63].map(|lane| device.reply(0, lane)[0] & !(7 << 5));
    assert_eq!(device.reply(4, 0)[0], 7);

    device.send(1, 2, &[(63, &[high | END | 1 << 5, 11])]);
    device.send(2, 2, &[(0, &[low | END | 1 << 5, 3])]);
    server.serve(&mut log).unwrap();
    assert_eq!(log.messages, [&[1, 2, 3, 4, 5, 6, 7][..], &[10, 11], &[1, 2, 3]]);

    device.send(2, 2, &[(0, &[low | END])]);
    assert_eq!(server.serve(&mut log), Err(Violation::UnknownMessage(low >> 8)));
}

#[test]
fn only_active_lanes_are_answered() {
    let (device, mut log) = (Device::new(), Log::default());
    let mut server = device.server();
    device.send(1, 1, &[(5, &[1, 10, 0, 0, 0, 0, 0, 70])]);
    device.send(2, 3, &[(0, &[0, 2 << 20]), (1, &[0, 5000]), (2, &[0x1000, 0])]);
    server.serve(&mut log).unwrap();
    assert_eq!([device.reply(1, 5), device.reply(1, 4)], [[10, 70], [0xcdcd; 2]]);
    assert_eq!([0, 1, 2].map(|lane| device.reply(2, lane)[0]), [2 << 20, 4096, 0]);
    assert_eq!(log.allocations, [(2 << 20, 2 << 20), (5000, 4096)]);
}

#[test]
fn each_breach_of_the_protocol_is_named() {
    let outcome = |service, first, spoil: fn(&Device)| {
        let device = Device::new();
        let mut server = device.server();
        device.send(1, service, &[(0, &[first])]);
        spoil(&device);
        server.serve(&mut Log::default()).unwrap_err()
    };
    let out_of_range = Violation::PacketOutOfRange { index: 5, packets: PACKETS };
    assert_eq!(outcome(1, 1, |device| device.0[4].store(5, Relaxed)), out_of_range);
    assert_eq!(outcome(1, 1, |device| device.header(1)[0].store(13, Relaxed)), out_of_range);
    assert_eq!(outcome(1, 1, |device| device.header(1)[0].store(9, Relaxed)), Violation::Cycle);
    assert_eq!(outcome(1, 1, |device| device.0[4].store(2, Relaxed)), Violation::NotReady(2));
    assert_eq!(outcome(0, 0, |_| ()), Violation::UnknownService(0));
    assert_eq!(outcome(1, 2, |_| ()), Violation::UnknownFunction(2));
    assert_eq!(outcome(2, BEGIN | 4, |_| ()), Violation::BadDescriptor(5));
    assert_eq!(outcome(2, END, |_| ()), Violation::UnknownMessage(0));
    assert_eq!(outcome(3, 0x2000, |_| ()), Violation::BadFree(0x2000));
}

#[test]
fn endless_messages_are_cut_off() {
    let rounds_until_error = |next: fn(u64) -> u64| {
        let (device, mut descriptor) = (Device::new(), BEGIN | 7 << 5);
        let mut server = device.server();
        (1..100_000).find_map(|round| {
            device.send(0, 2, &[(0, &[descriptor])]);
            let error = server.serve(&mut Log::default()).err();
            descriptor = next(device.slot(0, 0)[0].load(Relaxed));
            error.map(|error| (round, error))
        })
    };
    let one_long = rounds_until_error(|reply| reply).unwrap();
    assert!(matches!(one_long, (18_725, Violation::PastLimit(_))), "{one_long:?}");
    assert_eq!(rounds_until_error(|_| BEGIN), Some((641, Violation::TooManyMessages(640))));
}

#[test]
fn scribbles_never_panic_or_hang_the_server() {
    let (device, mut random) = (Device::new(), fastrand::Rng::with_seed(5));
    for _ in 0..5000 {
        let mut server = device.server();
        for index in 0..PACKETS {
            device.send(index, random.u64(1..5), &[(random.usize(..64), &[random.u64(..4)])]);
        }
        for _ in 0..3 {
            let value = random.u64(..) >> random.u32(..64);
            device.0[random.usize(..8 + 3 * PACKETS)].store(value, Relaxed);
        }
        _ = server.serve(&mut Log::default());
        assert_eq!(device.0[4].load(Relaxed), 0);
    }
}

const POINTER: u64 = 0xa1a2_a3a4_a5a6_a7a8;

/// The pointer's offset and the segment's size, for explicit arguments of these sizes.
fn place(
    mode: Hostcall,
    sizes: &[u32],
    listed: Option<(u32, ValueKind)>,
) -> Result<(Option<usize>, usize), launch::Error> {
    let mut kernel = Kernel::default();
    let explicit = (0..).zip(sizes).map(|(at, &size)| Arg::new(8 * at, size, ValueKind::ByValue));
    let implicit = listed.map(|(offset, kind)| Arg::new(offset, 8, kind));
    kernel.layout.args = explicit.chain(implicit).collect();
    let values = sizes.iter().map(|&size| Value::Bytes(vec![1; size as usize])).collect();
    let (mut launch, mut services) =
        (Launch::new(Geometry::new(&[1], &[1])?, values), Services::default());
    (launch.hostcall, services.hostcall) = (mode, POINTER);
    let bytes = launch::pack(&kernel, &launch, &services)?.bytes;
    Ok((bytes.windows(8).position(|word| word == POINTER.to_le_bytes()), bytes.len()))
}

#[test]
fn the_mode_places_the_pointer() {
    use Hostcall::{Auto, Off, Positional};
    let at = |offset, field| Some((offset, ValueKind::Hidden(field)));
    for count in 0..4 {
        let expected = (Some(8 * (count + 3)), 8 * count + 56);
        assert_eq!(place(Positional, &vec![8; count], None), Ok(expected));
    }
    assert_eq!(place(Positional, &[8, 1], None), Ok((Some(40), 72)));
    assert_eq!(
        place(Positional, &[8], Some((32, ValueKind::parse("hidden_none")))),
        Ok((Some(32), 64))
    );
    assert_eq!(place(Positional, &[8], at(8, Hidden::HostcallBuffer)), Ok((Some(8), 16)));
    assert_eq!(place(Auto, &[8], None), Ok((None, 8)));
    assert_eq!(place(Off, &[8], at(32, Hidden::HostcallBuffer)), Ok((None, 40)));

    let taken = place(Positional, &[8], at(32, Hidden::PrintfBuffer));
    assert!(matches!(taken, Err(launch::Error::PositionalTaken { offset: 32, .. })));
    assert_eq!(
        place(Positional, &[8], at(8, Hidden::BlockCountX)),
        Err(launch::Error::PositionalTooNew)
    );
}
