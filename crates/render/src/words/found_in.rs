//! The members of a folder or archive in which one thing was found.

use std::collections::HashSet;

const MOST_NAMED: usize = 3;

/// The members in which one thing was found.
#[derive(Default)]
pub struct FoundIn {
    named: Vec<String>,
    others: HashSet<String>,
}

impl FoundIn {
    /// A repeat counts once, and `None` not at all.
    pub fn add(&mut self, member: Option<&str>) {
        let Some(member) = member else { return };
        if self.named.iter().any(|named| named == member) || self.others.contains(member) {
            return;
        }
        if self.named.len() < MOST_NAMED {
            self.named.push(member.into());
        } else {
            self.others.insert(member.into());
        }
    }

    /// The first few names, as the file spells them, and a count of the rest.
    pub fn summary(&self) -> Option<String> {
        let named = self.named.join(", ");
        match self.others.len() {
            _ if self.named.is_empty() => None,
            0 => Some(named),
            others => Some(format!("{named} and {others} more")),
        }
    }
}
