//! Demangled names, and the argument types that a mangled signature gives.

mod brackets;
mod repair;

use alloc::{string::String, sync::Arc, vec::Vec};
use core::fmt::{self, Write};
use core::hash::{BuildHasher, Hash, Hasher};

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use foldhash::quality::FixedState;

use crate::model::abi::ValueKind;
use crate::model::{Arg, Layout, limits};
use brackets::{last_group, top_level};

/// A kernel's name as people read it. A name that is not mangled stands for itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Demangled {
    /// The qualified name with its template arguments: no return type, no parameters.
    pub name: String,
    /// The parameter types, which only C++ names carry.
    pub params: Option<Vec<String>>,
    /// A hash of those, which reach kilobytes.
    params_digest: u64,
}

/// A name that goes by its parameters alone.
#[derive(Clone)]
pub(crate) struct Params(pub Arc<Demangled>);

impl Hash for Params {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.params_digest);
    }
}

impl PartialEq for Params {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.params == other.0.params
    }
}

impl Eq for Params {}

impl Demangled {
    /// A name that is readable already.
    pub fn of_parts(name: String, params: Option<Vec<String>>) -> Self {
        Self { params_digest: FixedState::default().hash_one(&params), name, params }
    }

    /// A name that cannot be demangled stays as it is.
    pub fn new(mangled: &str) -> Self {
        rust(mangled)
            .or_else(|| cpp(mangled))
            .unwrap_or_else(|| Self::of_parts(mangled.into(), None))
    }

    /// The name split into scope (with its `::`), the function's own name, and template arguments.
    pub fn split(&self) -> (&str, &str, &str) {
        let name = self.name.as_str();
        let arguments = top_level(name).filter(|&(_, c)| c == b'<' && name.ends_with('>')).last();
        let (path, arguments) = name.split_at(arguments.map_or(name.len(), |(at, _)| at));
        let separator = top_level(path).filter(|&(at, _)| path[at..].starts_with("::")).last();
        let (scope, own) = path.split_at(separator.map_or(0, |(at, _)| at + 2));
        if own.is_empty() { ("", name, "") } else { (scope, own, arguments) }
    }

    /// The name without its template arguments, and each of those. `None` if it is no instance.
    pub fn template(&self) -> Option<(&str, Vec<&str>)> {
        split_template(&self.name)
    }

    /// Gives a layout with no type names those of the signature, if it pairs one to one with the
    /// explicit arguments.
    pub fn label(&self, layout: &mut Layout) {
        let Some(params) = self.params.as_ref().filter(|_| layout.lacks_types()) else { return };
        let pairs = layout.explicit_args().count() == params.len()
            && layout.explicit_args().zip(params).all(|(arg, param)| could_be(arg, param));
        if pairs {
            for (arg, param) in
                layout.args.iter_mut().filter(|arg| !arg.kind.is_implicit()).zip(params)
            {
                arg.type_name = Some(param.clone());
                // The compiler's own name for a type says more than `.value_type` does.
                if arg.stated_type.is_some() && arg.named_type().is_some_and(|it| !it.ends_opaque())
                {
                    arg.stated_type = None;
                }
            }
            layout.types_derived = true;
        }
    }
}

/// What stands before the angle brackets that end `text`, and each argument in them.
pub fn split_template(text: &str) -> Option<(&str, Vec<&str>)> {
    let inside = text.strip_suffix('>')?;
    let (open, _) = top_level(text).filter(|&(_, c)| c == b'<').last()?;
    Some((&text[..open], items(inside.get(open + 1..)?).collect()))
}

/// The items of a list with commas between them.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let ends = top_level(list).filter(|&(_, c)| c == b',').map(|(at, _)| at).chain([list.len()]);
    let mut start = 0;
    ends.map(move |end| list[core::mem::replace(&mut start, end + 1)..end].trim())
        .filter(|item| !item.is_empty())
}

impl fmt::Display for Demangled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        let Some(params) = &self.params else { return Ok(()) };
        f.write_str("(")?;
        for (place, param) in params.iter().enumerate() {
            f.write_str(if place == 0 { "" } else { ", " }).and_then(|()| f.write_str(param))?;
        }
        f.write_str(")")
    }
}

/// Equal counts can be chance, when a compiler splits one parameter and drops another.
fn could_be(arg: &Arg, param: &str) -> bool {
    if param.ends_with(['*', '&']) {
        return arg.size == 8 || (arg.size == 4 && arg.kind != ValueKind::ByValue);
    }
    let size = match param.trim_start_matches("unsigned ").trim_start_matches("signed ") {
        "bool" | "char" => 1,
        "short" | "_Float16" | "std::bfloat16_t" | "__bf16" => 2,
        "__int128" => 16,
        "int" | "float" => 4,
        // A Windows host's `long` is 4 bytes on the device too.
        "long" if arg.size == 4 => 4,
        "long" | "long long" | "double" => 8,
        _ => return true,
    };
    arg.size == size && arg.kind == ValueKind::ByValue
}

fn rust(mangled: &str) -> Option<Demangled> {
    // Rust's older scheme is also valid C++, and is told apart by its hash.
    let hash = mangled.len().checked_sub(20).and_then(|at| mangled.get(at..));
    if !mangled.starts_with("_R")
        && !hash.is_some_and(|hash| hash.starts_with("17h") && hash.ends_with('E'))
    {
        return None;
    }
    let mut text = Bounded::of(mangled);
    write!(text, "{:#}", rustc_demangle::try_demangle(mangled).ok()?).ok()?;
    Some(Demangled::of_parts(text.0, None))
}

fn cpp(mangled: &str) -> Option<Demangled> {
    // Compilers add suffixes such as `.intern.<hash>` to kernels with internal linkage.
    let symbol = mangled.split('.').next().filter(|symbol| symbol.starts_with("_Z"))?;
    let depth = limits::DEMANGLED_NESTING.max as u32;
    let symbol =
        Symbol::new_with_options(symbol, &ParseOptions::default().recursion_limit(depth)).ok()?;
    let mut text = Bounded::of(mangled);
    symbol
        .structured_demangle(
            &mut text,
            &DemangleOptions::new().no_return_type().recursion_limit(depth),
        )
        .ok()?;
    let mut name = repair::printed(text.0);

    let Some(open) = last_group(&name) else { return Some(Demangled::of_parts(name, None)) };
    let params = items(&name[open + 1..name.len() - 1]).map(String::from).collect();
    name.truncate(open);
    name.shrink_to_fit();
    Some(Demangled::of_parts(name, (!repair::has_pack_pattern(mangled)).then_some(params)))
}

/// Text, and the most bytes that it may have.
struct Bounded(String, u64);

impl Bounded {
    fn of(mangled: &str) -> Self {
        let most = limits::DEMANGLED_EXPANSION.of(mangled.len() as u64);
        Self(String::with_capacity(4 * mangled.len()), most.min(limits::DEMANGLED_LENGTH.max))
    }
}

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if (self.0.len() + text.len()) as u64 > self.1 {
            return Err(fmt::Error);
        }
        self.0.push_str(text);
        Ok(())
    }
}
