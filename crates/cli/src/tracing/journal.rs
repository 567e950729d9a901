//! What the traced processes share: the numbering of launches, kernels and findings, and the file.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use kernarg_core::check::{Code, Finding, Severity};
use kernarg_core::dispatch::is_runtimes_kernel;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;
use kernarg_core::trace::Record;

use super::file::TraceFile;
use super::keeper::Keeper;
use super::stacks::Symbols;

/// A kernel that was launched.
pub struct Launched {
    pub number: usize,
    pub side: Side,
    /// Whether `-k` takes it.
    pub is_kept: bool,
    pub is_checked: bool,
}

pub struct Journal {
    pub file: TraceFile,
    pub launches: u64,
    pub has_stopped: bool,
    pub symbols: Symbols,
    pub keeper: Option<Keeper>,
    stops: bool,
    wanted: Option<String>,
    kernels: HashMap<String, Vec<Rc<Launched>>>,
    kernel_count: usize,
    /// The latest, with their numbers. A loop repeats its findings word for word.
    findings: HashMap<Finding, usize>,
    finding_count: usize,
    /// The kinds of finding whose call stacks are written.
    with_stacks: HashSet<(usize, Code, Option<u32>)>,
    remarks: HashSet<String>,
}

impl Journal {
    pub fn new(
        file: TraceFile,
        wanted: Option<String>,
        stops: bool,
        keeper: Option<Keeper>,
    ) -> Self {
        let (symbols, kernels, findings, with_stacks, remarks) = Default::default();
        Self {
            file,
            launches: 0,
            has_stopped: false,
            symbols,
            keeper,
            stops,
            wanted,
            kernels,
            kernel_count: 0,
            findings,
            finding_count: 0,
            with_stacks,
            remarks,
        }
    }

    fn remark(&mut self, text: &str, is_gap: bool) {
        if self.remarks.insert(text.into()) {
            self.file.write(&Record::Remark(text.into(), is_gap));
        }
    }

    pub fn note(&mut self, text: &str) {
        self.remark(text, false);
    }

    /// Says why the trace is incomplete.
    pub fn gap(&mut self, reason: &str) {
        self.remark(reason, true);
    }

    /// Processes that launch the same build share its record.
    pub fn kernel(&mut self, side: Side) -> Option<Rc<Launched>> {
        let name = side.kernel.name.clone();
        let builds = self.kernels.entry(name.clone()).or_default();
        if let Some(known) = builds.iter().find(|known| known.side == side) {
            return Some(known.clone());
        }
        self.file.write(&Record::Kernel(side.clone().into())).then_some(())?;
        let is_kept = self
            .wanted
            .as_ref()
            .is_none_or(|it| name.contains(it) || Demangled::new(&name).to_string().contains(it));
        builds.push(Rc::new(Launched {
            number: self.kernel_count,
            side,
            is_kept,
            is_checked: is_kept && !is_runtimes_kernel(&name),
        }));
        self.kernel_count += 1;
        builds.last().cloned()
    }

    /// Writes a finding, unless it has just been written, and gives its number. `stacks` is asked
    /// only for the first of its kind.
    pub fn finding(
        &mut self,
        kernel: usize,
        finding: Finding,
        stacks: impl FnOnce(&mut Symbols) -> Vec<String>,
    ) -> Option<usize> {
        const REMEMBERED: usize = 4096;
        let is_fault = finding.severity() > Severity::Note;
        self.has_stopped |= self.stops
            && is_fault
            && !matches!(finding.code, Code::MemoryFault | Code::LaunchFailed);
        let is_first = is_fault
            && self.with_stacks.insert((
                kernel,
                finding.code,
                finding.bytes.as_ref().map(|it| it.start),
            ));
        if let Some(&number) = self.findings.get(&finding).filter(|_| !is_first) {
            return Some(number);
        }
        let stacks = if is_first { stacks(&mut self.symbols) } else { Vec::new() };
        self.file.write(&Record::Finding(finding.clone(), stacks)).then_some(())?;
        if self.findings.len() >= REMEMBERED {
            self.findings.clear();
        }
        self.findings.insert(finding, self.finding_count);
        self.finding_count += 1;
        Some(self.finding_count - 1)
    }

    pub fn finish(mut self) -> TraceFile {
        if let Some(name) = self.wanted.clone().filter(|_| self.launches > 0) {
            match self.kernels.values().flatten().any(|kernel| kernel.is_kept) {
                true => self.note(&format!(
                    "only the launches of kernels that match {name} were checked and kept"
                )),
                false => self.gap(&format!(
                    "none of the {} launches was of a kernel that matches {name}",
                    self.launches
                )),
            }
        }
        for note in self.keeper.take().iter().flat_map(Keeper::notes) {
            self.note(&note);
        }
        self.file.write(&Record::End);
        self.file.flush();
        self.file
    }
}
