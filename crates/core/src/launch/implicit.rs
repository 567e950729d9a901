//! The value that each implicit field gets.

use super::{Hostcall, Launch};
use crate::model::abi::Hidden;
use crate::model::{Arg, Layout};

/// What a runtime supplies: the values that no launch decides. A slot that is not served is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Services {
    /// The address of the `hsa_queue_t`.
    pub queue: u64,
    /// The high half of the scratch aperture's address.
    pub private_base: u32,
    /// The high half of the LDS aperture's address.
    pub shared_base: u32,
    /// The hostcall buffer.
    pub hostcall: u64,
    /// The printf buffer.
    pub printf: u64,
    /// The heap of device `malloc`.
    pub heap: u64,
}

/// What a launch writes to `field`.
pub fn implicit_value(field: Hidden, launch: &Launch, services: &Services) -> u64 {
    use Hidden::*;
    let geometry = &launch.geometry;
    let axis = |x: Hidden| field as usize - x as usize;
    match field {
        BlockCountX | BlockCountY | BlockCountZ => geometry.block_count()[axis(BlockCountX)].into(),
        GroupSizeX | GroupSizeY | GroupSizeZ => geometry.group()[axis(GroupSizeX)].into(),
        RemainderX | RemainderY | RemainderZ => geometry.remainder()[axis(RemainderX)].into(),
        GlobalOffsetX | GlobalOffsetY | GlobalOffsetZ => launch.global_offset[axis(GlobalOffsetX)],
        GridDims => geometry.dimensions().into(),
        DynamicLdsSize => launch.dynamic_lds.into(),
        PrintfBuffer => services.printf,
        HostcallBuffer if launch.hostcall == Hostcall::Off => 0,
        HostcallBuffer => services.hostcall,
        HeapV1 => services.heap,
        PrivateBase => services.private_base.into(),
        SharedBase => services.shared_base.into(),
        QueuePtr => services.queue,
        MultigridSyncArg | DefaultQueue | CompletionAction => 0,
    }
}

/// Each implicit field that `layout` lists, with its value. An unused or unknown one gets 0.
pub fn implicit_values<'a>(
    layout: &'a Layout,
    launch: &Launch,
    services: &Services,
) -> impl Iterator<Item = (&'a Arg, u64)> {
    let fields = layout.args.iter().filter(|arg| arg.kind.is_implicit());
    fields.map(|arg| {
        (arg, arg.kind.hidden().map_or(0, |field| implicit_value(field, launch, services)))
    })
}

/// The listed fields whose value comes from [`Services`].
pub fn supplied_fields(layout: &Layout) -> impl Iterator<Item = Hidden> {
    let from_queue = [Hidden::PrivateBase, Hidden::SharedBase, Hidden::QueuePtr];
    let listed = from_queue.into_iter().filter(|&field| layout.find(field).is_some());
    needed_services(layout).chain(listed)
}

/// The listed fields that must hold an address: device code follows them without a null check.
pub fn needed_services(layout: &Layout) -> impl Iterator<Item = Hidden> {
    let followed = [Hidden::PrintfBuffer, Hidden::HostcallBuffer, Hidden::HeapV1];
    followed.into_iter().filter(|&field| layout.find(field).is_some())
}
