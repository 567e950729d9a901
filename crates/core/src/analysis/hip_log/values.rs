//! The bytes of a segment that a logged launch gives.

use alloc::{format, string::String, vec::Vec};

use super::{Error, Launch, Log, Logged};
use crate::analysis::decode::{Capture, Decoded, decode};
use crate::launch::{self, Services, implicit_value};
use crate::model::abi::{Hidden, Role, ValueKind};
use crate::model::{Arg, Kernel};

impl Log {
    /// The values and findings of the launch at this place in `launches`.
    pub fn decode(&self, launch: usize, kernel: &Kernel) -> Result<Decoded, Error> {
        let logged = &self.launches[launch];
        let mut decoded = decode(kernel, &logged.capture(kernel)?, None);
        for (field, arg) in decoded.fields.iter_mut().zip(&kernel.layout.args) {
            field.is_cut = field.value.is_none() && !field.hex.is_empty();
            if let Some(value) = logged.derived(arg) {
                (field.value, field.is_derived) = (Some(format!("{value}")), true);
            }
        }
        decoded.findings = self.findings(launch, kernel);
        Ok(decoded)
    }
}

impl Launch {
    /// The explicit arguments, as far as the log gives them.
    pub fn capture(&self, kernel: &Kernel) -> Result<Capture, Error> {
        let args: Vec<_> = kernel.layout.explicit_args().collect();
        let mut capture = Capture::new();
        capture.is_arguments_only = true;
        for (index, logged) in &self.args {
            let mismatch =
                |difference| Error::Mismatch { line: self.line, index: *index, difference };
            let count = args.len();
            let arg = args.get(*index).ok_or_else(|| mismatch(format!("is past its {count}")))?;
            let bytes = bytes(logged, arg).map_err(mismatch)?;
            capture.put(arg.offset, &bytes[..bytes.len().min(arg.size as usize)]);
        }
        Ok(capture)
    }

    /// What HIP writes to an implicit field, if the packet decides that. No log shows the field.
    pub fn derived(&self, arg: &Arg) -> Option<u64> {
        let field = arg.kind.hidden().filter(|&field| match field {
            Hidden::GridDims => self.has_dimensions,
            Hidden::DynamicLdsSize => false,
            _ => arg.kind.role() == Role::Geometry,
        })?;
        let launch = launch::Launch::new(self.geometry?, Vec::new());
        Some(implicit_value(field, &launch, &Services::default()))
    }
}

/// The argument's first bytes, perhaps with others after them. Else how it differs.
fn bytes(logged: &Logged, arg: &Arg) -> Result<Vec<u8>, String> {
    let has = format!("and the kernel has {} bytes of {}", arg.size, arg.kind.name());
    match (logged, &arg.kind) {
        // The runtime goes on to replace an image's address.
        (Logged::Pointer { .. }, ValueKind::Image) => Ok(Vec::new()),
        (Logged::Pointer { .. }, ValueKind::ByValue) => Err(format!("is a pointer, {has}")),
        (Logged::Pointer { address, .. }, _) => Ok(address.to_le_bytes().into()),
        (_, ValueKind::GlobalBuffer) => Err(format!("is a value, {has}")),
        (Logged::Sized { size, .. }, _) if *size != u64::from(arg.size) => {
            Err(format!("has {size} bytes, {has}"))
        }
        (Logged::Sized { bytes, .. }, _) => Ok(bytes.clone()),
        // Up to 5.7 it is the 8 bytes at the argument. Since then, other sizes are not printed.
        (Logged::Decimal(0), _) if !matches!(arg.size, 4 | 8) => Ok(Vec::new()),
        (Logged::Decimal(number), _) => Ok(number.to_le_bytes().into()),
        (Logged::Blank, _) => Ok(Vec::new()),
    }
}
