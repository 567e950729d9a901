//! Whether a logged name is a kernel's. The runtime's demangler is not ours.

use alloc::string::String;
use core::iter;

use super::Launch;
use super::spelling::{Respelled, with_bare_addresses};
use crate::model::Kernel;
use crate::types::names::Demangled;

/// The runtime cuts a message at 4095 bytes, of which `ShaderName : ` takes 13.
const LONGEST: usize = 4082;

impl Launch {
    /// Whether it is a launch of the kernel with this name.
    pub fn is_of(&self, mangled: &str, demangled: &Demangled) -> bool {
        let [logged, own] =
            [&self.name, mangled].map(|it| Kernel::name_in_symbol(it).unwrap_or(it));
        logged == own
            || (self.may_be_cut() && own.starts_with(logged))
            || (!self.respelled.text.is_empty() && self.reads_as(demangled))
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.name == name || self.is_of(name, &Demangled::new(name)) || {
            // The launch's line may have the name mangled, and the failure's not.
            let blamed =
                Self { name: name.into(), respelled: Respelled::new(name), ..Self::default() };
            blamed.is_of(&self.name, &Demangled::new(&self.name))
        }
    }

    /// Whether the name is as long as the runtime logs, so that the kernel's may go on.
    pub fn may_be_cut(&self) -> bool {
        self.name.len() >= LONGEST - 1
    }

    fn reads_as(&self, Demangled { name, params, .. }: &Demangled) -> bool {
        let Respelled { text, lacks_parameters, takes_an_address } = &self.respelled;
        let params = params.as_deref().filter(|_| !lacks_parameters).unwrap_or_default();
        let bare = || {
            let own = [name, "(", &params.join(", "), ")"].concat();
            self.matches(&with_bare_addresses(text), &with_bare_addresses(&own), &[])
        };
        text.starts_with(&name[..name.find(['<', '(']).unwrap_or(name.len())])
            && (self.matches(text, name, params)
                || *takes_an_address && name.contains('&') && bare())
    }

    /// Reads no further than the first difference: a library has tens of megabytes of names.
    fn matches(&self, mut logged: &str, mut name: &str, params: &[String]) -> bool {
        loop {
            let alike = alike_to_a_comma(logged.as_bytes(), name.as_bytes());
            (logged, name) = (&logged[alike..], &name[alike..]);
            let Some((theirs, ours)) = logged.split_once(',').zip(name.split_once(',')) else {
                break;
            };
            if essence(theirs.0).ne(essence(ours.0)) {
                return false;
            }
            (logged, name) = (theirs.1, ours.1);
        }
        let params = params.iter().enumerate();
        let params = params.flat_map(|(at, param)| [if at == 0 { "" } else { "," }, param]);
        let mut own = iter::once(name).chain(params).flat_map(essence);
        essence(logged).all(|byte| own.next() == Some(byte))
            && (self.may_be_cut() || own.next().is_none())
    }
}

/// How many bytes two texts share, through the last comma among them. Most template arguments are
/// printed alike, and passing over them in blocks is far quicker than taking their essence.
fn alike_to_a_comma(first: &[u8], second: &[u8]) -> usize {
    let blocks = first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0);
    let alike = 8 * blocks.take_while(|(a, b)| a == b).count();
    memchr::memrchr(b',', &first[..alike]).map_or(0, |at| at + 1)
}

/// Demangled text without what demanglers print differently.
fn essence(mut rest: &str) -> impl Iterator<Item = u8> {
    let words = iter::from_fn(move || {
        let first = rest.chars().next().filter(|_| !rest.starts_with(" [clone "))?;
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let (word, after) = rest.split_at(length.max(first.len_utf8()));
        // `2ul` is also printed as `(unsigned long)2`.
        rest = if first == '(' { after_cast(after).unwrap_or(after) } else { after };
        Some(match first {
            '0'..='9' => word.trim_end_matches(['u', 'l']),
            '*' | '&' | ',' | '-' | '<' => word,
            _ if word == "__bf16" => "stdbfloat16_t",
            _ => &word[..length],
        })
    });
    words.flat_map(str::bytes)
}

/// What follows `unsigned long)` or the like, if that is a number.
fn after_cast(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix("unsigned ").unwrap_or(text);
    rest = ["int)", "long)", "long long)"].iter().find_map(|name| rest.strip_prefix(name))?;
    rest.starts_with(|c: char| c.is_ascii_digit() || c == '-').then_some(rest)
}
