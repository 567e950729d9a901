//! A launch from a trace, made ready to run again.

use std::collections::BTreeMap;

use kernarg_core::abi::{Hidden, ValueKind};
use kernarg_core::arguments::{Arguments, Slot, Slots};
use kernarg_core::check::Severity;
use kernarg_core::diff::{self, Class};
use kernarg_core::dispatch::is_mark;
use kernarg_core::launch::{Geometry, Image, Launch, Value};
use kernarg_core::link::Side;
use kernarg_core::trace::{self, Kept, KeptMemory, Trace};
use kernarg_core::{Arg, Kernel, KernelKind, Selection};
use kernarg_hsa::Module;

use super::{Buffer, Contents};
use crate::failure::Failure;
use crate::input::Input;
use crate::{output, traced};

pub struct Replay {
    pub side: Side,
    pub kept: Kept<Vec<u8>>,
    launch: trace::Launch,
}

impl Replay {
    /// The launch with the number `wanted`, else the only kept one that is selected.
    pub fn open(
        input: &Input,
        trace: &Trace,
        selection: &Selection,
        wanted: Option<usize>,
    ) -> Result<Self, Failure> {
        const MOST_LISTED: usize = 20;
        let is_selected = traced::selected(input, selection)?;
        let kept = Vec::from_iter(
            trace
                .kept_launches()
                .filter(|&it| trace.place_of(it).is_some_and(|at| is_selected(&trace.rows[at]))),
        );
        let listed = Vec::from_iter(kept.iter().take(MOST_LISTED).map(u64::to_string)).join(", ")
            + if kept.len() > MOST_LISTED { ", …" } else { "" };
        let refusal = |cause: String| input.failure(cause).with_details(trace.notes.clone());
        let number = match (wanted.map(|it| it as u64), &kept[..]) {
            (_, []) => return Err(refusal("it keeps the buffers of no such launch. Trace the program with --keep-buffers -k NAME".into())),
            (Some(number), _) if kept.contains(&number) => number,
            (Some(number), _) => return Err(refusal(format!("it keeps no buffers of launch {number}, only those of {listed}"))),
            (None, &[only]) => only,
            (None, _) => return Err(input.failure(format!("it keeps launches {listed}. Pick one with --launch N"))),
        };
        let (side, launch) = traced::choose(input, trace, selection, Some(number as usize))?;
        Ok(Self { side, launch, kept: input.kept(number).map_err(|error| input.refusal(error))? })
    }

    /// Refuses a kernel that would read the recorded arguments in another way.
    pub fn check(&self, kernel: &Kernel) -> Result<(), String> {
        let places = |kernel: &Kernel| {
            Vec::from_iter(kernel.layout.explicit_args().map(|arg| (arg.offset, arg.size)))
        };
        let is_same = places(kernel) == places(&self.side.kernel)
            && diff::compare(&self.side.kernel.layout, &kernel.layout).class()
                != Some(Class::Breaking);
        is_same.then_some(()).ok_or_else(|| "this kernel's arguments are not those that were traced. `kernarg diff` shows how they differ".into())
    }

    pub fn geometry(&self) -> Result<Geometry, String> {
        let axes = usize::from(self.launch.dimensions);
        Geometry::new(&self.launch.grid[..axes], &self.launch.group[..axes])
            .map_err(|_| "the traced grid is one that no GPU takes. Give --grid and --group".into())
    }

    fn number(&self, arg: &Arg) -> u64 {
        let bytes = self.launch.capture.get(arg.offset..arg.end()).unwrap_or_default();
        bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    fn lds_starts(&self) -> impl Iterator<Item = u32> {
        let pointers = self
            .side
            .kernel
            .layout
            .explicit_args()
            .filter(|arg| arg.kind == ValueKind::DynamicSharedPointer);
        pointers.map(|arg| self.number(arg) as u32)
    }

    /// What each explicit argument was. An LDS pointer's share ends where the next one starts.
    pub fn values(&self) -> Result<Vec<Value>, String> {
        let mut ends = self.lds_starts().skip(1);
        let value = |arg: &Arg| {
            let bytes = self
                .launch
                .capture
                .get(arg.offset..arg.end())
                .ok_or("the trace lacks some of this launch's bytes")?;
            Ok(match arg.kind {
                ValueKind::DynamicSharedPointer => Value::Lds(
                    ends.next().unwrap_or(self.launch.lds).saturating_sub(self.number(arg) as u32),
                ),
                _ => Value::Bytes(bytes.into()),
            })
        };
        self.side.kernel.layout.explicit_args().map(value).collect()
    }

    /// Gives `launch` the LDS, the stack and the global offset that the traced one had.
    pub fn complete(&self, launch: &mut Launch) {
        let Kernel { layout, demands, .. } = &self.side.kernel;
        if self.lds_starts().next().is_none() {
            launch.dynamic_lds =
                self.launch.lds.saturating_sub(demands.group_segment_fixed_size.unwrap_or(0));
        }
        launch.stack_size = launch.stack_size.max(self.launch.scratch);
        launch.global_offset =
            [Hidden::GlobalOffsetX, Hidden::GlobalOffsetY, Hidden::GlobalOffsetZ]
                .map(|field| layout.find(field).map_or(0, |arg| self.number(arg)));
    }

    /// One for each allocation that a pointer still leads into, now that some are `given` anew.
    pub fn buffers(&self, slots: &Slots, given: &Arguments) -> Result<Vec<Buffer>, String> {
        let recorded = |offset| slots.pointer_at(offset).filter(|slot| !given.has(slot));
        for finding in self.launch.findings.iter().filter(|it| it.severity() == Severity::Warning) {
            if let Some(slot) = finding.bytes.as_ref().and_then(|bytes| recorded(bytes.start)) {
                let name = slot.name;
                return Err(format!(
                    "{name} was a {}, so nothing of it is kept. Give --arg {name}=VALUE",
                    finding.code.name().replace('-', " ")
                ));
            }
        }
        // Under XNACK, a sound pointer may lead to any memory of the host.
        for arg in self
            .side
            .kernel
            .layout
            .explicit_args()
            .filter(|arg| arg.kind == ValueKind::GlobalBuffer)
        {
            let is_kept = self.launch.allocations.iter().any(|(offset, _)| *offset == arg.offset);
            if let Some(Slot { name, .. }) =
                recorded(arg.offset).filter(|_| !is_kept && !is_mark(self.number(arg)))
            {
                return Err(format!(
                    "{name} is in no allocation of the runtime, so nothing of it is kept. Give --arg {name}=VALUE"
                ));
            }
        }
        let mut pointers = BTreeMap::<usize, Vec<_>>::new();
        for (offset, allocation, within) in self.launch.pointers() {
            let Some(slot) = recorded(offset) else { continue };
            let is_it = |it: &KeptMemory<Vec<u8>>| {
                it.symbol.is_none()
                    && it.start == allocation.start
                    && within <= it.bytes.len() as u64
            };
            let name = &slot.name;
            let place = self.kept.memory.iter().position(is_it).ok_or_else(|| {
                format!("the memory of {name} is not kept. Give --arg {name}=VALUE")
            })?;
            if let Some(at) = self.kept.memory[place].stored_pointer {
                return Err(format!(
                    "the allocation of {name} holds a pointer, at byte {at}, and pointers inside buffers are not moved. To launch with other contents, give --arg {name}=in:FILE"
                ));
            }
            pointers.entry(place).or_default().push((slot, within as usize));
        }
        Ok(self.joined(pointers))
    }

    /// Allocations that touch stay together: a pointer to the start of one may mean the end of the
    /// other.
    fn joined(&self, pointers: BTreeMap<usize, Vec<(Slot, usize)>>) -> Vec<Buffer> {
        let (memory, mut buffers) = (&self.kept.memory, Vec::<Buffer>::new());
        let (mut first, mut before, mut next) = (0, 0, None);
        for (place, pointers) in pointers {
            let (start, size) = (memory[place].start, memory[place].bytes.len());
            let mut all = Vec::new();
            match next.replace((place + 1, start.wrapping_add(size as u64))) == Some((place, start))
            {
                true => all.extend(buffers.pop().into_iter().flat_map(|it| it.pointers)),
                false => (first, before) = (place, 0),
            }
            all.extend(
                pointers.into_iter().map(|(slot, within)| (slot, before + within..before + size)),
            );
            before += size;
            buffers.push(Buffer {
                contents: Contents::Kept(first..place + 1),
                output: None,
                pointers: all,
            });
        }
        buffers
    }

    /// Gives the global variables what the program had put there. `image` is `module`'s.
    pub fn restore_variables(
        &self,
        module: &Module,
        image: &[u8],
        kernel: &Kernel,
    ) -> Result<(), Failure> {
        let symbol = kernel.symbol.clone().unwrap_or_else(|| Kernel::usual_symbol(&kernel.name));
        let variables = trace::variables(image, &symbol).unwrap_or_default();
        let has_constructors = || {
            Image::parse(image)
                .and_then(Result::ok)
                .is_some_and(|image| image.kernels.iter().any(|it| it.kind == KernelKind::Init))
        };
        for KeptMemory { symbol, stored_pointer, bytes, .. } in &self.kept.memory {
            let Some(name) = symbol else { continue };
            let cause = match variables.iter().find(|variable| variable.name == *name) {
                None => {
                    output::note(
                        &format!(
                            "the program had changed the variable {name}, which this build's kernel does not reach"
                        ),
                        &[],
                    );
                    continue;
                }
                _ if stored_pointer.is_some() => "it holds a pointer, and those are not moved",
                Some(variable) if variable.size != bytes.len() as u64 => {
                    "this build gives it another size"
                }
                Some(variable) if !variable.is_exported => "the code object does not export it",
                _ if has_constructors() => "the code object's constructors would run over it",
                _ => {
                    module.global(name)?.write(0, bytes)?;
                    continue;
                }
            };
            return Err(Failure::of_input(
                name,
                format!(
                    "the program had changed this variable, and it cannot be set again: {cause}"
                ),
            ));
        }
        Ok(())
    }
}
