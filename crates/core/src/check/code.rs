//! The kinds of finding. Their names are a contract with scripts.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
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
    Error Unreadable "unreadable" "a code object or container is damaged";
    Error Overlap "overlap" "two fields share a byte";
    Error PastSegment "past-segment" "a field ends after the segment";
    Error DescriptorSize "descriptor-size" "the descriptor and the metadata give different sizes";
    Error MissingDescriptor "missing-descriptor" "the metadata names no descriptor that exists";
    Error DuplicateHidden "duplicate-hidden" "an implicit field is listed twice";
    Error PrintfAndHostcall "printf-and-hostcall" "printf and hostcall need the same slot";
    Error PreloadSgprs "preload-sgprs" "preloaded dwords do not fit the kernel's SGPRs";
    Error HostMismatch "host-mismatch" "host code lays the arguments out differently";
    Error MemoryFault "memory-fault" "a log ends in a memory fault";
    Warning HostTooSmall "host-too-small" "the host's struct is smaller than the segment";
    Warning SymbolName "symbol-name" "the symbol is not the name plus .kd";
    Warning ImplicitMisplaced "implicit-misplaced" "an implicit field is not in its slot";
    Warning LoadPastSegment "load-past-segment" "the code loads from past the segment";
    Warning LoadUndeclared "load-undeclared" "the code loads bytes that no field claims";
    Warning OverBudget "over-budget" "the segment is larger than 4096 bytes";
    Warning LaunchMismatch "launch-mismatch" "implicit values disagree with the grid";
    Warning NullPointer "null-pointer" "a logged pointer is null";
    Warning StrayPointer "stray-pointer" "a logged pointer is outside any allocation";
    Warning LogIncomplete "log-incomplete" "lines of a log are missing, mixed or unreadable";
    Note SegmentAlign "segment-align" "a field needs more alignment than is declared";
    Note Padding "padding" "another order would save bytes";
    Note NeedsHostcall "needs-hostcall" "HIP will demand PCIe atomics";
    Note LoadSharedSlot "load-shared-slot" "the code loads the slot of printf and hostcall";
    Note NoMetadata "no-metadata" "no kernel is described";
    Note DumpShort "dump-short" "a dump lacks part of the segment";
    Note ImplicitImplausible "implicit-implausible" "a dumped implicit block fits no launch";
}

impl Code {
    pub fn all() -> impl Iterator<Item = Self> {
        CODES.iter().map(|row| row.0)
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::all().find(|code| code.name() == name)
    }

    pub fn severity(self) -> Severity {
        CODES[self as usize].1
    }

    pub fn name(self) -> &'static str {
        CODES[self as usize].2
    }

    /// A few words that hold for every finding with this code.
    pub fn about(self) -> &'static str {
        CODES[self as usize].3
    }
}
