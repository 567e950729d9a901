//! Answers the page's questions about a trace, whose launches stay in the file.

use kernarg_core::trace::{Row, Trace};

use super::files::Input;
use super::protocol::{LaunchPage, LaunchQuery, Report, WithFindings};

pub struct Launches {
    input: &'static Input,
    trace: &'static Trace,
    /// For each of the trace's kernels, its number in the page's list.
    listed: Vec<usize>,
}

impl Launches {
    pub fn new(input: &'static Input) -> Option<Self> {
        let trace = input.trace()?;
        let mut listed = vec![0; trace.kernels.len()];
        trace
            .kernels_by_target()
            .into_iter()
            .enumerate()
            .for_each(|(place, kernel)| listed[kernel] = place);
        Some(Self { input, trace, listed })
    }

    fn kernel_of(&self, row: &Row) -> Option<usize> {
        Some(self.listed[row.kernel()?])
    }

    pub fn summary(&self) -> Report {
        let mut groups = self.trace.groups.clone();
        groups
            .iter_mut()
            .for_each(|group| group.kernel = group.kernel.map(|kernel| self.listed[kernel]));
        Report::Trace(groups)
    }

    pub fn page(&self, query: LaunchQuery) -> Report {
        let is_wanted = |row: &&Row| {
            query.kernel.is_none_or(|kernel| self.kernel_of(row) == Some(kernel))
                && match query.findings {
                    WithFindings::AnyOrNone => true,
                    WithFindings::Faults => row.is_faulty(),
                    WithFindings::Only(code) => row.codes().any(|own| own == code),
                }
        };
        let mut page = LaunchPage { query, ..LaunchPage::default() };
        for row in self.trace.rows.iter().filter(is_wanted) {
            if page.matches >= query.start && page.rows.len() < LaunchQuery::PAGE {
                page.rows.push((row.number, self.kernel_of(row), row.codes().next()));
            }
            page.matches += 1;
        }
        Report::Launches(page)
    }

    pub fn numbered(&self, number: u64) -> Option<Report> {
        self.read(&self.trace.rows[self.trace.place_of(number)?], None)
    }

    pub fn of_most_interest(&self, kernel: Option<usize>) -> Option<Report> {
        self.read(
            self.trace.default_row(|row| kernel.is_none() || self.kernel_of(row) == kernel)?,
            kernel,
        )
    }

    fn read(&self, row: &Row, asked_for: Option<usize>) -> Option<Report> {
        Some(self.input.launch(row).map_or_else(
            |error| Report::Died(error.to_string()),
            |mut launch| {
                launch.kernel = self.kernel_of(row);
                Report::Launch(launch, asked_for)
            },
        ))
    }
}
