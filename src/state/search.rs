//! Filters and orders the names of one file, by their words.

use std::cell::{Ref, RefCell};
use std::cmp::Ordering;
use std::rc::Rc;

use memchr::memmem::Finder;

use crate::worker::protocol::Name;

#[derive(Default)]
pub struct Search {
    /// In lower case, by the numbers that [`Name::words`] uses.
    words: Vec<String>,
    /// The last filter, and for each name whether it matched. Later names extend it.
    matched: RefCell<(String, Vec<bool>)>,
    /// The number of each name, in the order of the alphabet.
    alphabetical: Vec<usize>,
}

impl Search {
    /// Takes in the new names and their words. Sorting all at once would freeze the page.
    pub fn add(&mut self, names: &[Rc<Name>], words: Vec<String>) {
        self.words.extend(words);
        let order =
            |a: usize, b: usize| self.compare(&names[a].words, &names[b].words).then(a.cmp(&b));
        let mut new: Vec<_> = (self.alphabetical.len()..names.len()).collect();
        new.sort_unstable_by(|&a, &b| order(a, b));
        let (mut merged, mut rest) = (Vec::with_capacity(names.len()), &self.alphabetical[..]);
        for name in new {
            let before;
            (before, rest) = rest.split_at(rest.partition_point(|&old| order(old, name).is_lt()));
            merged.extend_from_slice(before);
            merged.push(name);
        }
        merged.extend_from_slice(rest);
        self.alphabetical = merged;
    }

    /// For each name, whether every word of `filter` is in it, mangled or demangled, in any case.
    pub fn matching(&self, names: &[Rc<Name>], filter: &str) -> Ref<'_, [bool]> {
        let is_known =
            |(last, known): &(String, Vec<_>)| last == filter && known.len() == names.len();
        if !is_known(&self.matched.borrow()) {
            let (last, known) = &mut *self.matched.borrow_mut();
            if last != filter {
                (*last, *known) = (filter.into(), Vec::new());
            }
            let new = &names[known.len()..];
            let start = known.len();
            known.resize(names.len(), true);
            for wanted in filter.to_lowercase().split_whitespace() {
                self.narrow(new, wanted, &mut known[start..]);
            }
        }
        Ref::map(self.matched.borrow(), |(_, known)| &known[..])
    }

    fn narrow(&self, names: &[Rc<Name>], wanted: &str, matching: &mut [bool]) {
        let (finder, mut answers) = (Finder::new(wanted), vec![None; self.words.len()]);
        let mut has_it = |&word: &usize| {
            *answers[word].get_or_insert_with(|| finder.find(self.words[word].as_bytes()).is_some())
        };
        for (name, matches) in names.iter().zip(matching) {
            *matches = *matches && name.words.iter().any(&mut has_it);
        }
    }

    /// For each name, its place in the alphabet.
    pub fn ranks(&self) -> Vec<u32> {
        let mut ranks = vec![0; self.alphabetical.len()];
        self.alphabetical.iter().zip(0..).for_each(|(&name, rank)| ranks[name] = rank);
        ranks
    }

    fn compare(&self, first: &[usize], second: &[usize]) -> Ordering {
        for (&a, &b) in first.iter().zip(second) {
            if a != b && self.words[a] != self.words[b] {
                return self.words[a].cmp(&self.words[b]);
            }
        }
        first.len().cmp(&second.len())
    }
}
