//! Whether a logged name is a kernel's. The runtime's demangler is not ours.

use alloc::string::{String, ToString};

use super::Launch;
use crate::names::Demangled;

/// The runtime cuts a message at 4095 bytes, of which `ShaderName : ` takes 13.
const LONGEST: usize = 4082;

impl Launch {
    /// Whether it is a launch of the kernel with this name.
    pub fn is_of(&self, mangled: &str, demangled: &Demangled) -> bool {
        self.has_name(mangled, |name| name.trim_end_matches(".kd").into())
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
    name.chars().filter(|&c| c.is_alphanumeric() || "_*&,-<".contains(c)).collect()
}
