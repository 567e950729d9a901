//! Where the arguments of an OpenCL printf lie in its record.
//!
//! LLVM reserves room for a literal's NUL. But if the length is a multiple of 4 it stores none, and
//! every later argument lands 4 bytes early: `"abcd", 65` starts with the same bytes as `"abcdA"`.
//! How much of the record's end was never written tells them apart.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use super::buffer::{DWORD, is_unwritten};
use super::spec::{Count, Piece, pieces};

/// One call to printf in the source.
#[derive(Debug)]
pub struct Call {
    pub format: Vec<u8>,
    slots: Vec<Slot>,
    /// The bytes of all its arguments.
    pub size: usize,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    size: usize,
    is_string: bool,
    /// A vector of 3 has the room of 4, and the last is not stored.
    is_triple: bool,
}

/// The arguments, by the offset at which they end.
type Readings<'a> = BTreeMap<usize, Vec<&'a [u8]>>;

impl Call {
    pub fn new(format: Vec<u8>, sizes: &[u32]) -> Option<Self> {
        let mut takers = Vec::new();
        for piece in pieces(&format) {
            let Piece::Spec(spec, _) = piece else { continue };
            let counts = [Some(spec.width), spec.precision].into_iter();
            let stars = counts.filter(|count| matches!(count, Some(Count::FromArgument)));
            takers.extend(stars.map(|_| (false, false)));
            if spec.conversion != b'%' {
                takers.push((spec.conversion == b's', spec.lanes == 3));
            }
        }
        takers.resize(sizes.len(), (false, false));
        let slot = |(&size, (is_string, is_triple))| Slot { size: size as _, is_string, is_triple };
        let slots: Vec<_> = sizes.iter().zip(takers).map(slot).collect();
        let size = sizes.iter().try_fold(0u32, |sum, &size| sum.checked_add(size))? as usize;
        let is_whole = |slot: &Slot| slot.size > 0 && slot.size.is_multiple_of(DWORD);
        slots.iter().all(is_whole).then_some(Self { format, slots, size })
    }

    /// Splits `stored`, which has this call's size, and says whether all of it was written.
    pub fn arguments<'a>(&self, stored: &'a [u8]) -> (Vec<&'a [u8]>, bool) {
        let unwritten = stored.rchunks(DWORD).take_while(|dword| is_unwritten(dword)).count();
        let last = self.slots.last().filter(|slot| slot.is_triple);
        let spare = last.map_or(0, |slot| slot.size / 4 / DWORD);
        let end = stored.len() - DWORD * unwritten.saturating_sub(spare);

        let start = Readings::from([(0, vec![])]);
        let mut readings = self.slots.iter().fold(start, |so_far, slot| slot.read(so_far, stored));
        let nearest = readings.split_off(&end).pop_first().or_else(|| readings.pop_last());
        nearest.map(|(offset, arguments)| (arguments, offset <= end)).unwrap_or_default()
    }
}

impl Slot {
    /// Extends each reading by this argument, in each way that fits.
    fn read<'a>(self, so_far: Readings<'a>, stored: &'a [u8]) -> Readings<'a> {
        /// Far more than real records leave open. It keeps a damaged one quick to read.
        const MOST_READINGS: usize = 16;
        let mut readings = Readings::new();
        for (offset, mut arguments) in so_far.into_iter().take(MOST_READINGS) {
            let whole = &stored[offset..offset + self.size];
            let (short, tail) = whole.split_at(self.size - DWORD);
            let may_be_short = self.is_string && !short.is_empty();
            if may_be_short && short.contains(&0) {
                continue;
            }
            if may_be_short {
                readings.insert(offset + short.len(), [&arguments[..], &[short]].concat());
            }
            if !may_be_short || ends_a_string(tail) {
                arguments.push(whole);
                readings.insert(offset + whole.len(), arguments);
            }
        }
        readings
    }
}

/// Up to 3 characters, then zeros.
fn ends_a_string(dword: &[u8]) -> bool {
    dword.ends_with(&[0]) && dword.is_sorted_by_key(|&byte| byte == 0)
}
