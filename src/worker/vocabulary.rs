//! Spells names as numbered words. Templates repeat theirs: XLA's 59 MB of demangled names have
//! some 650 different words, so the filter has little to search.

use std::hash::BuildHasher;

use foldhash::fast::{FixedState, RandomState};
use indexmap::IndexSet;
use kernarg_core::names::Demangled;

use super::protocol::Name;

#[derive(Default)]
pub struct Vocabulary(IndexSet<Box<str>, RandomState>);

impl Vocabulary {
    /// Adds each word that it has not met before to `new_words`.
    pub fn name(&mut self, mangled: &str, new_words: &mut Vec<String>) -> Name {
        let demangled = Demangled::new(mangled);
        let number = |word: &str| {
            self.0.get_index_of(word).unwrap_or_else(|| {
                new_words.push(word.into());
                self.0.insert_full(word.into()).0
            })
        };
        let words: Vec<_> = demangled.to_string().split(' ').map(number).collect();
        let mut distinct_words = words.clone();
        distinct_words.sort_unstable();
        distinct_words.dedup();
        let digest = FixedState::default().hash_one(&demangled.name);
        let (scope, own, _) = demangled.split();
        let parts = [scope.len(), own.len()];
        let lower_mangled = mangled.to_lowercase();
        Name {
            mangled: mangled.into(),
            lower_mangled,
            demangled,
            words,
            distinct_words,
            digest,
            parts,
        }
    }
}
