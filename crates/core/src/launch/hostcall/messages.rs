//! Joins the pieces of messages. Each lane sends its own, seven words at a time.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Request, Violation};
use crate::model::limits::{HOSTCALL_MESSAGE, HOSTCALL_UNFINISHED};

// The parts of a descriptor, which is a request's first word.
const BEGIN: u64 = 1;
const END: u64 = 2;
const RESERVED: u64 = 0b1_1100;
const COUNT_SHIFT: u32 = 5;
const ID_SHIFT: u32 = 8;

pub struct Messages {
    open: HashMap<u64, Vec<u64>>,
    most_open: usize,
    open_bytes: u64,
    last_id: u64,
}

pub enum Progress {
    /// The lane must send this descriptor with its next piece.
    Open(u64),
    Whole(Vec<u64>),
}

impl Messages {
    pub fn new(most_open: usize) -> Self {
        Self { open: HashMap::new(), most_open, open_bytes: 0, last_id: 0 }
    }

    pub fn add(&mut self, [descriptor, data @ ..]: Request) -> Result<Progress, Violation> {
        if descriptor & RESERVED != 0 {
            return Err(Violation::BadDescriptor(descriptor));
        }
        let (id, mut words) = self.take(descriptor)?;
        words.extend(&data[..(descriptor >> COUNT_SHIFT & 7) as usize]);
        HOSTCALL_MESSAGE.check(bytes(&words)).map_err(Violation::PastLimit)?;
        if descriptor & END != 0 {
            return Ok(Progress::Whole(words));
        }
        if self.open.len() == self.most_open {
            return Err(Violation::TooManyMessages(self.most_open));
        }
        self.open_bytes += bytes(&words);
        HOSTCALL_UNFINISHED.check(self.open_bytes).map_err(Violation::PastLimit)?;
        self.open.insert(id, words);
        Ok(Progress::Open(id << ID_SHIFT | descriptor & 0xff & !BEGIN))
    }

    /// The id and the words so far. Ids are not reused, so a stale one joins no other message.
    fn take(&mut self, descriptor: u64) -> Result<(u64, Vec<u64>), Violation> {
        if descriptor & BEGIN != 0 {
            self.last_id += 1;
            return Ok((self.last_id, Vec::new()));
        }
        let id = descriptor >> ID_SHIFT;
        let words = self.open.remove(&id).ok_or(Violation::UnknownMessage(id))?;
        self.open_bytes -= bytes(&words);
        Ok((id, words))
    }
}

fn bytes(words: &[u64]) -> u64 {
    size_of_val(words) as u64
}
