//! Tells the recorder which memory a launch needs, and looks through its copy for pointers.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsStr;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kernarg_core::arguments::Slots;
use kernarg_core::trace::{self, KeptMemory, LaunchRecord, Variable};
use kernarg_core::ty::Shape;
use kernarg_core::{Kernel, Type};

use super::Process;
use crate::tracing::journal::Journal;
use crate::tracing::keeper::Keeper;

/// The launches whose memory the recorder is copying.
#[derive(Default)]
pub struct Keeping {
    /// The answers that it has yet to ask for.
    pub wanted: VecDeque<u64>,
    orders: BTreeMap<u64, Order>,
    /// The last code object that was read, with its copy's path.
    code: Option<(PathBuf, Rc<[u8]>)>,
}

struct Order {
    code: (PathBuf, Rc<[u8]>),
    /// Where the code object is loaded.
    loaded: Range<u64>,
    symbol: String,
    /// Each with whether all its pointers are declared to lead to numbers too narrow for an address.
    allocations: BTreeMap<u64, (u64, bool)>,
    /// The kernel's descriptor, and all its variables with what lies between them.
    descriptor: u64,
    variables: Range<u64>,
}

fn holds_only_numbers(pointee: &Type) -> bool {
    match pointee.shape() {
        Shape::Scalar(scalar) => !scalar.is_integer() || matches!(pointee.size(), 2 | 4),
        Shape::Array(element, _) => holds_only_numbers(element),
        _ => pointee
            .fields()
            .is_some_and(|fields| fields.iter().all(|it| holds_only_numbers(&it.of_type))),
    }
}

/// The launcher sets those of OpenMP's device runtime itself.
fn variables<'a>(code: &'a [u8], symbol: &str) -> Result<Vec<Variable<'a>>, String> {
    let mut all =
        trace::variables(code, symbol).ok_or("its code object's symbols cannot be read")?;
    all.retain(|it| {
        !it.name.starts_with("__omp_rtl_") && it.name != "omptarget_device_environment"
    });
    Ok(all)
}

/// Each 8 bytes that start at a multiple of `step`, with their offset.
fn words(bytes: &[u8], step: usize) -> impl Iterator<Item = (u64, u64)> {
    bytes
        .array_windows()
        .enumerate()
        .step_by(step)
        .map(|(at, &word)| (at as u64, u64::from_le_bytes(word)))
}

impl Process {
    /// Makes ready the answers that have `launch` kept.
    pub(super) fn order_copy(
        &mut self,
        launch: &LaunchRecord,
        kernel: &Kernel,
        keeper: &mut Keeper,
    ) {
        match self.order(launch, kernel, keeper) {
            Ok(order) => {
                let ranges = order.allocations.iter().map(|(&start, &(size, _))| [start, size]);
                let variables =
                    Some([order.variables.start, order.variables.end - order.variables.start]);
                self.keeping.wanted =
                    [launch.number].into_iter().chain(ranges.chain(variables).flatten()).collect();
                self.keeping.orders.insert(launch.number, order);
            }
            Err(cause) => keeper.miss(launch.number, cause),
        }
    }

    fn order(
        &mut self,
        launch: &LaunchRecord,
        kernel: &Kernel,
        keeper: &mut Keeper,
    ) -> Result<Order, String> {
        const NO_CODE: &str = "its code object could not be copied";
        let descriptor = launch.packet.kernel_object();
        let home = self.code.iter().find(|code| code.range.contains(&descriptor)).ok_or(NO_CODE)?;
        let copy = home.copy.as_ref().ok_or(NO_CODE)?;
        let code = match self.keeping.code.take().filter(|(path, _)| path == copy) {
            Some(last) => last,
            None => (copy.clone(), fs::read(copy).map_err(|_| NO_CODE)?.into()),
        };
        self.keeping.code = Some(code.clone());

        let is_found = |at: u64| {
            launch.allocations.iter().any(|(offset, _)| at.abs_diff((*offset).into()) < 8)
        };
        let is_in_struct = |at: u64| {
            kernel.layout.explicit_args().any(|arg| {
                arg.members.is_empty() && u64::from(arg.offset) <= at && at + 8 <= arg.end().into()
            })
        };
        if words(launch.segment, 1).any(|(at, word)| {
            self.memory.extent_at(word).is_some() && is_in_struct(at) && !is_found(at)
        }) {
            return Err("an argument holds a pointer at an odd place. Build with -g, so that its members are known".into());
        }
        let (slots, mut allocations) = (Slots::new(&kernel.layout, None), BTreeMap::new());
        for (offset, range) in &launch.allocations {
            let is_numbers = slots
                .pointer_at(*offset)
                .is_some_and(|slot| slot.pointee().is_some_and(holds_only_numbers));
            allocations.entry(range.start).or_insert((range.end - range.start, true)).1 &=
                is_numbers;
        }

        let symbol = kernel.symbol.clone().unwrap_or_else(|| Kernel::usual_symbol(&kernel.name));
        let places =
            Vec::from_iter(variables(&code.1, &symbol)?.iter().map(|it| place(descriptor, it)));
        let variables = places.iter().map(|it| it.start).min().unwrap_or(descriptor)
            ..places.iter().map(|it| it.end).max().unwrap_or(descriptor);
        if variables.start < home.range.start || variables.end > home.range.end {
            return Err("a variable lies outside its code object".into());
        }
        let code_size = if keeper.has_code(copy) { 0 } else { code.1.len() as u64 };
        keeper.reserve(
            allocations
                .values()
                .map(|it| it.0)
                .fold(code_size + variables.end - variables.start, u64::saturating_add),
        )?;
        Ok(Order { code, loaded: home.range.clone(), symbol, allocations, descriptor, variables })
    }

    /// `copy` is the name of the recorder's file, or why it has made none.
    pub(super) fn take_copy(
        &mut self,
        launch: u64,
        copy: Result<&OsStr, String>,
        journal: &mut Journal,
    ) {
        let (Some(order), Some(keeper)) =
            (self.keeping.orders.remove(&launch), &mut journal.keeper)
        else {
            return;
        };
        let read = |name| {
            let path = self.folder.join(Path::new(name).file_name().unwrap_or_default());
            let bytes = fs::read(&path).map_err(|error| error.to_string());
            let _ = fs::remove_file(path);
            bytes
        };
        let kept = copy.and_then(read).and_then(|bytes| {
            keeper.keep(
                &mut journal.file,
                launch,
                (&order.code.0, &order.code.1),
                self.memory_of(&order, &bytes)?,
            );
            Ok(())
        });
        kept.unwrap_or_else(|cause| keeper.miss(launch, cause));
    }

    fn memory_of<'a>(
        &self,
        order: &Order,
        mut copy: &'a [u8],
    ) -> Result<Vec<KeptMemory<&'a [u8]>>, String> {
        const CUT: &str = "its copy was cut short";
        let mut memory = Vec::new();
        for (&start, &(size, is_numbers)) in &order.allocations {
            let bytes = copy.split_off(..size as usize).ok_or(CUT)?;
            memory.push(KeptMemory {
                start,
                symbol: None,
                stored_pointer: self.stored_pointer(bytes, is_numbers),
                bytes,
            });
        }
        for variable in variables(&order.code.1, &order.symbol)? {
            let Range { start, end } = place(order.descriptor, &variable);
            let bytes = copy
                .get(
                    (start - order.variables.start) as usize
                        ..(end - order.variables.start) as usize,
                )
                .ok_or(CUT)?;
            // The loader writes the addresses of the code object's own functions and variables.
            let is_as_loaded = |(place, word): (usize, &[u8])| {
                let initial = variable.initial.iter().skip(8 * place).chain(std::iter::repeat(&0));
                word.iter().eq(initial.take(word.len()))
                    || words(word, 8).any(|(_, it)| order.loaded.contains(&it))
            };
            if !bytes.chunks(8).enumerate().all(is_as_loaded) {
                memory.push(KeptMemory {
                    start,
                    symbol: Some(variable.name),
                    stored_pointer: self.stored_pointer(bytes, false),
                    bytes,
                });
            }
        }
        Ok(memory)
    }

    /// Two numbers side by side may well fall inside a large allocation, but hardly on its start.
    fn stored_pointer(&self, bytes: &[u8], is_numbers: bool) -> Option<u64> {
        const ADDRESSES: Range<u64> = 1 << 32..1 << 47;
        let is_pointer = |word| {
            ADDRESSES.contains(&word)
                && self.memory.extent_at(word).is_some_and(|it| !is_numbers || it.start == word)
        };
        words(bytes, 4).find(|&(_, word)| is_pointer(word)).map(|(at, _)| at)
    }
}

fn place(descriptor: u64, variable: &Variable) -> Range<u64> {
    let start = descriptor.wrapping_add_signed(variable.distance);
    start..start.saturating_add(variable.size)
}
