//! What the recorder tells the command. Both come from one build, so this is no stored format.

/// The command holds a lock on this file of its folder while it lives.
pub const ALIVE: &str = "alive";
/// What a ring's file name ends with. It starts with the pid and a hyphen.
pub const RING: &str = "ring";
/// What the name of an empty file or a dangling link ends with, if a recorder has failed.
pub const FAILED: &str = "failed";
/// If the folder has this file, each dispatch waits for a verdict.
pub const STOP: &str = "stop";

/// How many pages the recorder remembers having probed.
pub const PROBED: usize = 4096;

/// The place of an address's page among those.
pub fn probe_place(address: u64) -> usize {
    ((address >> 12).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize
}

/// Set in the answer to a kernel if its launches may be kept.
pub const KEEP: u64 = 1 << 32;

/// Set in a probe if the process has the page mapped.
pub const MAPPED: u64 = 1;

/// Each says what a record's words and bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Start, size, the agent that owns it if access must be given, and whether that is a GPU.
    Allocate,
    /// Start.
    Free,
    /// An allocation's start, and an agent that may now reach it.
    Allow,
    /// The host's address, the device's, and the size.
    Lock,
    /// The host's address.
    Unlock,
    /// Where a code object is loaded and its size there. The bytes name its copy in the folder.
    Load,
    /// Where it was loaded.
    Unload,
    /// Whether the device of a new queue can reach all host memory.
    Queue,
    /// A kernel object, and where its code object is loaded. The bytes are its symbol. The answer is
    /// how many bytes of its segments to record.
    Kernel,
    /// A value of the next dispatch, its flags, and the start and size of what the runtime has there.
    Probe,
    /// Start, end and load bias. The bytes are its path.
    Module,
    /// The bytes are the return addresses of the next dispatch or free.
    Stack,
    /// The agent, the queue, how many of the queue's dispatches have ended, and the start and the end
    /// of the program's data and heap. The bytes are the packet, and as much of the segment as is
    /// readable. If an answer is awaited, any but 0 ends the process.
    Dispatch,
    /// The answer is the next word of what to keep of the last dispatch: its number, then the start
    /// and the size of each range of memory. A 0 in place of a number or a start ends them.
    Wanted,
    /// A launch's number, and 0 if all was copied. The bytes name the file in the folder that holds
    /// its ranges, or say why there is none.
    Copied,
    /// The agent and the address.
    Fault,
    /// The agent, the queue or 0, and an HSA status or 0 for a hardware exception.
    Abort,
    /// The bytes say why launches may go unseen.
    Blind,
    /// The bytes say what else the user should know.
    Note,
}

impl Kind {
    const ALL: [Self; 19] = [
        Self::Allocate,
        Self::Free,
        Self::Allow,
        Self::Lock,
        Self::Unlock,
        Self::Load,
        Self::Unload,
        Self::Queue,
        Self::Kernel,
        Self::Probe,
        Self::Module,
        Self::Stack,
        Self::Dispatch,
        Self::Wanted,
        Self::Copied,
        Self::Fault,
        Self::Abort,
        Self::Blind,
        Self::Note,
    ];
}

/// One event.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// What the rest means.
    pub kind: Kind,
    /// Those that the kind does not use are 0.
    pub words: [u64; 5],
    /// What follows the words. Many kinds have none.
    pub bytes: &'a [u8],
}

impl<'a> Record<'a> {
    /// With up to five words.
    pub fn new(kind: Kind, given: &[u64], bytes: &'a [u8]) -> Self {
        Self { kind, words: std::array::from_fn(|at| given.get(at).copied().unwrap_or(0)), bytes }
    }

    /// What stands before its bytes.
    pub fn header(&self) -> [[u8; 8]; 6] {
        let [a, b, c, d, e] = self.words;
        [(self.bytes.len() as u64) << 8 | self.kind as u64, a, b, c, d, e].map(u64::to_ne_bytes)
    }

    /// Takes one off the start of `rest`.
    pub fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let header = rest.split_off(..48)?.as_chunks().0;
        let [first, words @ ..]: [u64; 6] =
            std::array::from_fn(|at| u64::from_ne_bytes(header[at]));
        let kind = *Kind::ALL.get(first as u8 as usize)?;
        Some(Self { kind, words, bytes: rest.split_off(..(first >> 8) as usize)? })
    }
}
