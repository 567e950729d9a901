//! Answers packets, by service.

use alloc::format;

use super::buffer::Buffer;
use super::messages::{Messages, Progress};
use super::packet::Packet;
use super::{LANES, Request, Violation, sanitizer};
use crate::launch::printf::{self, Printed, Stream};

const FUNCTION_CALL: u32 = 1;
const PRINTF: u32 = 2;
const DEVICE_MEMORY: u32 = 3;
const SANITIZER: u32 = 4;

/// What `printf` returns for an error: -1.
const NOT_PRINTED: u64 = u64::MAX;
/// Device `free` takes an address on a page boundary for the host's block, and finds any other's
/// slab by masking it.
const PAGE: u64 = 4 << 10;
const SLAB: u64 = 2 << 20;

/// What a [`Server`] needs done. An error stops the serving.
pub trait Host {
    /// Why serving stops.
    type Error: From<Violation>;

    /// [`printf::message`], with the host's way to format numbers.
    fn format(&mut self, message: &[u64]) -> Result<Printed, printf::Error>;
    /// Writes what a kernel has printed.
    fn print(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Self::Error>;
    /// The address of new device memory, or `None` if there is too little.
    fn allocate(&mut self, size: u64, align: u64) -> Option<u64>;
    /// Whether `address` came from `allocate` and was still in use.
    fn free(&mut self, address: u64) -> bool;
    /// `None` if no function is registered at that address.
    fn call(&mut self, function: u64, inputs: [u64; 7]) -> Result<Option<[u64; 2]>, Self::Error>;
}

/// Serves one buffer for one launch.
pub struct Server<'a> {
    buffer: Buffer<'a>,
    messages: Messages,
    answered: u64,
}

impl<'a> Server<'a> {
    /// It serves nothing until it is asked to.
    pub fn new(buffer: Buffer<'a>) -> Self {
        // A lane has one message open, or two if it prints while it builds another.
        Self { buffer, messages: Messages::new(2 * LANES * buffer.packets), answered: 0 }
    }

    /// How many packets it has answered.
    pub fn answered(&self) -> u64 {
        self.answered
    }

    /// Answers the packets that are ready now. After an error their waves wait for ever, so the
    /// caller must stop the kernel.
    pub fn serve<H: Host>(&mut self, host: &mut H) -> Result<(), H::Error> {
        for packet in self.buffer.take_ready()? {
            match packet.service {
                FUNCTION_CALL => each_lane(&packet, |request| call(host, request))?,
                PRINTF => each_lane(&packet, |request| {
                    Ok::<_, H::Error>([self.print(host, request)?, 0])
                })?,
                DEVICE_MEMORY => each_lane(&packet, |request| manage_memory(host, request))?,
                SANITIZER => {
                    host.print(Stream::Stderr, sanitizer::report(packet.requests()).as_bytes())?;
                }
                unknown => return Err(Violation::UnknownService(unknown).into()),
            }
            packet.release();
            self.answered += 1;
        }
        Ok(())
    }

    fn print<H: Host>(&mut self, host: &mut H, request: Request) -> Result<u64, H::Error> {
        let words = match self.messages.add(request)? {
            Progress::Open(descriptor) => return Ok(descriptor),
            Progress::Whole(words) => words,
        };
        match host.format(&words) {
            Ok(Printed { stream, bytes }) => {
                host.print(stream, &bytes).map(|()| bytes.len() as u64)
            }
            // Few kernels look at the result, so the cause is told too.
            Err(cause) => {
                let line = format!("not printed: {cause}\n");
                host.print(Stream::Stderr, line.as_bytes()).map(|()| NOT_PRINTED)
            }
        }
    }
}

fn each_lane<E>(
    packet: &Packet,
    mut answer: impl FnMut(Request) -> Result<[u64; 2], E>,
) -> Result<(), E> {
    packet.requests().try_for_each(|(lane, request)| answer(request).map(|r| packet.reply(lane, r)))
}

fn call<H: Host>(host: &mut H, [function, inputs @ ..]: Request) -> Result<[u64; 2], H::Error> {
    Ok(host.call(function, inputs)?.ok_or(Violation::UnknownFunction(function))?)
}

fn manage_memory(host: &mut impl Host, request: Request) -> Result<[u64; 2], Violation> {
    let address = match request {
        [0, 0, ..] => None,
        [0, SLAB, ..] => host.allocate(SLAB, SLAB),
        [0, size, ..] => host.allocate(size, PAGE),
        [address, ..] if host.free(address) => None,
        [address, ..] => return Err(Violation::BadFree(address)),
    };
    Ok([address.unwrap_or(0), 0])
}
