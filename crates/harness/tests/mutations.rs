//! Each of the fuzzer's targets, on seeded mutations of its seeds.

use fastrand::Rng;
use harness::targets::{self, Target};

const NUMBERS: [u64; 8] = [0, 1, 255, 1 << 24, (1 << 24) - 1, (1 << 32) - 1, 1 << 63, u64::MAX];

/// Most of a binary is padding, so changes go near the bytes that are not.
fn place(bytes: &[u8], random: &mut Rng) -> usize {
    let places = std::array::from_fn::<_, 4, _>(|_| random.usize(..bytes.len()));
    places.into_iter().find(|&at| bytes[at] != 0).unwrap_or(places[0])
}

fn mutate(bytes: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let at = place(bytes, random);
    let end = bytes.len().min(at + (1 << random.usize(..4)));
    let number = NUMBERS[random.usize(..NUMBERS.len())];
    match random.u8(..8) {
        0 | 1 => bytes[at] ^= 1 << random.u8(..8),
        2 => bytes[at] = random.u8(..),
        3 => bytes[at..end].copy_from_slice(&number.to_le_bytes()[..end - at]),
        4 => {
            let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |it| at + it);
            bytes.splice(digit..=digit, number.to_string().into_bytes());
        }
        5 => {
            let piece = other[place(other, random)..].iter().take(random.usize(1..80));
            bytes.splice(at..at, piece.copied());
        }
        6 => _ = bytes.drain(at + 1..end),
        _ => bytes.truncate(at + 1),
    }
}

fn holds(target: Target, cases: u64) {
    let seeds = (target.seeds)();
    let mut accepted = 0;
    for case in 0..cases {
        let mut random = Rng::with_seed(case);
        let mut input = seeds[case as usize % seeds.len()].clone();
        for _ in 0..random.usize(1..4) {
            mutate(&mut input, &seeds[random.usize(..seeds.len())], &mut random);
        }
        let outcome = std::panic::catch_unwind(|| (target.run)(&input));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("case {case} fails")));
    }
    // A target that refuses everything at its first step would test nothing.
    assert!((cases / 10..cases).contains(&accepted), "{accepted} of {cases} were accepted");
}

macro_rules! tests {
    ($($name:ident: $target:ident, $cases:literal;)*) => {$(
        #[test]
        fn $name() {
            holds(targets::$target, $cases);
        }
    )*};
}

tests! {
    containers: CONTAINERS, 1500;
    dump: DUMP, 1500;
    host: HOST, 3000;
    hostcall: HOSTCALL, 5000;
    instructions: INSTRUCTIONS, 5000;
    link: LINK, 1500;
    log: LOG, 1000;
    metadata: METADATA, 1000;
    pasted: PASTED, 1000;
    printf: PRINTF, 10_000;
    signature: SIGNATURE, 1500;
    trace: TRACE, 1500;
}
