//! Buffer instructions keep to the range that their resource gives.

use kernarg_emulator::gpu::Fault;

use super::board::{BUFFER, Board, line, variants};

const OUT: u64 = BUFFER + 0x1000;
const WORDS: u64 = 32;

/// Its high and low halves differ, and neither is 0.
fn word(index: u64) -> u64 {
    (1000 + index) << 32 | (100 + index)
}

fn boards() -> impl Iterator<Item = Board> {
    variants().map(|variant| {
        let board = Board::load(variant, "buffers.hip", &[]);
        board.write(BUFFER, &Vec::from_iter((0..WORDS).map(word)));
        board
    })
}

/// A resource for `BUFFER`. Without a stride, its records are bytes.
fn resource(board: &Board, stride: u64, records: u64) -> [u64; 2] {
    // A format of 32 bits and, from gfx10, whether the range check is of the offset or the index.
    let flags = match (board.variant.chip.generation(), stride) {
        (9, _) => 0x0002_0000,
        (_, 0) => 0x3101_4000,
        _ => 0x1101_4000,
    };
    [BUFFER | stride << 48, records | flags << 32]
}

#[test]
fn each_dword_past_the_range_reads_as_zero() {
    for board in boards() {
        let [base, range] = resource(&board, 0, 36);
        board.run("load_fours", line(3, 3), &[base, range, OUT, 0]).unwrap();
        assert_eq!(board.read(OUT, 6), [word(1), word(2), word(3), 104, 0, 0]);
    }
}

#[test]
fn the_scalar_offset_moves_the_address() {
    for board in boards() {
        let [base, range] = resource(&board, 0, 8 * WORDS);
        board.run("load_fours", line(2, 2), &[base, range, OUT, 80]).unwrap();
        assert_eq!(board.read(OUT, 4), [11, 12, 13, 14].map(word));
    }
}

#[test]
fn an_index_counts_records() {
    for board in boards() {
        let [base, range] = resource(&board, 24, 3);
        board.run("load_members", line(4, 4), &[base, range, OUT, 12]).unwrap();
        assert_eq!(board.read(OUT, 4), [1001, 1004, 1007, 0]);
    }
}

#[test]
fn stores_and_atomics_past_the_range_are_dropped() {
    for board in boards() {
        let [base, range] = resource(&board, 0, 16);
        board.run("add_ones", line(3, 3), &[base, range, OUT]).unwrap();
        assert_eq!(board.read(OUT, 3), [100, 101, 0]);
        assert_eq!(board.read(BUFFER, 3), [word(0) + 1, word(1) + 1, word(2)]);
        board.run("store_shorts", line(3, 3), &[base, range]).unwrap();
        assert_eq!(board.read(BUFFER, 3), [1000 << 32, 1001 << 32 | 1, word(2)]);
    }
}

#[test]
fn a_swizzled_resource_is_refused() {
    for board in boards() {
        let [base, range] = resource(&board, 0, 16);
        let result = board.run("store_shorts", line(1, 1), &[base | 1 << 63, range]);
        assert!(matches!(result, Err(Fault::UnknownInstruction { .. })), "{result:?}");
    }
}
