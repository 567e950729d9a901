//! What is known of the SGPRs at one place in the code.

use smallvec::SmallVec;

use super::decode::Operand;

/// From here on a field may name VCC or another register that instructions write unasked.
pub(super) const TRACKED: u32 = 102;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Value {
    /// The low half of the address of the segment's byte at this offset.
    Low(i32),
    /// The high half of any such address.
    High,
    /// A low half on some paths, or at an offset that varies.
    Perhaps,
    Number(i32),
    /// The low half of an address in the code, as an offset from its entry.
    Code(i32),
    Other,
}

impl Value {
    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Low(_) | Self::Perhaps)
    }
}

pub(super) struct Registers {
    /// Only those that are `known` count.
    values: [Value; TRACKED as usize],
    /// A bit for each register, for each of those that is a pointer, and for each constant.
    known: u128,
    pointers: u128,
    constants: u128,
    /// Whether its [`addresses`](Self::addresses) may have changed since this was cleared.
    pub has_new_addresses: bool,
}

impl Default for Registers {
    fn default() -> Self {
        Self {
            values: [Value::Other; _],
            known: 0,
            pointers: 0,
            constants: 0,
            has_new_addresses: false,
        }
    }
}

impl Registers {
    pub fn pointers(&self) -> u128 {
        self.pointers
    }

    pub fn known(&self) -> u128 {
        self.known
    }

    pub fn get(&self, register: u32) -> Value {
        let is_known = register < TRACKED && self.known >> register & 1 == 1;
        if is_known { self.values[register as usize] } else { Value::Other }
    }

    pub fn value(&self, operand: Operand) -> Value {
        match operand {
            Operand::Sgpr(register) => self.get(register),
            Operand::Number(number) | Operand::Literal(number) => Value::Number(number),
            Operand::Other => Value::Other,
        }
    }

    /// The upper half of a 64-bit operand.
    pub fn upper(&self, operand: Operand) -> Value {
        match operand {
            Operand::Sgpr(register) => self.get(register + 1),
            Operand::Number(number) | Operand::Literal(number @ 0..) => Value::Number(number >> 31),
            _ => Value::Other,
        }
    }

    #[inline]
    pub fn set(&mut self, register: u32, value: Value) {
        let Some(own) = self.values.get_mut(register as usize) else { return };
        *own = value;
        let bit = 1 << register;
        self.has_new_addresses |= self.known & !self.constants & bit != 0
            || matches!(value, Value::Low(_) | Value::High | Value::Perhaps);
        let mark =
            |mask: &mut u128, is_set: bool| *mask = if is_set { *mask | bit } else { *mask & !bit };
        mark(&mut self.known, value != Value::Other);
        mark(&mut self.pointers, value.is_pointer());
        mark(&mut self.constants, matches!(value, Value::Number(_) | Value::Code(_)));
    }

    /// For a register that may have been written.
    pub fn doubt(&mut self, register: u32) {
        let was_pointer = self.get(register).is_pointer();
        self.set(register, if was_pointer { Value::Perhaps } else { Value::Other });
    }

    /// Constants are kept only up to a branch, so that a loop's counter does not repeat the scan.
    pub fn forget_constants(&mut self) {
        self.known &= !core::mem::take(&mut self.constants);
    }

    /// All but the constants.
    pub fn addresses(&self) -> Addresses {
        let mut rest = self.known & !self.constants;
        let mut all = Addresses::default();
        while rest != 0 {
            let register = rest.trailing_zeros();
            all.0.push((register, self.values[register as usize]));
            rest &= rest - 1;
        }
        all
    }

    /// With nothing else known.
    pub fn restore(&mut self, addresses: &Addresses) {
        (self.known, self.pointers, self.constants) = (0, 0, 0);
        addresses.0.iter().for_each(|&(register, value)| self.set(register, value));
    }
}

/// The registers that hold a part of an address in the segment. They are few.
#[derive(Default)]
pub(super) struct Addresses(SmallVec<[(u32, Value); 4]>);

impl Addresses {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// What also holds on another path to the same place, if that is not all.
    pub fn merged(&self, other: &Self) -> Option<Self> {
        if self.0 == other.0 {
            return None;
        }
        let get = |all: &Self, register| {
            all.0.binary_search_by_key(&register, |it| it.0).map_or(Value::Other, |at| all.0[at].1)
        };
        let merged =
            |&(register, _): &(u32, Value)| match (get(self, register), get(other, register)) {
                (own, theirs) if own == theirs => Some((register, own)),
                (own, theirs) => {
                    (own.is_pointer() || theirs.is_pointer()).then_some((register, Value::Perhaps))
                }
            };
        let mut all: SmallVec<[_; 4]> = self.0.iter().chain(&other.0).filter_map(merged).collect();
        all.sort_unstable_by_key(|it| it.0);
        all.dedup();
        (all != self.0).then_some(Self(all))
    }
}
