//! Printf buffers that a kernel left unfinished or damaged, with no device.

use harness::build::{self, Elf};
use kernarg_core::launch::Image;
use kernarg_core::launch::printf::{Buffer, Error, Formats};
use kernarg_hsa::printf::write_number;

const OPENCL: &[&str] = &[r"1:1:4:n\72 %d\n", "2:3:8:4:8:%s %d %s", "3:1:5:%d", "x"];
const HIP: &[&str] = &["0:0:ab,a:%d"];
/// A dword that the kernel reserved and never wrote.
const SKIP: u32 = u32::MAX;

fn formats(entries: &[&str]) -> Formats {
    formats_under("amdhsa.printf", entries)
}

fn formats_under(key: &str, entries: &[&str]) -> Formats {
    let metadata = build::map([(key, entries.iter().copied().collect())]);
    Image::parse(&Elf::with_metadata(&build::msgpack(&metadata)).finish())
        .unwrap()
        .unwrap()
        .printf_formats
}

struct Memory(Buffer, Vec<u32>);

impl Memory {
    fn new(size: usize) -> Self {
        let buffer = Buffer::new(size).unwrap();
        let mut dwords = vec![0; buffer.dwords()];
        buffer.clear(&mut dwords);
        Self(buffer, dwords)
    }

    fn with(mut self, records: &[u32]) -> Self {
        self.1[0] = 4 * records.len() as u32;
        let stores = self.1[2..].iter_mut().zip(records).filter(|(_, value)| **value != SKIP);
        stores.for_each(|(dword, &value)| *dword = value);
        self
    }

    fn print(&self, formats: &Formats, has_finished: bool) -> Vec<Result<String, Error>> {
        let records = self.0.read(|index| self.1[index]);
        let calls = records.print(formats, has_finished, write_number);
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into();
        calls.map(|call| call.map(|printed| text(&printed.bytes))).collect()
    }
}

#[test]
fn v2_spells_the_list_its_own_way() {
    let printed =
        Memory::new(64).with(&[1, 7]).print(&formats_under("Printf", &["1:1:4:%d"]), true);
    assert_eq!(printed, [Ok("7".into())]);
}

#[test]
fn calls_that_were_under_way_are_left_out() {
    let opencl = Memory::new(64).with(&[1, 5, SKIP, SKIP, 1, SKIP, 1, 6]);
    assert_eq!(opencl.print(&formats(OPENCL), false), [Ok("n: 5\n".into()), Ok("n: 6\n".into())]);
    let hip = Memory::new(64).with(&[20 << 2 | 2, 0xab, 0, SKIP, SKIP, 20 << 2 | 2, 0xab, 0, 9, 0]);
    assert_eq!(hip.print(&formats(HIP), false), [Ok("a:9".into())]);
}

#[test]
fn printing_stops_at_what_is_no_record() {
    for bad in [&[9, 1, 5][..], &[3, 0, 0], &[2, 0]] {
        let printed = Memory::new(64).with(&[&[1, 5], bad].concat()).print(&formats(OPENCL), true);
        assert_eq!(printed, [Ok("n: 5\n".into()), Err(Error::BadRecord { offset: 16 })]);
    }
    for bad in [&[0, 0][..], &[4 << 2 | 2], &[12 << 2 | 2, 0xac, 0], &[400 << 2, 0, 0]] {
        let printed = Memory::new(64).with(bad).print(&formats(HIP), true);
        assert_eq!(printed, [Err(Error::BadRecord { offset: 8 })]);
    }
}

#[test]
fn a_false_count_stays_inside_the_buffer() {
    let mut memory = Memory::new(8).with(&[1, 5]);
    memory.1[0] = u32::MAX;
    assert_eq!(memory.print(&formats(OPENCL), true), [Ok("n: 5\n".into())]);
}

#[test]
fn random_records_print_or_are_refused() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (mut memory, both) = (Memory::new(256), [formats(OPENCL), formats(HIP)]);
    let dwords = [0, 1, 2, 0xab, 0x4141_4141, 0x7325, 12 << 2, 13 << 2, 20 << 2 | 2];
    let mut printed = 0;
    for round in 0..5000 {
        let records: Vec<_> = (0..rng.usize(..20)).map(|_| rng.choice(dwords).unwrap()).collect();
        memory = memory.with(&records);
        let calls = memory.print(&both[round % 2], rng.bool());
        assert!(calls.len() <= records.len());
        printed += calls.iter().flatten().count();
    }
    assert!(printed > 100);
}
