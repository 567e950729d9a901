//! What can go wrong. Each message gives the cause, then a next step.

use std::{fmt, io, sync::Arc, time::Duration};

use kernarg_core::{Problem, launch};

use crate::{Version, Violation, sys::*};

/// Why a call failed. Its text gives the cause and a next step.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error(
        "the HSA runtime could not be loaded. Install ROCm, which needs Linux, or set ROCM_PATH \
         to its folder. Tried:\n  {}",
        attempts.join("\n  ")
    )]
    NoRuntime { attempts: Vec<String> },
    #[error(
        "no AMD GPU driver answers at /dev/kfd. Load the amdgpu module, or start the container \
         with --device /dev/kfd --device /dev/dri"
    )]
    NoDriver,
    #[error(
        "no permission to open the GPU driver, /dev/kfd. Join the group that owns it, usually \
         with `sudo usermod -aG render,video $USER`, and log in again"
    )]
    NoPermission,
    #[error(
        "the HSA runtime did not start ({0}). Check that this ROCm supports the GPU, and that you \
         can open /dev/dri/renderD*"
    )]
    NotStarted(Status),
    #[error("{}", no_device(*index, *count))]
    NoDevice { index: usize, count: usize },
    #[error("the HSA runtime reports a GPU without {0}. Check that this ROCm supports it")]
    Lacks(&'static str),

    #[error(
        "no code object fits this GPU: it is {device}, and the code is for {}. Rebuild with \
         --offload-arch={device}",
        if offered.is_empty() { "no known target".into() } else { offered.join(", ") }
    )]
    NoCodeObject { device: String, offered: Vec<String> },
    #[error(
        "the HSA runtime (version {runtime}) refuses code object v{version}. Rebuild with \
         -mcode-object-version=5, or use a ROCm that loads v{version}"
    )]
    VersionRefused { version: u8, runtime: Version },
    #[error(
        "the code object is relocatable, and only a linked one can be loaded. Link it with \
         `ld.lld -shared`"
    )]
    NotLinked,
    #[error("the code object cannot be loaded: {0}. Pass a whole, linked code object")]
    BadImage(String),
    #[error("the HSA runtime refuses the {target} code object ({status}). {}", after_load(status))]
    Refused { target: String, status: Status },
    #[error(
        "the file has no kernel named {name:?}{}. `kernarg list` shows the names",
        damage.as_ref().map_or(String::new(), |cause| format!(", though part is unread ({cause})"))
    )]
    NoKernel { name: String, damage: Option<Problem> },
    #[error(
        "several kernels named {name:?} fit this GPU, and they differ. Load one of these code \
         objects on its own:\n  {}",
        objects.join("\n  ")
    )]
    SeveralKernels { name: String, objects: Vec<String> },
    #[error(
        "the code object exports no such symbol as {0:?}. Check that it is defined and global, and \
         that the symbol table was not stripped"
    )]
    NoSymbol(String),

    #[error(
        "{size} bytes could not be allocated from a pool of {capacity}. Use smaller buffers, or \
         end other programs on the GPU"
    )]
    OutOfMemory { size: usize, capacity: usize },
    #[error("{length} bytes at offset {offset} do not fit a buffer of {size}")]
    OutOfBounds { offset: usize, length: usize, size: usize },

    /// The launch does not suit the kernel. Nothing was dispatched.
    #[error(transparent)]
    Launch(#[from] launch::Error),
    /// A buffered printf could not be printed, or the buffer asked for is too large.
    #[error(transparent)]
    Printf(#[from] kernarg_core::launch::printf::Error),
    #[error(transparent)]
    OpenMp(#[from] crate::openmp::Refusal),
    #[error(
        "the code object has {0}, so it needs LLVM libc's RPC server, which this launcher lacks. \
         Build it without libc's printf, files and malloc, or run it under LLVM's own runtime"
    )]
    NeedsRpc(&'static str),
    #[error("in the code object's {role}: {cause}")]
    Lifetime { role: &'static str, cause: Box<Error> },
    #[error("the code object's destructors have run, or its constructors failed. Load it again")]
    ModuleEnded,
    #[error("the kernel was loaded on another GPU. Load it on the queue's device")]
    WrongDevice,
    /// The driver may round `address` down to its page.
    #[error(
        "memory fault on the GPU at {address:#x}: {reason}. Check the pointers, and the buffers' \
         sizes against the grid"
    )]
    MemoryFault { address: u64, reason: &'static str },
    #[error("the GPU was reset. See `dmesg` for the cause, and start the program again")]
    DeviceReset,
    #[error("the HSA runtime has been shut down. Start the program again")]
    ShutDown,
    #[error("the queue stopped with an error ({0}). {step}", step = after_dispatch(.0))]
    Queue(Status),
    #[error(
        "the kernel timed out after {0:?}. Allow more time, or check the arguments that bound its \
         loops"
    )]
    TimedOut(Duration),
    #[error("the launch was cancelled")]
    Cancelled,
    #[error("an earlier launch on this queue did not finish. Make a new queue")]
    QueueStopped,

    #[error(
        "the kernel is to get a hostcall buffer, which needs PCIe atomics, and this GPU's link to \
         the host lacks them. Use a slot that has them, or turn hostcall off if the kernel never \
         prints or allocates"
    )]
    NoAtomics,
    #[error("no thread could be started to serve hostcall ({0}). Raise `ulimit -u`")]
    NoListener(String),
    #[error(
        "the kernel made a bad hostcall: {0}. Check the call, and look for a write through a \
         stray pointer"
    )]
    Hostcall(#[from] Violation),
    #[error(
        "the kernel would wait for ever for a hostcall packet. It speaks the phases protocol, of \
         device libraries built with USE_NEW_HOSTCALL_IMPL, and its code object does not show \
         that. Launch it with that protocol, or build it optimised or unstripped"
    )]
    NeedsPhases,
    #[error("a host function panicked: {0}")]
    HostFunctionPanicked(String),
    #[error("the kernel's output could not be written: {0}")]
    Output(Arc<io::Error>),

    #[error("there is no probe for {0}. Confirm on a GPU from gfx9 to gfx120x")]
    NoProbe(String),
    #[error("the probe ended without a report. Please tell Kernarg's authors which GPU this is")]
    ProbeSilent,

    #[error("the HSA runtime could not {action} ({status}). See `dmesg` for the driver's side")]
    Call { action: &'static str, status: Status },
}

/// An `hsa_status_t`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Its number in `hsa.h` or `hsa_ext_amd.h`.
    pub code: u32,
    /// The runtime's name and sentence for it.
    pub description: String,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.description.trim_end_matches('.'))
    }
}

fn no_device(index: usize, count: usize) -> String {
    match count {
        0 => "the HSA runtime sees no GPU. Check ROCR_VISIBLE_DEVICES, and that you have \
              permission to open /dev/dri/renderD*"
            .into(),
        1 => format!("there is no device {index}. The only GPU is device 0"),
        _ => format!("there is no device {index}. Choose one from 0 to {}", count - 1),
    }
}

fn after_load(status: &Status) -> &'static str {
    match status.code {
        HSA_STATUS_ERROR_VARIABLE_UNDEFINED => {
            "Link in the code that defines its undefined symbols"
        }
        HSA_STATUS_ERROR_INVALID_ISA_NAME | HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS => {
            "Rebuild for the GPU's exact target, or use a newer ROCm"
        }
        HSA_STATUS_ERROR_OUT_OF_RESOURCES => "End other programs on the GPU",
        _ => "Rebuild it with the compiler of this ROCm",
    }
}

fn after_dispatch(status: &Status) -> &'static str {
    match status.code {
        HSA_STATUS_ERROR_EXCEPTION => "The kernel trapped: look for a failed assert or an abort",
        HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION => "Check that the code was built for this GPU",
        HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION | HSA_STATUS_ERROR_MEMORY_FAULT => {
            "Check the kernel's pointers and its stack size"
        }
        HSA_STATUS_ERROR_INVALID_ALLOCATION => "Ask for less LDS",
        HSA_STATUS_ERROR_OUT_OF_RESOURCES => "Use less scratch memory, or a smaller workgroup",
        HSA_STATUS_ERROR_INVALID_ARGUMENT | HSA_STATUS_ERROR_INVALID_ISA => {
            "Use a smaller workgroup"
        }
        _ => "Check the grid, the workgroup and the kernel's descriptor",
    }
}
