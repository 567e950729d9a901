//! What can be wrong with an input, in words that name the cause and the next step.

use alloc::{string::String, vec::Vec};
use core::fmt;

/// Why a code object or container gives no kernels, or not all of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Problem {
    /// Where in the file. Inside a compressed bundle, where that bundle starts.
    pub offset: u64,
    /// Inside a compressed bundle, where in its expanded bytes.
    pub expanded_offset: Option<u64>,
    /// What is wrong there.
    pub cause: Cause,
}

impl Problem {
    /// A problem as a saved document words it.
    pub(crate) fn recorded(message: String, is_damage: bool) -> Self {
        Cause::Recorded { message, is_damage }.at(0)
    }

    /// Whether kernels may have gone unread. An intact object can have no layout to give.
    pub fn is_damage(&self) -> bool {
        match self.cause {
            Cause::Recorded { is_damage, .. } => is_damage,
            Cause::NoMetadata | Cause::Foreign(_) => false,
            _ => true,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.expanded_offset {
            _ if !self.is_damage() || self.cause.is_of_whole_file() => {}
            None if self.offset == 0 && matches!(self.cause, Cause::Syntax { .. }) => {}
            None => write!(f, "at byte {}: ", self.offset)?,
            Some(inner) => {
                write!(f, "at byte {inner} of the compressed bundle at byte {}: ", self.offset)?
            }
        }
        self.cause.fmt(f)
    }
}

impl core::error::Error for Problem {}

/// What went wrong, apart from where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Cause {
    /// The file ends too early.
    #[error(
        "{what} is cut off: it needs {needs} bytes and has {has}. \
         Copy or download the whole file again"
    )]
    CutOff {
        /// The part that does not fit.
        what: String,
        /// Its size in bytes.
        needs: u64,
        /// The bytes that are left for it.
        has: u64,
    },
    /// Bytes break their format.
    #[error("{0}. The file is damaged there: get a fresh copy, or rebuild it")]
    Malformed(String),
    /// A fault in text that a person can edit.
    #[error("line {line}: {message}")]
    Syntax {
        /// From 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
    /// One of the [limits](crate::limits) is passed.
    #[error("past the limit of {max} {counts}")]
    PastLimit {
        /// The most that is allowed.
        max: u64,
        /// What is counted.
        counts: String,
    },
    /// A read failed.
    #[error("cannot read the file: {0}")]
    Io(String),
    /// A file or folder could not be opened.
    #[error("cannot open it: {0}")]
    Open(String),
    /// The file may be sound, but this process cannot hold it.
    #[error("out of memory. Raise the memory limit, or close other programs")]
    OutOfMemory,
    /// A member of a folder or archive could hold kernels, in a form that is not read.
    #[error("{0}")]
    NotOpened(Foreign),
    /// An intact code object lists no kernels.
    #[error("this code object has no kernel metadata, so it describes no arguments")]
    NoMetadata,
    /// An intact code object is for another runtime.
    #[error("{0}")]
    Foreign(Foreign),
    /// Saved JSON tells of a problem in the file that it was made from.
    #[error("{message}")]
    Recorded {
        /// As it was saved.
        message: String,
        /// Whether kernels may have gone unread.
        is_damage: bool,
    },
}

impl Cause {
    fn is_of_whole_file(&self) -> bool {
        matches!(
            self,
            Self::Recorded { .. } | Self::Open(_) | Self::NotOpened(_) | Self::OutOfMemory
        )
    }

    pub(crate) fn at(self, offset: u64) -> Problem {
        Problem { offset, expanded_offset: None, cause: self }
    }

    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::Malformed(message.into())
    }
}

/// Something recognised that has no HSA kernarg layout to read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Foreign {
    #[error(
        "it holds LLVM bitcode or IR, where no layout exists yet: code generation fixes it. \
         Open the linked binary, or build for a gfx target without -fgpu-rdc or -emit-llvm"
    )]
    Bitcode,
    #[error(
        "it holds SPIR-V, where no layout exists yet: code generation fixes it. \
         Build for a gfx target, such as --offload-arch=gfx942"
    )]
    Spirv,
    #[error("it holds NVIDIA (CUDA) code. Open the ROCm or HIP build instead")]
    Nvidia,
    #[error("it holds SYCL code for another device ({0}). Open the ROCm or HIP build instead")]
    Sycl(String),
    #[error(
        "it is a PAL (graphics driver) object, which has no kernarg list. \
         Build for the amdgcn-amd-amdhsa triple"
    )]
    Pal,
    #[error(
        "it is a Mesa object, which has no kernarg list. Build for the amdgcn-amd-amdhsa triple"
    )]
    Mesa,
    #[error(
        "it is an AMDGPU object for no HSA runtime, so it has no kernarg list. \
         Build for the amdgcn-amd-amdhsa triple"
    )]
    NotHsa,
    #[error("its kernels were moved to a kpack archive. Open {}", archives(paths))]
    MovedToKpack { library: String, paths: Vec<String> },
    #[error("it is a thin archive, which only names its members. Open those files")]
    ThinArchive {
        /// Their paths from the archive's folder. `None` if the list is damaged.
        members: Option<Vec<String>>,
    },
    /// What a checkout has in place of a large file that was not fetched.
    #[error("it is a Git LFS pointer, not the file itself. Fetch the file with `git lfs pull`")]
    LfsPointer,
    #[error("it is a {0} file. Unpack it, and open the binary inside")]
    Package(String),
    #[error(
        "it is AMDGPU assembly with no .amdgpu_metadata block. \
         Open the compiler's whole -S output (in Compiler Explorer, turn the directives filter off)"
    )]
    BareAssembly,
    #[error(
        "it is assembly that includes {0}, and has no metadata of its own. \
         Assemble it and open the code object, or open the file with the .amdgpu_metadata block"
    )]
    Includes(String),
    #[error(
        "it is assembly that describes its kernels only by amd_kernel_code_t, which lists no \
         arguments. Add an .amd_amdgpu_hsa_metadata block, or open the compiler's whole -S output"
    )]
    KernelCodeOnly,
    #[error(
        "it is disassembly, which leaves the metadata out. \
         Open the binary itself, or the output of llvm-readelf --notes"
    )]
    Disassembly,
    #[error(
        "it is a split debug file, which keeps none of the code. \
         Open the library, program or code object that it was split from"
    )]
    DebugOnly,
    #[error(
        "it is a diff, {}. Make it of fewer files or with less context, or compare the binaries",
        super::limits::LINK_TEXT.exceeded()
    )]
    LargeDiff,
    #[error("it is a trace, which is read only as a file of its own. Unpack it, and open that")]
    Trace,
}

impl Foreign {
    pub(crate) const TRACE_MAGIC: &[u8] = b"KERNARG-TRACE\n";
    /// Whether kernels with layouts may lie behind it.
    pub(crate) fn may_hide_kernels(&self) -> bool {
        matches!(
            self,
            Self::MovedToKpack { .. }
                | Self::ThinArchive { .. }
                | Self::LfsPointer
                | Self::Package(_)
        )
    }
}

fn archives(paths: &[String]) -> String {
    if paths.is_empty() {
        return "the .kpack file that was installed with it".into();
    }
    let names = paths.join(" or ");
    let any = if names.contains("@GFXARCH@") { ", with your target for @GFXARCH@" } else { "" };
    alloc::format!("{names} (from the library's folder){any}")
}
