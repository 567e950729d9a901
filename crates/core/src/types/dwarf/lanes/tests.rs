//! Random units, sound and damaged, held against gimli's own walk.

use alloc::vec;

use gimli::constants as dw;
use gimli::{DebugAbbrev, DebugAbbrevOffset, DebugInfo, LittleEndian};

use super::*;

/// Each kind of stride. The first has a function's tag, and the first two have children.
const FORMS: [&[dw::DwForm]; 8] = [
    &[dw::DW_FORM_addrx, dw::DW_FORM_data4],
    &[dw::DW_FORM_ref4, dw::DW_FORM_rnglistx, dw::DW_FORM_data1],
    &[],
    &[dw::DW_FORM_strx2, dw::DW_FORM_ref4],
    &[dw::DW_FORM_exprloc, dw::DW_FORM_ref4],
    &[dw::DW_FORM_data8, dw::DW_FORM_exprloc],
    &[dw::DW_FORM_udata, dw::DW_FORM_udata],
    &[dw::DW_FORM_string],
];
/// Past the codes that have shortcuts.
const CODES: u64 = 300;

fn leb128(out: &mut Vec<u8>, number: u64) {
    let rest = number >> 7;
    out.push(number as u8 & 0x7f | u8::from(rest > 0) << 7);
    (rest > 0).then(|| leb128(out, rest));
}

fn abbreviations() -> Vec<u8> {
    let mut table = Vec::new();
    for code in 1..=CODES {
        let kind = code as usize % FORMS.len();
        let tag = if kind == 0 { dw::DW_TAG_subprogram } else { dw::DW_TAG_variable };
        leb128(&mut table, code);
        table.extend([tag.0 as u8, u8::from(kind < 2)]);
        table.extend(FORMS[kind].iter().flat_map(|form| [dw::DW_AT_name.0 as u8, form.0 as u8]));
        table.extend([0, 0]);
    }
    table
}

fn entries(random: &mut fastrand::Rng) -> Vec<u8> {
    let (mut bytes, mut depth, size) = (Vec::new(), 0, random.usize(..100_000) >> random.u8(..8));
    while bytes.len() < size || depth > 0 {
        let ends = depth > 0 && (bytes.len() >= size || random.u8(..3) == 0);
        let code = if ends { 0 } else { random.u64(1..=CODES) };
        let kind = code as usize % FORMS.len();
        leb128(&mut bytes, code);
        depth += if ends { -1 } else { i32::from(kind < 2) };
        for &form in if ends { &[] } else { FORMS[kind] } {
            let varying = random.usize(..200) >> random.u8(..8);
            let size = match form {
                dw::DW_FORM_data1 => 1,
                dw::DW_FORM_strx2 => 2,
                dw::DW_FORM_data4 | dw::DW_FORM_ref4 => 4,
                dw::DW_FORM_data8 => 8,
                dw::DW_FORM_exprloc => {
                    leb128(&mut bytes, varying as u64);
                    varying
                }
                dw::DW_FORM_string => {
                    bytes.extend(vec![b'a'; varying].into_iter().chain([0]));
                    0
                }
                _ => {
                    leb128(&mut bytes, random.u64(..) >> random.u8(..64));
                    0
                }
            };
            bytes.extend((0..size).map(|_| random.u8(..)));
        }
    }
    bytes
}

#[test]
fn the_walk_finds_what_gimli_does_in_sound_and_damaged_units() {
    let table = abbreviations();
    let table = DebugAbbrev::new(&table, LittleEndian).abbreviations(DebugAbbrevOffset(0)).unwrap();
    let (mut sound, mut damaged) = (0, 0);
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut entries = entries(&mut random);
        let at = random.usize(..entries.len().max(1));
        match seed % 4 {
            0 => entries.truncate(at),
            1 => entries.iter_mut().skip(at).take(3).for_each(|byte| *byte = random.u8(..)),
            _ => {}
        }
        let length = (8 + entries.len() as u32).to_le_bytes();
        let unit = [&length[..], &[5, 0, dw::DW_UT_compile.0, 8, 0, 0, 0, 0], &entries].concat();
        let header = DebugInfo::new(&unit, LittleEndian).units().next().unwrap().unwrap();

        let (mut expected, mut is_sound) = (Vec::new(), true);
        let mut cursor = header.entries_raw(&table, None).unwrap();
        while is_sound && !cursor.is_empty() {
            let start = cursor.next_offset().0 - header.root_offset().0;
            let entry = cursor.read_abbreviation().and_then(|entry| {
                cursor.skip_attributes(entry.map_or(&[], |it| it.attributes())).map(|()| entry)
            });
            is_sound = entry.is_ok();
            if entry.ok().flatten().is_some_and(|it| it.tag() == dw::DW_TAG_subprogram) {
                expected.push((start, Form::Concrete));
            }
        }
        is_sound &= cursor.next_depth() <= 0;

        let walk = Finder::new(&table, &header).walk(&entries);
        assert_eq!((walk.is_sound(), walk.functions), (is_sound, expected), "seed {seed}");
        *if is_sound { &mut sound } else { &mut damaged } += 1;
    }
    assert!(sound >= 200 && damaged >= 100, "{sound} sound and {damaged} damaged");
}
