//! What a link holds about a confirmation on a device.

use alloc::vec::Vec;

use super::wire::{Reader, Writer};
use super::{Error, Side};
use crate::Layout;
use crate::confirm::{Report, Verdict};

/// Each is written as its place here.
const VERDICTS: [Verdict; 3] = [Verdict::Unchecked, Verdict::Confirmed, Verdict::Failed];

pub fn write(side: &Side) -> Result<Writer, Error> {
    let mut body = Writer::default();
    let Some(report) = side.report() else { return Ok(body) };
    body.text(&report.device)?;
    body.text(&report.runtime)?;
    body.number(report.confirmed);
    for verdict in &report.fields {
        body.number(VERDICTS.iter().take_while(|&known| known != verdict).count() as u64);
    }
    Ok(body)
}

pub fn read(body: &mut Reader, layout: &Layout) -> Result<Report, Error> {
    const UNKNOWN: Error = Error::Malformed("a device report has an unknown verdict");
    let (device, runtime) = (body.text()?, body.text()?);
    let confirmed = *[false, true].get(body.number::<usize>()?).ok_or(UNKNOWN)?;
    let verdict = |_| VERDICTS.get(body.number::<usize>()?).copied().ok_or(UNKNOWN);
    let fields = layout.args.iter().map(verdict).collect::<Result<Vec<_>, _>>()?;
    Ok(Report::new(device, runtime, confirmed, fields))
}
