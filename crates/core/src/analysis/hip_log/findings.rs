//! What is wrong with a logged launch.

use alloc::{format, vec::Vec};
use core::ops::Range;

use super::{Launch, Log, Logged};
use crate::analysis::check::{Code, Finding};
use crate::analysis::dispatch::{Dispatch, Memory};
use crate::model::abi::ValueKind;
use crate::model::{Arg, Kernel};

impl Log {
    /// For the launch at this place in `launches`, worst first.
    pub fn findings(&self, launch: usize, kernel: &Kernel) -> Vec<Finding> {
        let launch = &self.launches[launch];
        let (capture, unknown) = (launch.capture(kernel).unwrap_or_default(), Memory::default());
        let memory = self.memory.get(&launch.process).unwrap_or(&unknown);
        let dispatch = Dispatch {
            time: launch.line,
            lookups: launch.lookups(kernel),
            ..Dispatch::new(kernel, &capture, memory)
        };
        let (own, other) = self.failures_of(launch);
        let mut found = dispatch.diagnose(own.as_slice()).findings;
        found.extend(other.map(|failure| failure.finding("")));
        found.extend(launch.incomplete(kernel));
        found.extend(self.unread_lines());
        found.sort_by_key(|finding| core::cmp::Reverse(finding.severity()));
        found
    }

    /// Names the lines that look like a launch's and cannot be read.
    pub fn unread_lines(&self) -> Option<Finding> {
        let numbers: Vec<_> = self.unread.iter().map(|line| format!("{line}")).collect();
        let lines = match self.unread_count {
            0 => return None,
            1 => format!("Line {}", numbers[0]),
            count if count == numbers.len() => format!("Lines {}", numbers.join(", ")),
            count => format!("Lines {} and {} more", numbers.join(", "), count - numbers.len()),
        };
        let message = format!(
            "{lines} of the log cannot be read as part of a launch, so values may be missing. \
             Lines get cut, wrapped or mixed with other output: have HIP write them to a file, \
             with AMD_LOG_LEVEL_FILE."
        );
        Some(Finding::new(Code::LogIncomplete, None, "Part of the log cannot be read", message))
    }
}

impl Launch {
    fn logged(&self, index: usize) -> Option<&Logged> {
        let place = self.args.binary_search_by_key(&index, |(index, _)| *index).ok()?;
        Some(&self.args[place].1)
    }

    /// The first argument passed by value that has no line. The runtime prints them all.
    fn lost(&self, kernel: &Kernel, from: usize) -> Option<usize> {
        let mut args = kernel.layout.explicit_args().enumerate().skip(from);
        let is_lost =
            |index, arg: &Arg| arg.kind == ValueKind::ByValue && self.logged(index).is_none();
        args.find(|(index, arg)| is_lost(*index, arg)).map(|(index, _)| index)
    }

    fn lookups(&self, kernel: &Kernel) -> Vec<(u32, Option<Range<u64>>)> {
        let whole_from =
            self.whole_from.filter(|&from| self.shows_args && self.lost(kernel, from).is_none());
        let lookup = |(index, arg): (usize, &Arg)| match self.logged(index) {
            _ if arg.kind != ValueKind::GlobalBuffer => None,
            Some(Logged::Pointer { allocation, .. }) => Some((arg.offset, allocation.clone())),
            // Older runtimes print no line for an address that they do not know.
            None if index >= whole_from? => Some((arg.offset, None)),
            _ => None,
        };
        let mut lookups: Vec<_> =
            kernel.layout.explicit_args().enumerate().filter_map(lookup).collect();
        lookups.sort_by_key(|(offset, _)| *offset);
        lookups
    }

    fn incomplete(&self, kernel: &Kernel) -> Option<Finding> {
        let line = self.line;
        let (title, message) = if self.is_tangled {
            let message = format!(
                "The arguments before line {line} are those of several launches, and the lines \
                 name no thread, so no value is shown. Launch from one thread, or give each \
                 process its own log with AMD_LOG_LEVEL_FILE."
            );
            ("Launches are mixed in the log", message)
        } else {
            let is_bare = !self.shows_args && kernel.layout.explicit_args().next().is_some();
            let index = self.lost(kernel, 0).or(is_bare.then_some(0))?;
            let message = format!(
                "The launch at line {line} has no line for Arg{index}. Run the program with \
                 AMD_LOG_LEVEL=5, and keep the lines before `ShaderName`."
            );
            ("The log lacks arguments", message)
        };
        Some(Finding::new(Code::LogIncomplete, None, title, message))
    }
}
