//! `__tgt_kernel_arguments`, which clang's host code fills for `__tgt_target_kernel`.

use crate::model::abi::ValueKind;
use crate::model::{Arg, Layout};

/// The newest version whose layout is known.
pub const LATEST_VERSION: u32 = 5;

/// Offset, size, name, type and the first version that has it.
const FIELDS: [(u32, u32, &str, &str, u32); 13] = [
    (0, 4, "Version", "uint32_t", 1),
    (4, 4, "NumArgs", "uint32_t", 1),
    (8, 8, "ArgBasePtrs", "void**", 1),
    (16, 8, "ArgPtrs", "void**", 1),
    (24, 8, "ArgSizes", "int64_t*", 1),
    (32, 8, "ArgTypes", "int64_t*", 1),
    (40, 8, "ArgNames", "void**", 1),
    (48, 8, "ArgMappers", "void**", 1),
    (56, 8, "Tripcount", "uint64_t", 1),
    (64, 8, "Flags", "uint64_t", 2),
    (72, 12, "NumTeams", "uint32_t[3]", 2),
    (84, 12, "ThreadLimit", "uint32_t[3]", 2),
    (96, 4, "DynCGroupMem", "uint32_t", 2),
];

/// The struct as a layout, to be drawn like a segment: 64 bytes in version 1, then 104.
pub fn kernel_arguments(version: u32) -> Layout {
    const ALIGN: u32 = 8;
    let fields = FIELDS.into_iter().filter(|&(.., since)| since <= version);
    let args = fields.map(|(offset, size, name, type_name, _)| {
        let is_pointer = type_name.ends_with('*');
        let kind = if is_pointer { ValueKind::GlobalBuffer } else { ValueKind::ByValue };
        let (name, type_name) = (Some(name.into()), Some(type_name.into()));
        Arg { name, type_name, ..Arg::new(offset, size, kind) }
    });
    let layout = Layout { args: args.collect(), align: Some(ALIGN), ..Layout::default() };
    Layout { declared_size: Some(layout.fields_end().next_multiple_of(ALIGN)), ..layout }
}
