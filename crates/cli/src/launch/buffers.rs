//! The buffers of a run: first on the host, then on the device.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use kernarg_core::abi::ValueKind;
use kernarg_core::launch::{Launch, Value};
use kernarg_core::{Kernel, fault, limits};
use kernarg_hsa::{Device, Error};
use kernarg_render::plain;

use super::outputs::Output;
use super::{Contents, Plan, refusal};
use crate::failure::Failure;

/// Every input has been read, and every output can be written.
pub struct Buffers(Vec<Slot<Start>>);

pub struct Uploaded(Vec<Slot<kernarg_hsa::Buffer>>);

struct Slot<T> {
    /// Its place among the explicit arguments.
    index: usize,
    data: T,
    output: Option<Output>,
}

enum Start {
    Bytes(Vec<u8>),
    Zeros(usize),
}

impl Buffers {
    pub fn prepare(kernel: &Kernel, plan: &Plan) -> Result<Self, Failure> {
        let mut slots: Vec<Slot<Start>> = Vec::new();
        for (index, buffer) in plan.buffers() {
            let refuse = |cause: String| refusal(kernel, format!("argument {index}: {cause}"));
            let output = buffer.output.as_deref().map(Output::check).transpose()?;
            let shares_output = |slot: &&Slot<_>| {
                output.as_ref().zip(slot.output.as_ref()).is_some_and(|(a, b)| a.is_same_file(b))
            };
            if let Some(Slot { index: other, .. }) = slots.iter().find(shares_output) {
                return Err(refuse(format!("argument {other} has the same output. Name another")));
            }
            let data = match &buffer.contents {
                Contents::Zeros(size) => Start::Zeros(*size),
                Contents::File(path) => Start::Bytes(read(path).map_err(|error| {
                    refuse(format!("cannot read {}: {error}. Name another file", path.display()))
                })?),
            };
            slots.push(Slot { index, data, output });
        }
        Ok(Self(slots))
    }

    pub fn upload(self, device: &Device) -> Result<Uploaded, Error> {
        let upload = |Slot { index, data, output }| {
            let data = match data {
                Start::Bytes(bytes) => device.upload(&bytes)?,
                Start::Zeros(size) => device.allocate(size)?,
            };
            Ok(Slot { index, data, output })
        };
        self.0.into_iter().map(upload).collect::<Result<_, _>>().map(Uploaded)
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if path.is_file() {
        return fs::read(path);
    }
    let mut bytes = Vec::new();
    let size = File::open(path)?.take(limits::STREAM_SIZE.max + 1).read_to_end(&mut bytes)?;
    limits::STREAM_SIZE.check(size as u64).map_err(|cause| io::Error::other(cause.to_string()))?;
    Ok(bytes)
}

impl Uploaded {
    /// Each buffer's place among the explicit arguments, and its address.
    pub fn addresses(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().map(|slot| (slot.index, slot.data.address()))
    }

    pub fn download(&self) -> Result<Vec<(&Output, Vec<u8>)>, Error> {
        let saved = self.0.iter().filter_map(|slot| Some((slot.output.as_ref()?, &slot.data)));
        saved.map(|(output, data)| Ok((output, data.to_vec()?))).collect()
    }

    /// The arguments that may be behind a fault at `address`, a line each.
    pub fn suspects(
        &self,
        address: u64,
        kernel: &kernarg_hsa::Kernel,
        launch: &Launch,
    ) -> Vec<String> {
        let args: Vec<_> = kernel.metadata().layout.explicit_args().collect();
        let called = |index: usize| match &args[index].name {
            Some(name) => format!("argument {index} ({})", plain::fit(name, 40)),
            None => format!("argument {index}"),
        };
        let is_null = |&index: &usize| {
            args[index].kind == ValueKind::GlobalBuffer && launch.values[index] == Value::Pointer(0)
        };
        let nulls = (0..args.len()).filter(|_| fault::is_in_reach(address, 0)).filter(is_null);
        let mut lines: Vec<_> = nulls.map(|index| format!("{} is null", called(index))).collect();

        let buffers = self.0.iter().map(|Slot { index, data, .. }| {
            (called(*index), data.address()..data.address() + data.size() as u64)
        });
        lines.extend(fault::nearest(address, buffers.collect()));
        lines
    }
}
