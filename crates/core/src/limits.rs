//! Every cap on input. Each is far above what real files need and is checked before allocating.

use crate::Cause;

/// A cap, with the words that a refusal names it by.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub max: u64,
    pub counts: &'static str,
}

impl Limit {
    pub fn check(self, value: u64) -> Result<(), Cause> {
        if value <= self.max { Ok(()) } else { Err(self.exceeded()) }
    }

    /// For a limit that holds for each byte, what `size` bytes allow.
    pub fn of(self, size: u64) -> u64 {
        self.max.saturating_mul(size)
    }

    pub fn exceeded(self) -> Cause {
        Cause::PastLimit { max: self.max, counts: self.counts.into() }
    }
}

pub const SEGMENT_SIZE: Limit = Limit { max: 16 << 20, counts: "bytes in a kernarg segment" };
pub const ARGUMENTS: Limit = Limit { max: 16_384, counts: "arguments in a kernel" };
pub const NAME_LENGTH: Limit = Limit { max: 1 << 20, counts: "bytes in a name" };
/// A longer one is unknown, since it is printed with every kernel.
pub const TARGET_LENGTH: Limit = Limit { max: 256, counts: "bytes in a target" };
/// Further ones are only counted.
pub const FINDINGS: Limit = Limit { max: 256, counts: "findings of one kind in a kernel" };
pub const QUOTED_NAME: Limit = Limit { max: 256, counts: "bytes of a field's name in a finding" };
pub const METADATA_NESTING: Limit = Limit { max: 64, counts: "levels of nesting in metadata" };
pub const CONTAINER_NESTING: Limit = Limit { max: 8, counts: "levels of nested containers" };
pub const BUNDLE_ENTRIES: Limit = Limit { max: 65_536, counts: "entries in a bundle" };
/// A table with a longer one is taken for damage.
pub const BUNDLE_ID: Limit = Limit { max: 1024, counts: "bytes in a bundle entry's id" };
pub const EXPANDED_SIZE: Limit = Limit { max: 2_000 << 20, counts: "bytes in an expanded bundle" };
/// Over all the bundles and members of a file, after [`FREE_EXPANSION`].
pub const EXPANSION: Limit = Limit { max: 1024, counts: "expanded bytes for each byte of a file" };
pub const FREE_EXPANSION: Limit = Limit { max: 128 << 20, counts: "bytes expanded from any file" };
/// Tables that overlap have the same bytes read again and again. A real file needs 1 to 3.
pub const SEARCH: Limit = Limit { max: 32, counts: "bytes of search for each byte of a file" };
pub const PATH_LENGTH: Limit = Limit { max: 4096, counts: "bytes in a file's name" };
pub const ARCHIVE_MEMBERS: Limit = Limit { max: 1 << 20, counts: "members in an archive" };
pub const MEMBER_SIZE: Limit = Limit { max: 2_000 << 20, counts: "bytes in a zip member" };
pub const KPACK_TABLE: Limit = Limit { max: 256 << 20, counts: "bytes in a kpack's contents" };
pub const KPACK_KEY: Limit = Limit { max: 4096, counts: "bytes in a kpack entry's name" };
pub const KPACK_REFERENCE: Limit = Limit { max: 64 << 10, counts: "bytes of reference to a kpack" };
/// A larger file gives no names.
pub const SIDE_FILE: Limit = Limit { max: 64 << 20, counts: "bytes in a file of Triton's cache" };
/// Further kernels get no names from those files.
pub const TRITON_KERNELS: Limit = Limit { max: 16, counts: "kernels in a file of Triton's cache" };
pub const ELF_SEGMENTS: Limit = Limit { max: 256, counts: "segments in a code object" };
/// A real kernel's descriptor alone has 64 bytes.
pub const KERNELS: Limit = Limit { max: 16, counts: "kernels for each KiB of a code object" };
/// Past this, further symbols are not found.
pub const SYMBOL_NAMES: Limit =
    Limit { max: 64, counts: "bytes of names for each byte of symbols" };
/// Past this, each further kernel's raw metadata leaves out the keys that all kernels share.
pub const REPEATED_METADATA: Limit =
    Limit { max: 64, counts: "bytes repeated for each byte of metadata" };
pub const YAML_TAG: Limit = Limit { max: 256, counts: "bytes in a YAML tag" };
/// Further keys are passed over.
pub const PASTED_KEYS: Limit = Limit { max: 256, counts: "keys in a pasted map" };
pub const TABLE_SIZE: Limit = Limit { max: 1 << 30, counts: "bytes in one part of a code object" };
pub const DEBUG_SECTION: Limit = Limit { max: 512 << 20, counts: "bytes in a debug section" };
pub const DEBUG_EXPANSION: Limit =
    Limit { max: 64, counts: "bytes of a debug section for each byte of a code object" };
pub const DEBUG_NESTING: Limit = Limit { max: 64, counts: "levels of nesting in a debug type" };
/// A step is an entry, an attribute or a byte of text. Large debug info gets 16 more for each byte.
pub const DEBUG_STEPS: Limit = Limit { max: 32 << 20, counts: "steps through debug info" };
pub const DEBUG_STEPS_PER_BYTE: Limit =
    Limit { max: 16_384, counts: "steps for each byte of debug info" };
pub const MEMBERS: Limit = Limit { max: 4096, counts: "members of structs in a kernel" };
pub const TEXT_SIZE: Limit = Limit { max: 512 << 20, counts: "bytes of assembly text" };
pub const STREAM_SIZE: Limit = Limit { max: 2 << 30, counts: "bytes from a pipe" };
pub const PRINTF_WIDTH: Limit = Limit { max: 1 << 20, counts: "characters of width or precision" };
pub const PRINTF_OUTPUT: Limit = Limit { max: 64 << 20, counts: "bytes of output" };
pub const PRINTF_BUFFER: Limit = Limit { max: 1 << 30, counts: "bytes of printf buffer" };
pub const LINK_TEXT: Limit = Limit { max: 8 << 20, counts: "bytes of text around a link" };
pub const LINK_EXPANDED: Limit = Limit { max: 4 << 20, counts: "bytes in an inflated link" };
pub const SAVED_SIZE: Limit = Limit { max: 1 << 30, counts: "bytes of saved JSON" };
pub const DUMP_TEXT: Limit = Limit { max: 16 << 20, counts: "bytes in a dump" };
pub const LOG_KERNELS: Limit = Limit { max: 65_536, counts: "different kernels in a log" };
/// Of earlier launches, only the last of each kernel is kept.
pub const LOG_LAUNCHES: Limit = Limit { max: 1000, counts: "latest launches of a log" };
pub const LOG_LINE: Limit = Limit { max: 1 << 20, counts: "bytes in a line of a log" };
/// Past this, the thread that has been silent longest is forgotten.
pub const LOG_THREADS: Limit = Limit { max: 1024, counts: "threads in the middle of a launch" };
pub const HOSTCALL_MESSAGE: Limit = Limit { max: 1 << 20, counts: "bytes in a hostcall message" };
pub const HOSTCALL_UNFINISHED: Limit =
    Limit { max: 512 << 20, counts: "bytes in unfinished hostcall messages" };

/// Past any of these a name is shown mangled. Substitutions let a name expand exponentially.
pub const DEMANGLED_LENGTH: Limit = Limit { max: 256 << 10, counts: "bytes in a demangled name" };
pub const DEMANGLED_EXPANSION: Limit =
    Limit { max: 256, counts: "demangled bytes for each byte of a name" };
pub const DEMANGLED_NESTING: Limit =
    Limit { max: 256, counts: "levels of nesting in a mangled name" };

/// Past any of these, the rest of what a kernel loads is unknown.
pub const FOLLOWED_CODE: Limit = Limit { max: 16 << 20, counts: "bytes of code in a kernel" };
pub const FOLLOWED_STEPS: Limit = Limit { max: 4 << 20, counts: "steps through a kernel" };
pub const LOADS: Limit = Limit { max: 4096, counts: "distinct loads in a kernel" };
pub const SIGNATURE_SIZE: Limit = Limit { max: 4 << 20, counts: "bytes of declarations" };
pub const SIGNATURE_TOKENS: Limit = Limit { max: 2 << 20, counts: "tokens, with macros expanded" };
pub const SIGNATURE_NESTING: Limit =
    Limit { max: 64, counts: "levels of nesting in a declaration" };
/// Past this, further structs are laid out whole, with no members shown.
pub const SIGNATURE_MEMBERS: Limit = Limit { max: 16_384, counts: "members in a declaration" };
