//! Listing reads headers and notes, not code.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::ops::{ControlFlow, Range};

use kernarg_core::{Cause, Guess, Source};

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

/// Takes all that the first guess has to give, a bundle at a time.
struct Expecting {
    bytes: Vec<u8>,
    bundles: OnceCell<Vec<Vec<Range<u64>>>>,
}

impl Source for Expecting {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        self.bytes.read(offset, len)
    }

    fn expect(&self, guess: &Guess) {
        self.bundles.get_or_init(|| {
            let mut bundles = Vec::new();
            guess(self, &mut |parts| {
                bundles.push(parts);
                ControlFlow::Continue(())
            });
            bundles
        });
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
fn a_guess_has_the_metadata_of_the_bundles_that_follow_at_once() {
    let mut object = fixture("mixed-v5.co");
    object.resize(1 << 20, 0);
    let one = bundle(&[("hipv4-amdgcn-amd-amdhsa--gfx90a", &object[..]); 2]);
    let [padding, host_code] = [vec![0; 1000], vec![0; 1 << 20]];
    let bytes = [&one, &padding, &one, &padding, &one, &host_code, &one].map(|it| &it[..]).concat();
    let source = Expecting { bytes, bundles: OnceCell::new() };
    assert_eq!(read(&source).objects.len(), 8);

    let bundles = source.bundles.get().unwrap();
    assert_eq!(bundles.len(), 3);
    for parts in bundles {
        let parts = parts.iter().map(|it| &source.bytes[it.start as usize..it.end as usize]);
        let bytes = parts.collect::<Vec<_>>().concat();
        assert!(bytes.len() < 64 << 10, "{} bytes of 2 MiB", bytes.len());
        // LLVM sorts the keys, so this is the last.
        let last_key = b"amdhsa.version";
        assert_eq!(bytes.windows(last_key.len()).filter(|it| it == last_key).count(), 2);
    }
}

#[test]
fn a_failed_read_is_a_problem_at_its_offset() {
    let source = Counting { bytes: fixture("bundle.hipfb"), read: Cell::new(0), fails_from: 8192 };
    let file = read(&source);
    assert_eq!(file.listed(), ["gfx1100 first"]);
    let problem = file.problems()[0];
    assert_eq!((&problem.cause, problem.offset), (&Cause::Io("the disk is gone".into()), 8192));
}
