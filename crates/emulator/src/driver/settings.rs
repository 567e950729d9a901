//! The environment variables that choose the chip and its deliberate defects.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use super::kfd::QueueError;
use super::say;
use crate::gpu::{Chip, Defects};

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::from_environment);

pub struct Settings {
    pub model: &'static Model,
    /// The error that opening `/dev/kfd` gives.
    pub open_error: Option<i32>,
    /// The version of the driver's interface.
    pub interface: [u32; 2],
    pub pcie_atomics: bool,
    pub capture: Option<PathBuf>,
    pub queue_error: Option<QueueError>,
    pub defects: Defects,
}

/// How a chip presents itself.
pub struct Model {
    pub chip: Chip,
    pub product: &'static std::ffi::CStr,
    pub target_version: u32,
    pub pci_device: u32,
    pub waves_per_simd: u32,
    pub sramecc: bool,
    /// Whether the CPU can touch device memory. HIP takes it for granted on gfx942.
    pub large_bar: bool,
}

static MODELS: [Model; 6] = [
    Model {
        chip: Chip::Gfx900,
        product: c"Emulated gfx900",
        target_version: 90000,
        pci_device: 0x687f,
        waves_per_simd: 10,
        sramecc: false,
        large_bar: false,
    },
    Model {
        chip: Chip::Gfx90a,
        product: c"Emulated gfx90a",
        target_version: 90010,
        pci_device: 0x740f,
        waves_per_simd: 8,
        sramecc: true,
        large_bar: true,
    },
    Model {
        chip: Chip::Gfx942,
        product: c"Emulated gfx942",
        target_version: 90402,
        pci_device: 0x74a1,
        waves_per_simd: 8,
        sramecc: true,
        large_bar: true,
    },
    Model {
        chip: Chip::Gfx1030,
        product: c"Emulated gfx1030",
        target_version: 100300,
        pci_device: 0x73bf,
        waves_per_simd: 16,
        sramecc: false,
        large_bar: false,
    },
    Model {
        chip: Chip::Gfx1100,
        product: c"Emulated gfx1100",
        target_version: 110000,
        pci_device: 0x744c,
        waves_per_simd: 16,
        sramecc: false,
        large_bar: true,
    },
    Model {
        chip: Chip::Gfx1201,
        product: c"Emulated gfx1201",
        target_version: 120001,
        pci_device: 0x7550,
        waves_per_simd: 16,
        sramecc: false,
        large_bar: true,
    },
];

const DRIVER_STATES: [(&str, i32); 2] = [("missing", libc::ENOENT), ("denied", libc::EACCES)];
/// From 1.13, ROCr takes queue errors through the debugger's interface if the chip's firmware has
/// it, and no emulated chip's does. From 1.14 it counts on each setting of an event to wake it.
const INTERFACES: [(&str, [u32; 2]); 2] = [("1.11", [1, 11]), ("1.14", [1, 14])];
const ON_OFF: [(&str, bool); 2] = [("on", true), ("off", false)];
const QUEUE_ERRORS: [(&str, QueueError); 8] = [
    ("dimensions", QueueError::Dimensions),
    ("lds", QueueError::GroupSegmentSize),
    ("code", QueueError::KernelObject),
    ("packet", QueueError::PacketFormat),
    ("workgroup", QueueError::WorkgroupSize),
    ("aperture", QueueError::Aperture),
    ("instruction", QueueError::IllegalInstruction),
    ("trap", QueueError::Trap),
];

impl Settings {
    fn from_environment() -> Self {
        let models = MODELS.each_ref().map(|model| (model.chip.processor(), model));
        Self {
            model: choice("KERNARG_EMULATE", &models).unwrap_or(&MODELS[0]),
            open_error: choice("KERNARG_EMULATE_DRIVER", &DRIVER_STATES),
            interface: choice("KERNARG_EMULATE_INTERFACE", &INTERFACES).unwrap_or(INTERFACES[0].1),
            pcie_atomics: choice("KERNARG_EMULATE_ATOMICS", &ON_OFF).unwrap_or(true),
            capture: text("KERNARG_EMULATE_CAPTURE").map(PathBuf::from),
            queue_error: choice("KERNARG_EMULATE_QUEUE_ERROR", &QUEUE_ERRORS),
            defects: Defects {
                no_preload: choice("KERNARG_EMULATE_PRELOAD", &ON_OFF) == Some(false),
                corrupt_sgpr: number("KERNARG_EMULATE_CORRUPT_SGPR"),
                corrupt_kernarg: number("KERNARG_EMULATE_CORRUPT_BYTE"),
            },
        }
    }
}

fn text(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Option<T> {
    let value = text(name)?;
    let chosen = choices.iter().find(|(word, _)| value == *word).unwrap_or_else(|| {
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        refuse(format!("{name} is {value:?}; set it to one of: {}", words.join(", ")))
    });
    Some(chosen.1)
}

fn number(name: &str) -> Option<u32> {
    let value = text(name)?;
    let number = value.to_str().and_then(|digits| digits.parse().ok());
    number.or_else(|| refuse(format!("{name} is {value:?}; set it to a decimal number")))
}

/// A switch that was silently ignored would let a test pass for the wrong reason.
fn refuse(message: String) -> ! {
    say(message);
    // SAFETY: ends the process. Exit handlers could wait for the runtime's lock, which is held.
    unsafe { libc::_exit(2) }
}
