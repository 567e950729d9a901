//! The options that say which code objects and kernels a command is about, and in which version.

use kernarg_core::Selection;
use kernarg_core::abi::Abi;

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// Kernels with this exact name if there are any, else those whose mangled or demangled name
    /// contains it
    #[arg(short, long, value_name = "NAME", value_parser = trimmed)]
    pub kernel: Option<String>,

    /// Code objects for this GPU. gfx90a also matches gfx90a:xnack-
    #[arg(long, value_name = "GFX", value_parser = target_id)]
    pub target: Option<String>,

    /// The code object at this place in the file, from 0, as `list` numbers them
    #[arg(long, value_name = "N")]
    pub object: Option<usize>,
}

impl SelectionArgs {
    pub fn get(&self) -> Selection {
        Selection {
            kernel: self.kernel.clone(),
            target: self.target.clone(),
            object: self.object,
            is_exact: false,
        }
    }
}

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
}

pub fn trimmed(text: &str) -> Result<String, &'static str> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(String::from).ok_or("it is empty")
}

/// Takes a whole triple or bundle id too, as `rocminfo` and the bundler print them.
pub fn target_id(text: &str) -> Result<String, &'static str> {
    trimmed(&text[text.find("gfx").unwrap_or(0)..])
}
