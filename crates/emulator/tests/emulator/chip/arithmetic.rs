//! The same C expressions, compiled for the chip and for the host.

use std::process::Command;

use testbed::host_program;

use super::board::{BUFFER, Board, kernel_source, line, variants};

const ITEMS: u64 = 200;
const OUTPUT: u64 = BUFFER + 24 * ITEMS;

/// Every three of some edge values, then pseudo-random ones.
fn inputs() -> Vec<u64> {
    const EDGES: [u64; 4] = [0, 1, u64::MAX, 0x8000_0000_8000_8080];
    let edges = (0..64).flat_map(|index| [0, 2, 4].map(|shift| EDGES[index >> shift & 3]));
    let random = (1..).map(|index: u64| {
        let mixed = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
    });
    edges.chain(random).take(3 * ITEMS as usize).collect()
}

fn host_results(inputs: &[u64]) -> Vec<u64> {
    let flags = ["-O1", "-fwrapv", "-ffp-contract=off", "-lm"];
    let mut program = Command::new(host_program(&kernel_source("cases_host.c"), &flags));
    let output = program.args(inputs.iter().map(u64::to_string)).output().unwrap();
    assert!(output.status.success());
    let text = String::from_utf8(output.stdout).unwrap();
    text.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

fn check(level: &str) {
    let inputs = inputs();
    let expected = host_results(&inputs);
    let cases = expected.len() / ITEMS as usize;
    for variant in variants() {
        let flags = [level, "-fwrapv", "-ffp-contract=off"];
        for (kernel, group) in [("by_lane", ITEMS), ("by_wave", 1)] {
            let board = Board::load(variant, "cases.hip", &flags);
            board.write(BUFFER, &inputs);
            let result = board.run(kernel, line(ITEMS, group), &[BUFFER, OUTPUT, cases as u64]);
            result.unwrap_or_else(|fault| panic!("{kernel}: {fault}"));
            for (index, found) in board.read(OUTPUT, expected.len()).into_iter().enumerate() {
                let (case, input) = (index % cases, &inputs[index / cases * 3..][..3]);
                assert_eq!(found, expected[index], "{kernel}: case {case} of {input:x?}");
            }
        }
    }
}

#[test]
fn optimised_code_computes_what_the_host_does() {
    check("-O2");
}

#[test]
fn unoptimised_code_computes_what_the_host_does() {
    check("-O0");
}
