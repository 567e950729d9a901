//! Kernels of our own to try the page on. They are part of the module, since the page cannot fetch.

use kernarg_core::input::Summary;
use kernarg_core::{Input, Kernel, Selection};
use web_sys::File;

pub struct Sample {
    pub title: &'static str,
    pub about: &'static str,
    pub built_as: &'static str,
    files: &'static [(&'static str, &'static [u8])],
}

macro_rules! files {
    ($($name:literal),+) => {
        &[$(($name, include_bytes!(concat!("../assets/samples/", $name)))),+]
    };
}

pub const LIBRARY: Sample = Sample {
    title: "A whole library",
    about: "Templated kernels, in two compressed bundles.",
    built_as: "HIP · 4 targets · v6",
    files: files!("library.hipfb"),
};

pub const SAMPLES: [Sample; 5] = [
    Sample {
        title: "A first kernel",
        about: "Padding, a struct, preloaded arguments and a hostcall slot.",
        built_as: "HIP · gfx942 · v5",
        files: files!("rms_norm.v5.co"),
    },
    LIBRARY,
    Sample {
        title: "An OpenCL filter",
        about: "Images, a sampler, local memory and the older block.",
        built_as: "OpenCL · v4",
        files: files!("blur.co"),
    },
    Sample {
        title: "Hand-written assembly",
        about: "16 bytes for each argument, read straight from the text.",
        built_as: "Assembly source",
        files: files!("gemm.s"),
    },
    Sample {
        title: "Two ABIs, side by side",
        about: "See the hostcall pointer move from +24 to +80.",
        built_as: "HIP · gfx942 · v4 and v5",
        files: files!("rms_norm.v4.co", "rms_norm.v5.co"),
    },
];

impl Sample {
    pub fn files(&self) -> Vec<File> {
        self.files.iter().filter_map(|(name, bytes)| crate::browser::file_of(name, bytes)).collect()
    }

    /// The first kernel of each file, for its card.
    pub fn first_kernels(&self) -> Vec<Kernel> {
        let first = |(_, bytes): &(&str, &[u8])| {
            let object =
                Input::open(*bytes).ok()?.objects::<Summary>(&Selection::default()).next()?.ok()?;
            object.kernels.into_iter().next().map(Kernel::from)
        };
        self.files.iter().filter_map(first).collect()
    }
}
