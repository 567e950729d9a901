//! `kernarg list`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use kernarg_core::input::{Detail, Kernels, Names, Summary, Typed};
use kernarg_core::{Layout, PartKind};
use kernarg_render::listing::{self, Columns, Row, Writer};

use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::selection::{self, SelectionArgs};

/// List kernels, one a line
///
/// The columns are the code object's number, its target, its version, the segment's size, the
/// number of explicit arguments, the name, the demangled name if it differs, and the member of a
/// folder or archive that holds it. JSON and CSV also have each kernel's padding, and the bytes
/// that another order of its arguments would save.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg list libfoo.so --target gfx90a
  kernarg list libfoo.so --needs hostcall --field hostcall_buffer --short
  kernarg list libfoo.so --sort padding --format csv > survey.csv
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

    /// In this order, not the file's
    #[arg(long, value_enum, value_name = "BY", ignore_case = true)]
    sort: Option<Order>,

    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    selection: SelectionArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Need {
    /// A hostcall slot, used or not: HIP will not launch them without PCIe atomics
    Hostcall,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Order {
    /// The largest segment first
    Size,
    /// The most padding first
    Padding,
    /// By the demangled name
    Name,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// Columns to read
    #[default]
    Text,
    /// For scripts
    Json,
    /// For a spreadsheet
    Csv,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        // Names of explicit arguments may come from debug info.
        if self.field.is_some() { self.list::<Typed>() } else { self.list::<Summary>() }
    }

    fn list<K: Detail>(self) -> Result<(), Failure> {
        let input = Input::open(&self.input)?;
        let columns = self.columns();
        let mut out = Writer::new(output::stdout(), columns);
        let if_wanted = |mut kernels: Kernels<K>, names: &dyn Names| {
            // `--needs` drops most kernels, so then only those that stay are demangled.
            let all = if self.needs.is_none() { kernels.demangled(names) } else { Vec::new() };
            let mut all = all.into_iter();
            let offset = |layout: &Layout| self.field.as_ref().and_then(|it| offset_of(layout, it));
            kernels.map_by_layout(offset, |kernel, &offset| {
                let has = |Need::Hostcall| kernel.layout.lists_hostcall();
                self.needs.is_none_or(has).then(|| {
                    let demangled = all.next().unwrap_or_else(|| names.demangle(&kernel.name));
                    Row::new(kernel, demangled, offset, columns)
                })
            })
        };
        let mut to_sort = Vec::new();
        // A library repeats its names for every target, and they are most of a row's bytes.
        let mut names = HashMap::new();
        let mut is_empty = true;
        let mut has_field = false;
        input.print_digested(&self.selection.get(), if_wanted, |object| {
            let place = Arc::new((object.index, object.info));
            object.kernels.into_iter().flatten().try_for_each(|mut row| {
                is_empty = false;
                has_field |= row.field_offset.is_some();
                if self.sort.is_none() {
                    return out.row(place.0, &place.1, &row);
                }
                let known = names.entry(row.name.clone());
                (row.name, row.demangled) = known.or_insert((row.name, row.demangled)).clone();
                to_sort.push((place.clone(), row));
                Ok(())
            })
        })?;
        match self.sort {
            Some(Order::Size) => to_sort.sort_by_key(|(_, row)| Reverse(row.size)),
            Some(Order::Padding) => to_sort.sort_by_key(|(_, row)| Reverse(row.padding)),
            Some(Order::Name) => to_sort.sort_by(|(_, a), (_, b)| a.demangled.cmp(&b.demangled)),
            None => {}
        }
        let sorted = to_sort.iter().try_for_each(|(place, row)| out.row(place.0, &place.1, row));
        sorted.and_then(|()| out.finish()).map_err(Failure::Output)?;
        let note = match (&self.field, self.needs) {
            (_, Some(Need::Hostcall)) if is_empty => "no kernel declares hostcall".into(),
            (Some(field), _) if !has_field => format!("no kernel here lists a field \"{field}\""),
            (None, Some(Need::Hostcall)) if io::stdout().is_terminal() => {
                "for where each has the pointer, add --field hostcall_buffer --short".into()
            }
            _ => return Ok(()),
        };
        input.note(&note);
        Ok(())
    }

    fn columns(&self) -> Columns {
        Columns {
            format: match self.format {
                Format::Text => listing::Format::Text,
                Format::Json => listing::Format::Json,
                Format::Csv => listing::Format::Csv,
            },
            has_padding: self.format != Format::Text || self.sort == Some(Order::Padding),
            has_field: self.field.is_some(),
            is_short: self.short,
        }
    }
}

/// `None` also for a slot of the ABI that the kernel leaves out.
fn offset_of(layout: &Layout, field: &str) -> Option<u32> {
    let parts = layout.parts();
    let part = &parts[super::field::find_part(layout, &parts, field)?];
    matches!(part.kind, PartKind::Arg(_)).then_some(part.offset)
}
