//! Every cap on input. Each is far above what real files need and is checked before allocating.

use crate::model::Cause;

/// A cap, with the words that a refusal names it by.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The most that is allowed.
    pub max: u64,
    /// What is counted, as a message words it.
    pub counts: &'static str,
}

impl Limit {
    /// Refuses a value above the limit.
    pub fn check(self, value: u64) -> Result<(), Cause> {
        if value <= self.max { Ok(()) } else { Err(self.exceeded()) }
    }

    /// For a limit that holds for each byte, what `size` bytes allow.
    pub fn of(self, size: u64) -> u64 {
        self.max.saturating_mul(size)
    }

    /// The refusal.
    pub fn exceeded(self) -> Cause {
        Cause::PastLimit { max: self.max, counts: self.counts.into() }
    }
}

macro_rules! limits {
    ($($(#[$note:meta])* $name:ident = $max:expr, $counts:literal;)*) => {$(
        #[doc = concat!("The most ", $counts, ".")]
        $(#[$note])*
        pub const $name: Limit = Limit { max: $max, counts: $counts };
    )*};
}

limits! {
    SEGMENT_SIZE = 16 << 20, "bytes in a kernarg segment";
    ARGUMENTS = 16_384, "arguments in a kernel";
    NAME_LENGTH = 1 << 20, "bytes in a name";
    /// A longer one is unknown, since it is printed with every kernel.
    TARGET_LENGTH = 256, "bytes in a target";
    /// Further ones are only counted.
    FINDINGS = 256, "findings of one kind in a kernel";
    QUOTED_NAME = 256, "bytes of a field's name in a finding";
    METADATA_NESTING = 64, "levels of nesting in metadata";
    CONTAINER_NESTING = 8, "levels of nested containers";
    BUNDLE_ENTRIES = 65_536, "entries in a bundle";
    /// A table with a longer one is taken for damage.
    BUNDLE_ID = 1024, "bytes in a bundle entry's id";
    EXPANDED_SIZE = 2_000 << 20, "bytes in an expanded bundle";
    /// Over all the bundles and members of an input, after [`FREE_EXPANSION`].
    EXPANSION = 1024, "expanded bytes for each byte of a file";
    FREE_EXPANSION = 128 << 20, "bytes expanded from any input";
    /// Tables that overlap have the same bytes read again and again. A real file needs 1 to 3.
    SEARCH = 32, "bytes of search for each byte of a file";
    PATH_LENGTH = 4096, "bytes in a file's name";
    ARCHIVE_MEMBERS = 1 << 20, "members in an archive";
    MEMBER_SIZE = 2_000 << 20, "bytes in one part of a compressed file";
    /// A real file needs 1 to 4.
    PASSES = 16, "passes through a compressed file";
    COMPRESSION_WINDOW = 128 << 20, "bytes in an xz or zstd window";
    KPACK_TABLE = 256 << 20, "bytes in a kpack's contents";
    KPACK_KEY = 4096, "bytes in a kpack entry's name";
    KPACK_REFERENCE = 64 << 10, "bytes of reference to a kpack";
    /// A larger file gives no names.
    SIDE_FILE = 64 << 20, "bytes in a file of Triton's cache";
    /// Further kernels get no names from those files.
    TRITON_KERNELS = 16, "kernels in a file of Triton's cache";
    ELF_SEGMENTS = 256, "segments in a code object";
    /// A real kernel's descriptor alone has 64 bytes.
    KERNELS = 16, "kernels for each KiB of a code object";
    /// Past this, further symbols are not found.
    SYMBOL_NAMES = 64, "bytes of names for each byte of symbols";
    /// Past this, each further kernel's raw metadata leaves out the keys that all kernels share.
    REPEATED_METADATA = 64, "bytes repeated for each byte of metadata";
    YAML_TAG = 256, "bytes in a YAML tag";
    /// Further keys are passed over.
    PASTED_KEYS = 256, "keys in a pasted map";
    TABLE_SIZE = 1 << 30, "bytes in one part of a code object";
    DEBUG_SECTION = 512 << 20, "bytes in a debug section";
    DEBUG_EXPANSION = 64, "bytes of a debug section for each byte of a code object";
    DEBUG_NESTING = 64, "levels of nesting in a debug type";
    /// A step is an entry, an attribute or a byte of text. Large debug info gets 16 more for each byte.
    DEBUG_STEPS = 32 << 20, "steps through debug info";
    DEBUG_STEPS_PER_BYTE = 16_384, "steps for each byte of debug info";
    /// A part is a type or a member, each time that it occurs, or 32 bytes of their names.
    TYPE_PARTS = 262_144, "parts in a type";
    /// A larger type is opaque behind a pointer.
    POINTEE_PARTS = 2048, "parts in what a pointer points to";
    MEMBERS = 4096, "members of structs in a kernel";
    TEXT_SIZE = 512 << 20, "bytes of assembly text";
    TEXT_LINE = 4 << 20, "bytes in a line of a text with metadata";
    /// Each key and value counts as its bytes and 8 more, and a YAML block's text must fit too.
    TEXT_METADATA = 128 << 20, "bytes of metadata in a text";
    /// Code objects count too.
    TEXT_KERNELS = 65_536, "kernels in a text";
    TEXT_ARGUMENTS = 524_288, "arguments in a text";
    /// The parser holds every token of a value in brackets, in case it turns out to be a key.
    YAML_LOOKAHEAD = 2 << 20, "bytes in one YAML value";
    PASTED_PREFIXES = 1024, "FileCheck prefixes in a text";
    STREAM_SIZE = 2 << 30, "bytes from a pipe";
    PRINTF_WIDTH = 1 << 20, "characters of width or precision";
    PRINTF_OUTPUT = 64 << 20, "bytes of output";
    PRINTF_BUFFER = 1 << 30, "bytes of printf buffer";
    LINK_TEXT = 8 << 20, "bytes in a diff, or around a link";
    LINK_EXPANDED = 4 << 20, "bytes in an inflated link";
    SAVED_SIZE = 1 << 30, "bytes of saved JSON";
    DUMP_TEXT = 16 << 20, "bytes in a dump";
    LOG_KERNELS = 65_536, "different kernels in a log";
    /// Of earlier launches, only the last of each kernel is kept.
    LOG_LAUNCHES = 1000, "latest launches of a log";
    LOG_LINE = 1 << 20, "bytes in a line of a log";
    /// Past this, the thread that has been silent longest is forgotten.
    LOG_THREADS = 1024, "threads in the middle of a launch";
    /// Past this, freed ones are forgotten first.
    LOG_ALLOCATIONS = 65_536, "allocations of a log";
    TRACE_RECORD = 16 << 20, "bytes in a record of a trace";
    TRACE_LAUNCHES = 8_388_608, "launches of a trace";
    TRACE_KINDS = 65_536, "kernels, distinct findings or remarks of a trace";
    TRACE_KEPT = 256 << 20, "bytes that a trace keeps for replay";
    TRACE_KEPT_LAUNCHES = 1024, "launches that a trace keeps for replay";
    HOSTCALL_MESSAGE = 1 << 20, "bytes in a hostcall message";
    HOSTCALL_UNFINISHED = 512 << 20, "bytes in unfinished hostcall messages";

    /// Past this, a name is shown mangled. Substitutions let a name expand exponentially.
    DEMANGLED_LENGTH = 256 << 10, "bytes in a demangled name";
    /// Past this, a name is shown mangled.
    DEMANGLED_EXPANSION = 256, "demangled bytes for each byte of a name";
    /// Past this, a name is shown mangled.
    DEMANGLED_NESTING = 256, "levels of nesting in a mangled name";

    /// Past this, the rest of what a kernel loads is unknown.
    FOLLOWED_CODE = 16 << 20, "bytes of code in a kernel";
    /// Past this, the rest of what a kernel loads is unknown.
    FOLLOWED_STEPS = 4 << 20, "steps through a kernel";
    /// Past this, the rest of what a kernel loads is unknown.
    LOADS = 4096, "distinct loads in a kernel";

    SIGNATURE_SIZE = 4 << 20, "bytes of declarations";
    HEADERS_SIZE = 32 << 20, "bytes of included headers";
    INCLUDE_DEPTH = 64, "levels of #include";
    SIGNATURE_TOKENS = 2 << 20, "tokens, with macros expanded";
    SIGNATURE_NESTING = 64, "levels of nesting in a declaration";
    /// Past this, further instances have no layout.
    TEMPLATE_STEPS = 1 << 20, "tokens of class templates, counted for each instance";
    /// Past this, further structs are laid out whole, with no members shown.
    SIGNATURE_MEMBERS = 16_384, "members in a declaration";
}
