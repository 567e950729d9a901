//! The buffers of a run: first on the host, then on the device.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use kernarg_core::decode::Capture;
use kernarg_core::dispatch::{Dispatch, Memory};
use kernarg_core::launch::{Launch, Value};
use kernarg_core::limits;
use kernarg_hsa::{Device, Error};
use kernarg_render::plain;

use super::array::{self, Array};
use super::replay::Replay;
use super::{Buffer, Contents, Plan};

/// What one of a plan's buffers starts as.
pub struct Start {
    /// Any further bytes are 0.
    bytes: Vec<u8>,
    pub size: usize,
    pub array: Option<Array>,
    /// Room before it, so that it is aligned as it was in a traced program.
    lead: usize,
}

impl Start {
    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { size: bytes.len(), bytes, array: None, lead: 0 }
    }

    /// How many of its bytes lie in `own`, the range that belongs to one pointer.
    pub fn room(&self, own: &Range<usize>) -> usize {
        own.end.min(self.size) - own.start
    }

    pub fn of(buffer: &Buffer, replay: Option<&Replay>) -> Result<Self, String> {
        const WIDEST_ALIGNMENT: u64 = 4096;
        let start = match (&buffer.contents, replay) {
            (Contents::Zeros(size, array), _) => {
                Self { bytes: Vec::new(), size: *size, array: array.clone(), lead: 0 }
            }
            (Contents::File(path), _) => {
                let (array, bytes) = read(path)?;
                Self { array, ..Self::of_bytes(bytes) }
            }
            (Contents::Kept(places), replay) => {
                let kept = &replay.ok_or("no trace is open")?.kept.memory[places.clone()];
                let bytes = Vec::from_iter(kept.iter().map(|it| &it.bytes[..])).concat();
                Self {
                    size: bytes.len(),
                    bytes,
                    array: None,
                    lead: (kept[0].start % WIDEST_ALIGNMENT) as usize,
                }
            }
        };
        start.array.iter().try_for_each(|array| array.check(&buffer.pointers[0].0))?;
        Ok(start)
    }
}

/// The data of a file, with its type and shape if it is NumPy's.
pub fn read(path: &Path) -> Result<(Option<Array>, Vec<u8>), String> {
    let name = path.display();
    let bytes = read_bytes(path)
        .map_err(|error| format!("cannot read {name}: {error}. Name another file"))?;
    array::unpack(path, bytes).map_err(|cause| format!("{name}: {cause}"))
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    if path.is_file() {
        return fs::read(path);
    }
    let mut bytes = Vec::new();
    let size = File::open(path)?.take(limits::STREAM_SIZE.max + 1).read_to_end(&mut bytes)?;
    limits::STREAM_SIZE.check(size as u64).map_err(|cause| io::Error::other(cause.to_string()))?;
    Ok(bytes)
}

/// A plan's buffers on the device, each with its lead.
pub struct Uploaded(Vec<(kernarg_hsa::Buffer, usize)>);

impl Uploaded {
    /// Puts their addresses into the plan's launch.
    pub fn new(device: &Device, plan: &mut Plan, starts: Vec<Start>) -> Result<Self, Error> {
        let mut uploaded = Vec::new();
        for (buffer, Start { bytes, size, lead, .. }) in plan.buffers.iter().zip(starts) {
            let mut memory = device.allocate(lead + size)?;
            if !bytes.is_empty() {
                memory.write(lead, &bytes)?;
            }
            for (pointer, own) in &buffer.pointers {
                pointer
                    .point(&mut plan.launch.values, memory.address() + (lead + own.start) as u64);
            }
            uploaded.push((memory, lead));
        }
        Ok(Self(uploaded))
    }

    /// Some bytes of the buffer at this place.
    pub fn download(&self, place: usize, offset: usize, size: usize) -> Result<Vec<u8>, Error> {
        let ((memory, lead), mut bytes) = (&self.0[place], vec![0; size]);
        memory.read(lead + offset, &mut bytes).map(|()| bytes)
    }

    /// The arguments that may be behind a fault at `address`, a line each.
    pub fn suspects(
        &self,
        address: u64,
        kernel: &kernarg_core::Kernel,
        launch: &Launch,
    ) -> Vec<String> {
        let (mut capture, mut memory) = (Capture::new(), Memory::default());
        for (arg, value) in kernel.layout.explicit_args().zip(&launch.values) {
            match value {
                Value::Pointer(address) => capture.put(arg.offset, &address.to_le_bytes()),
                Value::Bytes(bytes) => capture.put(arg.offset, bytes),
                _ => {}
            }
        }
        for (buffer, lead) in &self.0 {
            memory.allocate(
                buffer.address() + *lead as u64..buffer.address() + buffer.size() as u64,
                0,
            );
        }
        let phrases = Dispatch::new(kernel, &capture, &memory).suspects(address);
        phrases.iter().map(|phrase| plain::fit(phrase, 240)).collect()
    }
}
