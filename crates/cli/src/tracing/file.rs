//! Writes a trace's records, and keeps the file within its size.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use kernarg_core::Source;
use kernarg_core::check::Severity;
use kernarg_core::trace::{HEADER, Kept, Record, Records};

use super::output_path;
use crate::failure::Failure;

pub struct TraceFile {
    pub path: PathBuf,
    file: File,
    pending: Vec<u8>,
    size: u64,
    most: u64,
    /// The size at which it is next thinned.
    threshold: u64,
    /// The launches that have got a finding, or been kept, since their record was written.
    spared: HashSet<u64>,
    /// Once a write has failed, nothing more is written.
    pub failure: Option<io::Error>,
}

impl TraceFile {
    pub fn create(wanted: &Path, most: u64) -> Result<Self, Failure> {
        let (path, file) = output_path::claim(wanted)
            .map_err(|error| Failure::of_input("cannot write the trace", error))?;
        let mut this = Self {
            path,
            file,
            pending: HEADER.into(),
            size: 0,
            most,
            threshold: most,
            spared: HashSet::new(),
            failure: None,
        };
        this.flush();
        Ok(this)
    }

    /// Keeps a record for the next flush, and says whether it is within the format's limits.
    pub fn write(&mut self, record: &Record) -> bool {
        if let Record::Verdict(launch, _) | Record::Kept(Kept { launch, .. }) = record {
            self.spared.insert(*launch);
        }
        record.write(&mut self.pending).is_ok()
    }

    pub fn flush(&mut self) {
        if self.failure.is_none() && !self.pending.is_empty() {
            self.size += self.pending.len() as u64;
            let written = self.file.write_all(&self.pending);
            self.failure = written
                .and_then(|()| if self.size > self.threshold { self.thin() } else { Ok(()) })
                .err();
        }
        self.pending.clear();
    }

    /// Drops the sound launches from all but the last half of the limit. The old file stands until
    /// the new one is whole.
    fn thin(&mut self) -> io::Result<()> {
        let draft = output_path::with_suffix(&self.path, &format!(".{}.tmp", std::process::id()));
        let file = output_path::create_private(&draft)?;
        let copied = self.copy_thinned(&file).and_then(|()| fs::rename(&draft, &self.path));
        copied.inspect_err(|_| drop(fs::remove_file(&draft)))?;
        self.size = file.metadata()?.len();
        (self.file, self.threshold) = (file, self.most.max(self.size + self.size / 2));
        Ok(())
    }

    fn copy_thinned(&self, to: &File) -> io::Result<()> {
        let source = kernarg_native::File::open(&self.path)?;
        let (mut records, mut out) = (Records::new(&source), BufWriter::with_capacity(1 << 20, to));
        let (mut are_faults, mut omitted) = (Vec::new(), BTreeMap::<usize, u64>::new());
        out.write_all(HEADER)?;
        loop {
            let is_late = records.position + self.most / 2 >= source.size();
            let Some(body) =
                records.next_body().map_err(|cause| io::Error::other(cause.to_string()))?
            else {
                break;
            };
            let dropped = match Record::read(body).map_err(io::Error::other)? {
                Record::Finding(finding, _) => {
                    are_faults.push(finding.severity() > Severity::Note);
                    None
                }
                Record::Launch(launch) => {
                    let is_faulty = launch.findings.iter().any(|&it| are_faults[it])
                        || self.spared.contains(&launch.number);
                    launch.kernel.filter(|_| !is_late && !is_faulty).map(|kernel| (kernel, 1))
                }
                Record::Omitted(kernel, count) => Some((kernel, count)),
                _ => None,
            };
            match dropped {
                Some((kernel, count)) => *omitted.entry(kernel).or_default() += count,
                None => [&(body.len() as u32).to_le_bytes(), body]
                    .into_iter()
                    .try_for_each(|bytes| out.write_all(bytes))?,
            }
        }
        let mut counts = Vec::new();
        omitted
            .into_iter()
            .try_for_each(|(kernel, count)| Record::Omitted(kernel, count).write(&mut counts))
            .map_err(io::Error::other)?;
        out.write_all(&counts)?;
        out.flush()
    }
}
