//! Identifiers from names that may repeat, be keywords, or hold anything at all.

use std::collections::HashMap;

use kernarg_core::Layout;
use kernarg_core::names::Demangled;

use super::Language;
use crate::words::describe::Label;

const LONGEST: usize = 64;

/// The identifiers given out so far, each with the last number tried after it.
#[derive(Default)]
pub struct Names(HashMap<String, usize>);

impl Names {
    fn claim(&mut self, name: &str) -> bool {
        !self.0.contains_key(name) && self.0.insert(name.into(), 1).is_none()
    }

    /// For a struct or union, in the language's own case.
    pub(super) fn of_type(&mut self, name: &str, language: &Language) -> String {
        if language.has_camel_case_types {
            self.unique(&camel_case(name), "")
        } else {
            self.unique(name, "_")
        }
    }

    /// `name`, or if that is taken, `name` with the next free number.
    pub fn unique(&mut self, name: &str, separator: &str) -> String {
        let mut candidate = name.to_owned();
        while !self.claim(&candidate) {
            let number = self.0.entry(name.into()).or_default();
            *number += 1;
            candidate = format!("{}{separator}{number}", name.trim_end_matches('_'));
        }
        candidate
    }
}

/// Letters and digits with single underscores between them, starting with a letter.
fn identifier(text: &str, fallback: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.take(LONGEST).collect::<Vec<_>>().join("_");
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name = format!("{fallback}_{name}");
    }
    name.truncate(LONGEST);
    name.trim_end_matches('_').into()
}

/// `rms_norm_kernarg`, from the function's own name.
pub fn stem(name: &Demangled) -> String {
    format!("{}_kernarg", identifier(name.split().1, "kernel"))
}

pub(super) fn of_member(declared: &str, language: &Language) -> String {
    let name = identifier(declared, "arg");
    if (language.is_reserved)(&name) { name + "_" } else { name }
}

fn camel_case(identifier: &str) -> String {
    identifier.split('_').map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}

/// A different identifier for each of the layout's arguments.
pub(super) fn of_fields(layout: &Layout, labels: &[Label], language: &Language) -> Vec<String> {
    let mut names = Names::default();
    // A name that is fine as declared is claimed first, so that no made-up name displaces it.
    let wishes: Vec<(String, bool)> = (layout.args.iter().zip(labels))
        .map(|(arg, label)| {
            let is_implicit = arg.kind.is_implicit();
            let declared = if is_implicit { &label.kind } else { &label.name };
            let name = of_member(declared, language);
            let is_declared = (is_implicit || arg.name.is_some()) && name == *declared;
            let is_claimed = is_declared && names.claim(&name);
            (name, is_claimed)
        })
        .collect();
    let settle = |(name, is_claimed): (String, bool)| {
        if is_claimed { name } else { names.unique(&name, "_") }
    };
    wishes.into_iter().map(settle).collect()
}

pub fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}
