//! One module for each subcommand.

pub mod check;
pub mod completions;
pub mod confirm;
pub mod decode;
pub mod devices;
pub mod diff;
mod export;
mod field;
pub mod link;
pub mod list;
pub mod man;
pub mod pack;
pub mod plan;
pub mod run;
pub mod show;

const INPUT_HELP: &str = "A code object, bundle, library, program, archive, wheel, folder, \
    file:// URI, assembly, saved JSON or link; - for stdin";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ReportFormat {
    /// Grouped, worst first
    #[default]
    Text,
    /// Everything, for scripts
    Json,
    /// A review comment
    Markdown,
}
