//! The kinds of finding. Their names are a contract with scripts.

/// How much a finding matters, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Severity {
    /// Worth knowing, and nothing need change.
    Note,
    /// A launch may misbehave.
    Warning,
    /// A launch will misbehave, or something went unchecked.
    Error,
}

impl Severity {
    /// As reports and JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! codes {
    ($($severity:ident $variant:ident $name:literal $about:literal;)*) => {
        /// Ordered worst first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $about] $variant,)*
        }

        const CODES: &[(Code, Severity, &str, &str)] =
            &[$((Code::$variant, Severity::$severity, $name, $about),)*];
    };
}

codes! {
    Error Unreadable "unreadable" "something that could hold kernels was not read";
    Error Overlap "overlap" "two fields share a byte";
    Error PastSegment "past-segment" "a field ends after the segment";
    Error DescriptorSize "descriptor-size" "the descriptor and the metadata give different sizes";
    Error MissingDescriptor "missing-descriptor" "the metadata names no descriptor that exists";
    Error DuplicateHidden "duplicate-hidden" "an implicit field is listed twice";
    Error PrintfAndHostcall "printf-and-hostcall" "printf and hostcall need the same slot";
    Error PreloadSgprs "preload-sgprs" "preloaded dwords do not fit the kernel's SGPRs";
    Error HostMismatch "host-mismatch" "host code lays the arguments out differently";
    Error MemoryFault "memory-fault" "the device faulted";
    Error LaunchFailed "launch-failed" "the queue aborted, or the runtime refused the launch";
    Error SegmentTooSmall "segment-too-small" "the memory that holds the segment ends before it does";
    Error SegmentMisaligned "segment-misaligned" "the segment's address is not aligned";
    Error NullService "null-service" "the code loads a hostcall, printf or heap slot that holds 0";
    Warning HostTooSmall "host-too-small" "the host's struct is smaller than the segment";
    Warning HostUnread "host-unread" "the host sends a member that the kernel never reads";
    Warning SymbolName "symbol-name" "the symbol is not the name plus .kd";
    Warning ImplicitMisplaced "implicit-misplaced" "an implicit field is not in its slot";
    Warning LoadPastSegment "load-past-segment" "the code loads from past the segment";
    Warning LoadUndeclared "load-undeclared" "the code loads bytes that no field claims";
    Warning ArgsMissing "args-missing" "the segment is in use, and no argument is listed";
    Warning OverBudget "over-budget" "the segment is larger than 4096 bytes";
    Warning DebugInfoUnread "debug-info-unread" "debug info is damaged or past a limit";
    Warning LaunchMismatch "launch-mismatch" "implicit values disagree with the grid";
    Warning FreedPointer "freed-pointer" "a pointer is into memory that was freed";
    Warning HostPointer "host-pointer" "a pointer is into the process's own memory";
    Warning ForeignPointer "foreign-pointer" "a pointer is into another GPU's memory";
    Warning TruncatedPointer "truncated-pointer" "a pointer was cut to 32 bits";
    Warning ShiftedPointer "shifted-pointer" "a pointer lies a few bytes from its place";
    Warning StrayPointer "stray-pointer" "a pointer is outside any allocation";
    Warning LogIncomplete "log-incomplete" "lines of a log are missing, mixed or unreadable";
    Note SegmentAlign "segment-align" "a field needs more alignment than is declared";
    Note Padding "padding" "another order would save bytes";
    Note NeedsHostcall "needs-hostcall" "HIP will demand PCIe atomics";
    Note LoadSharedSlot "load-shared-slot" "the code loads the slot of printf and hostcall";
    Note SplitArgument "split-argument" "one loaded value is declared as a value and a pad";
    Note PadPastSegment "pad-past-segment" "a pad that is never loaded ends after the segment";
    Note DescriptorSizeZero "descriptor-size-zero" "the descriptor leaves the segment's size at 0";
    Note NoMetadata "no-metadata" "no kernel is described";
    Note NullPointer "null-pointer" "a pointer is null, as an optional buffer is";
    Note DumpShort "dump-short" "a dump lacks part of the segment";
    Note ImplicitImplausible "implicit-implausible" "a dumped implicit block fits no launch";
}

impl Code {
    /// Every code, worst first.
    pub fn all() -> impl Iterator<Item = Self> {
        CODES.iter().map(|row| row.0)
    }

    /// The code with this [name](Self::name).
    pub fn parse(name: &str) -> Option<Self> {
        Self::all().find(|code| code.name() == name)
    }

    /// That of every finding with this code.
    pub fn severity(self) -> Severity {
        CODES[self as usize].1
    }

    /// As reports and JSON spell it.
    pub fn name(self) -> &'static str {
        CODES[self as usize].2
    }

    /// A few words that hold for every finding with this code.
    pub fn about(self) -> &'static str {
        CODES[self as usize].3
    }
}
