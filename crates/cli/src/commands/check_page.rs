//! The kernels that `check --format html` draws after its report.

use std::collections::HashSet;
use std::hash::BuildHasher;

use kernarg_core::check::Severity;
use kernarg_core::input::Outcome;
use kernarg_core::link::Side;
use kernarg_render::export::html;

/// Each kernel with a warning, an error or host code, once for each input that has it.
#[derive(Default)]
pub struct Page {
    /// A hash of the name and arguments of each that was met in the current input.
    met: HashSet<u64>,
    /// How many were met in all inputs.
    count: usize,
    sections: String,
}

impl Page {
    /// A namesake in another input may be another kernel, with other faults.
    pub fn start_input(&mut self) {
        self.met.clear();
    }

    pub fn add(&mut self, outcome: &Outcome) {
        let (subject, host) = match outcome {
            Outcome::Finding(_, finding) if finding.severity() == Severity::Note => return,
            Outcome::Finding(subject, _) => (subject, None),
            Outcome::Compared(subject, _, comparison) => (subject, Some(&comparison.host)),
        };
        let Some(kernel) = subject.details else { return };
        let is_new =
            self.met.insert(self.met.hasher().hash_one((&kernel.name, &kernel.layout.args)));
        self.count += usize::from(is_new);
        if is_new && self.count <= html::MOST_DRAWN {
            let mut side = Side::new(kernel.clone(), subject.target.map(String::from));
            side.host = host.cloned();
            self.sections += &html::of_kernel(&side, None);
        }
    }

    /// `report` is Markdown.
    pub fn finish(self, report: &str) -> String {
        let report = html::of_markdown(&format!("### Findings\n\n{report}"));
        html::page("Kernarg findings", &(report + &self.sections + &html::undrawn(self.count)))
    }
}
