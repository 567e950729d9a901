//! A second reading of what a kernel loads, from `llvm-objdump`'s text. It shares nothing with the
//! core: it goes by mnemonics and register names, and takes each path by itself.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

pub type Spans = BTreeSet<(u32, u32)>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Pointer(i64),
    Number(i64),
}

type State = BTreeMap<u32, Value>;

pub struct Listing {
    lines: Vec<(u64, String)>,
    symbols: HashMap<String, usize>,
}

impl Listing {
    pub fn new(file: &Path, processor: &str) -> Self {
        let mut objdump = super::assembled::llvm("llvm-objdump", processor);
        objdump.arg("-d");
        let output = objdump.arg(format!("--mcpu={processor}")).arg(file).output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        let (mut lines, mut symbols) = (Vec::new(), HashMap::new());
        for line in text.lines() {
            if let Some((_, name)) = line.strip_suffix(">:").and_then(|head| head.split_once('<')) {
                symbols.insert(name.into(), lines.len());
            } else if let Some((code, comment)) = line.split_once("// ")
                && let Some(Ok(address)) = comment.get(..12).map(|hex| u64::from_str_radix(hex, 16))
            {
                lines.push((address, format!("{code}//{}", &comment[13..])));
            }
        }
        Self { lines, symbols }
    }

    /// The loads before the first branch, and those on any path.
    pub fn loads(&self, name: &str, pointer: u32, has_header: bool) -> [Spans; 2] {
        const MOST_VISITS: usize = 16;
        let entry = *self.symbols.get(name).unwrap_or_else(|| panic!("no code for {name}"));
        let start = State::from([(pointer, Value::Pointer(0))]);
        let (mut first, mut all, mut has_branched) = (Spans::new(), Spans::new(), false);
        let after_header = self.at(self.lines[entry].0 + 256).filter(|_| has_header);
        let mut open: Vec<_> =
            after_header.into_iter().chain([entry]).map(|at| (at, start.clone())).collect();
        let mut seen = HashMap::<usize, Vec<State>>::new();
        while let Some((from, mut state)) = open.pop() {
            state.retain(|_, value| matches!(value, Value::Pointer(_)));
            let visits = seen.entry(from).or_default();
            if state.is_empty() || visits.contains(&state) || visits.len() > MOST_VISITS {
                continue;
            }
            visits.push(state.clone());
            for (at, (address, line)) in self.lines.iter().enumerate().skip(from) {
                let (code, encoding) = line.split_once("//").unwrap();
                let words: Vec<_> =
                    code.split([' ', '\t', ',']).filter(|w| !w.is_empty()).collect();
                if words[0] == "s_branch" || words[0].starts_with("s_cbranch") {
                    let by = u16::from_str_radix(&encoding.trim()[4..8], 16).unwrap() as i16;
                    let target = self.at((address + 4).wrapping_add_signed(4 * i64::from(by)));
                    let next = (words[0] != "s_branch").then_some(at + 1);
                    open.extend(target.into_iter().chain(next).map(|at| (at, state.clone())));
                    break;
                }
                if let ["s_add_pc_i64", by] = words[..] {
                    let next = self.lines[at + 1].0;
                    let Some(Value::Number(by)) = value(&state, by) else { break };
                    open.extend(self.at(next.wrapping_add_signed(by)).map(|at| (at, state)));
                    break;
                }
                if matches!(
                    words[..],
                    ["s_endpgm" | "s_setpc_b64" | "s_set_pc_i64", ..] | ["s_trap", "2"]
                ) {
                    break;
                }
                let loaded = step(&mut state, words[0], &words[1..]);
                first.extend(loaded.filter(|_| !has_branched));
                all.extend(loaded);
            }
            has_branched = true;
        }
        [first, all]
    }

    fn at(&self, address: u64) -> Option<usize> {
        self.lines.binary_search_by_key(&address, |line| line.0).ok()
    }
}

fn registers(text: &str) -> Option<std::ops::RangeInclusive<u32>> {
    let numbers = text.strip_prefix('s')?.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

fn value(state: &State, text: &str) -> Option<Value> {
    if let Some(registers) = registers(text) {
        return state.get(registers.start()).copied();
    }
    let text = text.trim_start_matches("offset:").replace("null", "0");
    let text = text.trim_start_matches("lit64(").trim_end_matches(')');
    let radix = if text.contains("0x") { 16 } else { 10 };
    let number = i128::from_str_radix(&text.replace("0x", ""), radix).ok()?;
    Some(Value::Number((number as i32).into()))
}

fn step(state: &mut State, mnemonic: &str, operands: &[&str]) -> Option<(u32, u32)> {
    use Value::{Number, Pointer};
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
    let sources: Vec<_> = operands.iter().skip(1).map(|text| value(state, text)).collect();
    let own = value(state, operands.first()?);
    let result = match (mnemonic, &sources[..], own) {
        ("s_mov_b32" | "s_mov_b64" | "s_movk_i32", &[value], _) => value,
        ("s_addk_i32", &[Some(Number(b))], Some(Pointer(a))) => Some(Pointer(a + b as i16 as i64)),
        ("s_sub_u32" | "s_sub_i32", &[Some(Pointer(a)), Some(Number(b))], _) => {
            Some(Pointer(a - b))
        }
        (
            "s_add_u32" | "s_add_i32" | "s_add_co_u32" | "s_add_co_i32" | "s_add_nc_u64",
            &[Some(Pointer(a)), Some(Number(b))] | &[Some(Number(b)), Some(Pointer(a))],
            _,
        ) => Some(Pointer(a + b)),
        _ => None,
    };
    let has_two_results = mnemonic.contains("_co_") && mnemonic.starts_with("v_")
        || starts(&["v_div_scale", "v_mad_u64", "v_mad_i64", "v_addc", "v_subb"]);
    let written = if has_two_results { operands[1] } else { operands[0] };
    let only_reads =
        starts(&["s_cmp", "s_bitcmp", "s_store", "s_set_gpr", "s_prefetch", "tensor_"]);
    let written = registers(written).filter(|_| !only_reads);
    if let Some(written) = &written {
        state.retain(|register, _| !written.contains(register));
        state.extend(result.map(|value| (*written.start(), value)));
    }
    let (true, [Some(Pointer(base)), offsets @ ..]) = (starts(&["s_load_"]), &sources[..]) else {
        return None;
    };
    let size = match &mnemonic["s_load_".len()..] {
        "u8" | "i8" => 1,
        "u16" | "i16" => 2,
        _ => 4 * written.map_or(1 + u32::from(operands[0] == "vcc"), |all| all.count() as u32),
    };
    let is_modifier = |text: &str| text.ends_with("lc") || ["nv", "scale_offset"].contains(&text);
    let offsets = offsets.iter().zip(&operands[2..]).filter(|(_, text)| !is_modifier(text));
    let scale = if operands.contains(&"scale_offset") { i64::from(size) } else { 1 };
    let number = |(value, text): (&Option<Value>, &&str)| match value {
        Some(Number(number)) if registers(text).is_some() => Some(number * scale),
        Some(Number(number)) => Some(*number),
        _ => None,
    };
    let start = u32::try_from(base + offsets.map(number).sum::<Option<i64>>()?).ok()?;
    Some((start, start + size))
}
