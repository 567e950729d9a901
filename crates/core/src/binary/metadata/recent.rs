//! A listing's latest lists of arguments, with their bytes. Comparing those is far quicker than
//! parsing. They outlast a document, since each object that was linked has its own.

use alloc::{collections::VecDeque, vec::Vec};

use super::msgpack::Cursor;
use crate::model::arg_lists::ListId;

#[derive(Clone, Debug, Default)]
pub(crate) struct RecentLists(VecDeque<RecentList>);

#[derive(Clone, Debug)]
pub(super) struct RecentList {
    pub bytes: Vec<u8>,
    pub id: ListId,
    pub fields_end: u32,
}

impl RecentLists {
    const MOST: usize = 16;

    pub(super) fn skip_known(&self, list: &mut Cursor) -> Option<&RecentList> {
        self.0.iter().find(|known| list.skip_if(&known.bytes))
    }

    pub(super) fn add(&mut self, bytes: &[u8], id: ListId, fields_end: u32) {
        self.0.truncate(Self::MOST - 1);
        self.0.push_front(RecentList { bytes: bytes.into(), id, fields_end });
    }
}
