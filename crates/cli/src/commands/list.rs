//! `kernarg list`.

use std::io::Write;
use std::path::PathBuf;

use kernarg_core::abi::Hidden;
use kernarg_render::plain;

use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::read::{self, Detail, Entry, Object, Picked};
use crate::selection::Selection;

/// List kernels, one a line
///
/// The columns are the code object's number, its target, its version, the segment's size, the
/// number of explicit arguments, the name, the demangled name if it differs, and the member of a
/// folder or archive that holds it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg list librocrand.so --target gfx90a
  kernarg list librccl.so --needs hostcall
  kernarg list librocrand.so | grep philox")]
pub struct Args {
    #[arg(help = super::INPUT_HELP)]
    input: PathBuf,

    /// Only kernels that declare this
    #[arg(long, value_enum, value_name = "WHAT", ignore_case = true)]
    needs: Option<Need>,

    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Need {
    /// A hostcall slot, used or not: HIP will not launch them without PCIe atomics
    Hostcall,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let input = Input::open(&self.input)?;
        let mut out = output::stdout();
        let if_wanted = |picked: Picked| {
            let has = |Need::Hostcall| picked.kernel.layout.find(Hidden::HostcallBuffer).is_some();
            self.needs.is_none_or(has).then(|| Entry::new(picked))
        };
        let mut is_empty = true;
        read::each_digested(&input, &self.selection, Detail::Listing, &if_wanted, |object| {
            object.entries.iter().flatten().try_for_each(|entry| {
                is_empty = false;
                out.write_all(line(&object, entry).as_bytes())
            })
        })?;
        if is_empty && self.needs.is_some() {
            output::note(&format!("{}: no kernel declares hostcall", input.name), &[]);
        }
        out.flush().map_err(Failure::Output)
    }
}

pub fn line<E>(object: &Object<E>, Entry { kernel, demangled, .. }: &Entry) -> String {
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
    if let Some(member) = &object.info.member {
        line += "  in ";
        line += &plain::safe(member);
    }
    line + "\n"
}
