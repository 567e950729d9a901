//! Walks every path through a kernel, lowest address first.
//!
//! A load counts only if all paths to it agree on its address. Taking each path by itself would
//! invent loads: compilers leave paths that never run, on which a register keeps a stale pointer.

use alloc::{collections::BinaryHeap, rc::Rc, vec::Vec};
use core::cmp::Reverse;
use core::ops::Range;

use hashbrown::{HashMap, hash_map::Entry};

use super::code::Code;
use super::decode::Effect;
use super::registers::{Addresses, Registers, Value};
use super::step::Run;
use crate::model::Loads;

/// A place where a run starts.
struct Label {
    /// What the registers hold there. Most labels share that with many others.
    state: Rc<Addresses>,
    has_pointer: bool,
    is_waiting: bool,
}

/// It keeps its memory from one kernel to the next.
#[derive(Default)]
pub(super) struct Paths {
    labels: HashMap<u32, Label>,
    /// That of the run, unless it has new addresses.
    state: Rc<Addresses>,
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

impl Paths {
    /// The loads from `entries` on, where `pointer` is the first of the pointer's two SGPRs.
    pub fn follow(&mut self, code: &mut Code, entries: &[u32], pointer: u32) -> Loads {
        self.clear();
        let mut run = Run::default();
        run.registers.set(pointer, Value::Low(0));
        run.registers.set(pointer + 1, Value::High);
        entries.iter().for_each(|&entry| self.reach(code, entry, &mut run.registers));
        while !code.is_spent()
            && let Some((address, state)) = self.next_label()
        {
            let differs = run.registers.has_new_addresses || !Rc::ptr_eq(&state, &self.state);
            run.restart(differs.then_some(&state));
            self.state = state;
            self.walk(code, address, &mut run);
        }
        self.has_escaped |= run.has_escaped;
        if code.is_spent() {
            self.tentative.clear();
            self.has_escaped = true;
        }
        let agreed = self.tentative.iter().filter_map(|at| self.visited.get(at)?.clone());
        self.certain.extend(agreed);
        let mut loads = Loads::new(self.certain.drain(..), !self.has_escaped);
        loads.keep_within_limit();
        loads
    }

    fn clear(&mut self) {
        /// Clearing a table takes as long as it is large.
        const KEPT_ROOM: usize = 1500;
        self.labels.clear();
        self.labels.shrink_to(KEPT_ROOM);
        self.visited.clear();
        self.visited.shrink_to(KEPT_ROOM);
        self.waiting.clear();
        self.tentative.clear();
        self.waiting_pointers = 0;
        self.has_escaped = false;
    }

    fn is_settled(&self) -> bool {
        self.waiting_pointers == 0 && self.tentative.is_empty()
    }

    fn next_label(&mut self) -> Option<(u32, Rc<Addresses>)> {
        if self.is_settled() {
            return None;
        }
        let Reverse(address) = self.waiting.pop()?;
        let label = self.labels.get_mut(&address)?;
        label.is_waiting = false;
        self.waiting_pointers -= usize::from(label.has_pointer);
        Some((address, label.state.clone()))
    }

    fn walk(&mut self, code: &mut Code, mut address: u32, run: &mut Run) {
        let next_label = self.waiting.peek().map_or(u32::MAX, |&Reverse(label)| label);
        while run.registers.pointers() != 0 || !self.is_settled() {
            let decoded;
            (address, decoded) = code.skip_inert(address, next_label, run.watched());
            if !self.waiting.is_empty() && next_label <= address {
                return self.reach(code, address, &mut run.registers);
            }
            let Some(instruction) = decoded.or_else(|| code.instruction(address)) else {
                return run.lose();
            };
            let next = address + instruction.size;
            let loaded = run.step(&instruction, next);
            match instruction.effect {
                Effect::Load { .. } => self.record(address, loaded),
                Effect::Branch { by, is_conditional } => {
                    if is_conditional {
                        self.reach(code, next, &mut run.registers);
                    }
                    return self.reach(code, next.wrapping_add_signed(by), &mut run.registers);
                }
                Effect::Jump { to } => {
                    let Value::Code(target) = run.registers.get(to) else { return run.lose() };
                    return self.reach(code, target as u32, &mut run.registers);
                }
                Effect::End | Effect::NotUnderstood => return,
                _ => {}
            }
            address = next;
        }
    }

    fn reach(&mut self, code: &mut Code, address: u32, registers: &mut Registers) {
        // Most kernels have an early exit, which would leave a path open to the end.
        if code.is_end(address) {
            return;
        }
        if core::mem::take(&mut registers.has_new_addresses) {
            self.state = registers.addresses().into();
        }
        let has_pointer = registers.pointers() != 0;
        code.spend(1 + self.state.count() as u64);
        let label = match self.labels.entry(address) {
            Entry::Vacant(place) => {
                place.insert(Label { state: self.state.clone(), has_pointer, is_waiting: false })
            }
            Entry::Occupied(place) if Rc::ptr_eq(&place.get().state, &self.state) => return,
            Entry::Occupied(place) => {
                let label = place.into_mut();
                let Some(merged) = label.state.merged(&self.state) else { return };
                self.waiting_pointers -= usize::from(label.is_waiting && label.has_pointer);
                label.has_pointer |= has_pointer;
                label.state = merged.into();
                label
            }
        };
        if !core::mem::replace(&mut label.is_waiting, true) {
            self.waiting.push(Reverse(address));
        }
        self.waiting_pointers += usize::from(label.has_pointer);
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
