//! What is wrong with a logged launch.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use super::{Fault, Launch, Log, Logged};
use crate::abi::ValueKind;
use crate::check::{Code, Finding};
use crate::{Arg, Kernel, fault};

/// A pointer argument, as the log shows it.
struct Pointer {
    name: String,
    bytes: Range<u32>,
    target: Target,
}

enum Target {
    Allocated(u64, Range<u64>),
    Null,
    Stray(u64),
    /// Older runtimes print no line for an address that they do not know.
    Unlogged,
}

impl Log {
    /// For the launch at this place in `launches`, worst first.
    pub fn findings(&self, launch: usize, kernel: &Kernel) -> Vec<Finding> {
        let launch = &self.launches[launch];
        let pointers = launch.pointers(kernel);
        let fault = self.fault.as_ref().filter(|fault| fault.line > launch.line);
        let mut found = Vec::from_iter(fault.map(|fault| fault.finding(launch, &pointers)));
        found.extend(pointers.iter().filter_map(Pointer::finding));
        found.extend(launch.incomplete(kernel));
        found.extend(self.unread_lines());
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

    fn pointers(&self, kernel: &Kernel) -> Vec<Pointer> {
        let whole_from =
            self.whole_from.filter(|&from| self.shows_args && self.lost(kernel, from).is_none());
        let pointer = |(index, arg): (usize, &Arg)| {
            let target = match self.logged(index) {
                _ if arg.kind != ValueKind::GlobalBuffer => return None,
                Some(Logged::Pointer { address: 0, .. }) => Target::Null,
                Some(Logged::Pointer { address, allocation }) => match allocation {
                    Some(allocation) => Target::Allocated(*address, allocation.clone()),
                    None => Target::Stray(*address),
                },
                None if index >= whole_from? => Target::Unlogged,
                _ => return None,
            };
            let name = match &arg.name {
                Some(name) => format!("argument {index} ({name})"),
                None => format!("argument {index}"),
            };
            Some(Pointer { name, bytes: arg.offset..arg.end(), target })
        };
        kernel.layout.explicit_args().enumerate().filter_map(pointer).collect()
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
                 AMD_LOG_LEVEL=4, and keep the lines before `ShaderName`."
            );
            ("The log lacks arguments", message)
        };
        Some(Finding::new(Code::LogIncomplete, None, title, message))
    }
}

impl Pointer {
    /// What is wrong with it, as a predicate.
    fn flaw(&self) -> Option<&'static str> {
        match &self.target {
            // A pointer to a buffer's end is common, as the end of a range.
            Target::Allocated(at, within) if (within.start..=within.end).contains(at) => None,
            Target::Null => Some("is null"),
            Target::Allocated(..) | Target::Stray(_) => Some("is outside any allocation"),
            Target::Unlogged => Some("is null or outside any allocation"),
        }
    }

    fn finding(&self) -> Option<Finding> {
        const STRAY: &str = "If the kernel follows it, it faults, unless the memory came from \
            elsewhere than HIP. Check that it is not freed, or a host address.";
        let (name, flaw) = (&self.name, self.flaw()?);
        let (code, message) = match self.target {
            Target::Null => {
                let advice = "If the kernel follows it, it faults. Check that it was allocated.";
                (Code::NullPointer, format!("The log gives 0 for {name}. {advice}"))
            }
            Target::Unlogged => {
                let cause = "this runtime prints none for an address that it does not know";
                (Code::StrayPointer, format!("The log has no line for {name}: {cause}. {STRAY}"))
            }
            Target::Allocated(at, _) | Target::Stray(at) => {
                (Code::StrayPointer, format!("HIP has no buffer at {at:#x}, in {name}. {STRAY}"))
            }
        };
        Some(Finding::new(
            code,
            Some(self.bytes.clone()),
            format!("A{} {flaw}", &name[1..]),
            message,
        ))
    }

    fn may_reach(&self, address: u64) -> bool {
        match self.target {
            Target::Null => fault::is_in_reach(address, 0),
            Target::Allocated(at, _) | Target::Stray(at) => fault::is_in_reach(address, at),
            Target::Unlogged => true,
        }
    }
}

impl Fault {
    fn finding(&self, launch: &Launch, pointers: &[Pointer]) -> Finding {
        let Self { address, line, .. } = *self;
        let reaching = pointers.iter().filter(|pointer| pointer.may_reach(address));
        let mut suspects: Vec<_> =
            reaching.filter_map(|it| Some(format!("{} {}", it.name, it.flaw()?))).collect();
        let mut buffers = Vec::new();
        for Pointer { name, target, .. } in pointers {
            if let Target::Allocated(at, within) = target {
                // Arguments that share an allocation, as under PyTorch, go by their own addresses.
                let place = buffers.partition_point(|(gap, _)| *gap <= at.abs_diff(address));
                buffers.insert(place, (at.abs_diff(address), (name.clone(), within.clone())));
            }
        }
        suspects.extend(fault::nearest(address, buffers.into_iter().map(|it| it.1).collect()));
        if suspects.is_empty() {
            suspects.push("the log shows no buffer".into());
        }
        let doubt = match &self.kernel {
            Some(name) if launch.is_named(name) => "The runtime blames this kernel.".into(),
            Some(name) => format!("The runtime blames another kernel: {name}."),
            None => "Launches do not wait, so another may be the cause. With \
                AMD_SERIALIZE_KERNEL=3 it is the last."
                .into(),
        };
        let message = format!(
            "Line {line} reports a fault at {address:#x}. In this launch, {}. {doubt}",
            suspects.join("; ")
        );
        Finding::new(Code::MemoryFault, None, "The log ends in a memory fault", message)
    }
}
