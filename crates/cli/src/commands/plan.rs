//! `kernarg plan`.

use std::io::Write;

use kernarg_core::limits;
use kernarg_core::link::{Link, Side};
use kernarg_core::names::Demangled;
use kernarg_core::plan::{self, Implicit, Options, Plan};
use kernarg_core::text::integer;
use kernarg_render::{export, text};

use super::LayoutFormat as Format;
use crate::base::Base;
use crate::declarations::{Declarations, Lang};
use crate::failure::Failure;
use crate::output;

/// Lay out a signature as a compiler would, with the order that would save bytes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg plan '__global__ void k(char flag, float *out, int n)'
  kernarg plan @kernels.cl --lang opencl -k blur --implicit full
  kernarg plan 'define amdgpu_kernel void @k(<4 x i32>, i8)' --cov 4")]
pub struct Args {
    /// A declaration in C, HIP, OpenCL, Rust or LLVM IR; @FILE; or - for standard input
    signature: String,

    /// Whose vector types a C declaration means
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    lang: Lang,

    /// The code object version: 4, 5 or 6
    #[arg(long, value_name = "VERSION", default_value = "5")]
    #[arg(value_parser = version)]
    cov: u8,

    /// Add the implicit block, whole or cut to a size [default: none]
    #[arg(long, value_name = "full|BYTES", value_parser = implicit)]
    implicit: Option<Implicit>,

    /// The function to lay out [default: the last kernel]
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,

    /// What to print, as for `show`
    #[arg(long, default_value = "text", value_parser = Format::parser(false), ignore_case = true)]
    format: Format,

    #[command(flatten)]
    base: Base,
}

fn version(text: &str) -> Result<u8, &'static str> {
    let number = text.trim().trim_start_matches(['v', 'V']).parse().ok();
    number.filter(|version| (4..=6).contains(version)).ok_or("write 4, 5 or 6")
}

fn implicit(text: &str) -> Result<Implicit, String> {
    match text.trim().to_ascii_lowercase().as_str() {
        "full" => Ok(Implicit::Full),
        "none" => Ok(Implicit::Bytes(0)),
        _ => integer::within(text, 0, limits::SEGMENT_SIZE.max.into())
            .map(|size| Implicit::Bytes(size as u32))
            .map_err(|cause| format!("{cause}. Write full, or a number of bytes")),
    }
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let declarations = Declarations::read(&self.signature)?;
        let mut options = Options::new(self.lang.into(), self.cov, self.implicit);
        options.kernel = self.kernel.clone();
        let plan = plan::plan(&declarations.text, options)
            .map_err(|error| declarations.failure(&error))?;
        plan.notes.iter().for_each(|note| output::note(note, &[]));
        let mut out = anstream::stdout().lock();
        let written = out.write_all(self.spell(&plan).as_bytes());
        written.and_then(|()| out.flush()).map_err(Failure::Output)
    }

    fn spell(&self, plan: &Plan) -> String {
        let Format::Export(format) = self.format else {
            let page = text::of_kernel(&plan.kernel, &Demangled::new(&plan.kernel.name), &[]);
            return format!("{page}\n{}\n", kernarg_render::remarks::reordering_paragraph(plan));
        };
        if plan.reordering.is_some() {
            output::note(&kernarg_render::remarks::reordering(plan), &[]);
        }
        let link = Link::new(Side::new(plan.kernel.clone(), None));
        // Making a link may print a note on links, and only Markdown shows one.
        let url = (format == export::Format::Markdown).then(|| self.base.url(&link).ok()).flatten();
        export::of_kernel(format, &link.first, url.as_deref())
    }
}
