//! Finds the kernels that wait for their whole grid, which only a cooperative launch allows.
//!
//! The metadata does not tell. `hidden_multigrid_sync_arg` is listed wherever the compiler could not
//! prove it unused, and is not listed where the hardware's barrier does the work.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use crate::binary::CodeObject;
use crate::binary::elf::Elf;
use crate::binary::landmarks::Landmark::{self, *};
use crate::model::abi::Hidden;
use crate::model::{Kernel, Loads};

/// The device library's names, which last only where it was not inlined or stripped.
const ROUTINES: [Option<&str>; 3] =
    [Some("__ockl_grid_sync"), Some("__ockl_multi_grid_sync"), Some("__ockl_grid_bar_arrive")];
/// Without the hardware's barrier, each workgroup adds to a counter and sleeps until the last has
/// added 0x10000.
const COUNTER_BARRIER: [Landmark; 4] = [WorkgroupBarrier, AtomicAdd32, Sleep, Literal64Ki];
/// The addition and the sleep are within so many bytes of that constant, even at `-O0`.
const NEAR: u64 = 256;

type Landmarks = [(u64, Landmark)];

/// The indices of those among `kernels`.
pub(super) fn users(
    object: &CodeObject,
    elf: &Elf,
    landmarks: &Landmarks,
    kernels: &[Kernel],
) -> Vec<usize> {
    if !landmarks.iter().any(|(_, landmark)| matches!(landmark, GlobalBarrier | Sleep)) {
        return Vec::new();
    }
    let symbols: Vec<_> = kernels.iter().map(|kernel| kernel.symbol.as_deref()).collect();
    let bodies: Vec<_> = (elf.kernel_code(&symbols).into_iter())
        .map(|code| code.map_or(0..0, |code| code.start..code.start + code.size))
        .collect();
    let functions = Functions::new(elf, landmarks, &bodies);
    let routines = elf.find_symbols(&ROUTINES);
    let is_certain = functions
        .reaching(|start, own| routines.contains(&Some(start)) || has_all(own, &[GlobalBarrier]));
    let has_counter = functions.reaching(|_, own| has_compact_counter_barrier(own));
    let may_have_counter = functions.reaching(|_, own| has_all(own, &COUNTER_BARRIER));

    let function = |index: usize| functions.holding(bodies[index].start);
    let with_code = (0..kernels.len()).filter(|&index| !bodies[index].is_empty());
    let (mut users, mut doubtful): (Vec<_>, _) =
        with_code.partition(|&index| is_certain[function(index)]);
    doubtful.retain(|&index| may_have_counter[function(index)] && slot(&kernels[index]).is_some());

    // A program's own barrier looks alike, but only the library's finds its counter by the slot.
    let mut followed: Vec<_> = doubtful.iter().map(|&index| kernels[index].clone()).collect();
    let descriptors = object.descriptors(&followed);
    object.follow_loads(&mut followed, &descriptors);
    let uses_slot = |&(index, kernel): &(usize, &Kernel)| {
        loads_slot(kernel).unwrap_or(has_counter[function(index)])
    };
    users.extend(doubtful.into_iter().zip(&followed).filter(uses_slot).map(|(index, _)| index));
    users
}

fn slot(kernel: &Kernel) -> Option<Range<u32>> {
    kernel.layout.find(Hidden::MultigridSyncArg).map(|slot| slot.offset..slot.end())
}

/// `None` if the kernel may read it where the scan does not follow, such as in a callee.
fn loads_slot(kernel: &Kernel) -> Option<bool> {
    let loads: &Loads = kernel.loads.as_ref()?;
    let is_loaded = !loads.within(slot(kernel)?).is_empty();
    (is_loaded || loads.is_complete).then_some(is_loaded)
}

fn has_all(landmarks: &Landmarks, wanted: &[Landmark]) -> bool {
    wanted.iter().all(|wanted| landmarks.iter().any(|(_, landmark)| landmark == wanted))
}

fn has_compact_counter_barrier(landmarks: &Landmarks) -> bool {
    let mut constants = landmarks.iter().filter(|(_, landmark)| *landmark == Literal64Ki);
    has_all(landmarks, &COUNTER_BARRIER)
        && constants.any(|&(offset, _)| {
            let near = within(landmarks, offset.saturating_sub(NEAR)..offset + NEAR);
            has_all(near, &[AtomicAdd32, Sleep])
        })
}

fn within(landmarks: &Landmarks, bytes: Range<u64>) -> &Landmarks {
    let place = |bound| landmarks.partition_point(|&(offset, _)| offset < bound);
    &landmarks[place(bytes.start)..place(bytes.end)]
}

/// The code, cut at the start of each function, and which of them takes the address of which.
struct Functions<'a> {
    landmarks: &'a Landmarks,
    /// Ascending, from 0.
    starts: Vec<u64>,
    /// A callee and its caller, as indices into `starts`, ascending.
    calls: Vec<(usize, usize)>,
}

impl<'a> Functions<'a> {
    /// A stripped object names only its kernels, so any other address that is taken starts a
    /// function. One inside a kernel is that of a long branch.
    fn new(elf: &Elf, landmarks: &'a Landmarks, kernels: &[Range<u64>]) -> Self {
        let references = landmarks.iter().filter_map(|&(from, landmark)| match landmark {
            AddressOf(to) => Some((to, from)),
            _ => None,
        });
        let mut kernels = kernels.to_vec();
        kernels.sort_unstable_by_key(|body| (body.start, body.end));
        let is_in_kernel = |offset: &u64| {
            let begun = &kernels[..kernels.partition_point(|body| body.start <= *offset)];
            begun.last().is_some_and(|body| body.contains(offset))
        };
        let mut starts = vec![0];
        starts.extend(elf.sized_starts());
        starts.extend(kernels.iter().flat_map(|body| [body.start, body.end]));
        starts.extend(references.clone().map(|(to, _)| to).filter(|to| !is_in_kernel(to)));
        starts.sort_unstable();
        starts.dedup();

        let mut functions = Self { landmarks, starts, calls: Vec::new() };
        let call = |(to, from)| (functions.holding(to), functions.holding(from));
        functions.calls = references.map(call).collect();
        functions.calls.sort_unstable();
        functions
    }

    fn holding(&self, offset: u64) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// For each function, whether it is sought or leads to one that is. `is_sought` is given a
    /// function's start and landmarks.
    fn reaching(&self, is_sought: impl Fn(u64, &Landmarks) -> bool) -> Vec<bool> {
        let ends = self.starts[1..].iter().copied().chain([u64::MAX]);
        let mut reaches: Vec<_> = (self.starts.iter().zip(ends))
            .map(|(&start, end)| is_sought(start, within(self.landmarks, start..end)))
            .collect();
        let mut pending: Vec<_> = (0..reaches.len()).filter(|&index| reaches[index]).collect();
        while let Some(callee) = pending.pop() {
            let first = self.calls.partition_point(|call| call.0 < callee);
            for &(_, caller) in self.calls[first..].iter().take_while(|call| call.0 == callee) {
                if !core::mem::replace(&mut reaches[caller], true) {
                    pending.push(caller);
                }
            }
        }
        reaches
    }
}
