//! One kernel as a file to keep or paste. `docs/exports.md` describes each format.

mod picture;
mod review;
pub mod source;

use kernarg_core::decode::Decoded;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;

pub use picture::standalone_comparison;

use crate::diagram::Diagram;
use crate::{describe, json, plain};
use source::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Markdown,
    Svg,
    Json,
    C,
    Rust,
    Python,
}

impl Format {
    pub const ALL: [Self; 6] =
        [Self::Markdown, Self::Svg, Self::Json, Self::C, Self::Rust, Self::Python];

    pub fn title(self) -> &'static str {
        match self {
            Self::Markdown => "Markdown",
            Self::Svg => "SVG",
            Self::Json => "JSON",
            Self::C => "C struct",
            Self::Rust => "Rust struct",
            Self::Python => "Python ctypes",
        }
    }

    /// `rms_norm_kernarg.h`: a name that any file system takes, and Python can import.
    pub fn file_name(self, side: &Side) -> String {
        let extension = match self {
            Self::Markdown => "md",
            Self::Svg => "svg",
            Self::Json => "json",
            Self::C => "h",
            Self::Rust => "rs",
            Self::Python => "py",
        };
        format!("{}.{extension}", source::stem(&Demangled::new(&side.kernel.name)))
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Markdown => "text/markdown",
            Self::Svg => "image/svg+xml",
            Self::Json => "application/json",
            Self::C | Self::Rust | Self::Python => "text/plain",
        }
    }
}

/// A whole file. Only Markdown shows `url`, the kernel's link.
pub fn of_kernel(format: Format, side: &Side, url: Option<&str>) -> String {
    with_values(format, side, url, crate::values::of_side(side).as_ref())
}

/// Markdown and SVG show `values`, and the findings that come with them.
pub fn with_values(
    format: Format,
    side: &Side,
    url: Option<&str>,
    values: Option<&Decoded>,
) -> String {
    let in_language = |language| {
        let name = Demangled::new(&side.kernel.name);
        source::File::new(language).add(&side.kernel, &name, side.target.as_deref()).text
    };
    match format {
        Format::Markdown => review::comment(side, url, values),
        Format::Svg => picture::standalone(side, values),
        Format::Json => json::of_kernel(0, &side.info(), &side.kernel),
        Format::C => in_language(Language::C),
        Format::Rust => in_language(Language::Rust),
        Format::Python => in_language(Language::Python),
    }
}

/// `Code object v5 for gfx942`.
fn origin(version: Option<u8>, target: Option<&str>) -> String {
    let target = target.map(|target| format!(" for {}", plain::fit(target, 48)));
    format!("Code object {}{}", describe::version(version), target.unwrap_or_default())
}

fn remarks(diagram: &Diagram) -> Vec<String> {
    let mut remarks = describe::remarks(diagram);
    if diagram.layout.types_derived {
        remarks.push(describe::TYPES_DERIVED.into());
    }
    remarks
}
