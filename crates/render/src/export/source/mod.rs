//! A segment as a struct whose size is the segment's, with every gap a member of its own.

mod c;
mod members;
mod names;
mod python;
mod rust;
mod types;

use kernarg_core::Kernel;
use kernarg_core::names::Demangled;

use crate::{describe, plain};
use members::Members;
use names::Names;
pub(super) use names::stem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// C11, and also C++11.
    C,
    Rust,
    Python,
}

/// One source file, made a kernel at a time. Its structs all have different names.
pub struct File {
    language: Language,
    names: Names,
    started: bool,
}

/// What a kernel adds to a [`File`].
#[non_exhaustive]
pub struct Addition {
    pub text: String,
    /// How the struct departs from the metadata. The text says these too.
    pub warnings: Vec<String>,
}

/// What each language spells out.
struct Struct {
    name: String,
    /// Lines of comment.
    about: Vec<String>,
    members: Members,
}

impl File {
    pub fn new(language: Language) -> Self {
        Self { language, names: Names::default(), started: false }
    }

    pub fn add(&mut self, kernel: &Kernel, name: &Demangled, target: Option<&str>) -> Addition {
        let mut members = Members::new(&kernel.layout, self.language);
        if kernel.layout.listed != kernarg_core::Listed::All {
            members
                .warnings
                .push("The text may leave arguments out, so filler may hide some.".into());
        }
        let warnings = members.warnings.clone();
        let about = about(kernel, name, target, &members);
        let name = match self.language {
            Language::C => self.names.unique(&stem(name), "_"),
            Language::Rust | Language::Python => {
                self.names.unique(&names::camel_case(&stem(name)), "")
            }
        };
        let (opening, spell): (_, fn(&Struct) -> String) = match self.language {
            Language::C => (c::OPENING, c::spell),
            Language::Rust => (rust::OPENING, rust::spell),
            Language::Python => (python::OPENING, python::spell),
        };
        let opening = if std::mem::replace(&mut self.started, true) { "" } else { opening };
        let text = format!("{opening}\n{}", spell(&Struct { name, about, members }));
        Addition { text, warnings }
    }
}

fn about(kernel: &Kernel, name: &Demangled, target: Option<&str>, with: &Members) -> Vec<String> {
    let layout = &kernel.layout;
    let mut lines = vec![format!("Kernel {}", plain::fit_middle(&name.name, 200))];
    if name.name != kernel.name {
        lines.push(format!("Symbol {}", plain::fit_middle(&kernel.name, 2000)));
    }
    lines.push(super::origin(layout.version, target));
    lines.extend(describe::summary(layout).lines().map(String::from));
    if layout.projected_from.is_some() {
        let from = describe::version(layout.projected_from);
        lines.push(format!("A projection from {from}: a real recompile can differ."));
    }
    lines.extend(crate::members::source(layout));
    lines.extend(with.packing.map(|packing| format!("Packed to {}: {}.", packing.to, packing.why)));
    lines.extend(with.notes.iter().cloned());
    lines.extend(with.warnings.iter().map(|warning| format!("WARNING: {warning}")));
    lines
}

/// Text that stays on its line of comment, even if someone wraps the code in a block comment.
fn comment(text: &str) -> String {
    let mut line = String::new();
    for c in plain::safe(text).trim_end().chars() {
        // `??/` is a trigraph for a backslash, and a last backslash would splice the next line.
        if let (Some('?'), '?') | (Some('*'), '/') | (Some('/'), '*') = (line.chars().last(), c) {
            line.push(' ');
        }
        line.push(c);
    }
    if line.ends_with('\\') { line + "." } else { line }
}

impl Struct {
    fn heading(&self, marker: &str) -> String {
        self.about.iter().map(|line| format!("{marker} {}\n", comment(line))).collect()
    }

    /// A line for each member, with the comments lined up.
    fn body(&self, indent: &str, marker: &str, declare: fn(&members::Member) -> String) -> String {
        let declarations: Vec<String> = self.members.list.iter().map(declare).collect();
        let width = declarations.iter().map(String::len).max().unwrap_or(0).min(60);
        let line = |(declaration, member): (&String, &members::Member)| {
            let about = comment(&format!("{} {}", plain::hex(member.offset), member.about));
            format!("{indent}{declaration:width$}  {marker} {about}\n")
        };
        declarations.iter().zip(&self.members.list).map(line).collect()
    }
}
