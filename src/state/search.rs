//! Filters and orders the names of one file, by their words.

use std::cell::{Ref, RefCell};
use std::cmp::Ordering;
use std::rc::Rc;

use memchr::memmem::Finder;

use crate::worker::protocol::Name;

/// Names are only ever added, so an answer is kept and then extended.
#[derive(Default)]
pub struct Search {
    /// In lower case, by the numbers that [`Name::words`] uses.
    pub words: Vec<String>,
    /// The last filter, and for each name whether it matched.
    matched: RefCell<(String, Vec<bool>)>,
    alphabetical: RefCell<Vec<usize>>,
}

impl Search {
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
    pub fn ranks(&self, names: &[Rc<Name>]) -> Vec<u32> {
        let mut order = self.alphabetical.borrow_mut();
        let known = order.len();
        if known < names.len() {
            order.extend(known..names.len());
            order.sort_by(|&a, &b| self.compare(&names[a].words, &names[b].words));
        }
        let mut ranks = vec![0; names.len()];
        order.iter().zip(0..).for_each(|(&name, rank)| ranks[name] = rank);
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
