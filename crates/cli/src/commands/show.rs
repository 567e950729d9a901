//! `kernarg show`.

use std::io::Write;
use std::path::PathBuf;

use kernarg_core::Selection;
use kernarg_core::input::{Detail, Examined, Kernels, Names, Object, RawMetadata, Typed};
use kernarg_render::export::Format::{Html, Json, Markdown};
use kernarg_render::{json, metadata, plain};

use super::{LayoutFormat as Format, diagrams, export};
use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::selection::{Projection, SelectionArgs};

/// Draw every byte of each kernel's kernarg segment
///
/// Kernels with the same name and layout are drawn once. Past 20 diagrams, they are listed instead.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg show kernel.hsaco
  kernarg show libfoo.so -k scan --target gfx90a
  kernarg show libfoo.so --format json > layouts.json
  kernarg show kernel.hsaco --format c > kernarg.h
  llvm-readelf --notes kernel.hsaco | kernarg show -")]
pub struct Args {
    #[arg(help = super::INPUT_HELP)]
    input: PathBuf,

    /// What to print
    #[arg(long, default_value = "text", value_parser = Format::parser(true), ignore_case = true)]
    format: Format,

    /// Add the bytes that the code loads to --format json, which takes reading the code
    #[arg(long)]
    loads: bool,

    #[command(flatten)]
    projection: Projection,

    #[command(flatten)]
    base: Base,

    #[command(flatten)]
    selection: SelectionArgs,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let mut input = Input::open(&self.input)?;
        input.view_as = self.projection.abi();
        let selection = self.selection.get();
        match self.format {
            Format::Text => diagrams::print(&input, &selection),
            Format::Export(Json) if self.loads => print_json::<Examined>(&input, &selection),
            Format::Export(Json) => print_json::<Typed>(&input, &selection),
            Format::Export(Markdown) => export::markdown(&input, &selection, &self.base),
            Format::Export(Html) => export::html(&input, &selection),
            Format::Export(format) => match format.source_file() {
                Some(file) => export::source(&input, &selection, file),
                None => export::one_kernel(&input, &selection, format),
            },
            Format::Metadata => print_metadata(&input, &selection),
        }
    }
}

fn print_json<K: Detail>(input: &Input, selection: &Selection) -> Result<(), Failure> {
    let mut writer = json::Writer::new(output::stdout());
    let line = |kernels: Kernels<K>, _: &dyn Names| json::Line::all(kernels);
    input.print_digested(selection, line, |Object { index, info, problem, kernels, .. }| {
        writer.object_of_lines(index, &info, problem.as_ref(), kernels)
    })?;
    writer.finish().and_then(|mut out| out.flush()).map_err(Failure::Output)
}

fn print_metadata(input: &Input, selection: &Selection) -> Result<(), Failure> {
    let mut out = output::stdout();
    let text = |all: Kernels<RawMetadata>, _: &dyn Names| all.map(|it| metadata::of_kernel(&it));
    input.print_digested(selection, text, |object| {
        let heading =
            format!("# Code object {}, {}", object.index, plain::safe(object.info.target_name()));
        object.kernels.iter().try_for_each(|text| write!(out, "{heading}\n{text}"))
    })?;
    out.flush().map_err(Failure::Output)
}
