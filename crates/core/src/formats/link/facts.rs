//! The sections that add to a layout: how it is launched, what it loads, and what was found.

use alloc::vec::Vec;

use super::wire::{WireReader, WireWriter};
use super::{Error, Side};
use crate::analysis::decode::Capture;
use crate::launch::confirm::{Report, Status, Verdict};
use crate::model::openmp::{DynPtr, Environment, Mode};
use crate::model::{
    Demands, DescriptorMismatch, FromDebugInfo, Kernel, KernelKind, Layout, Loads, Member, limits,
};

/// Bytes past `extent` are some other memory's, and stay out. So does the dump's address.
pub fn write_capture(capture: Option<&Capture>, extent: u32) -> WireWriter {
    let mut body = WireWriter::default();
    let Some(capture) = capture else { return body };
    body.number(capture.is_arguments_only);
    let mut end = 0;
    for (offset, bytes) in capture.runs().take_while(|&(offset, _)| offset < extent) {
        let size = (bytes.len() as u32).min(extent - offset);
        body.number(offset - end);
        body.number(size);
        body.0.extend(&bytes[..size as usize]);
        end = offset + size;
    }
    body
}

pub fn read_capture(body: &mut WireReader) -> Result<Capture, Error> {
    let (mut capture, mut end) = (Capture::new(), 0);
    capture.is_arguments_only = body.number::<u8>()? == 1;
    while !body.is_empty() {
        let (gap, size): (u32, u32) = (body.number()?, body.number()?);
        let offset = end + u64::from(gap);
        end = offset + u64::from(size);
        limits::SEGMENT_SIZE.check(end)?;
        capture.put(offset as u32, body.take(size as usize)?);
    }
    Ok(capture)
}

pub fn write_descriptor_mismatch(mismatch: Option<DescriptorMismatch>) -> WireWriter {
    let mut body = WireWriter::default();
    if let Some(mismatch) = mismatch {
        body.number(mismatch.is_missing);
        body.optional(mismatch.kernarg_size);
        body.optional(mismatch.user_sgpr_count);
        body.optional(mismatch.sgpr_count);
    }
    body
}

pub fn read_descriptor_mismatch(body: &mut WireReader) -> Result<DescriptorMismatch, Error> {
    Ok(DescriptorMismatch {
        is_missing: body.number::<u8>()? != 0,
        kernarg_size: body.optional()?,
        user_sgpr_count: body.optional()?,
        sgpr_count: body.optional()?,
    })
}

const UNIFORM: u8 = 1;
const DYNAMIC_STACK: u8 = 2;
const REQUIRED_SIZE: u8 = 4;
const INIT: u8 = 8;
const FINI: u8 = 16;

pub fn write_launch(Kernel { demands, kind, .. }: &Kernel) -> WireWriter {
    let mut body = WireWriter::default();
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

pub fn read_launch(
    body: &mut WireReader,
    Kernel { demands, kind, .. }: &mut Kernel,
) -> Result<(), Error> {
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

pub fn write_loads(loads: Option<&Loads>) -> WireWriter {
    let mut body = WireWriter::default();
    let Some(loads) = loads else { return body };
    body.number(loads.is_complete);
    let mut last = 0;
    for load in &loads.ranges {
        body.number(load.start.wrapping_sub(last));
        body.number(load.len() as u64);
        last = load.start;
    }
    body
}

pub fn read_loads(body: &mut WireReader) -> Result<Loads, Error> {
    const TOO_FAR: Error = Error::Malformed("a load is out of range");
    let is_complete = body.number::<u8>()? == 1;
    let (mut ranges, mut start) = (Vec::new(), 0u32);
    while !body.is_empty() {
        limits::LOADS.check(ranges.len() as u64 + 1)?;
        start = start.wrapping_add(body.number()?);
        ranges.push(start..start.checked_add(body.number()?).ok_or(TOO_FAR)?);
    }
    Ok(Loads::new(ranges, is_complete))
}

const NAMES: u8 = 1;
const TYPES: u8 = 2;
const MEMBERS: u8 = 4;

pub fn write_members(layout: &Layout) -> Result<WireWriter, Error> {
    let mut body = WireWriter::default();
    let FromDebugInfo { names, types, members } = layout.debug_info;
    let flags = NAMES * u8::from(names) + TYPES * u8::from(types) + MEMBERS * u8::from(members);
    let last = layout.args.iter().rposition(|arg| !arg.members.is_empty());
    if flags != 0 || last.is_some() {
        body.number(flags);
    }
    for arg in &layout.args[..last.map_or(0, |last| last + 1)] {
        body.number(arg.members.len() as u64);
        let mut previous = 0;
        for member in &arg.members {
            // Steps repeat where offsets do not, and so compress.
            body.number(member.offset.wrapping_sub(previous));
            body.number(member.size);
            body.text(&member.name)?;
            body.text(&member.type_name)?;
            previous = member.offset;
        }
    }
    Ok(body)
}

pub fn read_members(body: &mut WireReader, layout: &mut Layout) -> Result<(), Error> {
    let flags: u8 = body.number()?;
    let [names, types, members] = [NAMES, TYPES, MEMBERS].map(|flag| flags & flag != 0);
    layout.debug_info = FromDebugInfo { names, types, members };
    for arg in &mut layout.args {
        let count = if body.is_empty() { 0 } else { body.number()? };
        limits::MEMBERS.check(count)?;
        let mut offset = 0u32;
        for _ in 0..count {
            offset = offset.wrapping_add(body.number()?);
            arg.members.push(Member::new(offset, body.number()?, body.text()?, body.text()?));
        }
        if !arg.holds_its_members() {
            return Err(Error::Malformed("a member lies outside its argument"));
        }
    }
    Ok(())
}

pub fn write_openmp(environment: Option<Environment>) -> WireWriter {
    let mut body = WireWriter::default();
    let Some(environment) = environment else { return body };
    body.number(environment.mode.number());
    body.number(match environment.dyn_ptr {
        None => 0u8,
        Some(DynPtr::First) => 1,
        Some(DynPtr::Last) => 2,
    });
    body.number(environment.min_threads);
    body.number(environment.max_threads);
    body.number(environment.reduction_data_size);
    body.number(environment.reduction_buffer_length);
    body
}

pub fn read_openmp(body: &mut WireReader) -> Result<Environment, Error> {
    Ok(Environment {
        mode: Mode::from_number(body.number()?),
        dyn_ptr: match body.number()? {
            0u8 => None,
            1 => Some(DynPtr::First),
            2 => Some(DynPtr::Last),
            _ => return Err(Error::Malformed("dyn_ptr has an unknown place")),
        },
        min_threads: body.number()?,
        max_threads: body.number()?,
        reduction_data_size: body.number()?,
        reduction_buffer_length: body.number()?,
    })
}

/// Each is written as its place here.
const VERDICTS: [Verdict; 3] = [Verdict::Unchecked, Verdict::Confirmed, Verdict::Failed];

pub fn write_report(side: &Side) -> Result<WireWriter, Error> {
    let mut body = WireWriter::default();
    let Some(report) = side.report() else { return Ok(body) };
    body.text(&report.device)?;
    body.text(&report.runtime)?;
    body.number(report.confirmed);
    for verdict in &report.fields {
        body.number(VERDICTS.iter().take_while(|&known| known != verdict).count() as u64);
    }
    Ok(body)
}

pub fn read_report(body: &mut WireReader, layout: &Layout) -> Result<Report, Error> {
    const UNKNOWN: Error = Error::Malformed("a device report has an unknown verdict");
    let (device, runtime) = (body.text()?, body.text()?);
    let confirmed = *[false, true].get(body.number::<usize>()?).ok_or(UNKNOWN)?;
    let verdict = |_| VERDICTS.get(body.number::<usize>()?).copied().ok_or(UNKNOWN);
    let fields = layout.args.iter().map(verdict).collect::<Result<Vec<_>, _>>()?;
    Ok(Report::new(device, runtime, confirmed, fields))
}

const STATUSES: [Status; 3] = [Status::Skipped, Status::Passed, Status::Failed];

pub fn write_loads_check(side: &Side) -> WireWriter {
    let mut body = WireWriter::default();
    if let Some(status) = side.report().and_then(|report| report.loads) {
        body.number(STATUSES.iter().take_while(|&&known| known != status).count() as u64);
    }
    body
}

pub fn read_loads_check(body: &mut WireReader, report: Option<&mut Report>) -> Result<(), Error> {
    let report = report.ok_or(Error::Malformed("a check of the loads has no device report"))?;
    let status = STATUSES.get(body.number::<usize>()?).copied();
    if report.confirmed && status == Some(Status::Failed) {
        return Err(Error::Malformed("a device report is confirmed, but has a failed check"));
    }
    report.loads = Some(status.ok_or(Error::Malformed("a device report has an unknown verdict"))?);
    Ok(())
}
