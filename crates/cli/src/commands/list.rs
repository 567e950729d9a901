//! `kernarg list`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use kernarg_core::{Kernel, What};
use kernarg_render::{describe, plain};

use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::read::{self, Detail, Entry, Object, Picked};
use crate::selection::{self, Selection};

/// List kernels, one a line
///
/// The columns are the code object's number, its target, its version, the segment's size, the
/// number of explicit arguments, the name, the demangled name if it differs, and the member of a
/// folder or archive that holds it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg list libfoo.so --target gfx90a
  kernarg list libfoo.so --needs hostcall --field hostcall_buffer --short
  kernarg list libfoo.so | grep scan")]
pub struct Args {
    #[arg(help = super::INPUT_HELP)]
    input: PathBuf,

    /// Only kernels that declare this
    #[arg(long, value_enum, value_name = "WHAT", ignore_case = true)]
    needs: Option<Need>,

    /// Add a column before the name, with the offset at which each kernel lists this field
    #[arg(long, value_name = "NAME", value_parser = selection::trimmed)]
    field: Option<String>,

    /// Give only the demangled name, without its template arguments and parameters
    #[arg(long)]
    short: bool,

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
            let has = |Need::Hostcall| picked.kernel.layout.lists_hostcall();
            self.needs.is_none_or(has).then(|| {
                let offset = self.field.as_ref().map(|field| offset_of(&picked.kernel, field));
                (Entry::new(picked), offset)
            })
        };
        // Names of explicit arguments may come from debug info.
        let detail = if self.field.is_some() { Detail::Layout } else { Detail::Listing };
        let (mut is_empty, mut has_field) = (true, false);
        read::each_digested(&input, &self.selection, detail, &if_wanted, |object| {
            object.entries.iter().flatten().try_for_each(|(entry, offset)| {
                (is_empty, has_field) = (false, has_field || offset.flatten().is_some());
                out.write_all(columns(&object, entry, *offset, self.short).as_bytes())
            })
        })?;
        out.flush().map_err(Failure::Output)?;
        let note = match (&self.field, self.needs) {
            (_, Some(Need::Hostcall)) if is_empty => "no kernel declares hostcall".into(),
            (Some(field), _) if !has_field => format!("no kernel here lists a field \"{field}\""),
            (None, Some(Need::Hostcall)) if io::stdout().is_terminal() => {
                "for where each has the pointer, add --field hostcall_buffer --short".into()
            }
            _ => return Ok(()),
        };
        output::note(&format!("{}: {note}", input.name), &[]);
        Ok(())
    }
}

/// `None` also for a slot of the ABI that the kernel leaves out.
fn offset_of(Kernel { layout, .. }: &Kernel, field: &str) -> Option<u32> {
    let parts = layout.parts();
    let part = &parts[super::field::find_part(layout, &parts, field)?];
    matches!(part.what, What::Arg(_)).then_some(part.offset)
}

pub fn line<E>(object: &Object<E>, entry: &Entry) -> String {
    columns(object, entry, None, false)
}

/// With `offset`, there is a column for it.
fn columns<E>(
    object: &Object<E>,
    Entry { kernel, demangled }: &Entry,
    offset: Option<Option<u32>>,
    is_short: bool,
) -> String {
    let count = kernel.layout.explicit_args().count();
    let mut line = format!(
        "{:>3}  {:<14} v{} {:>5} B {count:>3} {}  ",
        object.index,
        plain::safe(object.target()),
        object.info.version.map_or("?".into(), |version| version.to_string()),
        kernel.layout.size(),
        if count == 1 { "arg " } else { "args" },
    );
    if let Some(offset) = offset {
        line += &format!("at {:<5} ", offset.map_or("-".into(), |offset| offset.to_string()));
    }
    if is_short {
        line += &plain::safe(&describe::family(demangled));
    } else {
        line += &plain::safe(&kernel.name);
        if demangled.name != kernel.name {
            line += "  ";
            line += &plain::safe(&demangled.to_string());
        }
    }
    if let Some(member) = &object.info.member {
        line += "  in ";
        line += &plain::safe(member);
    }
    line + "\n"
}
