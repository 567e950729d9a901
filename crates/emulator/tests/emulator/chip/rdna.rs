//! What is new from gfx10 on. Expected values follow AMD's pseudocode for RDNA 3 and 4.

use half::f16;

use super::board::{BUFFER, Board, line, variants};

fn boards(first_generation: u32) -> impl Iterator<Item = Board> {
    let chosen = variants().filter(move |variant| variant.chip.generation() >= first_generation);
    chosen.map(|variant| Board::load(variant, "rdna.hip", &[]))
}

fn results(board: &Board, kernel: &str, items: u64, count: usize) -> Vec<u64> {
    board.run(kernel, line(items, items), &[BUFFER]).unwrap();
    board.read(BUFFER, count)
}

fn each_lane(source: impl Fn(u64) -> u64) -> Vec<u64> {
    (0..64).map(source).collect()
}

#[test]
fn only_gfx12_gathers_across_64_lanes() {
    for board in boards(10) {
        let reach = if board.variant.chip.generation() == 12 { board.variant.lanes } else { 32 };
        let expected = each_lane(|lane| lane - lane % reach + (lane + 40) % reach);
        assert_eq!(results(&board, "gather", 64, 64), expected);
    }
}

#[test]
fn lanes_read_within_and_across_rows() {
    for board in boards(10) {
        assert_eq!(results(&board, "cross_rows", 64, 64), each_lane(|lane| lane ^ 31));
        assert_eq!(results(&board, "share_in_row", 64, 64), each_lane(|lane| lane & !15 | 3));
    }
}

#[test]
fn null_keeps_nothing() {
    for board in boards(10) {
        assert_eq!(results(&board, "discard", 1, 2), [7, 0]);
    }
}

#[test]
fn a_register_has_two_halves() {
    let high = |value| u64::from(f16::from_f32(value).to_bits()) << 16;
    for board in boards(11) {
        board.write(BUFFER, &[0xffff_1234, high(5.0) | high(1.5) >> 16]);
        assert_eq!(results(&board, "halves", 1, 1), [high(3.5) | 0x1234]);
    }
}

#[test]
fn both_halves_of_a_dual_instruction_read_before_either_writes() {
    for board in boards(11).filter(|board| board.variant.lanes == 32) {
        assert_eq!(results(&board, "exchange", 1, 2), [6, 5]);
    }
}
