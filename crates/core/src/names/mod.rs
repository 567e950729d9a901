//! Demangled names, and the argument types that a mangled signature gives.

mod brackets;
mod repair;

use alloc::{string::String, vec::Vec};
use core::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

use crate::abi::ValueKind;
use crate::{Arg, Layout, limits};
use brackets::{last_group, top_level};

/// A kernel's name as people read it. A name that is not mangled stands for itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Demangled {
    /// The qualified name with its template arguments: no return type, no parameters.
    pub name: String,
    /// The parameter types, which only C++ names carry.
    pub params: Option<Vec<String>>,
}

impl Demangled {
    pub fn new(mangled: &str) -> Self {
        rust(mangled)
            .or_else(|| cpp(mangled))
            .unwrap_or_else(|| Self { name: mangled.into(), params: None })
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
            }
            layout.types_derived = true;
        }
    }
}

impl fmt::Display for Demangled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.params.as_ref().map_or(Ok(()), |params| write!(f, "({})", params.join(", ")))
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
    Some(Demangled { name: text.0, params: None })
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

    let Some(open) = last_group(&name) else { return Some(Demangled { name, params: None }) };
    let list = &name[open + 1..name.len() - 1];
    let mut params = Vec::new();
    let mut start = 0;
    for end in top_level(list).filter(|&(_, c)| c == b',').map(|(at, _)| at).chain([list.len()]) {
        params.extend(
            Some(list[start..end].trim()).filter(|param| !param.is_empty()).map(String::from),
        );
        start = end + 1;
    }
    name.truncate(open);
    name.shrink_to_fit();
    Some(Demangled { name, params: (!repair::has_pack_pattern(mangled)).then_some(params) })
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
