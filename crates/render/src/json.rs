//! Layouts as JSON, written as they are read. `docs/json.md` describes the keys.

use std::io::{self, Write};

use kernarg_core::{Arg, Kernel, ObjectInfo, Problem};
use serde::Serialize;

use crate::demands::DemandsJson;
use crate::loads::LoadsJson;
use crate::members::{DebugLabel, MemberJson};
use crate::openmp::EnvironmentJson;
pub use crate::saved::{SavedObject, is_saved, read};

/// A whole document that holds one kernel.
pub fn of_kernel(index: usize, info: &ObjectInfo, kernel: &Kernel) -> String {
    let mut writer = Writer::new(Vec::new());
    let bytes = writer.object(index, info, None, [kernel]).and_then(|()| writer.finish());
    String::from_utf8_lossy(&bytes.expect("writing to memory cannot fail")).into_owned()
}

/// Writes one document, a kernel a line. Nothing is written before the first code object.
pub struct Writer<W> {
    out: W,
    started: bool,
}

const OPENING: &[u8] = b"{\"schema\":1,\"code_objects\":[\n";

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> Self {
        Self { out, started: false }
    }

    /// `index` is the code object's place among all in its file.
    pub fn object<'a>(
        &mut self,
        index: usize,
        info: &ObjectInfo,
        problem: Option<&Problem>,
        kernels: impl IntoIterator<Item = &'a Kernel>,
    ) -> io::Result<()> {
        self.out.write_all(if self.started { b",\n" } else { OPENING })?;
        self.started = true;
        write!(self.out, "{{\"index\":{index}")?;
        self.entry("target", &info.target)?;
        self.entry("version", &info.version)?;
        self.entry("bundle_id", &info.bundle_id)?;
        if info.member.is_some() {
            self.entry("member", &info.member)?;
        }
        if info.offset > 0 {
            self.entry("offset", &info.offset)?;
        }
        if let Some(problem) = problem {
            self.entry("problem", &problem.to_string())?;
            if problem.is_damage() {
                self.entry("damaged", &true)?;
            }
        }
        self.out.write_all(b",\"kernels\":[")?;
        for (place, kernel) in kernels.into_iter().enumerate() {
            self.out.write_all(if place == 0 { b"\n" } else { b",\n" })?;
            self.value(&KernelJson::new(kernel))?;
        }
        self.out.write_all(b"]}")
    }

    pub fn finish(mut self) -> io::Result<W> {
        if !self.started {
            self.out.write_all(OPENING)?;
        }
        self.out.write_all(b"\n]}\n")?;
        Ok(self.out)
    }

    fn entry(&mut self, key: &str, value: &impl Serialize) -> io::Result<()> {
        write!(self.out, ",\"{key}\":")?;
        self.value(value)
    }

    fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
        write_value(&mut self.out, value)
    }
}

#[derive(Serialize)]
struct KernelJson<'a> {
    name: &'a str,
    kernarg_size: Option<u32>,
    kernarg_align: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    args_listed: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wavefront_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preload: Option<PreloadJson>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    types_derived: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    from_debug_info: Vec<DebugLabel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    projection: Option<ProjectionJson<'a>>,
    args: Vec<ArgJson<'a>>,
    gaps: Vec<GapJson>,
    #[serde(skip_serializing_if = "DemandsJson::is_empty")]
    launch: DemandsJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    openmp: Option<EnvironmentJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    loads: Option<LoadsJson>,
}

#[derive(Serialize)]
struct PreloadJson {
    offset: u32,
    dwords: u32,
    first_sgpr: u32,
}

#[derive(Serialize)]
struct ProjectionJson<'a> {
    from_version: u8,
    slotless: Vec<SlotlessJson<'a>>,
}

#[derive(Serialize)]
struct SlotlessJson<'a> {
    value_kind: &'a str,
    comes_from: Option<&'static str>,
}

#[derive(Serialize)]
struct ArgJson<'a> {
    offset: u32,
    size: u32,
    value_kind: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    type_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    address_space: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pointee_align: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<MemberJson>,
}

#[derive(Serialize)]
struct GapJson {
    offset: u32,
    size: u32,
    kind: &'static str,
}

impl<'a> KernelJson<'a> {
    fn new(
        Kernel { name, layout, wavefront_size, demands, openmp, loads, .. }: &'a Kernel,
    ) -> Self {
        let arg = |arg: &'a Arg| ArgJson {
            offset: arg.offset,
            size: arg.size,
            value_kind: arg.kind.name(),
            name: arg.name.as_deref(),
            type_name: arg.type_name.as_deref(),
            address_space: arg.address_space.as_deref(),
            pointee_align: arg.pointee_align,
            members: MemberJson::all(arg),
        };
        let slotless = layout.slotless.iter().map(|kind| SlotlessJson {
            value_kind: kind.name(),
            comes_from: crate::projection::source(kind),
        });
        let gaps = layout.gaps().into_iter();
        Self {
            name,
            kernarg_size: layout.declared_size,
            kernarg_align: layout.align,
            args_listed: (layout.listed != kernarg_core::Listed::All).then(|| layout.listed.name()),
            wavefront_size: *wavefront_size,
            preload: layout.preload.map(|preload| PreloadJson {
                offset: preload.offset,
                dwords: preload.dwords,
                first_sgpr: preload.first_sgpr,
            }),
            types_derived: layout.types_derived,
            from_debug_info: DebugLabel::all(layout),
            projection: layout
                .projected_from
                .map(|from_version| ProjectionJson { from_version, slotless: slotless.collect() }),
            args: layout.args.iter().map(arg).collect(),
            gaps: gaps
                .map(|gap| GapJson { offset: gap.offset, size: gap.size, kind: gap.kind.name() })
                .collect(),
            launch: DemandsJson::new(demands),
            openmp: openmp.map(EnvironmentJson::new),
            loads: loads.as_ref().map(LoadsJson::new),
        }
    }
}

/// Whether a terminal would act on the character, hide it, or let it reorder its neighbours.
pub(crate) fn is_unprintable(c: char) -> bool {
    !matches!(c, ' '..='~') && c.escape_debug().len() > 1
}

pub(crate) fn write_value(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Printable))?)
}

/// JSON only has to escape the C0 controls. This also escapes C1 and bidirectional controls.
struct Printable;

impl serde_json::ser::Formatter for Printable {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if fragment.bytes().fold(0, u8::max) <= b'~' {
            return out.write_all(fragment.as_bytes());
        }
        for c in fragment.chars() {
            if is_unprintable(c) {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    write!(out, "\\u{unit:04x}")?;
                }
            } else {
                write!(out, "{c}")?;
            }
        }
        Ok(())
    }
}
