//! Makes one numbering of those that a file's worker and its helpers each have of their own.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::worker::protocol::{Batch, CatalogRow, Name};

/// A word or a name has one number, whoever sent it. Layouts and attributes may have several.
#[derive(Default)]
pub struct Numbering {
    senders: Vec<Sender>,
    words: IndexSet<String, RandomState>,
    names: IndexSet<ByMangled, RandomState>,
    objects: usize,
    layouts: usize,
    attributes: usize,
}

/// For each of a sender's numbers, the common one.
#[derive(Default)]
struct Sender {
    words: Vec<usize>,
    names: Vec<usize>,
    objects: Vec<usize>,
    layouts: Vec<usize>,
    attributes: Vec<usize>,
}

impl Numbering {
    /// Leaves `batch` with only the words that are new, and gives the names that are.
    pub fn renumber(&mut self, batch: &mut Batch) -> Vec<Rc<Name>> {
        self.senders.resize_with(self.senders.len().max(batch.sender + 1), Sender::default);
        let sender = &mut self.senders[batch.sender];
        batch.words.retain(|word| {
            let (number, is_new) = self.words.insert_full(word.clone());
            sender.words.push(number);
            is_new
        });
        let known_names = self.names.len();
        for mut name in batch.names.drain(..) {
            sender.names.push(self.names.get_index_of(name.mangled.as_str()).unwrap_or_else(
                || {
                    name.words.iter_mut().for_each(|word| *word = sender.words[*word]);
                    name.distinct_words.iter_mut().for_each(|word| *word = sender.words[*word]);
                    self.names.insert_full(ByMangled(name.into())).0
                },
            ));
        }
        for (numbers, count, added) in [
            (&mut sender.objects, &mut self.objects, batch.objects.len()),
            (&mut sender.layouts, &mut self.layouts, batch.layouts.len()),
            (&mut sender.attributes, &mut self.attributes, batch.attributes.len()),
        ] {
            numbers.extend(*count..*count + added);
            *count += added;
        }
        for row in &mut batch.kernels {
            *row = CatalogRow {
                object: sender.objects[row.object],
                name: sender.names[row.name],
                layout: sender.layouts[row.layout],
                rest: sender.attributes[row.rest],
            };
        }
        self.names[known_names..].iter().map(|name| name.0.clone()).collect()
    }
}

struct ByMangled(Rc<Name>);

impl Borrow<str> for ByMangled {
    fn borrow(&self) -> &str {
        &self.0.mangled
    }
}

impl Hash for ByMangled {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.mangled.hash(state);
    }
}

impl PartialEq for ByMangled {
    fn eq(&self, other: &Self) -> bool {
        self.0.mangled == other.0.mangled
    }
}

impl Eq for ByMangled {}
