//! Walks every path through a kernel, lowest address first.
//!
//! A load counts only if all paths to it agree on its address. Taking each path by itself would
//! invent loads: compilers leave paths that never run, on which a register keeps a stale pointer.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;
use core::ops::Range;

use hashbrown::{HashMap, hash_map::Entry};

use super::Loads;
use super::code::Code;
use super::decode::Effect;
use super::registers::{Registers, Value};
use super::step::Run;

/// A place where a run starts.
struct Label {
    registers: Registers,
    is_waiting: bool,
}

pub(super) struct Paths<'a> {
    code: Code<'a>,
    labels: HashMap<u32, Label>,
    waiting: BinaryHeap<Reverse<u32>>,
    /// How many waiting labels hold the pointer.
    waiting_pointers: usize,
    /// For each scalar load, the bytes of the segment that every visit so far gave it.
    visited: HashMap<u32, Option<Range<u32>>>,
    /// Loads reached while no other path was open, which nothing later can overturn.
    certain: Vec<Range<u32>>,
    /// The addresses of the other loads. While there is one, every path has to be walked.
    tentative: Vec<u32>,
    has_escaped: bool,
}

impl<'a> Paths<'a> {
    /// The loads from `entries` on, where `pointer` is the first of the pointer's two SGPRs.
    pub fn follow(code: Code<'a>, entries: &[u32], pointer: u32) -> Loads {
        let mut paths = Self {
            code,
            labels: HashMap::new(),
            waiting: BinaryHeap::new(),
            waiting_pointers: 0,
            visited: HashMap::new(),
            certain: Vec::new(),
            tentative: Vec::new(),
            has_escaped: false,
        };
        let mut registers = Registers::default();
        registers.set(pointer, Value::Low(0));
        registers.set(pointer + 1, Value::High);
        entries.iter().for_each(|&entry| paths.reach(entry, &registers));
        while let Some((address, registers)) = paths.next_label() {
            let mut run = Run::new(registers);
            paths.walk(address, &mut run);
            paths.has_escaped |= run.has_escaped;
        }
        if paths.code.is_spent() {
            paths.tentative.clear();
            paths.has_escaped = true;
        }
        let agreed = paths.tentative.iter().filter_map(|at| paths.visited.get(at)?.clone());
        paths.certain.extend(agreed);
        let mut loads = Loads::new(paths.certain, !paths.has_escaped);
        loads.keep_within_limit();
        loads
    }

    fn is_settled(&self) -> bool {
        self.waiting_pointers == 0 && self.tentative.is_empty()
    }

    fn next_label(&mut self) -> Option<(u32, Registers)> {
        if self.is_settled() || self.code.is_spent() {
            return None;
        }
        let Reverse(address) = self.waiting.pop()?;
        let label = self.labels.get_mut(&address)?;
        label.is_waiting = false;
        self.waiting_pointers -= usize::from(label.registers.pointers() != 0);
        Some((address, label.registers.clone()))
    }

    fn walk(&mut self, mut address: u32, run: &mut Run) {
        while run.registers.pointers() != 0 || !self.is_settled() {
            if self.waiting.peek().is_some_and(|&Reverse(label)| label <= address) {
                return self.reach(address, &run.registers);
            }
            let Some(instruction) = self.code.instruction(address) else { return run.lose() };
            let next = address + instruction.size;
            let loaded = run.step(&instruction, next);
            match instruction.effect {
                Effect::Load { .. } => self.record(address, loaded),
                Effect::Branch { by, is_conditional } => {
                    if is_conditional {
                        self.reach(next, &run.registers);
                    }
                    return self.reach(next.wrapping_add_signed(by), &run.registers);
                }
                Effect::Jump { to } => {
                    let Value::Code(target) = run.registers.get(to) else { return run.lose() };
                    return self.reach(target as u32, &run.registers);
                }
                Effect::End | Effect::NotUnderstood => return,
                _ => {}
            }
            address = next;
        }
    }

    fn reach(&mut self, address: u32, registers: &Registers) {
        // Most kernels have an early exit, which would leave a path open to the end.
        if self.code.instruction(address).is_some_and(|first| matches!(first.effect, Effect::End)) {
            return;
        }
        let registers = registers.without_constants();
        self.code.spend(1 + registers.count() as u64);
        let counts = |label: &Label| label.is_waiting && label.registers.pointers() != 0;
        let label = match self.labels.entry(address) {
            Entry::Vacant(place) => place.insert(Label { registers, is_waiting: false }),
            Entry::Occupied(place) => {
                let label = place.into_mut();
                let counted = counts(label);
                if !label.registers.merge(&registers) {
                    return;
                }
                self.waiting_pointers -= usize::from(counted);
                label
            }
        };
        if !core::mem::replace(&mut label.is_waiting, true) {
            self.waiting.push(Reverse(address));
        }
        self.waiting_pointers += usize::from(counts(label));
    }

    fn record(&mut self, address: u32, loaded: Option<Range<u32>>) {
        match self.visited.entry(address) {
            Entry::Occupied(mut earlier) if *earlier.get() != loaded => {
                earlier.insert(None);
                self.has_escaped = true;
            }
            Entry::Occupied(_) => {}
            Entry::Vacant(place) => match place.insert(loaded) {
                Some(bytes) if self.waiting.is_empty() => self.certain.push(bytes.clone()),
                Some(_) => self.tentative.push(address),
                None => {}
            },
        }
    }
}
