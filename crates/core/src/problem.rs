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
    pub cause: Cause,
}

impl Problem {
    /// A problem as a saved document words it.
    pub fn recorded(message: String, is_damage: bool) -> Self {
        Cause::Recorded { message, is_damage }.at(0)
    }

    /// Whether bytes are wrong or missing. An intact object can have no layout to give.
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
            _ if !self.is_damage() || matches!(self.cause, Cause::Recorded { .. }) => {}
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

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Cause {
    #[error(
        "{what} is cut off: it needs {needs} bytes and has {has}. \
         Copy or download the whole file again"
    )]
    CutOff { what: String, needs: u64, has: u64 },
    #[error("{0}. The file is damaged there: get a fresh copy, or rebuild it")]
    Malformed(String),
    /// A fault in text that a person can edit.
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("past the limit of {max} {counts}")]
    PastLimit { max: u64, counts: String },
    #[error("cannot read the file: {0}")]
    Io(String),
    #[error("this code object has no kernel metadata, so it describes no arguments")]
    NoMetadata,
    #[error("{0}")]
    Foreign(Foreign),
    #[error("{message}")]
    Recorded { message: String, is_damage: bool },
}

impl Cause {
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
    ThinArchive,
    #[error("it is a {0} file. Unpack it, and open the binary inside")]
    Package(String),
    #[error(
        "it is AMDGPU assembly with no .amdgpu_metadata block. \
         Open the compiler's whole -S output (in Compiler Explorer, turn the directives filter off)"
    )]
    BareAssembly,
}

fn archives(paths: &[String]) -> String {
    if paths.is_empty() {
        return "the .kpack file that was installed with it".into();
    }
    let names = paths.join(" or ");
    let any = if names.contains("@GFXARCH@") { ", with your target for @GFXARCH@" } else { "" };
    alloc::format!("{names} (from the library's folder){any}")
}
