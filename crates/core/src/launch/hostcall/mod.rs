//! The host's side of hostcall, by which a running kernel prints, allocates and calls the host.
//!
//! The device is untrusted. Each word of the shared buffer is copied out once and then checked,
//! and no address in it is ever followed.

mod buffer;
mod messages;
mod packet;
mod phases;
mod protocol;
mod sanitizer;
mod server;
mod stacks;

use crate::model::Cause;
pub use buffer::Buffer;
pub use protocol::Protocol;
pub use server::{Host, Server};

/// A packet has room for this many lanes, in wave32 too.
const LANES: usize = 64;

/// What one lane sends in one packet.
type Request = [u64; 8];

/// How a kernel broke the protocol.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Violation {
    #[error("it sent packet {index}, and the buffer has {packets}")]
    PacketOutOfRange { index: u64, packets: usize },
    #[error("its list of ready packets has a cycle")]
    Cycle,
    #[error("it sent packet {0} without marking it ready")]
    NotReady(usize),
    #[error("it asked for service {0}, which is unknown")]
    UnknownService(u32),
    #[error("it sent the message descriptor {0:#x}, which has reserved bits set")]
    BadDescriptor(u64),
    #[error("it continued message {0}, which is not open")]
    UnknownMessage(u64),
    #[error("it left more than {0} messages unfinished")]
    TooManyMessages(usize),
    #[error("its output is {0}")]
    PastLimit(Cause),
    #[error("it called the host function at {0:#x}, which is not registered")]
    UnknownFunction(u64),
    #[error("it freed {0:#x}, which the host did not allocate or has already freed")]
    BadFree(u64),
}
