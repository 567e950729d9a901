//! How much was checked, and how much was found.

use alloc::collections::BTreeMap;

use super::{Code, Severity};

/// A kernel, and so a finding, counts once for each code object that has it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Code objects, with those that could not be read.
    pub objects: usize,
    /// Kernels that were checked.
    pub kernels: usize,
    /// Findings that were left out by their code.
    pub allowed: usize,
    /// The other findings.
    pub by_code: BTreeMap<Code, usize>,
    /// For each check that [could not run](super::not_run), on how many kernels.
    pub not_run: BTreeMap<Code, usize>,
}

impl Counts {
    /// How many findings have this severity.
    pub fn of(&self, severity: Severity) -> usize {
        self.codes(severity).map(|(_, count)| count).sum()
    }

    /// Each code of this severity that was found, and how often.
    pub fn codes(&self, severity: Severity) -> impl Iterator<Item = (Code, usize)> {
        let all = self.by_code.iter().map(|(&code, &count)| (code, count));
        all.filter(move |(code, _)| code.severity() == severity)
    }

    /// The severity of the worst finding.
    pub fn worst(&self) -> Option<Severity> {
        self.by_code.keys().map(|code| code.severity()).max()
    }
}
