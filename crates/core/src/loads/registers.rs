//! What is known of the SGPRs at one place in the code.

use alloc::vec::Vec;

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

#[derive(Clone, Debug, Default)]
pub(super) struct Registers {
    values: Vec<(u32, Value)>,
    /// A bit for each register in `values`, and one for each of those that is a pointer.
    known: u128,
    pointers: u128,
}

impl Registers {
    pub fn pointers(&self) -> u128 {
        self.pointers
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    fn place(&self, register: u32) -> Option<usize> {
        let is_known = register < TRACKED && self.known >> register & 1 == 1;
        is_known.then(|| self.values.iter().position(|&(own, _)| own == register))?
    }

    pub fn get(&self, register: u32) -> Value {
        self.place(register).map_or(Value::Other, |place| self.values[place].1)
    }

    pub fn value(&self, operand: Operand) -> Value {
        match operand {
            Operand::Sgpr(register) => self.get(register),
            Operand::Number(number) => Value::Number(number),
            Operand::Other => Value::Other,
        }
    }

    /// The upper half of a 64-bit operand.
    pub fn upper(&self, operand: Operand) -> Value {
        match operand {
            Operand::Sgpr(register) => self.get(register + 1),
            Operand::Number(number @ -16..) => Value::Number(number >> 31),
            _ => Value::Other,
        }
    }

    pub fn set(&mut self, register: u32, value: Value) {
        if let Some(place) = self.place(register) {
            self.values.swap_remove(place);
            self.known &= !(1 << register);
            self.pointers &= !(1 << register);
        }
        if value != Value::Other && register < TRACKED {
            self.values.push((register, value));
            self.known |= 1 << register;
            self.pointers |= u128::from(value.is_pointer()) << register;
        }
    }

    /// For a register that may have been written.
    pub fn doubt(&mut self, register: u32) {
        let was_pointer = self.get(register).is_pointer();
        self.set(register, if was_pointer { Value::Perhaps } else { Value::Other });
    }

    /// Constants are kept only up to a branch, so that a loop's counter does not repeat the scan.
    pub fn without_constants(&self) -> Self {
        let mut kept = Self::default();
        for &(register, value) in &self.values {
            if !matches!(value, Value::Number(_) | Value::Code(_)) {
                kept.set(register, value);
            }
        }
        kept
    }

    /// Keeps what also holds on another path to the same place. True if that changed anything.
    pub fn merge(&mut self, other: &Self) -> bool {
        let (mut rest, mut changed) = (self.known | other.pointers, false);
        while rest != 0 {
            let register = rest.trailing_zeros();
            rest &= rest - 1;
            let merged = match (self.get(register), other.get(register)) {
                (own, theirs) if own == theirs => continue,
                (own, theirs) if own.is_pointer() || theirs.is_pointer() => Value::Perhaps,
                _ => Value::Other,
            };
            changed |= merged != self.get(register);
            self.set(register, merged);
        }
        changed
    }
}
