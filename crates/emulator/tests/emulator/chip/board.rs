//! A chip with plain memory and no driver.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;

use kernarg_emulator::gpu::{self, Chip, Defects, Dispatch, Fault, Host, Mapping};
use object::{Object, ObjectSegment, ObjectSymbol};

/// A chip, and the size of the waves that its code is compiled for.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub chip: Chip,
    pub lanes: u64,
}

pub fn variants() -> impl Iterator<Item = Variant> {
    let all = Chip::ALL.into_iter().flat_map(|chip| [32, 64].map(|lanes| Variant { chip, lanes }));
    all.filter(|variant| variant.lanes == 64 || variant.chip.has_wave32())
}

/// The code object is loaded here, read-only.
pub const IMAGE: u64 = 0x7_0000_0000;
const PACKET: u64 = 0x7_0010_0000;
const KERNARG: u64 = PACKET + 0x100;
/// The kernels' argument points here.
pub const BUFFER: u64 = PACKET + 0x1000;
pub const END: u64 = BUFFER + 0x10_0000;

pub fn kernel_source(name: &str) -> String {
    format!("{}/tests/emulator/chip/kernels/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn compile(name: &str, variant: Variant, flags: &[&str]) -> PathBuf {
    let size = if variant.lanes == 64 { "-mwavefrontsize64" } else { "-mno-wavefrontsize64" };
    testbed::compile(&kernel_source(name), variant.chip.processor(), 5, &[flags, &[size]].concat())
}

pub struct Board {
    pub variant: Variant,
    file: Vec<u8>,
    memory: Vec<Cell<u64>>,
    pub defects: Defects,
    pub dynamic_lds: u32,
    pub interrupts: Cell<Vec<u32>>,
    /// How many more times the chip may ask whether to stop.
    pub patience: Cell<u32>,
}

// SAFETY: both mappings lie in `memory`, which is never resized.
unsafe impl Host for Board {
    fn mapping(&self, address: u64) -> Option<Mapping> {
        let writable = address >= PACKET;
        let (start, end) = if writable { (PACKET, END) } else { (IMAGE, PACKET) };
        let host = self.memory.as_ptr() as u64 + start - IMAGE;
        let mapping = Mapping { start, size: end - start, host, writable };
        (start..end).contains(&address).then_some(mapping)
    }

    fn generation(&self) -> u64 {
        0
    }

    fn interrupt(&self, event_id: u32) {
        self.interrupts.set([self.interrupts.take(), vec![event_id]].concat());
    }

    fn should_stop(&self) -> bool {
        self.patience.replace(self.patience.get().saturating_sub(1)) == 0
    }
}

impl Board {
    /// With the kernels of `source` on it.
    pub fn load(variant: Variant, source: &str, flags: &[&str]) -> Self {
        // A test that fails shows which it was.
        println!("{source} on {variant:?}");
        let board = Self {
            variant,
            file: fs::read(compile(source, variant, flags)).unwrap(),
            memory: vec![Cell::new(0); (END - IMAGE) as usize / 8],
            defects: Defects::default(),
            dynamic_lds: 0,
            interrupts: Cell::default(),
            patience: Cell::new(1_000_000),
        };
        for segment in object::File::parse(&*board.file).unwrap().segments() {
            for (address, &byte) in (IMAGE + segment.address()..).zip(segment.data().unwrap()) {
                board.cell(address).update(|word| word | u64::from(byte) << (address % 8 * 8));
            }
        }
        board
    }

    fn cell(&self, address: u64) -> &Cell<u64> {
        &self.memory[(address - IMAGE) as usize / 8]
    }

    pub fn write(&self, address: u64, words: &[u64]) {
        (address..).step_by(8).zip(words).for_each(|(at, &word)| self.cell(at).set(word));
    }

    pub fn read(&self, address: u64, count: usize) -> Vec<u64> {
        (address..).step_by(8).take(count).map(|at| self.cell(at).get()).collect()
    }

    pub fn symbol(&self, name: &str) -> u64 {
        IMAGE + object::File::parse(&*self.file).unwrap().symbol_by_name(name).unwrap().address()
    }

    pub fn run(&self, kernel: &str, shape: Shape, arguments: &[u64]) -> Result<(), Fault> {
        let Shape { grid, group } = shape;
        let descriptor = self.symbol(&format!("{kernel}.kd"));
        let sizes = self.cell(descriptor).get();
        let (lds, private) = (u64::from(sizes as u32 + self.dynamic_lds), sizes >> 32);
        let packet = [
            2 | 3 << 16 | group[0] << 32 | group[1] << 48,
            group[2] | grid[0] << 32,
            grid[1] | grid[2] << 32,
            private | lds << 32,
            descriptor,
            KERNARG,
        ];
        self.write(PACKET, &packet);
        self.write(KERNARG, arguments);
        let dispatch =
            Dispatch { packet_address: PACKET, defects: self.defects, ..Dispatch::default() };
        gpu::run(self.variant.chip, &dispatch, self)
    }
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: [u64; 3],
    pub group: [u64; 3],
}

pub const fn line(grid: u64, group: u64) -> Shape {
    Shape { grid: [grid, 1, 1], group: [group, 1, 1] }
}
