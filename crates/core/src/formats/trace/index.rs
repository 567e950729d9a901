//! What is in a trace, and where. A launch's bytes stay in the file until they are asked for.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

use super::{HEADER, Launch, MAGIC, Record, Records};
use crate::analysis::check::{Code, Finding, Severity};
use crate::analysis::dispatch::is_runtimes_kernel;
use crate::binary::Source;
use crate::formats::SavedObject;
use crate::formats::link::{Error, Side};
use crate::model::limits;

/// An open trace.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trace {
    /// Those that were launched.
    pub kernels: Vec<TracedKernel>,
    /// The launches in the file, by number.
    pub rows: Vec<Row>,
    /// Each distinct finding, worst first.
    pub groups: Vec<Group>,
    /// What its reader should know.
    pub notes: Vec<String>,
    /// Why launches may be missing, or unchecked.
    pub gaps: Vec<String>,
    /// For each finding's record, its position, code and offset.
    findings: Vec<(u64, Code, Option<u32>)>,
    /// The findings that came after a launch's own record.
    verdicts: BTreeMap<u64, Vec<usize>>,
    /// The position of each piece's record.
    pub(super) pieces: Vec<u64>,
    /// By a launch's number, the position of the record of what is kept.
    pub(super) kept: BTreeMap<u64, u64>,
}

/// A kernel of a trace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TracedKernel {
    /// With its target.
    pub side: Side,
    /// Also counts those that are not in the file.
    pub launches: u64,
}

/// A launch in the file.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// From 1.
    pub number: u64,
    position: u64,
    /// A bit for each code that it has.
    codes: u64,
    kernel: Option<u32>,
}

/// The findings with one code at one offset of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Group {
    /// An index into [`Trace::kernels`].
    pub kernel: Option<usize>,
    /// The first of them.
    pub finding: Finding,
    /// The launch of that one, if it has any.
    pub launch: Option<u64>,
    /// How many there are.
    pub count: u64,
}

impl Row {
    /// An index into [`Trace::kernels`].
    pub fn kernel(&self) -> Option<usize> {
        self.kernel.map(|kernel| kernel as usize)
    }

    /// Those of its findings, worst first.
    pub fn codes(&self) -> impl Iterator<Item = Code> + use<> {
        let codes = self.codes;
        Code::all()
            .take_while(move |&code| codes >> code as u32 != 0)
            .filter(move |&code| codes >> code as u32 & 1 == 1)
    }

    /// Whether it has a warning or an error.
    pub fn is_faulty(&self) -> bool {
        self.codes().any(|code| code.severity() > Severity::Note)
    }
}

type Groups = BTreeMap<(Code, Option<usize>, Option<u32>), (usize, Option<u64>, u64)>;

const UNKNOWN_NUMBER: Error =
    Error::Malformed("a record names a kernel or a finding that is not there");

impl Trace {
    /// `None` if it is no trace. One that is cut or damaged opens up to its last whole record.
    pub fn open(source: &dyn Source) -> Result<Option<Self>, String> {
        let head = source
            .read(0, source.size().min(HEADER.len() as u64) as usize)
            .map_err(|cause| cause.to_string())?;
        match head.strip_prefix(MAGIC) {
            None => return Ok(None),
            Some(&[low, high]) if *head != *HEADER => {
                return Err(format!(
                    "this is a trace of version {}. Open it with a newer Kernarg",
                    u16::from_le_bytes([low, high])
                ));
            }
            Some(_) => {}
        }
        let (mut trace, mut groups, mut records) =
            (Self::default(), Groups::new(), Records::new(source));
        let end = loop {
            let position = records.position;
            let record = match records.next_body() {
                Ok(Some(body)) => Record::read(body),
                Ok(None) => break Some("it ends early: it was cut, is still being written, or its writer was killed or failed".into()),
                Err(cause) => Err(cause.into()),
            };
            match record.and_then(|record| trace.add(record, position, &mut groups)) {
                Ok(true) => break None,
                Ok(false) => {}
                Err(error) => {
                    let cause = if let Error::Malformed(cause) = error {
                        cause.into()
                    } else {
                        error.to_string()
                    };
                    break Some(format!("it cannot be read from byte {position} on: {cause}"));
                }
            }
        };
        trace.gaps.extend(end);
        trace.rows.sort_by_key(|row| row.number);
        trace.add_verdicts(&mut groups);
        for ((_, kernel, _), (first, launch, count)) in groups {
            trace.groups.push(Group {
                kernel,
                finding: trace.finding(source, first)?.0,
                launch,
                count,
            });
        }
        trace
            .groups
            .sort_by_key(|group| (core::cmp::Reverse(group.finding.severity()), group.launch));
        Ok(Some(trace))
    }

    /// Whether that was the end.
    fn add(&mut self, record: Record, position: u64, groups: &mut Groups) -> Result<bool, Error> {
        let check = |findings: &[usize]| {
            findings.iter().all(|&it| it < self.findings.len()).then_some(()).ok_or(UNKNOWN_NUMBER)
        };
        match record {
            Record::Kernel(side) => {
                limits::TRACE_KINDS.check(self.kernels.len() as u64 + 1)?;
                self.kernels.push(TracedKernel { side: *side, launches: 0 });
            }
            Record::Finding(finding, _) => {
                limits::TRACE_LAUNCHES.check(self.findings.len() as u64 + 1)?;
                self.findings.push((
                    position,
                    finding.code,
                    finding.bytes.map(|bytes| bytes.start),
                ));
            }
            Record::Launch(launch) => {
                check(&launch.findings)?;
                limits::TRACE_LAUNCHES.check(self.rows.len() as u64 + 1)?;
                limits::TRACE_KINDS.check(groups.len() as u64)?;
                if let Some(kernel) = launch.kernel {
                    self.kernels.get_mut(kernel).ok_or(UNKNOWN_NUMBER)?.launches += 1;
                }
                let codes =
                    self.count(&launch.findings, launch.kernel, Some(launch.number), groups);
                self.rows.push(Row {
                    number: launch.number,
                    position,
                    codes,
                    kernel: launch.kernel.map(|it| it as u32),
                });
            }
            Record::Verdict(launch, findings) => {
                check(&findings)?;
                limits::TRACE_KINDS.check(self.verdicts.len() as u64 + 1)?;
                self.verdicts.entry(launch).or_default().extend(findings);
            }
            Record::Remark(text, is_gap) => {
                let list = if is_gap { &mut self.gaps } else { &mut self.notes };
                limits::TRACE_KINDS.check(list.len() as u64 + 1)?;
                list.push(text);
            }
            Record::Omitted(kernel, count) => {
                let launches = &mut self.kernels.get_mut(kernel).ok_or(UNKNOWN_NUMBER)?.launches;
                *launches = launches.saturating_add(count).min(u64::MAX >> 24);
            }
            Record::Piece(_) => {
                limits::TRACE_LAUNCHES.check(self.pieces.len() as u64 + 1)?;
                self.pieces.push(position);
            }
            Record::Kept(kept) => {
                limits::TRACE_KEPT_LAUNCHES.check(self.kept.len() as u64 + 1)?;
                self.kept.insert(kept.launch, position);
            }
            Record::End => return Ok(true),
            Record::Unknown => {
                const NOTE: &str = "a newer Kernarg wrote records that were passed over";
                self.notes
                    .extend(self.notes.last().is_none_or(|last| last != NOTE).then(|| NOTE.into()));
            }
        }
        Ok(false)
    }

    /// Gives their codes.
    fn count(
        &self,
        findings: &[usize],
        kernel: Option<usize>,
        launch: Option<u64>,
        groups: &mut Groups,
    ) -> u64 {
        findings.iter().fold(0, |codes, &finding| {
            let (_, code, offset) = self.findings[finding];
            groups.entry((code, kernel, offset)).or_insert((finding, launch, 0)).2 += 1;
            codes | 1 << code as u32
        })
    }

    fn add_verdicts(&mut self, groups: &mut Groups) {
        for (number, findings) in self.verdicts.clone() {
            let place = self.place_of(number);
            let kernel = place.and_then(|place| self.rows[place].kernel());
            let codes = self.count(&findings, kernel, place.map(|_| number), groups);
            place.into_iter().for_each(|place| self.rows[place].codes |= codes);
        }
    }

    /// The place in `rows` of the launch with this number.
    pub fn place_of(&self, number: u64) -> Option<usize> {
        self.rows.binary_search_by_key(&number, |row| row.number).ok()
    }

    /// Among those that `is_wanted`: the first with the worst finding, else the last that is not the
    /// runtime's own, else the last.
    pub fn default_row(&self, is_wanted: impl Fn(&Row) -> bool) -> Option<&Row> {
        let faulty = self.groups.iter().filter(|group| group.finding.severity() > Severity::Note);
        let is_own = |row: &&Row| {
            row.kernel().is_some_and(|it| !is_runtimes_kernel(&self.kernels[it].side.kernel.name))
        };
        let wanted = || self.rows.iter().rev().filter(|row| row.kernel.is_some() && is_wanted(row));
        (faulty
            .filter_map(|group| Some(&self.rows[self.place_of(group.launch?)?]))
            .find(|row| row.kernel.is_some() && is_wanted(row)))
        .or_else(|| wanted().find(is_own))
        .or_else(|| wanted().next())
    }

    pub(super) fn read<T>(
        source: &dyn Source,
        position: u64,
        take: impl FnOnce(Record) -> Option<T>,
    ) -> Result<T, String> {
        let mut records = Records::new(source);
        (records.position, records.stride) = (position, 1024);
        let body = records.next_body().map_err(|cause| cause.to_string())?;
        body.and_then(|body| take(Record::read(body).ok()?))
            .ok_or_else(|| "it changed while it was being read".into())
    }

    fn finding(
        &self,
        source: &dyn Source,
        number: usize,
    ) -> Result<(Finding, Vec<String>), String> {
        let position = self.findings.get(number).map_or(u64::MAX, |it| it.0);
        Self::read(source, position, |record| {
            if let Record::Finding(finding, stacks) = record {
                Some((finding, stacks))
            } else {
                None
            }
        })
    }

    /// `source` is the one that it was opened from.
    pub fn launch(&self, source: &dyn Source, row: &Row) -> Result<Launch, String> {
        let (own, mut launch) = Self::read(source, row.position, |record| match record {
            Record::Launch(record) if record.kernel == row.kernel() => {
                Some((record.findings.clone(), Launch::new(record)))
            }
            _ => None,
        })?;
        for &number in self
            .verdicts
            .get(&row.number)
            .into_iter()
            .flatten()
            .chain(&own)
            .take(limits::ARGUMENTS.max as usize)
        {
            let (finding, stacks) = self.finding(source, number)?;
            launch.findings.push(finding);
            if stacks.len() > launch.stacks.len() {
                launch.stacks = stacks;
            }
        }
        launch.findings.sort_by_key(|finding| core::cmp::Reverse(finding.severity()));
        Ok(launch)
    }

    /// Its groups, and an error for each reason why it gives no verdict on the whole run.
    pub fn verdict(&self) -> Vec<Group> {
        let gap = |gap: &String| {
            Finding::new(
                Code::Unreadable,
                None,
                "The trace is incomplete",
                format!("Not every launch was checked, since {gap}."),
            )
        };
        let gaps = self.gaps.iter().map(|it| Group {
            kernel: None,
            finding: gap(it),
            launch: None,
            count: 1,
        });
        gaps.chain(self.groups.iter().cloned()).collect()
    }

    /// The indices of its kernels, with those of one target together, as `objects` gives them.
    pub fn kernels_by_target(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.kernels.len()).collect();
        order.sort_by_key(|&kernel| &self.kernels[kernel].side.target);
        order
    }

    pub(crate) fn objects(&self) -> Vec<SavedObject> {
        let sides: Vec<_> =
            self.kernels_by_target().into_iter().map(|kernel| &self.kernels[kernel].side).collect();
        let object = |(index, sides): (usize, &[&Side])| SavedObject {
            index,
            info: sides[0].info(),
            problem: None,
            kernels: sides.iter().map(|side| side.kernel.clone()).collect(),
        };
        sides.chunk_by(|a, b| a.info() == b.info()).enumerate().map(object).collect()
    }
}
