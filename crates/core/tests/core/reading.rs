//! Listing reads headers and notes, not code.

use std::borrow::Cow;
use std::cell::Cell;

use kernarg_core::{Cause, Source};

use crate::support::{bundle, fixture, read};

struct Counting {
    bytes: Vec<u8>,
    read: Cell<usize>,
    fails_from: u64,
}

impl Source for Counting {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        self.read.set(self.read.get() + len);
        if offset >= self.fails_from {
            Err(Cause::Io("the disk is gone".into()))
        } else {
            self.bytes.read(offset, len)
        }
    }
}

/// A code object whose `.text` section is `size` bytes at its end.
fn with_code(size: usize) -> Vec<u8> {
    const EXECUTABLE: u8 = 4;
    let mut elf = fixture("preload-gfx942.o");
    let table = u64::from_le_bytes(elf[40..48].try_into().unwrap()) as usize;
    let text =
        (table..elf.len()).step_by(64).find(|header| elf[header + 8] & EXECUTABLE != 0).unwrap();
    let offset_and_size = [elf.len() as u64, size as u64].map(u64::to_le_bytes).concat();
    elf[text + 24..text + 40].copy_from_slice(&offset_and_size);
    elf.resize(elf.len() + size, 0xbf);
    elf
}

#[test]
fn listing_large_bundles_costs_the_same_whatever_their_code() {
    let cost = |code_size| {
        let object = with_code(code_size);
        let bytes = bundle(&[("hipv4-amdgcn-amd-amdhsa--gfx942", &object[..]); 4]).repeat(2);
        let source = Counting { bytes, read: Cell::new(0), fails_from: u64::MAX };
        let file = read(&source);
        assert_eq!((file.listed().len(), file.problems().len()), (24, 0));
        source.read.get()
    };
    let large = cost(8 << 20);
    assert_eq!(large, cost(64 << 10));
    assert!(large < 128 << 10, "read {large} bytes of 64 MiB");
}

#[test]
fn a_failed_read_is_a_problem_at_its_offset() {
    let source = Counting { bytes: fixture("bundle.hipfb"), read: Cell::new(0), fails_from: 8192 };
    let file = read(&source);
    assert_eq!(file.listed(), ["gfx1100 first"]);
    let problem = file.problems()[0];
    assert_eq!((&problem.cause, problem.offset), (&Cause::Io("the disk is gone".into()), 8192));
}
