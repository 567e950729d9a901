//! Joins `opcodes.txt`, which names each chip's opcodes, to the rows that say what a name does.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::access::Access;
use super::compare::Comparison;
use super::control::{self, Control};
use super::format::Format;
use super::table::{Function, Row};
use super::{Chip, float_ops, integer_ops, lanes, lds, memory, packed, scalar, scalar_memory};

/// What an instruction does, whichever way a chip encodes it.
#[derive(Clone, Copy)]
pub enum Meaning {
    Function(&'static Function),
    SaveExec(&'static Function),
    Pair(&'static Function),
    Mixed(&'static Function),
    Compare(Comparison),
    Control(Control),
    Move(lanes::Move),
    Access(Access),
    Lds(lds::Operation),
}

#[derive(Clone, Copy)]
pub struct Opcode {
    pub name: &'static str,
    pub meaning: Meaning,
}

static ROWS: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| {
    fn named<T>(
        tables: &[&'static [Row<T>]],
        meaning: fn(&'static T) -> Meaning,
    ) -> Vec<(&'static str, Meaning)> {
        let rows = tables.iter().copied().flatten();
        rows.flat_map(|row| row.names().map(move |name| (name, meaning(&row.action)))).collect()
    }
    let functions = [scalar::TABLE, integer_ops::TABLE, float_ops::TABLE];
    let tables = [
        named(&functions, Meaning::Function),
        named(&[scalar::SAVE_EXEC], Meaning::SaveExec),
        named(&[packed::PAIRS], Meaning::Pair),
        named(&[packed::MIXED], Meaning::Mixed),
        named(&[control::TABLE], |&control| Meaning::Control(control)),
        named(&[lanes::TABLE], |&action| Meaning::Move(action)),
        named(&[memory::TABLE, scalar_memory::TABLE], |&access| Meaning::Access(access)),
        named(&[lds::TABLE], |&operation| Meaning::Lds(operation)),
    ];
    tables.into_iter().flatten().collect()
});

/// Every name that has a row. Those of vector memory lack their prefix, such as `global_`.
pub fn row_names() -> impl Iterator<Item = &'static str> {
    ROWS.keys().copied()
}

/// Whether the interpreter has the instruction that LLVM calls `name`.
pub fn has_instruction(name: &str) -> bool {
    meaning(name).is_some()
}

fn meaning(name: &str) -> Option<Meaning> {
    let row = |name: &str| ROWS.get(name).copied();
    row(name).or_else(|| match name.split_once('_')? {
        ("flat" | "scratch" | "global" | "buffer", access) => row(access),
        _ if name.starts_with("v_dual_") => row(&name.replace("_dual", "")),
        _ => Comparison::named(name).map(Meaning::Compare),
    })
}

pub fn find(chip: Chip, format: Format, code: u32) -> Option<Opcode> {
    type Names = HashMap<(&'static str, u32), &'static str>;
    static NAMES: [OnceLock<Names>; Chip::ALL.len()] = [const { OnceLock::new() }; _];
    let names = NAMES[chip as usize].get_or_init(|| {
        let lines = include_str!("opcodes.txt").lines().filter(|line| !line.starts_with('#'));
        let entry = |line: &'static str| {
            let mut columns = line.split_whitespace();
            let (set, name) = (columns.next()?, columns.next()?);
            Some(((set, columns.nth(chip as usize)?.parse().ok()?), name))
        };
        lines.filter_map(entry).collect()
    });
    let name = names.get(&(format.opcode_set(), code))?;
    Some(Opcode { name, meaning: meaning(name)? })
}
