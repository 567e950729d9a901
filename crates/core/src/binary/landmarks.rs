//! The few instructions by which the device libraries' routines are known once they are inlined.
//!
//! Every dword is tried as an instruction's first, so no lengths are needed, and data among the
//! code cannot derail the search. An operand can pass for a landmark: rely on several together.

use alloc::vec::Vec;

/// An instruction that matters to a launcher.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Landmark {
    AtomicAdd32,
    AtomicOr32,
    AtomicSwap64,
    AtomicCompareSwap64,
    /// A read of the clock that ticks at a fixed rate.
    SteadyClock,
    /// `s_sendmsg` that interrupts the host.
    Interrupt,
    Sleep,
    WorkgroupBarrier,
    /// `ds_gws_barrier`, the hardware's barrier across workgroups.
    GlobalBarrier,
    /// The constant 0x10000.
    Literal64Ki,
    /// The making of an address from the program counter, as for a call. It holds the file offset.
    AddressOf(u64),
}

use Landmark::*;

/// The bits of an instruction's first dword that tell it, and their values.
type Row = (u32, u32, Landmark);

const WHOLE: u32 = u32::MAX;
/// FLAT and GLOBAL alike, before gfx12.
const FLAT: u32 = 0xfdfc_0000;
const GFX12_FLAT: u32 = 0xfdff_ff80;
const ANY_CONSTANT: u32 = 0xffff_0000;
const SMEM: u32 = 0xffff_e03f;
/// The destination of a scalar instruction.
const SDST: u32 = 0x007f_0000;

struct Encoding {
    prefixes: &'static [&'static str],
    get_pc: u32,
    rows: &'static [Row],
}

const ENCODINGS: [Encoding; 4] = [
    Encoding {
        prefixes: &["gfx8", "gfx9"],
        get_pc: 0xbe80_1c00,
        rows: &[
            (FLAT, 0xdd08_0000, AtomicAdd32),
            (FLAT, 0xdd24_0000, AtomicOr32),
            (FLAT, 0xdd80_0000, AtomicSwap64),
            (FLAT, 0xdd84_0000, AtomicCompareSwap64),
            (SMEM, 0xc094_0000, SteadyClock),
            (WHOLE, 0xbf90_0001, Interrupt),
            (ANY_CONSTANT, 0xbf8e_0000, Sleep),
            (WHOLE, 0xbf8a_0000, WorkgroupBarrier),
            (WHOLE, 0xd93b_0000, GlobalBarrier),
        ],
    },
    Encoding {
        prefixes: &["gfx10"],
        get_pc: 0xbe80_1f00,
        rows: &[
            (FLAT, 0xdcc8_0000, AtomicAdd32),
            (FLAT, 0xdce8_0000, AtomicOr32),
            (FLAT, 0xdd40_0000, AtomicSwap64),
            (FLAT, 0xdd44_0000, AtomicCompareSwap64),
            (SMEM, 0xf494_0000, SteadyClock),
            (WHOLE, 0xbf90_0001, Interrupt),
            (ANY_CONSTANT, 0xbf8e_0000, Sleep),
            (WHOLE, 0xbf8a_0000, WorkgroupBarrier),
            (WHOLE, 0xd876_0000, GlobalBarrier),
        ],
    },
    Encoding {
        prefixes: &["gfx11"],
        get_pc: 0xbe80_4700,
        rows: &[
            (FLAT, 0xdcd4_0000, AtomicAdd32),
            (FLAT, 0xdcf4_0000, AtomicOr32),
            (FLAT, 0xdd04_0000, AtomicSwap64),
            (FLAT, 0xdd08_0000, AtomicCompareSwap64),
            (!SDST, 0xbe80_4d83, SteadyClock),
            (WHOLE, 0xbfb6_0001, Interrupt),
            (ANY_CONSTANT, 0xbf83_0000, Sleep),
            (WHOLE, 0xbfbd_0000, WorkgroupBarrier),
            (WHOLE, 0xd876_0000, GlobalBarrier),
        ],
    },
    Encoding {
        prefixes: &["gfx12"],
        get_pc: 0xbe80_4700,
        rows: &[
            (GFX12_FLAT, 0xec0d_4000, AtomicAdd32),
            (GFX12_FLAT, 0xec0f_4000, AtomicOr32),
            (GFX12_FLAT, 0xec10_4000, AtomicSwap64),
            (GFX12_FLAT, 0xec10_8000, AtomicCompareSwap64),
            (!SDST, 0xbe80_4d83, SteadyClock),
            (WHOLE, 0xbfb6_0001, Interrupt),
            (ANY_CONSTANT, 0xbf83_0000, Sleep),
            (WHOLE, 0xbe80_4ec1, WorkgroupBarrier),
        ],
    },
];

/// The landmarks of `code`, which starts at the file offset `start`, each with its own offset.
/// `None` for a processor whose encoding is unknown.
pub(crate) fn find(code: &[u8], start: u64, processor: &str) -> Option<Vec<(u64, Landmark)>> {
    let encoding = ENCODINGS
        .iter()
        .find(|encoding| encoding.prefixes.iter().any(|prefix| processor.starts_with(prefix)))?;
    let (dwords, _) = code.as_chunks();
    let at = |index: usize| {
        let offset = start + 4 * index as u64;
        Some((offset, encoding.landmark(&dwords[index..], offset)?))
    };
    Some((0..dwords.len()).filter_map(at).collect())
}

impl Encoding {
    fn landmark(&self, dwords: &[[u8; 4]], offset: u64) -> Option<Landmark> {
        let first = u32::from_le_bytes(dwords[0]);
        if first == 0x1_0000 {
            return Some(Literal64Ki);
        }
        if first & !SDST == self.get_pc {
            let distance = added_to((first & SDST) >> 16, &dwords[1..])?;
            return (offset + 4).checked_add_signed(distance.into()).map(AddressOf);
        }
        self.rows.iter().find(|&&(mask, value, _)| first & mask == value).map(|row| row.2)
    }
}

/// The literal that is next added to `sgpr`. On gfx12 a sign extension and a wait may come first.
fn added_to(sgpr: u32, dwords: &[[u8; 4]]) -> Option<i32> {
    const MOST_BETWEEN: usize = 3;
    /// `s_add_u32`, and gfx1250's `s_add_nc_u64` with a short or a long literal.
    const ADDITIONS: [u32; 3] = [0x8000_ff00, 0xa980_ff00, 0xa980_fe00];
    let additions = ADDITIONS.map(|opcode| (opcode | sgpr << 16 | sgpr).to_le_bytes());
    let mut near = dwords.array_windows().take(MOST_BETWEEN + 1);
    let [_, literal] = near.find(|[instruction, _]| additions.contains(instruction))?;
    Some(i32::from_le_bytes(*literal))
}
