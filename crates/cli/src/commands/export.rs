//! The formats of `kernarg show` that are files to keep or paste.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use kernarg_core::link::Link;
use kernarg_render::export::source::{File, Language};
use kernarg_render::export::{self, Format};
use kernarg_render::plain;

use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::read::{self, Detail, Entry};
use crate::selection::Selection;

pub fn svg(input: &Input, selection: &Selection) -> Result<(), Failure> {
    output::print(export::of_kernel(Format::Svg, &read::one_kernel(input, selection)?, None))
}

pub fn markdown(input: &Input, selection: &Selection, base: &Base) -> Result<(), Failure> {
    let mut separator = "";
    each_distinct(input, selection, Detail::Examined, |entry, target| {
        let link = Link::new(input.side(entry.kernel.clone(), target.map(String::from)));
        let url = base.url(&link).inspect_err(|error| warn(entry, &format!("no link: {error}")));
        let comment = export::of_kernel(Format::Markdown, &link.first, url.as_deref().ok());
        format!("{}{comment}", std::mem::replace(&mut separator, "\n"))
    })
}

pub fn source(input: &Input, selection: &Selection, language: Language) -> Result<(), Failure> {
    let mut file = File::new(language);
    each_distinct(input, selection, Detail::Layout, |entry, target| {
        let addition = file.add(&entry.kernel, &entry.demangled, target);
        addition.warnings.iter().for_each(|warning| warn(entry, warning));
        addition.text
    })
}

fn warn(entry: &Entry, warning: &str) {
    output::warning(&format!("{}: {warning}", plain::fit_middle(&entry.demangled.name, 60)));
}

/// Prints each kernel as it is read, unless one of the same name and layout came before.
fn each_distinct(
    input: &Input,
    selection: &Selection,
    detail: Detail,
    mut spell: impl FnMut(&Entry, Option<&str>) -> String,
) -> Result<(), Failure> {
    // Hashes, since a library has hundreds of megabytes of names.
    let (mut seen, hasher) = (HashSet::new(), RandomState::new());
    let mut out = output::stdout();
    read::each_object(input, selection, detail, |object| {
        for entry in &object.entries {
            let kernel = &entry.kernel;
            if seen.insert(hasher.hash_one((&kernel.name, &kernel.layout, kernel.conflicts))) {
                out.write_all(spell(entry, object.info.target.as_deref()).as_bytes())?;
            }
        }
        Ok(())
    })?;
    if seen.is_empty() {
        return Err(input.failure("there is no kernel to export. Open a file that has one"));
    }
    out.flush().map_err(Failure::Output)
}
