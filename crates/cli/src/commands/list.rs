//! `kernarg list`.

use std::io::Write;
use std::path::PathBuf;

use kernarg_render::plain;

use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::read::{self, Detail, Entry, Object};
use crate::selection::Selection;

/// List kernels, one a line
///
/// The columns are the code object's number, its target, its version, the segment's size, the
/// number of explicit arguments, the name, and the demangled name if it differs.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg list librocrand.so --target gfx90a
  kernarg list librocrand.so | grep philox")]
pub struct Args {
    #[arg(help = super::INPUT_HELP)]
    input: PathBuf,

    #[command(flatten)]
    selection: Selection,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let input = Input::open(&self.input)?;
        let mut out = output::stdout();
        read::each_object(&input, &self.selection, Detail::Listing, |object| {
            object
                .entries
                .iter()
                .try_for_each(|entry| out.write_all(line(&object, entry).as_bytes()))
        })?;
        out.flush().map_err(Failure::Output)
    }
}

pub fn line(object: &Object, Entry { kernel, demangled, .. }: &Entry) -> String {
    let count = kernel.layout.explicit_args().count();
    let mut line = format!(
        "{:>3}  {:<14} v{} {:>5} B {count:>3} {}  {}",
        object.index,
        plain::safe(object.target()),
        object.info.version.map_or("?".into(), |version| version.to_string()),
        kernel.layout.size(),
        if count == 1 { "arg " } else { "args" },
        plain::safe(&kernel.name),
    );
    if demangled.name != kernel.name {
        line += "  ";
        line += &plain::safe(&demangled.to_string());
    }
    line + "\n"
}
