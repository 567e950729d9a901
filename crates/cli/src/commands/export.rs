//! The formats of `kernarg show` that are files to keep or paste.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use kernarg_core::input::{Detail, Examined, Named, Object, Typed};
use kernarg_core::link::Link;
use kernarg_core::{Kernel, Selection};
use kernarg_render::export::source::File;
use kernarg_render::export::{self, Format};
use kernarg_render::plain;

use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::output;

pub fn one_kernel(input: &Input, selection: &Selection, format: Format) -> Result<(), Failure> {
    output::print(export::of_kernel(format, &input.one_side(selection)?, None))
}

pub fn markdown(input: &Input, selection: &Selection, base: &Base) -> Result<(), Failure> {
    let mut separator = "";
    each_distinct(input, selection, |entry: &Named<Examined>, target| {
        let link = Link::new(input.as_side(Kernel::clone(&entry.kernel), target.map(String::from)));
        let url = base.url(&link).inspect_err(|error| warn(entry, &format!("no link: {error}")));
        let comment = export::of_kernel(Format::Markdown, &link.first, url.as_deref().ok());
        format!("{}{comment}", std::mem::replace(&mut separator, "\n"))
    })
}

pub fn html(input: &Input, selection: &Selection) -> Result<(), Failure> {
    let mut opening = Some(export::html::opening("Kernarg segments"));
    each_distinct(input, selection, |entry: &Named<Examined>, target| {
        let side = input.as_side(Kernel::clone(&entry.kernel), target.map(String::from));
        opening.take().unwrap_or_default() + &export::html::of_link(&Link::new(side))
    })?;
    output::print(opening.unwrap_or_default() + export::html::CLOSING)
}

pub fn source(input: &Input, selection: &Selection, mut file: File) -> Result<(), Failure> {
    each_distinct(input, selection, |entry: &Named<Typed>, target| {
        let addition = file.add(&entry.kernel, &entry.demangled, target);
        addition.warnings.iter().for_each(|warning| warn(entry, warning));
        addition.text
    })
}

fn warn<K>(entry: &Named<K>, warning: &str) {
    output::warning(&format!("{}: {warning}", plain::fit_middle(&entry.demangled.name, 60)));
}

/// Prints each kernel as it is read, unless one that looks the same came before.
fn each_distinct<K: Detail>(
    input: &Input,
    selection: &Selection,
    mut spell: impl FnMut(&Named<K>, Option<&str>) -> String,
) -> Result<(), Failure> {
    // Hashes, since a library has hundreds of megabytes of names.
    let mut seen = HashSet::new();
    let hasher = RandomState::new();
    let mut out = output::stdout();
    input.print_each(selection, |object: Object<Named<K>>| {
        for entry in &object.kernels {
            if seen.insert(hasher.hash_one((entry.kernel.identity(), &entry.kernel.loads))) {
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
