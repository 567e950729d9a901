//! Saved `show --format json`: its reader, and the keys that the writer shares with it.

mod keys;

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

use serde::Deserialize;
use serde::de::IgnoredAny;

pub use super::type_table::{TypeRow, TypeTable, last_type};
use super::{SavedObject, type_table};
use crate::model::abi::ValueKind;
use crate::model::{Arg, Cause, Completeness, Kernel, ObjectInfo, Preload, Problem, limits};
use crate::text;
pub use keys::{
    DebugLabel, DemandsJson, EnvironmentJson, KindJson, LoadsJson, MemberJson, MismatchJson,
};

/// Every document says this under `schema`.
pub const SCHEMA: u64 = 1;

const SAVE_AGAIN: &str = "Save it again with `kernarg show FILE --format json`";

/// Whether a file that starts with `head`, a kilobyte or so, is meant as such a document.
pub(super) fn is_saved(head: &[u8]) -> bool {
    let text = text::decode(head);
    let has_key = ["\"schema\"", "\"code_objects\""].iter().any(|key| text.contains(key));
    has_key && text::lines(&text).any(|(_, line)| line.trim_start().starts_with('{'))
}

/// Whether `text` has such a document anywhere, as a message with a long introduction does.
pub(super) fn is_quoted(text: &str) -> bool {
    list_keys(text).next().is_some() && is_saved(text.as_bytes())
}

/// Where the key of a document's list stands.
fn list_keys(text: &str) -> impl Iterator<Item = usize> {
    let keys = text.match_indices("\"code_objects\"");
    keys.filter(|(at, key)| text[at + key.len()..].trim_start().starts_with(':')).map(|(at, _)| at)
}

/// The document alone, without what was written around it. Its lines keep their numbers.
fn unquoted(text: &str) -> Result<String, String> {
    let mut cleaned = String::new();
    let mut count = 1;
    for (number, line) in text::lines(text) {
        cleaned.extend(core::iter::repeat_n('\n', number - count));
        cleaned += &line;
        count = number;
    }
    if cleaned.lines().any(|line| line.starts_with("<<<<<<<")) {
        return Ok(cleaned);
    }
    let keys: Vec<_> = list_keys(&cleaned).take(2).collect();
    if keys.len() > 1 {
        return Err("this text holds several JSON documents. Keep one of them".into());
    }
    let before_key = &cleaned[..keys.first().copied().unwrap_or(cleaned.len())];
    let starts_line = |&at: &usize| {
        let before = cleaned[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    };
    let mut starts = before_key.match_indices('{').map(|(at, _)| at).filter(starts_line);
    let start = if keys.is_empty() { starts.next() } else { starts.next_back() }.unwrap_or(0);
    cleaned.replace_range(..start, &"\n".repeat(cleaned[..start].matches('\n').count()));

    let mut values = serde_json::Deserializer::from_str(&cleaned).into_iter::<IgnoredAny>();
    if let Some(Ok(_)) = values.next() {
        let end = values.byte_offset();
        // More JSON after its end means that a bracket is missing, and with it kernels.
        if !cleaned[end..].trim_start().starts_with([',', ']', '}']) {
            cleaned.truncate(end);
        }
    }
    Ok(cleaned)
}

/// The code objects of a document. The error is a sentence with a next step.
pub fn read(bytes: &[u8]) -> Result<Vec<SavedObject>, String> {
    limits::SAVED_SIZE.check(bytes.len() as u64).map_err(|cause| cause.to_string())?;
    let mut text = text::decode(bytes);
    if !(text.trim_start().starts_with('{') && text.trim_end().ends_with('}')) {
        text = unquoted(&text)?.into();
    }
    let document = serde_json::from_str::<Document>(&text).map_err(|error| {
        // Another schema may have any shape.
        let header = serde_json::from_str::<Header>(&text).ok();
        let refusal = header.and_then(|header| check_schema(header.schema).err());
        refusal.unwrap_or_else(|| explain(&error, &text))
    })?;
    check_schema(document.schema)?;
    let objects = document.code_objects.into_iter().enumerate();
    objects.map(|(place, object)| object.restore(place)).collect()
}

fn check_schema(schema: u64) -> Result<(), String> {
    match schema {
        SCHEMA => Ok(()),
        0 => Err(format!("there is no schema 0. {SAVE_AGAIN}")),
        newer => Err(format!(
            "this JSON is from a newer version of Kernarg (schema {newer}; this one reads \
             {SCHEMA}). Update Kernarg to read it"
        )),
    }
}

fn explain(error: &serde_json::Error, text: &str) -> String {
    if text.lines().any(|line| line.starts_with("<<<<<<<")) {
        format!("this JSON has merge conflict markers. {SAVE_AGAIN}")
    } else if error.is_eof() {
        format!("this JSON is cut short at line {}. {SAVE_AGAIN}", error.line())
    } else {
        format!("this JSON is not a saved layout: {error}. {SAVE_AGAIN}")
    }
}

#[derive(Deserialize)]
struct Header {
    schema: u64,
}

#[derive(Deserialize)]
struct Document {
    schema: u64,
    code_objects: Vec<ObjectJson>,
}

#[derive(Deserialize)]
struct ObjectJson {
    index: Option<usize>,
    target: Option<String>,
    version: Option<u8>,
    bundle_id: Option<String>,
    member: Option<String>,
    #[serde(default)]
    offset: u64,
    problem: Option<String>,
    #[serde(default)]
    damaged: bool,
    kernels: Vec<KernelJson>,
}

/// `gaps` is not read: it follows from the rest.
#[derive(Deserialize)]
struct KernelJson {
    name: String,
    // Null is an answer, but a key that is missing is a slip that would hide a change.
    #[serde(deserialize_with = "Option::deserialize")]
    kernarg_size: Option<u32>,
    #[serde(deserialize_with = "Option::deserialize")]
    kernarg_align: Option<u32>,
    args_listed: Option<String>,
    wavefront_size: Option<u32>,
    preload: Option<PreloadJson>,
    #[serde(default)]
    types_derived: bool,
    #[serde(default)]
    from_debug_info: Vec<DebugLabel>,
    projection: Option<ProjectionJson>,
    args: Vec<ArgJson>,
    #[serde(default)]
    types: Vec<TypeRow<'static>>,
    #[serde(default)]
    launch: DemandsJson,
    openmp: Option<EnvironmentJson>,
    loads: Option<LoadsJson>,
    #[serde(default)]
    kind: KindJson,
    symbol: Option<String>,
    #[serde(default)]
    usual_symbol: bool,
    descriptor: Option<MismatchJson>,
    debug_info_loss: Option<String>,
}

#[derive(Deserialize)]
struct PreloadJson {
    offset: u32,
    dwords: u32,
    first_sgpr: u32,
}

#[derive(Deserialize)]
struct ProjectionJson {
    from_version: u8,
    slotless: Vec<SlotlessJson>,
}

#[derive(Deserialize)]
struct SlotlessJson {
    value_kind: String,
}

#[derive(Deserialize)]
struct ArgJson {
    offset: u32,
    size: u32,
    value_kind: String,
    name: Option<String>,
    type_name: Option<String>,
    address_space: Option<String>,
    pointee_align: Option<u32>,
    #[serde(default)]
    members: Vec<MemberJson>,
    #[serde(rename = "type")]
    of_type: Option<usize>,
}

impl ObjectJson {
    fn restore(self, place: usize) -> Result<SavedObject, String> {
        let length = |text: &Option<String>| text.as_ref().map_or(0, |text| text.len() as u64);
        let names = length(&self.member).max(length(&self.bundle_id));
        // A member's name is a path through each container.
        let names = limits::PATH_LENGTH.check(names / limits::CONTAINER_NESTING.max);
        let checked = limits::TARGET_LENGTH.check(length(&self.target)).and(names);
        checked.map_err(|cause| format!("code object {place} is {cause}. {SAVE_AGAIN}"))?;
        let kernels = self.kernels.into_iter().map(|kernel| kernel.restore(self.version));
        let kernels = kernels.collect::<Result<_, _>>()?;
        let Self { target, version, bundle_id, member, offset, .. } = self;
        let info = ObjectInfo { target, version, bundle_id, member, offset };
        let problem = match (self.problem, self.damaged) {
            (None, false) => None,
            // Only an object for HSA has a version, and this is all that an intact one can lack.
            (Some(_), false) if version.is_some() => Some(Cause::NoMetadata.at(offset)),
            (message, is_damage) => {
                Some(Problem::recorded(message.unwrap_or("it is damaged".into()), is_damage))
            }
        };
        Ok(SavedObject { index: self.index.unwrap_or(place), info, problem, kernels })
    }
}

impl KernelJson {
    fn restore(self, version: Option<u8>) -> Result<Kernel, String> {
        let mut kernel = Kernel::new(self.name, Default::default());
        kernel.wavefront_size = self.wavefront_size;
        kernel.demands = self.launch.restore();
        kernel.openmp = self.openmp.map(EnvironmentJson::restore);
        kernel.loads = self.loads.map(LoadsJson::restore);
        kernel.kind = self.kind.restore();
        kernel.symbol =
            self.symbol.or_else(|| self.usual_symbol.then(|| Kernel::usual_symbol(&kernel.name)));
        kernel.descriptor_mismatch = self.descriptor.map(MismatchJson::restore);
        kernel.debug_info_loss = self.debug_info_loss;
        let name = &kernel.name[..kernel.name.floor_char_boundary(60)];
        let layout = &mut kernel.layout;
        (layout.version, layout.types_derived) = (version, self.types_derived);
        if let Some(name) = self.args_listed {
            let known = Completeness::EACH.into_iter().find(|listed| listed.name() == name);
            layout.completeness = known.unwrap_or(Completeness::Some);
        }
        (layout.declared_size, layout.align) = (self.kernarg_size, self.kernarg_align);
        layout.preload = self.preload.map(|PreloadJson { offset, dwords, first_sgpr }| Preload {
            offset,
            dwords,
            first_sgpr,
        });
        if let Some(ProjectionJson { from_version, slotless }) = self.projection {
            layout.projected_from = Some(from_version);
            layout.slotless =
                slotless.iter().map(|field| ValueKind::parse(&field.value_kind)).collect();
        }
        let places: Vec<_> = self.args.iter().map(|arg| arg.of_type).collect();
        layout.args = self.args.into_iter().map(ArgJson::restore).collect();
        self.from_debug_info.into_iter().for_each(|label| label.restore(layout));
        if !layout.args.iter().all(Arg::holds_its_members) {
            return Err(format!("kernel {name} has a member out of its place. {SAVE_AGAIN}"));
        }

        if type_table::restore(layout, self.types, places).is_none() {
            return Err(format!(
                "kernel {name} has types that do not fit its arguments. {SAVE_AGAIN}"
            ));
        }
        let texts = layout.args.iter().flat_map(|arg| [&arg.name, &arg.type_name]);
        let texts = texts.chain([&kernel.symbol, &kernel.debug_info_loss]).flatten();
        let longest = texts.chain([&kernel.name]).map(String::len).max().unwrap_or(0);
        let checked = limits::NAME_LENGTH.check(longest as u64).and(layout.check_limits());
        checked.map_err(|cause| format!("kernel {name} is {cause}. {SAVE_AGAIN}"))?;
        Ok(kernel)
    }
}

impl ArgJson {
    fn restore(self) -> Arg {
        let mut arg = Arg::new(self.offset, self.size, ValueKind::parse(&self.value_kind));
        (arg.name, arg.type_name) = (self.name, self.type_name);
        arg.address_space = self.address_space.map(Into::into);
        arg.pointee_align = self.pointee_align;
        arg.members = self.members.into_iter().map(|it| it.restore(self.offset)).collect();
        arg
    }
}
