//! `--host`: the host code that was given, and what to draw of its comparisons.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kernarg_core::host::{self, HostCode, HostComparison, Options};
use kernarg_core::signature::Error;
use kernarg_core::{Kernel, Layout, Source, Type};
use kernarg_native::{File, IncludePath};
use kernarg_render::plain::count;

use crate::declarations::{Declarations, Lang};
use crate::failure::Failure;
use crate::selection::trimmed;

const MOST_SHOWN: usize = 4;

#[derive(clap::Args)]
#[command(next_help_heading = "Host code")]
pub struct HostArgs {
    /// The kernel's host code: a signature, a struct, or a whole launcher in C, C++,
    /// HIP, Rust or Python. @FILE reads such a file, or an object, library or program with debug info
    #[arg(long, value_name = "TEXT|@FILE")]
    host: Option<String>,
    /// The struct, kernelParams array or function to take, where the host code has several
    #[arg(long, value_name = "NAME", requires = "host", value_parser = trimmed)]
    host_type: Option<String>,
    /// A folder with headers that the host code includes
    #[arg(short = 'I', value_name = "DIR", requires = "host")]
    include: Vec<PathBuf>,
    /// A macro that the host code is built with
    #[arg(short = 'D', value_name = "NAME[=VALUE]", requires = "host")]
    define: Vec<String>,
    /// Whose vector types the host code means
    #[arg(long, value_enum, default_value_t, ignore_case = true, requires = "host")]
    lang: Lang,
}

pub struct Host {
    pub declarations: Declarations,
    pub code: HostCode,
}

impl HostArgs {
    pub fn read(&self) -> Result<Option<Host>, Failure> {
        let Some(argument) = &self.host else { return Ok(None) };
        let mut options = Options::from(kernarg_core::signature::Lang::from(self.lang));
        options.defines.clone_from(&self.define);
        options.host_type.clone_from(&self.host_type);
        Host::read(argument, &options, &IncludePath(self.include.clone())).map(Some)
    }
}

impl Host {
    /// `argument` is text, `@FILE` or `-`.
    pub fn read(argument: &str, options: &Options, include: &IncludePath) -> Result<Self, Failure> {
        let path = argument.strip_prefix('@').filter(|path| *path != "-").unwrap_or_default();
        if let Some(file) = binary(path) {
            return Self::new(Declarations::unwritten(path), HostCode::of_binary(&file, options));
        }
        Self::of_source(path, Declarations::read(argument)?, options, include)
    }

    /// Text as it stands, whatever it starts with.
    pub fn of_text(text: &str, options: &Options, include: &IncludePath) -> Result<Self, Failure> {
        Self::of_source(
            "",
            Declarations::of_bytes(Declarations::TEXT, text.as_bytes())?,
            options,
            include,
        )
    }

    /// A struct that a running program has laid out.
    pub fn of_record(name: &str, record: &Type) -> Result<Self, Failure> {
        Self::new(Declarations::unwritten(name), HostCode::of_record(name, record))
    }

    fn of_source(
        path: &str,
        declarations: Declarations,
        options: &Options,
        include: &IncludePath,
    ) -> Result<Self, Failure> {
        let code = HostCode::of_source(path, &declarations.text, options, include);
        Self::new(declarations, code)
    }

    fn new(declarations: Declarations, code: Result<HostCode, Error>) -> Result<Self, Failure> {
        Ok(Self { code: code.map_err(|error| declarations.failure(&error))?, declarations })
    }

    /// As [`HostCode::compare`].
    pub fn compare(&self, kernel: &Kernel) -> Result<HostComparison, Failure> {
        self.code.compare(kernel).map_err(|error| self.declarations.failure(&error))
    }

    /// What it sends to `kernel`, for the names and types. Those of code that disagrees would mislead.
    pub fn agreeing_with(&self, kernel: &Kernel) -> Result<Layout, Failure> {
        let comparison = self.compare(kernel)?;
        let sent = comparison.host.sent.layout;
        match comparison.first_difference {
            Some(offset) if offset < sent.size() => {
                let cause = "it does not agree with the kernel. `kernarg check --host` draws both";
                let details = comparison.findings.into_iter().map(|finding| finding.message);
                Err(Failure::of_input(&self.declarations.name, cause).with_details(details))
            }
            _ => Ok(sent),
        }
    }
}

fn binary(path: &str) -> Option<File> {
    let file = Path::new(path).is_file().then(|| File::open(path))?.ok()?;
    host::is_binary(&file.read(0, file.size().min(8) as usize).ok()?).then_some(file)
}

/// The diagrams of the comparisons with the kernels of one input.
#[derive(Default)]
pub struct Drawings {
    seen: HashSet<(String, Layout)>,
    /// The first few that differ from the host code, then the first few that take its names.
    shown: [Vec<String>; 2],
}

impl Drawings {
    pub fn add(&mut self, kernel: &Kernel, name: &str, comparison: &HostComparison) {
        if comparison.first_difference.is_none() && comparison.labelled.is_none() {
            return;
        }
        // Targets differ in their preload and implicit fields, which host code does not see.
        let mut explicit = Layout::default();
        explicit.args.extend(kernel.layout.explicit_args().cloned());
        let shown = &mut self.shown[usize::from(comparison.first_difference.is_none())];
        if self.seen.insert((kernel.name.clone(), explicit)) && shown.len() < MOST_SHOWN {
            shown.extend(kernarg_render::host::diagrams(comparison, kernel, name));
        }
    }

    /// With ANSI colours.
    pub fn text(&self) -> Option<String> {
        let mut blocks: Vec<_> = self.shown.iter().flatten().take(MOST_SHOWN).cloned().collect();
        let rest = self.seen.len() - blocks.len();
        blocks.extend(
            (rest > 0).then(|| format!("Checked but not drawn: {}.\n", count(rest, "more kernel"))),
        );
        (!blocks.is_empty()).then(|| blocks.join("\n") + "\n")
    }

    pub fn markdown(&self) -> Option<String> {
        let text = anstream::adapter::strip_str(&self.text()?).to_string();
        let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        Some(format!("{fence}text\n{}\n{fence}\n\n", text.trim_end()))
    }
}
