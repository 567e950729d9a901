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
    /// The filter at each keystroke so far, and for each name whether it matched. Typing narrows
    /// the last answer, and erasing returns to an earlier one.
    answers: RefCell<Vec<(String, Vec<bool>)>>,
    /// The number of each name, in the order of the alphabet.
    alphabetical: Vec<usize>,
}

impl Search {
    /// Takes in the new names and their words. Sorting all at once would freeze the page.
    pub fn add(&mut self, names: &[Rc<Name>], words: &[String]) {
        self.words.extend(words.iter().map(|word| word.to_lowercase()));
        let order = |a: usize, b: usize| {
            let by_mangled = || (&names[a].lower_mangled, a).cmp(&(&names[b].lower_mangled, b));
            self.compare(&names[a].words, &names[b].words).then_with(by_mangled)
        };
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
        let filter = as_words(filter);
        let is_known = |answers: &[(String, Vec<_>)]| {
            answers
                .last()
                .is_some_and(|(last, known)| *last == filter && known.len() == names.len())
        };
        if !is_known(&self.answers.borrow()) {
            self.answer(names, filter);
        }
        Ref::map(self.answers.borrow(), |answers| &answers[answers.len() - 1].1[..])
    }

    fn answer(&self, names: &[Rc<Name>], filter: String) {
        let mut answers = self.answers.borrow_mut();
        answers.retain(|(earlier, _)| filter.starts_with(earlier));
        let same = answers.pop_if(|(earlier, _)| *earlier == filter);
        let (earlier, mut matching) = same.or_else(|| answers.last().cloned()).unwrap_or_default();
        let known = matching.len();
        matching.resize(names.len(), true);
        let mut earlier = earlier.split_whitespace();
        for wanted in filter.split_whitespace() {
            let start = if earlier.next() == Some(wanted) { known } else { 0 };
            self.narrow(&names[start..], wanted, &mut matching[start..]);
        }
        answers.push((filter, matching));
    }

    fn narrow(&self, names: &[Rc<Name>], wanted: &str, matching: &mut [bool]) {
        let (finder, mut answers) = (Finder::new(wanted), vec![None; self.words.len()]);
        let mut has_it = |&word: &usize| {
            *answers[word].get_or_insert_with(|| finder.find(self.words[word].as_bytes()).is_some())
        };
        for (name, matches) in names.iter().zip(matching) {
            *matches = *matches
                && (name.distinct_words.iter().any(&mut has_it)
                    || finder.find(name.lower_mangled.as_bytes()).is_some());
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

/// Without what tools print around a name: a return type, and `.kd` after a symbol. Demanglers
/// differ in the blank between two `>`.
fn as_words(filter: &str) -> String {
    let filter = filter.to_lowercase().replace('>', "> ");
    let name = filter.trim_start().strip_prefix("void ").unwrap_or(&filter);
    name.split_whitespace()
        .map(|word| word.strip_suffix(".kd").unwrap_or(word))
        .collect::<Vec<_>>()
        .join(" ")
}
