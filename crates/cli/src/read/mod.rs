//! Reads the selected kernels of an input, and hands them over in file order.
//!
//! Nothing is handed over until the read is sure to succeed, so a failed command prints no result.

mod described;
mod fitting;
mod gate;
mod names;
mod one;
mod parallel;
mod projection;
mod suggest;
mod unit;

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use kernarg_core::names::Demangled;
use kernarg_core::{Kernel, ObjectInfo, Problem};

use crate::failure::Failure;
use crate::input::Input;
use crate::places::{self, Bookmark};
use crate::selection::{Fit, Selection};
pub use fitting::{best_for_device, targets_with_code};
use gate::Gate;
pub use one::{Located, one_kernel, one_per_target};
pub use projection::Projection;
use unit::{Item, Libzstd, Reader};

/// The most diagrams that a command draws.
pub const MOST_DRAWN: usize = 20;

/// How much to read of each selected kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The metadata as declared. No descriptor is read.
    Listing,
    /// With preload, and type names derived from the signature.
    Layout,
    /// With all that findings rest on, which takes reading the code.
    Examined,
    /// Examined, until more than [`MOST_DRAWN`] names are sure to be selected: then none is drawn.
    Drawn,
    /// With the raw metadata as text.
    Metadata,
}

/// A code object with its selected kernels.
pub struct Object {
    /// Its place among all code objects of the input.
    pub index: usize,
    pub info: ObjectInfo,
    pub problem: Option<Problem>,
    pub entries: Vec<Entry>,
    /// Whether any kernel could be read, selected or not.
    pub has_kernels: bool,
    /// Its unit and its place among the code objects there, if it is machine code.
    place_in_unit: Option<(Arc<Bookmark>, usize)>,
}

pub struct Entry {
    pub kernel: Kernel,
    pub demangled: Arc<Demangled>,
    /// Empty unless [`Detail::Metadata`] was asked for.
    pub metadata: String,
    fit: Fit,
}

impl Object {
    pub fn target(&self) -> &str {
        self.info.target.as_deref().unwrap_or("unknown")
    }

    /// Its number, target and member, for a message.
    pub fn describe(&self) -> String {
        let member = self.info.member.as_ref().map(|member| format!(" in {member}"));
        format!("code object {} ({}){}", self.index, self.target(), member.unwrap_or_default())
    }

    pub fn is_damaged(&self) -> bool {
        self.problem.as_ref().is_some_and(Problem::is_damage)
    }
}

/// Calls `take` with each selected code object, and warns of what could not be read.
pub fn each_object(
    input: &Input,
    selection: &Selection,
    detail: Detail,
    mut take: impl FnMut(Object) -> io::Result<()>,
) -> Result<(), Failure> {
    if detail == Detail::Metadata {
        check_metadata(input)?;
    }
    let mut take = |mut object| {
        if let Some(abi) = input.view_as {
            projection::apply(&mut object, abi);
        }
        take(object)
    };
    let mut gate = Gate::new(input, selection, &mut take);
    let walked = walk(input, selection, detail, |item| match gate.push(item) {
        Ok(()) => ControlFlow::Continue(()),
        Err(error) => ControlFlow::Break(error),
    });
    walked.break_value().map_or_else(|| gate.finish(), |error| Err(Failure::Output(error)))
}

fn check_metadata(input: &Input) -> Result<(), Failure> {
    if input.described.is_some() {
        Err(input.failure("only the layout is here, not the raw metadata. Open the binary"))
    } else if input.view_as.is_some() {
        Err(input.failure("a projection has no raw metadata. Leave out --as"))
    } else {
        Ok(())
    }
}

/// Visits everything in the input, with code objects numbered.
fn walk<B>(
    input: &Input,
    selection: &Selection,
    detail: Detail,
    mut visit: impl FnMut(Item) -> ControlFlow<B>,
) -> ControlFlow<B> {
    if let Some(described) = &input.described {
        return described::walk(described, selection, visit);
    }
    let reader = Reader::new(selection, detail);
    let units = places::work(input);
    let mut count = 0;
    let mut number = |items: Vec<Item>, count: &mut usize| {
        items.into_iter().try_for_each(|mut item| {
            if let Item::Selected(object) | Item::Skipped(object) = &mut item {
                object.index = *count;
                *count += 1;
            }
            visit(item)
        })
    };
    let Some(wanted) = selection.object else {
        let read = |zstd: &mut Libzstd, unit| reader.read(&unit, zstd, None);
        return parallel::map_in_order(units, read, |items| number(items, &mut count));
    };
    // A place is known only once every unit before it has been opened.
    let mut zstd = Libzstd::default();
    for unit in units {
        number(reader.read(&unit, &mut zstd, Some(wanted - count)), &mut count)?;
        if count > wanted {
            break;
        }
    }
    ControlFlow::Continue(())
}
