//! Whether a logged name is a kernel's. The runtime's demangler is not ours.

use core::iter;

use super::Launch;
use crate::Kernel;
use crate::names::Demangled;

/// The runtime cuts a message at 4095 bytes, of which `ShaderName : ` takes 13.
const LONGEST: usize = 4082;

impl Launch {
    /// Whether it is a launch of the kernel with this name.
    pub fn is_of(&self, mangled: &str, demangled: &Demangled) -> bool {
        let [logged, own] =
            [&self.name, mangled].map(|it| Kernel::name_in_symbol(it).unwrap_or(it));
        logged == own
            || (self.may_be_cut() && own.starts_with(logged))
            || (self.name.contains(['(', '<', ':']) && self.reads_as(demangled))
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.name == name || self.is_of(name, &Demangled::new(name))
    }

    /// Whether the name is as long as the runtime logs, so that the kernel's may go on.
    pub fn may_be_cut(&self) -> bool {
        self.name.len() >= LONGEST - 1
    }

    /// Reads no further than the first difference: a library has tens of megabytes of names.
    fn reads_as(&self, Demangled { name, params }: &Demangled) -> bool {
        let [mut logged, mut name] =
            [&self.name, name].map(|it| it.strip_prefix("void ").unwrap_or(it));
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
        let params = params.iter().flatten().enumerate();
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
