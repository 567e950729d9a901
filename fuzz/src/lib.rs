//! Runs one of the harness's targets under libFuzzer.

use std::path::Path;

use harness::targets::Target;

#[macro_export]
macro_rules! fuzz {
    ($target:expr) => {
        libfuzzer_sys::fuzz_target!(init: $crate::sow(&$target), |input: &[u8]| {
            ($target.run)(input);
        });
    };
}

/// Writes the target's seeds to the folder `KERNARG_SEEDS`, before libFuzzer reads it.
pub fn sow(target: &Target) {
    let Some(folder) = std::env::var_os("KERNARG_SEEDS") else { return };
    for (index, seed) in (target.seeds)().iter().enumerate() {
        std::fs::write(Path::new(&folder).join(format!("seed-{index}")), seed).unwrap();
    }
}
