//! Names for a Triton kernel's arguments, from the files that its cache keeps beside the `.hsaco`.
//!
//! The IR's signature lists what the caller passes, after constants were taken out and tuples
//! flattened. Lowering it to LLVM appends the scratch pointers.

use alloc::sync::Arc;
use alloc::{format, string::String, vec::Vec};

use crate::model::abi::ValueKind;
use crate::model::ty::{Scalar, Shape};
use crate::model::{Arg, Kernel, Type};

/// In the order that they are appended. Older releases append the first alone, or neither.
const SCRATCH: [&str; 2] = ["global_scratch", "profile_scratch"];
const FUNCTION: &str = "tt.func public @";
/// A key of the JSON file, in every release that appends both pointers.
const PROFILE_KEY: &str = "\"profile_scratch_size\"";

/// The files that may lie beside `hsaco`, a name or a path, in the order that [`label`] wants.
pub fn side_files(hsaco: &str) -> Vec<String> {
    let Some(stem) = hsaco.strip_suffix(".hsaco") else { return Vec::new() };
    ["ttgir", "ttir", "json"].iter().map(|extension| format!("{stem}.{extension}")).collect()
}

/// The cache keeps each kernel as assembly too. This is the code object that `assembly` repeats.
pub(crate) fn assembled_form(assembly: &str) -> Option<String> {
    Some(format!("{}.hsaco", assembly.strip_suffix(".amdgcn")?))
}

/// Whether the arguments from `offset` on look like the appended pointers.
pub(crate) fn may_be_scratch(kernel: &Kernel, offset: u32) -> bool {
    let rest: Vec<_> = kernel.layout.explicit_args().filter(|arg| arg.offset >= offset).collect();
    let is_like = |arg: &&Arg| {
        arg.kind == ValueKind::GlobalBuffer
            && arg.type_name.is_none()
            && arg.name.as_deref().is_none_or(|name| SCRATCH.contains(&name))
    };
    (1..=SCRATCH.len()).contains(&rest.len()) && rest.iter().all(is_like)
}

/// Names the arguments that have none. Files that do not fit the kernel change nothing.
pub fn label(kernel: &mut Kernel, texts: &[impl AsRef<str>]) {
    let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
    label_from(kernel, &texts);
}

fn label_from(kernel: &mut Kernel, texts: &[&str]) {
    let Kernel { name, layout, .. } = kernel;
    let count = layout.explicit_args().count();
    let args = &mut layout.args[..count];
    let parameters = texts.iter().find_map(|text| parameters(text, name));
    let named = format!("\"name\": \"{name}\"");
    let passed = match &parameters {
        Some(parameters) => Some(parameters.len()),
        None if texts.iter().any(|text| text.contains(PROFILE_KEY) && text.contains(&named)) => {
            count.checked_sub(SCRATCH.len())
        }
        None => None,
    };
    let Some((passed, appended)) = passed.and_then(|at| args.split_at_mut_checked(at)) else {
        return;
    };
    let parameters = parameters.unwrap_or_default();
    let fits = appended.len() <= SCRATCH.len()
        && appended.iter().all(is_pointer)
        && parameters.iter().zip(&*passed).all(|(parameter, arg)| parameter.fits(arg));
    if !fits {
        return;
    }
    for (arg, parameter) in passed.iter_mut().zip(parameters) {
        arg.name = arg.name.take().or(parameter.name.map(String::from));
        arg.type_name = arg.type_name.take().or(parameter.c_type().map(String::from));
        parameter.of_type().into_iter().for_each(|of_type| arg.set_type(of_type));
    }
    for (arg, name) in appended.iter_mut().zip(SCRATCH) {
        arg.name.get_or_insert_with(|| name.into());
        arg.set_type(Type::pointer(arg.size, None));
    }
}

/// The lines of a side file that [`label`] reads.
pub(crate) fn essence(text: &str) -> String {
    let is_read = |line: &&str| line.contains(FUNCTION) || line.contains(PROFILE_KEY);
    text.lines().filter(is_read).collect::<Vec<_>>().join("\n")
}

fn is_pointer(arg: &Arg) -> bool {
    arg.kind == ValueKind::GlobalBuffer
}

struct Parameter<'a> {
    name: Option<&'a str>,
    mlir_type: &'a str,
}

/// Reads `tt.func public @KERNEL(%x: !tt.ptr<f32> {attributes} loc("x"(#loc)), ...)`.
fn parameters<'a>(text: &'a str, kernel: &str) -> Option<Vec<Parameter<'a>>> {
    let list = text.split_once(&format!("{FUNCTION}{kernel}("))?.1.lines().next()?;
    if list.starts_with(')') {
        return Some(Vec::new());
    }
    list.strip_prefix('%')?.split(", %").map(Parameter::read).collect()
}

impl<'a> Parameter<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let (value, rest) = text.split_once(": ")?;
        // The value's own name has lost what MLIR cannot spell. A file's location has a line.
        let located = rest.split_once(" loc(\"").and_then(|(_, rest)| rest.split_once('"'));
        let located = located.filter(|(_, after)| !after.starts_with(':')).map(|(name, _)| name);
        let is_numbered = value.trim_start_matches("arg").bytes().all(|it| it.is_ascii_digit());
        let name = located.or((!is_numbered).then_some(value));
        Some(Self { name, mlir_type: rest.split([' ', ')']).next()? })
    }

    fn fits(&self, arg: &Arg) -> bool {
        if self.mlir_type.starts_with("!tt.ptr") {
            return is_pointer(arg);
        }
        // `i1`, `bf16` and `f8E5M2` start with their width. Other types may take any form.
        let width = self.mlir_type.trim_start_matches(['i', 'b', 'f']).split('E').next();
        let bits = width.and_then(|width| width.parse::<u32>().ok());
        bits.is_none_or(|bits| !is_pointer(arg) && bits.div_ceil(8) == arg.size)
    }

    /// The IR's integers do not say whether they are signed.
    fn of_type(&self) -> Option<Arc<Type>> {
        let scalar = |word| {
            Type::of_word(word).map(|it| {
                if *it.shape() == Shape::Scalar(Scalar::Signed) {
                    Type::scalar(it.size(), Scalar::Integer)
                } else {
                    it
                }
            })
        };
        match self.mlir_type.strip_prefix("!tt.ptr<") {
            Some(rest) => Some(Type::pointer(8, Some(scalar(rest.split(['>', ',']).next()?)?))),
            None => scalar(self.mlir_type),
        }
    }

    fn c_type(&self) -> Option<&'static str> {
        match self.mlir_type {
            "f32" => Some("float"),
            "f64" => Some("double"),
            _ => None,
        }
    }
}
