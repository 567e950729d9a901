//! What a running kernel sends: hostcall packets, printf messages and printf buffers.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use kernarg_core::launch::Image;
use kernarg_core::launch::hostcall::{Buffer, Host, Server, Violation};
use kernarg_core::launch::printf::{self, Number, Printed, Scalar, Stream};
use kernarg_core::limits;

use super::Target;
use crate::build::{self, Elf};

const PACKETS: usize = 3;
const READY: u64 = 1 << 32;

fn words(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}

fn bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Each packet is twelve words: the link to it, its header, and the request of every lane.
pub const HOSTCALL: Target = Target { run: hostcall, seeds: packets };

fn hostcall(input: &[u8]) -> bool {
    let memory: Vec<_> = (0..Buffer::words_for(PACKETS)).map(|_| AtomicU64::new(0)).collect();
    let mut server = Server::new(Buffer::new(&memory, 1));
    let follow = |field: usize| {
        &memory[(memory[field].load(Relaxed) as usize - memory.as_ptr().addr()) / 8..]
    };
    let store = |to: &[AtomicU64], values: &[u64]| {
        to.iter().zip(values).for_each(|(word, &value)| word.store(value, Relaxed));
    };
    for packet in words(input).as_chunks::<12>().0 {
        let index = (packet[0] & 3) as usize % PACKETS;
        let header = &follow(0)[3 * index..];
        store(header, &packet[1..4]);
        store(&follow(1)[512 * index..], &packet[4..].repeat(64));
        store(&memory[4..], &packet[..1]);
        if server.serve(&mut Quiet).is_err() {
            return false;
        }
        let is_waiting = header[2].load(Relaxed) & READY != 0;
        assert!(packet[0] == 0 || !is_waiting, "a wave was left waiting");
    }
    true
}

struct Quiet;

impl Host for Quiet {
    type Error = Violation;

    fn format(&mut self, message: &[u64]) -> Result<Printed, printf::Error> {
        assert!(size_of_val(message) as u64 <= limits::HOSTCALL_MESSAGE.max);
        printf::message(message, number)
    }

    fn print(&mut self, _: Stream, _: &[u8]) -> Result<(), Violation> {
        Ok(())
    }

    fn allocate(&mut self, size: u64, align: u64) -> Option<u64> {
        assert!(size > 0 && align.is_power_of_two());
        Some(align)
    }

    fn free(&mut self, address: u64) -> bool {
        address == 0x1000
    }

    fn call(&mut self, function: u64, inputs: [u64; 7]) -> Result<Option<[u64; 2]>, Violation> {
        Ok((function == 1).then_some([inputs[0], inputs[6]]))
    }
}

fn packets() -> Vec<Vec<u8>> {
    let packet = |service: u64, request: [u64; 8]| {
        bytes(&[&[0x101, 0, 1, READY | service][..], &request].concat())
    };
    let format = u64::from_le_bytes(*b"%d %s\n\0\0");
    let (begin, end) = (2 << 5 | 1, 1 << 8 | 2 << 5 | 2);
    vec![
        [packet(2, [begin, 0, format, 0, 0, 0, 0, 0]), packet(2, [end, 7, 65, 0, 0, 0, 0, 0])]
            .concat(),
        [packet(3, [0, 64, 0, 0, 0, 0, 0, 0]), packet(3, [0x1000; 8])].concat(),
        [packet(1, [1; 8]), packet(4, [4; 8])].concat(),
    ]
}

/// Stands in for `snprintf`, and checks that the specification is safe to give to it.
fn number(number: &Number, out: &mut Vec<u8>) {
    let specification = number.specification().to_str().unwrap();
    let conversion = specification.strip_prefix('%').unwrap();
    let conversion = conversion.trim_start_matches(|c: char| "-+ #'.0123456789".contains(c));
    let allowed = match number.value() {
        Scalar::LongLong(_) => "lld lli",
        Scalar::UnsignedLongLong(_) => "llo llu llx llX llb llB",
        Scalar::Double(_) => "a A e E f F g G",
        Scalar::Pointer(_) => "p",
    };
    assert!(allowed.split(' ').any(|it| it == conversion), "{number:?}");
    for digits in specification.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()) {
        assert!(digits.parse::<u64>().unwrap() <= limits::PRINTF_WIDTH.max, "{number:?}");
    }
    out.push(b'0');
}

/// A hostcall message, or else an entry of the metadata's formats, a line end, and records.
pub const PRINTF: Target = Target { run: |input| message(input) | records(input), seeds: calls };

fn is_printed(printed: Result<Printed, printf::Error>) -> bool {
    printed.inspect(|it| assert!(it.bytes.len() as u64 <= limits::PRINTF_OUTPUT.max)).is_ok()
}

fn message(input: &[u8]) -> bool {
    is_printed(printf::message(&words(input), number))
}

fn records(input: &[u8]) -> bool {
    let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return false };
    let metadata = build::map([("amdhsa.printf", vec![rmpv::Value::from(&input[..end])].into())]);
    let file = Elf::with_metadata(&build::msgpack(&metadata)).finish();
    let formats = Image::parse(&file).unwrap().unwrap().printf_formats;

    let written = &input[end + 1..];
    let head = [written.len() as u32, 0].into_iter();
    let dwords: Vec<_> =
        head.chain(written.as_chunks().0.iter().copied().map(u32::from_le_bytes)).collect();
    let records = printf::Buffer::new(512).unwrap().read(|index| dwords[index]);
    let printed = [true, false].map(|has_finished| records.print(&formats, has_finished, number));
    printed.into_iter().flatten().map(is_printed).filter(|&is_printed| is_printed).count() > 0
}

fn calls() -> Vec<Vec<u8>> {
    let format = b"%-8.3lld %*.*f %s %c %p %#hhx %%\0\0\0\0\0\0\0\0";
    let arguments = bytes(&[7, 9, 2, 1.5f64.to_bits(), 0x6968, 65, 0x1000, 255]);
    let control = |size: u64, flags: u64| build::fields(&[((4 + size) << 2 | flags, 4)]);
    vec![
        [&[0; 8], &format[..], &arguments].concat(),
        [b"0:0:0,\n", &control(104, 0)[..], format, &arguments].concat(),
        [b"0:0:ab,%d %5s\n", &control(24, 3)[..], &bytes(&[0xab, 7, 0x6968])].concat(),
        [&b"1:3:4:16:4:%d\\72 %2.2v4hlf %s\\n\n\x01\0\0\0"[..], &[0x40; 20], b"hi\0\0"].concat(),
    ]
}
