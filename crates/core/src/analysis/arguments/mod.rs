//! A launch's explicit arguments, given by place or by name, whole or member by member.
//!
//! ```
//! use kernarg_core::abi::ValueKind;
//! use kernarg_core::arguments::{Arguments, Slots};
//! use kernarg_core::launch::Value;
//! use kernarg_core::{Arg, Layout};
//!
//! let mut scale = Arg::new(0, 4, ValueKind::ByValue);
//! (scale.name, scale.type_name) = (Some("scale".into()), Some("float".into()));
//! let mut layout = Layout::default();
//! layout.args.push(scale);
//!
//! let slots = Slots::new(&layout, None);
//! let (slot, mut arguments) = (slots.named("scale")?, Arguments::new(&slots));
//! arguments.set(&slot, Value::Bytes(slot.number("2")?))?;
//! assert_eq!(arguments.values()?, [Value::Bytes(2f32.to_le_bytes().into())]);
//! # Ok::<(), String>(())
//! ```

mod number;
mod slots;

use alloc::{format, string::String, vec, vec::Vec};
use core::ops::Range;

use hashbrown::HashSet;

use crate::launch::{Error, Value};
pub use number::{hex_bytes, scalar_bytes};
pub use slots::{Slot, Slots};

/// The values that have been given so far. A member's value wins over its argument's, in any order.
pub struct Arguments<'a> {
    slots: &'a Slots,
    wholes: Vec<Option<Value>>,
    defaults: Vec<Value>,
    /// By their place in the segment, the bits that parts of arguments have set, and which those are.
    parts: Vec<u8>,
    mask: Vec<u8>,
    /// The same mask, without the parts that were named by an offset.
    member_mask: Vec<u8>,
    /// The known slots that some part lies in.
    touched: HashSet<usize>,
}

impl<'a> Arguments<'a> {
    /// With none given.
    pub fn new(slots: &'a Slots) -> Self {
        let zeros =
            vec![0; slots.wholes().iter().map(|it| it.bytes.end).max().unwrap_or(0) as usize];
        Self {
            slots,
            wholes: vec![None; slots.wholes().len()],
            defaults: Vec::new(),
            parts: zeros.clone(),
            mask: zeros.clone(),
            member_mask: zeros,
            touched: HashSet::new(),
        }
    }

    /// One for each explicit argument, which stands where nothing else is given.
    pub fn with_defaults(self, defaults: Vec<Value>) -> Self {
        Self { defaults, ..self }
    }

    /// Refuses a second value for the same bytes, and one of another size.
    pub fn set(&mut self, slot: &Slot, value: Value) -> Result<(), String> {
        const TWICE: &str = "it is given twice. Give it once";
        if slot.is_whole() {
            return self.wholes[slot.index].replace(value).map_or(Ok(()), |_| Err(TWICE.into()));
        }
        let bytes = bytes_of(value).ok_or("only an argument can be a pointer into LDS")?;
        let room = slot.bytes.len();
        if bytes.len() > room || bytes.len() < room && !slot.is_open {
            let most = if slot.is_open { "at most " } else { "" };
            return Err(format!(
                "it has size {most}{room}, and its value has size {}",
                bytes.len()
            ));
        }
        let bits = slot.bit_range().take(8 * bytes.len());
        if bits.clone().any(|bit| is_set(&self.mask, bit)) {
            return Err(format!("{TWICE}, and only one alternative of a union"));
        }
        for (from, bit) in bits.enumerate() {
            self.parts[bit / 8] |= u8::from(is_set(&bytes, from)) << (bit % 8);
            self.mask[bit / 8] |= 1 << (bit % 8);
            self.member_mask[bit / 8] |= u8::from(!slot.is_open) << (bit % 8);
        }
        self.touched.insert(slot.origin);
        Ok(())
    }

    /// Whether any of a slot's bytes has been given, rather than left to a default.
    pub fn has(&self, slot: &Slot) -> bool {
        self.wholes[slot.index].is_some() || slot.bit_range().any(|bit| is_set(&self.mask, bit))
    }

    /// One for each explicit argument. The error lists what is missing.
    pub fn values(&self) -> Result<Vec<Value>, String> {
        const MOST_LISTED: usize = 40;
        let missing: Vec<_> = self.slots.leaves().filter_map(|slot| self.missing(slot)).collect();
        if !missing.is_empty() {
            let rest = missing.len().saturating_sub(MOST_LISTED);
            let more = if rest > 0 { format!(" and {rest} more") } else { String::new() };
            return Err(format!(
                "no value is given for {}{more}",
                missing[..missing.len() - rest].join(", ")
            ));
        }
        self.slots.wholes().iter().map(|slot| self.value(slot)).collect()
    }

    fn base(&self, slot: &Slot) -> Option<&Value> {
        self.wholes[slot.index].as_ref().or(self.defaults.get(slot.index))
    }

    fn missing(&self, slot: &Slot) -> Option<String> {
        let is_other_alternative = !self.touched.contains(&slot.origin)
            && slot.bit_range().any(|bit| is_set(&self.member_mask, bit));
        if self.base(slot).is_some() || slot.is_optional || is_other_alternative {
            return None;
        }
        let first =
            slot.bit_range().take(slot.bits_in_use()).position(|bit| !is_set(&self.mask, bit))?;
        Some(if self.has(slot) {
            format!("{}+{}", slot.name, first / 8)
        } else {
            slot.name.clone()
        })
    }

    fn value(&self, slot: &Slot) -> Result<Value, String> {
        let Range { start, end } = slot.bytes;
        let (range, index) = (start as usize..end as usize, slot.index);
        let base = self.base(slot).cloned().unwrap_or_else(|| Value::Bytes(vec![0; range.len()]));
        if self.mask[range.clone()].iter().all(|&bits| bits == 0) {
            return Ok(base);
        }
        let mut bytes =
            bytes_of(base).ok_or_else(|| format!("{}", Error::LdsUnexpected { index }))?;
        for (byte, at) in bytes.iter_mut().zip(range) {
            *byte = *byte & !self.mask[at] | self.parts[at];
        }
        Ok(Value::Bytes(bytes))
    }
}

fn is_set(bytes: &[u8], bit: usize) -> bool {
    bytes[bit / 8] >> (bit % 8) & 1 == 1
}

fn bytes_of(value: Value) -> Option<Vec<u8>> {
    match value {
        Value::Bytes(bytes) => Some(bytes),
        Value::Pointer(address) => Some(address.to_le_bytes().into()),
        Value::Lds(_) => None,
    }
}
