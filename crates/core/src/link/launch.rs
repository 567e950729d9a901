//! What a link holds about launching its kernel.

use super::Error;
use super::wire::{Reader, Writer};
use crate::{Demands, Kernel, KernelKind};

const UNIFORM: u8 = 1;
const DYNAMIC_STACK: u8 = 2;
const REQUIRED_SIZE: u8 = 4;
const INIT: u8 = 8;
const FINI: u8 = 16;

pub fn write(Kernel { demands, kind, .. }: &Kernel) -> Writer {
    let mut body = Writer::default();
    if *demands == Demands::default() && *kind == KernelKind::Normal {
        return body;
    }
    let flags = [
        (UNIFORM, demands.uniform_work_group_size),
        (DYNAMIC_STACK, demands.uses_dynamic_stack),
        (REQUIRED_SIZE, demands.reqd_workgroup_size.is_some()),
        (INIT, *kind == KernelKind::Init),
        (FINI, *kind == KernelKind::Fini),
    ];
    body.number(flags.iter().map(|&(flag, is_set)| flag * u8::from(is_set)).sum::<u8>());
    body.optional(demands.max_flat_workgroup_size);
    body.optional(demands.group_segment_fixed_size);
    body.optional(demands.private_segment_fixed_size);
    demands.reqd_workgroup_size.into_iter().flatten().for_each(|size| body.number(size));
    body
}

pub fn read(body: &mut Reader, Kernel { demands, kind, .. }: &mut Kernel) -> Result<(), Error> {
    let flags: u8 = body.number()?;
    *kind = match flags & !(UNIFORM | DYNAMIC_STACK | REQUIRED_SIZE) {
        0 => KernelKind::Normal,
        INIT => KernelKind::Init,
        FINI => KernelKind::Fini,
        _ => return Err(Error::Malformed("a kernel has an unknown flag")),
    };
    demands.uniform_work_group_size = flags & UNIFORM != 0;
    demands.uses_dynamic_stack = flags & DYNAMIC_STACK != 0;
    demands.max_flat_workgroup_size = body.optional()?;
    demands.group_segment_fixed_size = body.optional()?;
    demands.private_segment_fixed_size = body.optional()?;
    if flags & REQUIRED_SIZE != 0 {
        demands.reqd_workgroup_size = Some([body.number()?, body.number()?, body.number()?]);
    }
    Ok(())
}
