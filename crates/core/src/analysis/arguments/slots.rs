//! The names by which an argument, or a part of one, is given a value.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, string::String, sync::Arc, vec::Vec};
use core::ops::Range;

use crate::analysis::host::item::{self, Item};
use crate::analysis::host::meaning::credibility;
use crate::launch::Value;
use crate::model::abi::{Role, ValueKind};
use crate::model::ty::{Bits, Shape};
use crate::model::{Layout, Type};
use crate::text::integer::unsigned;

/// An explicit argument, a member of one, an element of an array, or the bytes from some offset on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// Such as `y`, `arg2`, `p.rows`, `p.strides[1]` or `arg2+8`.
    pub name: String,
    /// Its argument's place among the explicit ones.
    pub index: usize,
    /// In the segment.
    pub bytes: Range<u32>,
    /// Where a bit-field lies in those.
    pub bits: Option<Bits>,
    /// If any input gives it.
    pub of_type: Option<Arc<Type>>,
    /// Its argument's.
    pub kind: ValueKind,
    /// Where it starts in its argument, unless it is all of it.
    within: Option<u32>,
    /// The known slot that it is, or lies in.
    pub(super) origin: usize,
    /// Whether a value may end before it does.
    pub(super) is_open: bool,
    /// Whether it only takes up room, and is 0 unless it is given.
    pub is_optional: bool,
}

/// All that a kernel's arguments are called.
#[derive(Clone, Debug, Default)]
pub struct Slots {
    /// The explicit arguments, then their members.
    all: Vec<Slot>,
    count: usize,
    names: BTreeMap<String, BTreeSet<usize>>,
    /// The places of the arguments that have members.
    records: BTreeSet<usize>,
    /// Slots by their start and end, and arguments by their start.
    places: BTreeMap<(u32, u32), Vec<usize>>,
    starts: BTreeMap<u32, usize>,
}

impl Slot {
    /// Whether it is an argument, not a part of one.
    pub fn is_whole(&self) -> bool {
        self.within.is_none()
    }

    /// Whether it is declared as an address.
    pub fn is_pointer(&self) -> bool {
        self.kind.role() == Role::Pointer || matches!(self.shape(), Shape::Pointer(_))
    }

    /// What it points to, if that is known.
    pub fn pointee(&self) -> Option<&Type> {
        if let Shape::Pointer(pointee) = self.shape() { pointee.as_deref() } else { None }
    }

    /// Writes an address into `values`, which are those of the explicit arguments.
    pub fn point(&self, values: &mut [Value], address: u64) {
        match (self.within, &mut values[self.index]) {
            (Some(offset), Value::Bytes(bytes)) => {
                bytes[offset as usize..][..8].copy_from_slice(&address.to_le_bytes())
            }
            (_, value) => *value = Value::Pointer(address),
        }
    }

    pub(super) fn shape(&self) -> &Shape {
        self.of_type.as_ref().map_or(&Shape::Opaque, |it| it.shape())
    }

    pub(super) fn bit_range(&self) -> Range<usize> {
        let start = 8 * self.bytes.start as usize;
        self.bits.map_or(start..8 * self.bytes.end as usize, |Bits { first, count }| {
            start + usize::from(first)..start + usize::from(first) + usize::from(count)
        })
    }

    /// A vector of three has room for four, and an empty struct has a byte.
    pub(super) fn bits_in_use(&self) -> usize {
        match self.shape() {
            Shape::Array(element, count) => 8 * (element.size() * count) as usize,
            Shape::Struct(fields) if fields.is_empty() => 0,
            _ => usize::MAX,
        }
    }

    fn part(&self, name: String, offset: u32, size: u32, of_type: Option<Arc<Type>>) -> Self {
        let start = self.bytes.start + offset;
        let within = Some(self.within.unwrap_or(0) + offset);
        Self { name, bytes: start..start + size, of_type, within, ..self.clone() }
    }

    fn element(&self, place: u32) -> Option<Self> {
        let Shape::Array(element, count) = self.shape() else { return None };
        let is_inside = place < *count && (place + 1) * element.size() <= self.bytes.len() as u32;
        is_inside.then(|| {
            self.part(
                format!("{}[{place}]", self.name),
                place * element.size(),
                element.size(),
                Some(element.clone()),
            )
        })
    }

    fn rest(&self, offset: u32) -> Option<Self> {
        let size = (self.bytes.len() as u32).checked_sub(offset).filter(|&size| size > 0)?;
        let rest = self.part(format!("{}+{offset}", self.name), offset, size, None);
        (self.kind == ValueKind::ByValue && self.bits.is_none())
            .then_some(Self { is_open: true, ..rest })
    }
}

impl Slots {
    /// `host` is what host code sends to this kernel. It adds names, and the types that `layout` lacks.
    pub fn new(layout: &Layout, host: Option<&Layout>) -> Self {
        let mut this = Self::default();
        for (index, arg) in layout.explicit_args().enumerate() {
            this.all.push(Slot {
                name: String::new(),
                index,
                bytes: arg.offset..arg.end(),
                bits: None,
                of_type: arg.of_type(),
                kind: arg.kind.clone(),
                within: None,
                origin: index,
                is_open: false,
                is_optional: arg.size == 0,
            });
            arg.name.iter().for_each(|name| this.call(index, name.clone()));
        }
        this.count = this.all.len();
        for slot in &this.all {
            this.places.entry((slot.bytes.start, slot.bytes.end)).or_default().push(slot.index);
            this.starts.extend((!slot.bytes.is_empty()).then_some((slot.bytes.start, slot.index)));
        }
        let (own, host) = (item::of_layout(layout), host.map(item::of_layout).unwrap_or_default());
        let (is_credible, explicit) =
            (credibility(&own), own.iter().filter(|it| !it.kind.is_implicit()));
        for item in explicit.clone() {
            let Some(index) = this.argument_at(item.bytes.start) else { continue };
            this.all[index].of_type.take_if(|_| !is_credible(item));
            this.all[index].is_optional |= is_room(item);
        }
        for item in host.iter().filter(|item| item.is_named) {
            this.adopt(item);
        }
        this.number_the_nameless();
        for item in explicit {
            let Some(index) = this.argument_at(item.bytes.start) else { continue };
            item.leaves(&this.all[index].name).iter().for_each(|leaf| this.add_member(index, leaf));
        }
        this.add_members_of_host(&host);
        this
    }

    fn argument_at(&self, offset: u32) -> Option<usize> {
        self.starts.range(..=offset).next_back().map(|(_, &index)| index)
    }

    /// A pack gives its arguments one name, and hand-written metadata its pads.
    fn number_the_nameless(&mut self) {
        for index in 0..self.count {
            if self.names.get(&self.all[index].name).is_none_or(|it| it.len() > 1) {
                self.all[index].name.clear();
                self.call(index, format!("arg{index}"));
            }
        }
    }

    fn add_members_of_host(&mut self, host: &[Item]) {
        let described = self.records.clone();
        for leaf in host.iter().flat_map(Item::flattened).filter(|leaf| leaf.is_named) {
            let Some(index) = self.argument_at(leaf.bytes.start) else { continue };
            let Slot { bytes, kind, is_optional, .. } = &self.all[index];
            let is_inside =
                leaf.bytes.end <= bytes.end && *kind == ValueKind::ByValue && !is_optional;
            match described.contains(&index)
                || !is_inside
                || leaf.bytes == *bytes && !leaf.is_bit_field
            {
                true => self.adopt(&leaf),
                false => self.add_member(index, &leaf),
            }
        }
    }

    fn call(&mut self, place: usize, name: String) {
        if self.all[place].name.is_empty() {
            self.all[place].name.clone_from(&name);
        }
        self.names.entry(name).or_default().insert(place);
    }

    /// Gives the name and any lacking type of `item` to the slot on its very bytes. The kernel's own
    /// use of a name stands, and bytes tell no bit-field or alternative of a union from another.
    fn adopt(&mut self, item: &Item) {
        let same =
            self.places.get(&(item.bytes.start, item.bytes.end)).filter(|_| !item.is_bit_field);
        let Some(&[place]) = same.map(Vec::as_slice) else { return };
        let slot = &mut self.all[place];
        if slot.of_type.as_ref().is_none_or(|it| it.ends_opaque()) && item.of_type.is_some() {
            slot.of_type.clone_from(&item.of_type);
        }
        if !self.names.contains_key(&item.name) {
            self.call(place, item.name.clone());
        }
    }

    fn add_member(&mut self, index: usize, leaf: &Item) {
        let (whole, origin) = (&self.all[index], self.all.len());
        let part = whole.part(
            String::new(),
            leaf.bytes.start - whole.bytes.start,
            leaf.bytes.len() as u32,
            leaf.of_type.clone(),
        );
        // Older links do not say where a bit-field lies, so only its bytes can be given.
        let of_type = part.of_type.clone().filter(|_| leaf.bits.is_some() || !leaf.is_bit_field);
        self.all.push(Slot {
            origin,
            of_type,
            bits: leaf.bits,
            is_optional: is_room(leaf),
            ..part
        });
        self.records.insert(index);
        self.call(origin, leaf.name.clone());
        self.places.entry((leaf.bytes.start, leaf.bytes.end)).or_default().push(origin);
    }

    /// The explicit arguments, in order.
    pub fn wholes(&self) -> &[Slot] {
        &self.all[..self.count]
    }

    /// Each argument's members in order, or itself if it has none.
    pub fn leaves(&self) -> impl Iterator<Item = &Slot> {
        let mut leaves = Vec::from_iter(
            self.all.iter().filter(|it| !it.is_whole() || !self.records.contains(&it.index)),
        );
        leaves.sort_by_key(|it| it.index);
        leaves.into_iter()
    }

    /// The error says why no one slot has that name.
    pub fn named(&self, name: &str) -> Result<Slot, String> {
        let (stem, offset) =
            name.split_once('+').map_or((name, None), |(stem, offset)| (stem, Some(offset)));
        let (mut known, mut places) = (stem, Vec::new());
        while !self.names.contains_key(known)
            && let Some((array, place)) = known.strip_suffix(']').and_then(|it| it.rsplit_once('['))
        {
            places.push(unsigned(place)?);
            known = array;
        }
        let numbered = || self.wholes().get(known.strip_prefix("arg")?.parse::<usize>().ok()?);
        let found = Vec::from_iter(
            self.names.get(known).into_iter().flatten().map(|&place| &self.all[place]),
        );
        let mut slot = match found[..] {
            [only] => only.clone(),
            [] => numbered().cloned().ok_or("no argument or member has this name")?,
            _ => {
                let spelled = |it: &&Slot| {
                    it.within.map_or_else(
                        || format!("arg{}", it.index),
                        |at| format!("arg{}+{at}", it.index),
                    )
                };
                return Err(format!(
                    "several have this name. Write one of {}",
                    Vec::from_iter(found.iter().take(8).map(spelled)).join(", ")
                ));
            }
        };
        for &place in places.iter().rev() {
            slot = slot
                .element(place)
                .ok_or_else(|| format!("{} has no element {place}", slot.name))?;
        }
        let Some(offset) = offset.map(unsigned).transpose()? else { return Ok(slot) };
        slot.rest(offset).ok_or_else(|| format!("{} is no struct with a byte {offset}", slot.name))
    }

    /// The 8 bytes at `offset` of the segment, by the best name that they have.
    pub fn pointer_at(&self, offset: u32) -> Option<Slot> {
        let bytes = offset..offset.checked_add(8)?;
        let holds = |it: &&Slot| it.bytes.start <= bytes.start && bytes.end <= it.bytes.end;
        let holder =
            self.all.iter().filter(holds).min_by_key(|it| (it.bytes.len(), !it.is_pointer()))?;
        let within = offset - holder.bytes.start;
        let found = [Some(holder.clone()), holder.element(within / 8)]
            .into_iter()
            .flatten()
            .find(|it| it.bytes == bytes);
        found.or_else(|| Some(Slot { bytes, ..holder.rest(within)? }))
    }
}

/// A scalar that a compiler has typed may be a real `gap` or `padding`.
fn is_room(item: &Item) -> bool {
    let is_bulk = item.is_array() || !item.members.is_empty();
    item.is_named
        && item.is_filler()
        && (item.type_name.is_empty() || is_bulk && item.is_called_padding())
}
