//! Whether a logged name is a kernel's. The runtime's demangler is not ours.

use alloc::string::{String, ToString};

use super::Launch;
use crate::Kernel;
use crate::names::Demangled;

/// The runtime cuts a message at 4095 bytes, of which `ShaderName : ` takes 13.
const LONGEST: usize = 4082;

impl Launch {
    /// Whether it is a launch of the kernel with this name.
    pub fn is_of(&self, mangled: &str, demangled: &Demangled) -> bool {
        self.has_name(mangled, |name| Kernel::name_in_symbol(name).unwrap_or(name).into())
            || (self.name.contains(['(', '<', ':'])
                && self.has_name(&demangled.to_string(), essence))
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.name == name || self.is_of(name, &Demangled::new(name))
    }

    fn has_name(&self, name: &str, reduce: fn(&str) -> String) -> bool {
        let (logged, name) = (reduce(&self.name), reduce(name));
        logged == name || (self.name.len() >= LONGEST - 1 && name.starts_with(&logged))
    }
}

/// A demangled name without what demanglers print differently.
fn essence(name: &str) -> String {
    let name = name.split(" [clone ").next().unwrap_or(name);
    let name = name.strip_prefix("void ").unwrap_or(name);
    // `2ul` is also printed as `(unsigned long)2`.
    let mut kept = String::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let (word, after) = rest.split_at(length.max(first.len_utf8()));
        rest = if first == '(' { after_cast(after).unwrap_or(after) } else { after };
        match first {
            '0'..='9' => kept += word.trim_end_matches(['u', 'l']),
            _ if length > 0 || "*&,-<".contains(first) => kept += word,
            _ => {}
        }
    }
    kept
}

/// What follows `unsigned long)` or the like, if that is a number.
fn after_cast(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix("unsigned ").unwrap_or(text);
    rest = ["int)", "long)", "long long)"].iter().find_map(|name| rest.strip_prefix(name))?;
    rest.starts_with(|c: char| c.is_ascii_digit() || c == '-').then_some(rest)
}
