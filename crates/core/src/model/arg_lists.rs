//! The arguments of a code object's kernels, with each distinct list once.
//!
//! The instances of a template mostly take the same arguments, so a list is parsed, labelled and
//! written once for all of them. Meanwhile their own layouts have no `args`.

use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::{swap, take};

use hashbrown::HashMap;

use crate::model::{Arg, FromDebugInfo, Kernel, Layout};

/// A kernel goes by its place among the kernels.
#[derive(Clone, Debug, Default)]
pub(crate) struct ArgLists {
    lists: Vec<List>,
    list_of: Vec<ListId>,
}

/// It is never used for another list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ListId(usize);

#[derive(Clone, Debug)]
struct List {
    args: Vec<Arg>,
    users: usize,
}

/// What a list became under some labels. It lasts for one pass over the kernels.
pub(crate) struct Labelled<K>(HashMap<(ListId, K), (ListId, FromDebugInfo, bool)>);

impl<K> Default for Labelled<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl ArgLists {
    /// Takes each kernel's own arguments.
    pub fn take_from<'a>(kernels: impl IntoIterator<Item = &'a mut Kernel>) -> Self {
        let mut all = Self::default();
        kernels.into_iter().for_each(|kernel| _ = all.push(take(&mut kernel.layout.args)));
        all
    }

    /// Gives each kernel its arguments for good.
    pub fn give_to<'a>(mut self, kernels: impl IntoIterator<Item = &'a mut Kernel>) {
        for (place, kernel) in kernels.into_iter().enumerate() {
            kernel.layout.args = self.release(place);
        }
    }

    /// Runs `work` on kernels that have their arguments, and shares none afterwards.
    pub fn unshared(&mut self, kernels: &mut [Kernel], work: impl FnOnce(&mut [Kernel])) {
        take(self).give_to(&mut *kernels);
        work(kernels);
        *self = Self::take_from(kernels);
    }

    /// For the next kernel.
    pub fn push(&mut self, args: Vec<Arg>) -> ListId {
        let id = self.add(args);
        self.list_of.push(id);
        id
    }

    /// The next kernel has the same arguments as an earlier one.
    pub fn push_again(&mut self, id: ListId) {
        self.lists[id.0].users += 1;
        self.list_of.push(id);
    }

    /// Keeps the kernels whose places `is_kept` marks.
    pub fn retain(&mut self, is_kept: &[bool]) {
        let mut marks = is_kept.iter();
        self.list_of.retain(|id| {
            let stays = marks.next() == Some(&true);
            self.lists[id.0].users -= usize::from(!stays);
            stays
        });
    }

    pub fn id(&self, place: usize) -> ListId {
        self.list_of[place]
    }

    pub fn of(&self, place: usize) -> &[Arg] {
        &self.lists[self.id(place).0].args
    }

    /// Moves the kernel's arguments into `layout`, or else back out of it.
    pub fn swap(&mut self, place: usize, layout: &mut Layout) {
        let id = self.id(place);
        swap(&mut self.lists[id.0].args, &mut layout.args);
    }

    /// Runs `look` on `layout` with its arguments in it.
    pub fn lend<T>(
        &mut self,
        place: usize,
        layout: &mut Layout,
        look: impl FnOnce(&Layout) -> T,
    ) -> T {
        self.swap(place, layout);
        let seen = look(layout);
        self.swap(place, layout);
        seen
    }

    /// Gives a kernel names or types. `label` runs once for each list and `key`.
    pub fn label<K: Hash + Eq>(
        &mut self,
        (place, layout): (usize, &mut Layout),
        (done, key): (&mut Labelled<K>, K),
        label: impl FnOnce(&mut Layout),
    ) {
        let old = self.id(place);
        let mut is_first = false;
        let (new, debug_info, types_derived) = *done.0.entry((old, key)).or_insert_with(|| {
            is_first = true;
            layout.args = self.release(place);
            label(layout);
            (self.add(take(&mut layout.args)), layout.debug_info, layout.types_derived)
        });
        if !is_first {
            self.leave(place);
            self.lists[new.0].users += 1;
        }
        self.list_of[place] = new;
        layout.debug_info = debug_info;
        layout.types_derived = types_derived;
    }

    /// The kernel needs its arguments no more.
    pub fn leave(&mut self, place: usize) {
        let id = self.id(place);
        self.lists[id.0].users -= 1;
    }

    /// The kernel's arguments, which it no longer shares. Its last user gets the list itself.
    pub fn release(&mut self, place: usize) -> Vec<Arg> {
        self.leave(place);
        let list = &mut self.lists[self.list_of[place].0];
        if list.users == 0 { take(&mut list.args) } else { list.args.clone() }
    }

    fn add(&mut self, args: Vec<Arg>) -> ListId {
        self.lists.push(List { args, users: 1 });
        ListId(self.lists.len() - 1)
    }
}
