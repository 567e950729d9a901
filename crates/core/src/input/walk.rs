//! A read that takes one step at a time, on the caller's thread.

use alloc::{borrow::Cow, boxed::Box};

use super::files::Scan;
use super::match_buffer::MatchBuffer;
use super::reader::{Item, Reader};
use super::{
    Coverage, Detail, Engine, Error, Files, Input, Kernels, Names, Object, OpenUnit, Selection,
};
use crate::binary::Zstd;
use crate::formats::{LayoutFile, SavedObject};

pub(super) struct Walk<'a, F: Files, E> {
    input: &'a Input<F, E>,
    saved: Option<Cow<'a, [SavedObject]>>,
    scan: Scan<'a, F>,
    zstd: Box<dyn Zstd>,
    /// With the next place in it.
    open: Option<(OpenUnit<F::File>, usize)>,
    objects: usize,
    pub read_to: u64,
}

impl<'a, F: Files, E: Engine<F::File>> Walk<'a, F, E> {
    pub fn new(input: &'a Input<F, E>) -> Self {
        Self {
            input,
            saved: input.layout_file().map(LayoutFile::objects),
            scan: Scan::new(&input.files),
            zstd: input.engine.zstd(),
            open: None,
            objects: 0,
            read_to: 0,
        }
    }

    pub fn next<K: Detail, T>(&mut self, reader: &Reader<K, T>) -> Option<Item<T>> {
        let names = &self.input.engine;
        if let Some(saved) = &self.saved {
            self.objects += 1;
            return Some(reader.read_saved(saved.get(self.objects - 1)?, names));
        }
        let wanted = reader.selection.object;
        while wanted.is_none_or(|wanted| self.objects <= wanted) {
            if let Some((unit, place)) =
                self.open.as_mut().filter(|(unit, place)| *place < unit.places())
            {
                let item = reader.read(
                    unit,
                    *place,
                    wanted.is_none_or(|wanted| wanted == self.objects),
                    names,
                );
                *place += 1;
                return Some(item.numbered(&mut self.objects));
            }
            self.open.take().into_iter().for_each(|(unit, _)| unit.close(&mut *self.zstd));
            let unit = self.scan.next()?;
            self.read_to = unit.read_to;
            self.open = Some((unit.open(&mut *self.zstd), 0));
        }
        None
    }
}

/// The selected code objects of an input. An error is the last item.
pub struct Objects<'a, F: Files, E, K> {
    /// `None` once it has come to the end.
    walk: Option<Walk<'a, F, E>>,
    selection: Selection,
    buffer: MatchBuffer<K>,
    has_failed: bool,
}

impl<'a, F: Files, E: Engine<F::File>, K: Detail> Objects<'a, F, E, K> {
    pub(super) fn new(input: &'a Input<F, E>, selection: &Selection) -> Self {
        Self {
            walk: Some(Walk::new(input)),
            selection: selection.clone(),
            buffer: MatchBuffer::new(input, selection),
            has_failed: false,
        }
    }

    /// What the objects so far have left unread.
    pub fn coverage(&self) -> &Coverage {
        &self.buffer.coverage
    }

    fn try_next(&mut self) -> Result<Option<Object<K>>, Error> {
        while let Some(walk) = &mut self.walk {
            if let Some(object) = self.buffer.pop() {
                return Ok(Some(object));
            }
            walk.input.check_offers::<K>()?;
            let whole = |kernels: Kernels<K>, _: &dyn Names| kernels.map(|kernel| kernel);
            let reader = walk.input.reader(&self.selection, &whole);
            match walk.next(&reader) {
                Some(item) => self.buffer.push(item)?,
                None => {
                    self.walk = None;
                    self.buffer.finish()?;
                }
            }
        }
        Ok(self.buffer.pop())
    }
}

impl<F: Files, E: Engine<F::File>, K: Detail> Iterator for Objects<'_, F, E, K> {
    type Item = Result<Object<K>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = (!self.has_failed).then(|| self.try_next().transpose())??;
        self.has_failed = next.is_err();
        Some(next)
    }
}
