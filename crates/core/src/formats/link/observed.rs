//! What a log or a grid adds to captured bytes, which the bytes alone would not give again.

use alloc::{string::String, vec::Vec};

use super::wire::{WireReader, WireWriter};
use super::{Error, Side};
use crate::analysis::check::Finding;
use crate::analysis::decode::{Capture, Decoded, decode};
use crate::model::limits;

/// What the sender saw beside the bytes of a launch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Observed {
    /// The values that were worked out from a packet, each with its argument's index.
    derived: Vec<(usize, String)>,
    findings: Vec<Finding>,
}

impl Side {
    /// Makes it carry a launch, so that [`decoded`](Self::decoded) gives these values and findings.
    pub fn set_values(&mut self, capture: Capture, decoded: &Decoded) {
        let derived = decoded.fields.iter().filter(|field| field.is_derived);
        let derived: Vec<_> =
            derived.filter_map(|field| Some((field.arg, field.value.clone()?))).collect();
        let says_more = !derived.is_empty()
            || decode(&self.kernel, &capture, None).findings != decoded.findings;
        self.observed = says_more.then(|| Observed { derived, findings: decoded.findings.clone() });
        self.capture = Some(capture);
    }

    /// The launch that it carries, if any.
    pub fn decoded(&self) -> Option<Decoded> {
        let mut decoded = decode(&self.kernel, self.capture.as_ref()?, None);
        if let Some(Observed { derived, findings }) = &self.observed {
            for (arg, value) in derived {
                if let Some(field) = decoded.fields.get_mut(*arg) {
                    (field.value, field.is_derived) = (Some(value.clone()), true);
                }
            }
            decoded.findings.clone_from(findings);
        }
        Some(decoded)
    }
}

pub(super) fn write(observed: Option<&Observed>) -> Result<WireWriter, Error> {
    let mut body = WireWriter::default();
    let Some(Observed { derived, findings }) = observed else { return Ok(body) };
    body.number(derived.len() as u64);
    for (arg, value) in derived {
        body.number(*arg as u64);
        body.text(value)?;
    }
    findings.iter().try_for_each(|finding| body.finding(finding))?;
    Ok(body)
}

pub(super) fn read(body: &mut WireReader) -> Result<Observed, Error> {
    let mut observed = Observed::default();
    let count = body.number()?;
    limits::ARGUMENTS.check(count)?;
    for _ in 0..count {
        observed.derived.push((body.number()?, body.text()?));
    }
    while !body.is_empty() {
        limits::ARGUMENTS.check(observed.findings.len() as u64)?;
        observed.findings.push(body.finding()?);
    }
    Ok(observed)
}
