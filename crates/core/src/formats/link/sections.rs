//! The tagged sections of a link. A kernel section starts a side, and those after it add to it.

use alloc::{collections::BTreeSet, string::String, vec::Vec};
use core::ops::Range;

use super::wire::{WireReader, WireWriter};
use super::{Error, Fate, Link, Selected, Side, args, facts, observed};
use crate::analysis::host::HostLayout;
use crate::model::abi::ValueKind;
use crate::model::{Arg, Completeness, Kernel, Layout, PartKind, Preload, limits};
use crate::types::names::Demangled;

const KERNEL: u64 = 1;
const ARGS: u64 = 2;
const NAMES: u64 = 3;
const TYPES: u64 = 4;
const PRELOAD: u64 = 5;
const SYMBOL: u64 = 6;
const PROJECTION: u64 = 7;
const SELECTION: u64 = 8;
const LAUNCH: u64 = 9;
const REPORT: u64 = 10;
const OPENMP: u64 = 11;
const DESCRIPTOR_MISMATCH: u64 = 12;
const MEMBERS: u64 = 13;
const LOADS: u64 = 14;
const CAPTURE: u64 = 15;
const DEBUG_INFO_LOSS: u64 = 16;
const TYPE_TABLE: u64 = 17;
const HOST: u64 = 18;
const OBSERVED: u64 = 19;
const FATE: u64 = 20;
const LOADS_CHECK: u64 = 21;

// The flags of a kernel section.
const SYMBOL_IS_NAME_KD: u8 = 1;
const NO_PRELOAD: u8 = 2;
const TYPES_DERIVED: u8 = 4;
const READER_DERIVES_TYPES: u8 = 8;
/// Two bits, for a place in [`Completeness::EACH`].
const LISTED_SHIFT: u8 = 4;

/// What becomes of type names that came from the mangled name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DerivedTypes {
    /// They keep their spelling whatever a later demangler prints.
    Stored,
    LeftToReader,
}

pub fn write(link: &Link, types: DerivedTypes) -> Result<Vec<u8>, Error> {
    let mut out = WireWriter::default();
    for (index, side) in link.sides().enumerate() {
        write_side(&mut out, side, types)?;
        let selected = link.selected.filter(|selected| selected.side == index);
        if let Some(Selected { part, .. }) = selected {
            out.section(SELECTION, selection(&side.kernel, part));
        }
        out.section(LAUNCH, facts::write_launch(&side.kernel));
        out.section(REPORT, facts::write_report(side)?);
        out.section(OPENMP, facts::write_openmp(side.kernel.openmp));
        out.section(
            DESCRIPTOR_MISMATCH,
            facts::write_descriptor_mismatch(side.kernel.descriptor_mismatch),
        );
        out.section(MEMBERS, facts::write_members(&side.kernel.layout)?);
        out.section(LOADS, facts::write_loads(side.kernel.loads.as_ref()));
        out.section(
            CAPTURE,
            facts::write_capture(side.capture.as_ref(), side.kernel.layout.extent()),
        );
        let mut loss = WireWriter::default();
        side.kernel.debug_info_loss.iter().try_for_each(|reason| loss.text(reason))?;
        out.section(DEBUG_INFO_LOSS, loss);
        out.section(TYPE_TABLE, super::types::write(&side.kernel.layout)?);
        out.section(HOST, side.host.as_ref().map(write_host).transpose()?.unwrap_or_default());
        out.section(
            OBSERVED,
            observed::write(side.observed.as_ref().filter(|_| side.capture.is_some()))?,
        );
        let mut fate = WireWriter::default();
        side.fate.into_iter().for_each(|it| fate.number(it == Fate::Added));
        out.section(FATE, fate);
        out.section(LOADS_CHECK, facts::write_loads_check(side));
    }
    Ok(out.0)
}

/// Its flags, and then the sections of a link to it.
fn write_host(host: &HostLayout) -> Result<WireWriter, Error> {
    let mut body = WireWriter::default();
    body.number(u8::from(host.is_struct) | u8::from(host.goes_to_hip) << 1);
    body.0.extend(write(&Link::new(Side::new(host.sent.clone(), None)), DerivedTypes::Stored)?);
    Ok(body)
}

fn read_host(body: &mut WireReader) -> Result<HostLayout, Error> {
    let flags: u8 = body.number()?;
    let sent = read_up_to(core::mem::take(&mut body.0), TYPE_TABLE)?.first.kernel;
    Ok(HostLayout { sent, is_struct: flags & 1 != 0, goes_to_hip: flags & 2 != 0 })
}

fn write_side(out: &mut WireWriter, side: &Side, types: DerivedTypes) -> Result<(), Error> {
    let Kernel { name, symbol, wavefront_size, layout, .. } = &side.kernel;
    layout.check_limits()?;
    let usual_symbol = side.kernel.has_usual_symbol();
    let reader_derives = types == DerivedTypes::LeftToReader && can_derive_types(&side.kernel);
    let flag = |flag: u8, is_set: bool| flag * u8::from(is_set);

    let mut head = WireWriter::default();
    head.optional(layout.declared_size);
    head.optional(layout.align);
    head.optional(layout.version);
    head.optional(*wavefront_size);
    head.number(
        flag(SYMBOL_IS_NAME_KD, usual_symbol)
            | flag(NO_PRELOAD, layout.preload == Some(Preload::NONE))
            | flag(TYPES_DERIVED, layout.types_derived && !reader_derives)
            | flag(READER_DERIVES_TYPES, reader_derives)
            | (layout.completeness as u8) << LISTED_SHIFT,
    );
    head.optional_text(side.target.as_deref())?;
    head.text(name)?;
    out.section(KERNEL, head);

    out.section(ARGS, args::write(&layout.args)?);
    out.section(NAMES, column(layout, |arg| &arg.name)?);
    if !reader_derives {
        out.section(TYPES, column(layout, |arg| &arg.type_name)?);
    }
    if let Some(preload) = layout.preload.filter(|&preload| preload != Preload::NONE) {
        let mut body = WireWriter::default();
        for number in [preload.offset, preload.dwords, preload.first_sgpr] {
            body.number(number);
        }
        out.section(PRELOAD, body);
    }
    if let Some(symbol) = symbol.as_ref().filter(|_| !usual_symbol) {
        let mut body = WireWriter::default();
        body.text(symbol)?;
        out.section(SYMBOL, body);
    }
    if let Some(version) = layout.projected_from {
        let mut body = WireWriter::default();
        body.number(version);
        layout.slotless.iter().try_for_each(|kind| body.text(kind.name()))?;
        out.section(PROJECTION, body);
    }
    Ok(())
}

fn can_derive_types(Kernel { name, layout, .. }: &Kernel) -> bool {
    let mut derived = Layout { types_derived: false, ..layout.clone() };
    derived.args.iter_mut().for_each(|arg| arg.type_name = None);
    Demangled::new(name).label(&mut derived);
    layout.types_derived && derived == *layout
}

/// One text for each argument, up to the last that has one.
fn column(layout: &Layout, text: fn(&Arg) -> &Option<String>) -> Result<WireWriter, Error> {
    let count = layout.args.iter().rposition(|arg| text(arg).is_some()).map_or(0, |last| last + 1);
    let mut body = WireWriter::default();
    layout.args[..count].iter().try_for_each(|arg| body.optional_text(text(arg).as_deref()))?;
    Ok(body)
}

/// An argument by its index and a gap by its offset: a later version may split gaps differently.
fn selection(kernel: &Kernel, part: usize) -> WireWriter {
    let mut body = WireWriter::default();
    if let Some((arg, bytes)) = selectable(kernel).get(part) {
        body.number(arg.map_or(u64::from(bytes.start) * 2 + 1, |index| index as u64 * 2));
    }
    body
}

/// Each part, then each run of loaded bytes past them, with its argument's index if it is one.
fn selectable(kernel: &Kernel) -> Vec<(Option<usize>, Range<u32>)> {
    let parts = kernel.layout.parts().into_iter().map(|part| match part.kind {
        PartKind::Arg(index) => (Some(index), part.offset..part.end()),
        PartKind::Gap(_) => (None, part.offset..part.end()),
    });
    let beyond = kernel.loads.iter().flat_map(|loads| loads.beyond(&kernel.layout));
    parts.chain(beyond.map(|bytes| (None, bytes))).collect()
}

/// A side, while its sections are read.
struct Draft {
    side: Side,
    derives_types: bool,
    selection: Option<u64>,
    last_tag: u64,
}

pub fn read(bytes: &[u8]) -> Result<Link, Error> {
    read_up_to(bytes, LOADS_CHECK)
}

/// Tags past `last_known` are skipped.
fn read_up_to(bytes: &[u8], last_known: u64) -> Result<Link, Error> {
    let (mut reader, mut drafts, mut skipped) = (WireReader(bytes), Vec::new(), BTreeSet::new());
    while !reader.is_empty() {
        let (tag, mut body) = reader.section()?;
        match tag {
            KERNEL if drafts.len() == 2 => return Err(Error::Malformed("it has three kernels")),
            KERNEL => drafts.push(Draft::start(&mut body)?),
            ARGS.. if tag <= last_known => {
                drafts.last_mut().ok_or(OUT_OF_ORDER)?.add(tag, &mut body)?
            }
            _ => {
                skipped.insert(tag);
                continue;
            }
        }
        if !body.is_empty() {
            return Err(Error::Malformed("a section has bytes left over"));
        }
    }
    let (mut sides, mut selected) = (Vec::new(), None);
    for (index, draft) in drafts.into_iter().enumerate() {
        let (side, part) = draft.finish()?;
        selected = selected.or(part.map(|part| Selected { side: index, part }));
        sides.push(side);
    }
    let mut sides = sides.into_iter();
    let first = sides.next().ok_or(Error::Malformed("it has no kernel"))?;
    Ok(Link { first, second: sides.next(), selected, skipped: skipped.into_iter().collect() })
}

const OUT_OF_ORDER: Error = Error::Malformed("its sections are out of order");

impl Draft {
    fn start(body: &mut WireReader) -> Result<Self, Error> {
        let mut kernel = Kernel::default();
        kernel.layout.declared_size = body.optional()?;
        kernel.layout.align = body.optional()?;
        kernel.layout.version = body.optional()?;
        kernel.wavefront_size = body.optional()?;
        let flags: u8 = body.number()?;
        if flags >= 4 << LISTED_SHIFT {
            return Err(Error::Malformed("a kernel has an unknown flag"));
        }
        let target = body.optional_text()?;
        kernel.name = body.text()?;
        kernel.symbol =
            (flags & SYMBOL_IS_NAME_KD != 0).then(|| Kernel::usual_symbol(&kernel.name));
        kernel.layout.preload = (flags & NO_PRELOAD != 0).then_some(Preload::NONE);
        kernel.layout.completeness = Completeness::EACH[usize::from(flags >> LISTED_SHIFT & 3)];
        kernel.layout.types_derived = flags & TYPES_DERIVED != 0;
        let derives_types = flags & READER_DERIVES_TYPES != 0;
        Ok(Self {
            side: Side::new(kernel, target),
            derives_types,
            selection: None,
            last_tag: KERNEL,
        })
    }

    fn add(&mut self, tag: u64, body: &mut WireReader) -> Result<(), Error> {
        if tag <= core::mem::replace(&mut self.last_tag, tag) {
            return Err(OUT_OF_ORDER);
        }
        let Kernel { symbol, layout, .. } = &mut self.side.kernel;
        match tag {
            ARGS => layout.args = args::read(body)?,
            NAMES => read_column(body, layout, |arg| &mut arg.name)?,
            TYPES => read_column(body, layout, |arg| &mut arg.type_name)?,
            PRELOAD => {
                let (offset, dwords, first_sgpr) = (body.number()?, body.number()?, body.number()?);
                layout.preload = Some(Preload { offset, dwords, first_sgpr });
            }
            SYMBOL => *symbol = Some(body.text()?),
            TYPE_TABLE => super::types::read(body, layout)?,
            OBSERVED => self.side.observed = Some(observed::read(body)?),
            FATE => {
                self.side.fate =
                    Some(if body.number::<u8>()? == 0 { Fate::Removed } else { Fate::Added })
            }
            HOST => self.side.host = Some(read_host(body)?),
            MEMBERS => facts::read_members(body, layout)?,
            PROJECTION => {
                layout.projected_from = Some(body.number()?);
                while !body.is_empty() {
                    limits::ARGUMENTS.check(layout.slotless.len() as u64 + 1)?;
                    layout.slotless.push(ValueKind::parse(&body.text()?));
                }
            }
            SELECTION => self.selection = Some(body.number()?),
            REPORT => self.side.report = Some(facts::read_report(body, layout)?),
            LOADS_CHECK => facts::read_loads_check(body, self.side.report.as_mut())?,
            OPENMP => self.side.kernel.openmp = Some(facts::read_openmp(body)?),
            LOADS => self.side.kernel.loads = Some(facts::read_loads(body)?),
            CAPTURE => self.side.capture = Some(facts::read_capture(body)?),
            DESCRIPTOR_MISMATCH => {
                self.side.kernel.descriptor_mismatch = Some(facts::read_descriptor_mismatch(body)?)
            }
            DEBUG_INFO_LOSS => self.side.kernel.debug_info_loss = Some(body.text()?),
            _ => facts::read_launch(body, &mut self.side.kernel)?,
        }
        Ok(())
    }

    /// The side, and its selected part.
    fn finish(mut self) -> Result<(Side, Option<usize>), Error> {
        let Kernel { name, layout, .. } = &mut self.side.kernel;
        layout.check_limits()?;
        if self.derives_types {
            Demangled::new(name).label(layout);
        }
        let part =
            self.selection.map(|selection| find_part(&self.side.kernel, selection)).transpose()?;
        Ok((self.side, part))
    }
}

fn read_column(
    body: &mut WireReader,
    layout: &mut Layout,
    text: fn(&mut Arg) -> &mut Option<String>,
) -> Result<(), Error> {
    for arg in &mut layout.args {
        if !body.is_empty() {
            *text(arg) = body.optional_text()?;
        }
    }
    Ok(())
}

fn find_part(kernel: &Kernel, selection: u64) -> Result<usize, Error> {
    let (is_gap, place) = (selection % 2 == 1, selection / 2);
    let part = selectable(kernel).iter().position(|(arg, bytes)| match *arg {
        Some(index) => !is_gap && index as u64 == place,
        None => is_gap && (bytes.start.into()..bytes.end.into()).contains(&place),
    });
    part.ok_or(Error::Malformed("it selects a field that is not there"))
}
