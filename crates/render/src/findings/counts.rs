//! How much was checked, and how much was found.

use std::collections::BTreeMap;

use kernarg_core::check::{Code, Severity};

use crate::plain::{count, thousands};

/// A kernel, and so a finding, counts once for each code object that has it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Counts {
    pub objects: usize,
    pub kernels: usize,
    /// Findings that were left out by their code.
    pub allowed: usize,
    pub by_code: BTreeMap<Code, usize>,
}

impl Counts {
    pub fn of(&self, severity: Severity) -> usize {
        self.codes(severity).map(|(_, count)| count).sum()
    }

    pub fn codes(&self, severity: Severity) -> impl Iterator<Item = (Code, usize)> {
        let all = self.by_code.iter().map(|(&code, &count)| (code, count));
        all.filter(move |(code, _)| code.severity() == severity)
    }

    pub fn sentence(&self) -> String {
        let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|severity| count(self.of(severity), severity.name()));
        let allowed = match self.allowed {
            0 => String::new(),
            allowed => format!(", {} allowed", thousands(allowed)),
        };
        let (kernels, objects) =
            (count(self.kernels, "kernel"), count(self.objects, "code object"));
        format!("{kernels} in {objects}: {errors}, {warnings}, {notes}{allowed}.")
    }
}
