//! One kernel as JSON.

use std::sync::Arc;

use kernarg_core::abi::ValueKind;
use kernarg_core::input::{Detail, Kernels};
use kernarg_core::json::{
    DebugLabel, DemandsJson, EnvironmentJson, KindJson, LoadsJson, MemberJson, MismatchJson,
    TypeTable,
};
use kernarg_core::{Arg, Completeness, Demands, Kernel, Layout};
use serde::Serialize;

use super::text::Text;

/// Room for what a kernel and an argument usually take, beside their names and types.
const KERNEL_BYTES: usize = 224;
const ARG_BYTES: usize = 128;

/// A kernel's line of a document. Any thread can make one.
pub struct Line {
    /// Its own keys, and the two places among them for those of its layout.
    own: Vec<u8>,
    splits: [usize; 2],
    layout: Arc<LayoutKeys>,
}

/// The keys of a layout, which many kernels share: those before `wavefront_size`, and those after.
struct LayoutKeys {
    json: Vec<u8>,
    split: usize,
}

/// A kernel mostly asks the same of a launch as the one before it.
#[derive(Default)]
struct Latest(Option<(Demands, Text)>);

impl Latest {
    fn launch_key(&mut self, demands: &Demands) -> &[u8] {
        self.0.take_if(|(own, _)| own != demands);
        let (_, json) = self.0.get_or_insert_with(|| {
            let mut json = Text(Vec::with_capacity(KERNEL_BYTES));
            json.optional(r#","launch":"#, DemandsJson::new(demands));
            (*demands, json)
        });
        &json.0
    }
}

impl Line {
    /// With every key that the kernel has a value for.
    pub fn new(kernel: &Kernel) -> Self {
        Self::with_layout(kernel, &LayoutKeys::new(&kernel.layout), &mut Latest::default())
    }

    /// One for each kernel, for a [`Writer`](super::Writer).
    pub fn all<K: Detail>(kernels: Kernels<K>) -> Vec<Self> {
        let mut latest = Latest::default();
        kernels
            .map_by_layout(LayoutKeys::new, |it, layout| Self::with_layout(it, layout, &mut latest))
    }

    fn with_layout(kernel: &Kernel, layout: &Arc<LayoutKeys>, latest: &mut Latest) -> Self {
        let Kernel { name, wavefront_size, demands, openmp, loads, .. } = kernel;
        let mut json = Text(Vec::with_capacity(KERNEL_BYTES + name.len()));
        json.string(r#"{"name":"#, name);
        let after_name = json.0.len();
        json.optional(r#","wavefront_size":"#, *wavefront_size);
        let splits = [after_name, json.0.len()];
        json.0.extend_from_slice(latest.launch_key(demands));
        json.optional(r#","openmp":"#, openmp.map(EnvironmentJson::new));
        json.optional(r#","loads":"#, loads.as_ref().map(LoadsJson::new));
        write_checked_facts(&mut json, kernel);
        json.literal("}");
        Self { own: json.0, splits, layout: layout.clone() }
    }

    pub(super) fn pieces(&self) -> [&[u8]; 5] {
        let (Self { own, .. }, [first, second]) = (self, self.splits);
        let (before, after) = self.layout.json.split_at(self.layout.split);
        [&own[..first], before, &own[first..second], after, &own[second..]]
    }
}

impl LayoutKeys {
    fn new(layout: &Layout) -> Arc<Self> {
        let room = |arg: &Arg| ARG_BYTES + arg.type_name.as_ref().map_or(0, String::len);
        let room = KERNEL_BYTES + layout.args.iter().map(room).sum::<usize>();
        let mut json = Text(Vec::with_capacity(room));

        json.value(r#","kernarg_size":"#, &layout.declared_size);
        json.value(r#","kernarg_align":"#, &layout.align);
        let listed = (layout.completeness != Completeness::All).then(|| layout.completeness.name());
        json.optional(r#","args_listed":"#, listed);
        let split = json.0.len();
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
        let mut types = TypeTable::default();
        for (place, arg) in layout.args.iter().enumerate() {
            write_arg(&mut json, place, arg, types.add(arg));
        }
        json.literal(r#"],"gaps":["#);
        for (place, gap) in layout.gaps().into_iter().enumerate() {
            open_part(&mut json, place, gap.offset, gap.size);
            json.word(r#","kind":"#, gap.kind.name());
            json.literal("}");
        }
        json.literal("]");
        json.optional(r#","types":"#, Some(types.rows).filter(|rows| !rows.is_empty()));
        Arc::new(Self { json: json.0, split })
    }
}

/// What `check` needs beside the layout and the loads.
fn write_checked_facts(json: &mut Text, kernel: &Kernel) {
    json.optional(r#","kind":"#, KindJson::new(kernel.kind));
    if kernel.has_usual_symbol() {
        json.literal(r#","usual_symbol":true"#);
    } else {
        json.optional(r#","symbol":"#, kernel.symbol.as_ref());
    }
    json.optional(r#","descriptor":"#, kernel.descriptor_mismatch.map(MismatchJson::new));
    json.optional(r#","debug_info_loss":"#, kernel.debug_info_loss.as_ref());
}

fn open_part(json: &mut Text, place: usize, offset: u32, size: u32) {
    if place > 0 {
        json.literal(",");
    }
    json.number(r#"{"offset":"#, offset);
    json.number(r#","size":"#, size);
}

fn write_arg(json: &mut Text, place: usize, arg: &Arg, type_row: Option<usize>) {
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
    json.optional(r#","type":"#, type_row);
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
            comes_from: crate::words::describe::projection::source(kind),
        });
        Some(Self { from_version: layout.projected_from?, slotless: slotless.collect() })
    }
}
