//! What one instruction does to the registers that hold the pointer.

use core::ops::Range;

use super::decode::{Effect, Half, Instruction, Operand, Watched};
use super::registers::{Addresses, Registers, TRACKED, Value};

/// Hand-written kernels clear the bits above an address, which has 48, or 57 on gfx1250.
const HIGH_HALF_MASKS: [i32; 2] = [0xffff, 0x1ff_ffff];
/// LLVM's calling convention lets a function overwrite the SGPRs below this.
const FIRST_PRESERVED: u32 = 32;

/// A run of instructions with no branch among them.
#[derive(Default)]
pub(super) struct Run {
    pub registers: Registers,
    /// Whether the pointer was used in a way that cannot be followed.
    pub has_escaped: bool,
    /// What the high half must gain to finish the last addition to a low half.
    high_addend: Option<i32>,
}

impl Run {
    /// Starts again at a label, which has other `addresses` or else the same.
    pub fn restart(&mut self, addresses: Option<&Addresses>) {
        match addresses {
            Some(addresses) => self.registers.restore(addresses),
            None => self.registers.forget_constants(),
        }
        self.registers.has_new_addresses = false;
        self.high_addend = None;
    }

    pub fn watched(&self) -> Watched {
        let (reads, writes) = (self.registers.pointers(), self.registers.known());
        Watched { reads, writes, additions: self.high_addend.is_some() }
    }

    /// Applies an instruction that ends at `next`, and gives the bytes of the segment it loads.
    pub fn step(&mut self, instruction: &Instruction, next: u32) -> Option<Range<u32>> {
        self.has_escaped |= instruction.reads & self.registers.pointers() != 0;
        match instruction.effect {
            Effect::Clobber { first, count } => {
                self.write(first, Value::Other);
                (first + 1..first + count).for_each(|register| self.registers.doubt(register));
            }
            Effect::Copy { to, from, is_pair } => {
                let upper = self.registers.upper(from);
                self.write(to, self.registers.value(from));
                if is_pair {
                    self.write(to + 1, upper);
                }
            }
            Effect::Add { to, operands, subtracts, part } => {
                self.add(to, operands, subtracts, part)
            }
            Effect::And { to, operands } => self.and(to, operands),
            Effect::Load { to, size, base, offset, extra, scale } => {
                let bytes = base.and_then(|base| self.load(base, offset, extra, scale, size));
                (to..to + size.div_ceil(4)).for_each(|to| self.write(to, Value::Other));
                return bytes;
            }
            Effect::GetPc { to } => {
                self.write(to, Value::Code(next as i32));
                self.write(to + 1, Value::Other);
            }
            Effect::Call => {
                self.lose();
                self.registers.forget_constants();
                (0..FIRST_PRESERVED).for_each(|register| self.write(register, Value::Other));
            }
            Effect::NotUnderstood => self.lose(),
            Effect::None | Effect::Branch { .. } | Effect::Jump { .. } | Effect::End => {}
        }
        None
    }

    /// For code that cannot be read, which could do anything with a pointer that is still held.
    pub fn lose(&mut self) {
        self.has_escaped |= self.registers.pointers() != 0;
    }

    fn write(&mut self, register: u32, value: Value) {
        self.has_escaped |= register >= TRACKED && value.is_pointer();
        self.registers.set(register, value);
    }

    /// The result of arithmetic that is not followed.
    fn mix(&mut self, values: [Value; 2]) -> Value {
        self.has_escaped |= values.iter().any(|value| value.is_pointer());
        Value::Other
    }

    fn and(&mut self, to: u32, operands: [Operand; 2]) {
        let result = match operands.map(|operand| self.registers.value(operand)) {
            [Value::High, Value::Number(mask)] | [Value::Number(mask), Value::High]
                if HIGH_HALF_MASKS.contains(&mask) =>
            {
                Value::High
            }
            values => self.mix(values),
        };
        self.write(to, result);
    }

    fn add(&mut self, to: u32, operands: [Operand; 2], subtracts: bool, part: Half) {
        let values = operands.map(|operand| self.registers.value(operand));
        let uppers = operands.map(|operand| self.registers.upper(operand));
        let sum = match part {
            Half::High => self.add_high(values, subtracts),
            Half::Low | Half::Both => self.add_low(values, subtracts),
        };
        self.write(to, sum);
        if part == Half::Both {
            let upper = self.add_high(uppers, subtracts);
            self.write(to + 1, upper);
        }
    }

    fn add_low(&mut self, values: [Value; 2], subtracts: bool) -> Value {
        self.high_addend = None;
        let Some((value, number)) = with_number(values, subtracts) else { return self.mix(values) };
        let addend = if subtracts { number.wrapping_neg() } else { number };
        match value {
            Value::Low(offset) if offset.checked_add(addend).is_some() => {
                self.high_addend = Some(number >> 31);
                Value::Low(offset + addend)
            }
            Value::Number(own) => Value::Number(own.wrapping_add(addend)),
            Value::Code(offset) => Value::Code(offset.wrapping_add(addend)),
            _ => self.mix(values),
        }
    }

    fn add_high(&mut self, values: [Value; 2], subtracts: bool) -> Value {
        match (with_number(values, subtracts), self.high_addend.take()) {
            (Some((Value::High, number)), Some(expected)) if number == expected => Value::High,
            _ => self.mix(values),
        }
    }

    fn load(
        &mut self,
        base: u32,
        offset: i32,
        extra: Operand,
        scale: u32,
        size: u32,
    ) -> Option<Range<u32>> {
        let values = [self.registers.get(base), self.registers.value(extra)];
        let start = match (values, self.registers.get(base + 1)) {
            ([Value::Low(low), Value::Number(extra @ 0..)], Value::High) => {
                let extra = i64::from(extra) * i64::from(scale);
                u32::try_from(i64::from(low) + extra + i64::from(offset)).ok()
            }
            _ => None,
        };
        // Generations differ in how they round an unaligned address.
        let start = start.filter(|start| start % size.min(4) == 0);
        let bytes = start.and_then(|start| Some(start..start.checked_add(size)?));
        if bytes.is_none() {
            self.mix(values);
        }
        bytes
    }
}

/// A value, and the constant that is added to it or taken from it.
fn with_number(values: [Value; 2], subtracts: bool) -> Option<(Value, i32)> {
    match values {
        [value, Value::Number(number)] => Some((value, number)),
        [Value::Number(number), value] if !subtracts => Some((value, number)),
        _ => None,
    }
}
