//! One kernel as JSON.

use kernarg_core::abi::ValueKind;
use kernarg_core::{Arg, Kernel, Layout, Listed};
use serde::Serialize;

use super::demands::DemandsJson;
use super::loads::LoadsJson;
use super::members::{DebugLabel, MemberJson};
use super::openmp::EnvironmentJson;
use super::text::Text;

/// Room for what a kernel and an argument usually take, beside their names and types.
const KERNEL_BYTES: usize = 400;
const ARG_BYTES: usize = 128;

/// A kernel's line of a document. Any thread can make one, for a [`Writer`](super::Writer).
pub struct Line(pub(super) Vec<u8>);

impl Line {
    pub fn new(kernel: &Kernel) -> Self {
        let Kernel { name, layout, wavefront_size, demands, openmp, loads, .. } = kernel;
        let room = |arg: &Arg| ARG_BYTES + arg.type_name.as_ref().map_or(0, String::len);
        let room = KERNEL_BYTES + name.len() + layout.args.iter().map(room).sum::<usize>();
        let mut json = Text(Vec::with_capacity(room));

        json.string(r#"{"name":"#, name);
        json.value(r#","kernarg_size":"#, &layout.declared_size);
        json.value(r#","kernarg_align":"#, &layout.align);
        let listed = (layout.listed != Listed::All).then(|| layout.listed.name());
        json.optional(r#","args_listed":"#, listed);
        json.optional(r#","wavefront_size":"#, *wavefront_size);
        if let Some(preload) = layout.preload {
            json.number(r#","preload":{"offset":"#, preload.offset);
            json.number(r#","dwords":"#, preload.dwords);
            json.number(r#","first_sgpr":"#, preload.first_sgpr);
            json.literal("}");
        }
        json.optional(r#","types_derived":"#, layout.types_derived.then_some(true));
        let labels = Some(DebugLabel::all(layout)).filter(|labels| !labels.is_empty());
        json.optional(r#","from_debug_info":"#, labels);
        json.optional(r#","projection":"#, ProjectionJson::new(layout));

        json.literal(r#","args":["#);
        for (place, arg) in layout.args.iter().enumerate() {
            write_arg(&mut json, place, arg);
        }
        json.literal(r#"],"gaps":["#);
        for (place, gap) in layout.gaps().into_iter().enumerate() {
            open_part(&mut json, place, gap.offset, gap.size);
            json.word(r#","kind":"#, gap.kind.name());
            json.literal("}");
        }
        json.literal("]");

        let demands = Some(DemandsJson::new(demands)).filter(|demands| !demands.is_empty());
        json.optional(r#","launch":"#, demands);
        json.optional(r#","openmp":"#, openmp.map(EnvironmentJson::new));
        json.optional(r#","loads":"#, loads.as_ref().map(LoadsJson::new));
        json.literal("}");
        Self(json.0)
    }
}

fn open_part(json: &mut Text, place: usize, offset: u32, size: u32) {
    if place > 0 {
        json.literal(",");
    }
    json.number(r#"{"offset":"#, offset);
    json.number(r#","size":"#, size);
}

fn write_arg(json: &mut Text, place: usize, arg: &Arg) {
    open_part(json, place, arg.offset, arg.size);
    match &arg.kind {
        ValueKind::Unknown(name) => json.string(r#","value_kind":"#, name),
        known => json.word(r#","value_kind":"#, known.name()),
    }
    if let Some(name) = &arg.name {
        json.string(r#","name":"#, name);
    }
    if let Some(type_name) = &arg.type_name {
        json.string(r#","type_name":"#, type_name);
    }
    if let Some(space) = &arg.address_space {
        json.string(r#","address_space":"#, space);
    }
    json.optional(r#","pointee_align":"#, arg.pointee_align);
    json.optional(r#","members":"#, (!arg.members.is_empty()).then(|| MemberJson::all(arg)));
    json.literal("}");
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

impl<'a> ProjectionJson<'a> {
    fn new(layout: &'a Layout) -> Option<Self> {
        let slotless = layout.slotless.iter().map(|kind| SlotlessJson {
            value_kind: kind.name(),
            comes_from: crate::describe::projection::source(kind),
        });
        Some(Self { from_version: layout.projected_from?, slotless: slotless.collect() })
    }
}
