//! `--as`: every layout of an input, projected to one version.

use std::path::Path;

use kernarg_core::abi::Abi;

use crate::failure::Failure;
use crate::input::Input;

#[derive(Clone, Copy, clap::Args)]
pub struct Projection {
    /// Lay out the same explicit arguments with this version's implicit block. A projection, not
    /// a recompile
    #[arg(long = "as", id = "as", value_name = "VERSION", ignore_case = true)]
    version: Option<Version>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Version {
    #[value(alias = "4")]
    V4,
    #[value(aliases = ["5", "v6", "6"])]
    V5,
}

impl Projection {
    pub fn abi(self) -> Option<Abi> {
        self.version.map(|version| match version {
            Version::V4 => Abi::V4,
            Version::V5 => Abi::V5,
        })
    }

    /// Opens an input whose layouts are read as `--as` asks.
    pub fn open(self, path: &Path) -> Result<Input, Failure> {
        Ok(Input { view_as: self.abi(), ..Input::open(path)? })
    }
}
