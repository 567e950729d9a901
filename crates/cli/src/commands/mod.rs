//! A public module for each subcommand, and private ones for parts of them.

pub mod check;
mod check_page;
pub mod completions;
pub mod confirm;
pub mod decode;
pub mod devices;
mod diagrams;
pub mod diff;
mod export;
mod field;
pub mod link;
pub mod list;
pub mod man;
pub mod pack;
pub mod plan;
pub mod run;
pub mod serve;
pub mod show;
pub mod trace;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

const INPUT_HELP: &str = "A code object, bundle, library, program, archive, wheel, package, folder, \
    file:// URI, assembly, saved JSON, link or trace; - for stdin";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ReportFormat {
    /// Grouped, worst first
    #[default]
    Text,
    /// Everything, for scripts
    Json,
    /// A review comment
    Markdown,
    /// A page to send, with diagrams, that opens from disk
    Html,
}

/// What `show` and `plan` print.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LayoutFormat {
    Text,
    Export(kernarg_render::export::Format),
    Metadata,
}

impl LayoutFormat {
    /// `--format`, with every export, and with `metadata` if the command has any.
    fn parser(has_metadata: bool) -> impl TypedValueParser<Value = Self> {
        let exports = kernarg_render::export::Format::ALL;
        let mut rows = vec![(Self::Text, "text", "A byte diagram and a table of fields")];
        rows.extend(exports.map(|format| (Self::Export(format), format.name(), format.about())));
        let about = "The raw metadata as YAML, and the decoded kernel descriptor";
        rows.extend(has_metadata.then_some((Self::Metadata, "metadata", about)));
        let values = rows.iter().map(|&(_, name, about)| PossibleValue::new(name).help(about));
        PossibleValuesParser::new(values).try_map(move |typed| {
            let row = rows.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(&typed));
            row.map(|&(format, ..)| format).ok_or("no such format")
        })
    }
}
