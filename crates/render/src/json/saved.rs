//! Reads a saved `show --format json` back into layouts.

use kernarg_core::abi::ValueKind;
use kernarg_core::{Arg, Kernel, Listed, ObjectInfo, Preload, Problem, limits};
use serde::Deserialize;

use super::SCHEMA;
use super::demands::DemandsJson;
use super::loads::LoadsJson;
use super::members::{DebugLabel, MemberJson};
use super::openmp::EnvironmentJson;

const SAVE_AGAIN: &str = "Save it again with `kernarg show FILE --format json`";

/// A code object of a saved document.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedObject {
    /// Its place in the file that the document was made from.
    pub index: usize,
    pub info: ObjectInfo,
    pub problem: Option<Problem>,
    pub kernels: Vec<Kernel>,
}

/// Whether a file that starts with `head`, a kilobyte or so, is meant as such a document.
pub fn is_saved(head: &[u8]) -> bool {
    let text = kernarg_core::text::decode(head);
    let has_key = ["\"schema\"", "\"code_objects\""].iter().any(|key| text.contains(key));
    // A line before it, such as a comment, gets the parser's message.
    has_key && kernarg_core::text::lines(&text).any(|(_, line)| line.trim_start().starts_with('{'))
}

/// The error is a sentence with a next step.
pub fn read(bytes: &[u8]) -> Result<Vec<SavedObject>, String> {
    limits::SAVED_SIZE.check(bytes.len() as u64).map_err(|cause| cause.to_string())?;
    let mut text = kernarg_core::text::decode(bytes);
    if !(text.trim_start().starts_with('{') && text.trim_end().ends_with('}')) {
        let lines: Vec<_> = kernarg_core::text::lines(&text).map(|(_, line)| line).collect();
        text = lines.join("\n").into();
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
    launch: DemandsJson,
    openmp: Option<EnvironmentJson>,
    loads: Option<LoadsJson>,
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
        let mut info = ObjectInfo::default();
        (info.target, info.version, info.offset) = (self.target, self.version, self.offset);
        (info.bundle_id, info.member) = (self.bundle_id, self.member);
        let message = self.problem.or_else(|| self.damaged.then(|| "it is damaged".into()));
        let problem = message.map(|message| Problem::recorded(message, self.damaged));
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
        let layout = &mut kernel.layout;
        (layout.version, layout.types_derived) = (version, self.types_derived);
        if let Some(name) = self.args_listed {
            let known = Listed::EACH.into_iter().find(|listed| listed.name() == name);
            layout.listed = known.unwrap_or(Listed::Some);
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
        layout.args = self.args.into_iter().map(ArgJson::restore).collect();
        self.from_debug_info.into_iter().for_each(|label| label.restore(layout));
        if !layout.args.iter().all(Arg::holds_its_members) {
            let name = crate::plain::fit(&kernel.name, 60);
            return Err(format!("kernel {name} has a member out of its place. {SAVE_AGAIN}"));
        }

        let texts = layout.args.iter().flat_map(|arg| [&arg.name, &arg.type_name]).flatten();
        let longest = texts.chain([&kernel.name]).map(String::len).max().unwrap_or(0);
        let checked = limits::NAME_LENGTH.check(longest as u64).and(layout.check_limits());
        checked.map_err(|cause| {
            format!("kernel {} is {cause}. {SAVE_AGAIN}", crate::plain::fit(&kernel.name, 60))
        })?;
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
