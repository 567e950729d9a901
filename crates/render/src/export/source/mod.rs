//! A segment as a struct whose size is the segment's, with every gap a member of its own.

pub(super) mod members;
pub(super) mod names;
mod records;
pub(super) mod types;

use kernarg_core::Kernel;
use kernarg_core::names::Demangled;

use crate::escape::plain;
use crate::words::describe;
use members::Members;
use names::Names;
pub(super) use names::stem;
use records::Records;

/// How one language spells a struct.
pub(super) struct Language {
    /// What a file starts with.
    pub opening: &'static str,
    pub has_camel_case_types: bool,
    pub is_reserved: fn(&str) -> bool,
    pub spell: fn(&Struct) -> String,
}

/// One source file, made a kernel at a time. Its structs all have different names.
pub struct File {
    language: &'static Language,
    names: Names,
    started: bool,
}

/// What a kernel adds to a [`File`].
#[non_exhaustive]
pub struct Addition {
    /// The source to append to the file.
    pub text: String,
    /// How the struct departs from the metadata. The text says these too.
    pub warnings: Vec<String>,
}

/// What each language spells out.
pub(super) struct Struct {
    pub name: String,
    /// Lines of comment.
    about: Vec<String>,
    pub members: Members,
    pub is_union: bool,
    /// Whether it is the type of a member, and not the segment.
    is_nested: bool,
}

impl File {
    pub(super) fn new(language: &'static Language) -> Self {
        Self { language, names: Names::default(), started: false }
    }

    /// The struct for one more kernel.
    pub fn add(&mut self, kernel: &Kernel, name: &Demangled, target: Option<&str>) -> Addition {
        let stem = stem(name);
        let own_name = self.names.of_type(&stem, self.language);
        let mut records = Records::new(self.language, &mut self.names, &stem);
        let mut members = Members::new(&kernel.layout, &mut records);
        if kernel.layout.completeness != kernarg_core::Completeness::All {
            members
                .warnings
                .push("The text may leave arguments out, so filler may hide some.".into());
        }
        let warnings = members.warnings.clone();
        let about = about(kernel, name, target, &members);
        let own = Struct { name: own_name, about, members, is_union: false, is_nested: false };
        let mut text = String::from(if std::mem::replace(&mut self.started, true) {
            ""
        } else {
            self.language.opening
        });
        for record in records.list.iter().chain([&own]) {
            text += &format!("\n{}", (self.language.spell)(record));
        }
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
    lines.extend(crate::words::members::source(layout));
    lines.extend(with.why_packed());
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
    pub fn heading(&self, marker: &str) -> String {
        self.about.iter().map(|line| format!("{marker} {}\n", comment(line))).collect()
    }

    /// A line for each member, with the comments lined up.
    pub fn body(
        &self,
        indent: &str,
        marker: &str,
        declare: fn(&members::Member) -> String,
    ) -> String {
        let declarations: Vec<String> = self.members.list.iter().map(declare).collect();
        let width = declarations.iter().map(String::len).max().unwrap_or(0).min(60);
        let line = |(declaration, member): (&String, &members::Member)| {
            let about = comment(&format!(
                "{}{} {}",
                if self.is_nested { "+" } else { "" },
                plain::hex(member.offset),
                member.about
            ));
            format!("{indent}{declaration:width$}  {marker} {about}\n")
        };
        declarations.iter().zip(&self.members.list).map(line).collect()
    }
}
