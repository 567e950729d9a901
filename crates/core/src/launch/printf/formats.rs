//! The formats that buffered printf leaves in the metadata: `amdhsa.printf`, or `Printf` in v2.

use alloc::{collections::BTreeMap, vec::Vec};

use super::opencl::Call;
use crate::binary::metadata::msgpack::Cursor;

/// A code object's formats, which the records in a printf buffer refer to.
#[derive(Debug, Default)]
pub struct Formats {
    pub(super) by_id: BTreeMap<u32, Call>,
    /// HIP's. Even a module with no constant format has one entry.
    pub(super) by_hash: BTreeMap<u64, Vec<u8>>,
}

impl Formats {
    /// An entry that cannot be read is left out, and reported if a record refers to it.
    pub(crate) fn of(documents: &[Vec<u8>]) -> Self {
        let mut formats = Self::default();
        for document in documents {
            let _ = Cursor::new(document, 0).map(|key, value| match key {
                b"amdhsa.printf" | b"Printf" => {
                    value.array(|item| item.bytes().map(|entry| _ = formats.add(entry)))
                }
                _ => value.skip(),
            });
        }
        formats
    }

    /// HIP's entries are `0:0:HASH,FORMAT`, and OpenCL's `ID:COUNT:SIZE:…:FORMAT`.
    fn add(&mut self, mut entry: &[u8]) -> Option<()> {
        let (id, count) = (number(&mut entry, b':', 10)?, number(&mut entry, b':', 10)?);
        if id == 0 {
            let hash = number(&mut entry, b',', 16)?;
            self.by_hash.insert(hash, entry.into());
        } else {
            let sizes = (0..count).map(|_| u32::try_from(number(&mut entry, b':', 10)?).ok());
            let sizes = sizes.collect::<Option<Vec<_>>>()?;
            self.by_id.insert(id.try_into().ok()?, Call::new(unescape(entry), &sizes)?);
        }
        Some(())
    }
}

fn number(rest: &mut &[u8], end: u8, radix: u32) -> Option<u64> {
    let (digits, after) = rest.split_at(memchr::memchr(end, rest)?);
    *rest = &after[1..];
    u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

/// LLVM escapes only these, and not the backslash itself.
fn unescape(mut text: &[u8]) -> Vec<u8> {
    const ESCAPES: [(&[u8], u8); 7] = [
        (br"\a", 0x07),
        (br"\b", 0x08),
        (br"\f", 0x0c),
        (br"\n", b'\n'),
        (br"\r", b'\r'),
        (br"\v", 0x0b),
        (br"\72", b':'),
    ];
    let mut bytes = Vec::new();
    while let Some(&first) = text.first() {
        let escape = ESCAPES.iter().find(|(written, _)| text.starts_with(written));
        let (length, byte) = escape.map_or((1, first), |&(written, byte)| (written.len(), byte));
        bytes.push(byte);
        text = &text[length..];
    }
    bytes
}
