//! One kernel as a file to keep or paste. `docs/command.md` describes each format.

mod c;
pub mod html;
mod picture;
mod python;
mod review;
mod rust;
pub mod source;

use kernarg_core::decode::Decoded;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;

pub use picture::standalone_comparison;

use crate::draw::diagram::Diagram;
use crate::escape::plain;
use crate::reports::json;
use crate::words::describe;
use source::Language;

struct Row {
    name: &'static str,
    title: &'static str,
    extension: &'static str,
    about: &'static str,
    writer: Writer,
}

enum Writer {
    Markdown,
    Html,
    Svg,
    Json,
    Source(&'static Language),
}

macro_rules! formats {
    ($($variant:ident $name:literal $title:literal $extension:literal $writer:expr,
       $about:literal;)+) => {
        /// A kind of file.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Format { $(#[doc = $about] $variant,)+ }

        const ROWS: &[Row] = &[$(Row {
            name: $name, title: $title, extension: $extension, about: $about, writer: $writer,
        },)+];

        impl Format {
            /// In the order in which menus list them.
            pub const ALL: [Self; ROWS.len()] = [$(Self::$variant,)+];
        }
    };
}

// The command's `--format` and the page's Export menu are made from this.
formats! {
    Markdown "markdown" "Markdown" "md" Writer::Markdown,
        "A summary, a table and a link, for a review comment";
    Svg "svg" "SVG" "svg" Writer::Svg,
        "The diagram of one kernel, as a file that stands alone";
    Html "html" "HTML" "html" Writer::Html,
        "A page to send, with diagrams, tables and findings, that opens from disk";
    Json "json" "JSON" "json" Writer::Json,
        "Every argument and gap, for scripts";
    C "c" "C struct" "h" Writer::Source(&c::LANGUAGE),
        "A struct for C and C++, with its offsets asserted";
    Rust "rust" "Rust struct" "rs" Writer::Source(&rust::LANGUAGE),
        "A repr(C) struct, with its offsets asserted";
    Python "python" "Python ctypes" "py" Writer::Source(&python::LANGUAGE),
        "A ctypes structure, with its offsets asserted";
}

impl Format {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// What `--format` calls it.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// What a menu calls it.
    pub fn title(self) -> &'static str {
        self.row().title
    }

    /// One line on what it holds.
    pub fn about(self) -> &'static str {
        self.row().about
    }

    /// `rms_norm_kernarg.h`: a name that any file system takes, and Python can import.
    pub fn file_name(self, side: &Side) -> String {
        format!("{}.{}", source::stem(&Demangled::new(&side.kernel.name)), self.row().extension)
    }

    /// The type that a download gets.
    pub fn media_type(self) -> &'static str {
        match self.row().writer {
            Writer::Markdown => "text/markdown",
            Writer::Svg => "image/svg+xml",
            Writer::Html => "text/html",
            Writer::Json => "application/json",
            Writer::Source(_) => "text/plain",
        }
    }

    /// An empty file to add many kernels to, if the format is a programming language.
    pub fn source_file(self) -> Option<source::File> {
        let Writer::Source(language) = self.row().writer else { return None };
        Some(source::File::new(language))
    }
}

/// A whole file. Only Markdown shows `url`, the kernel's link.
pub fn of_kernel(format: Format, side: &Side, url: Option<&str>) -> String {
    with_values(format, side, url, side.decoded().as_ref())
}

/// Markdown, SVG and HTML show `values`, and the findings that come with them.
pub fn with_values(
    format: Format,
    side: &Side,
    url: Option<&str>,
    values: Option<&Decoded>,
) -> String {
    match format.row().writer {
        Writer::Markdown => review::comment(side, url, values),
        Writer::Html => html::page(&html::title(side), &html::of_kernel(side, values)),
        Writer::Svg => picture::standalone(side, values),
        Writer::Json => json::of_kernel(0, &side.info(), &side.kernel),
        Writer::Source(language) => {
            let name = Demangled::new(&side.kernel.name);
            source::File::new(language).add(&side.kernel, &name, side.target.as_deref()).text
        }
    }
}

/// `Code object v5 for gfx942`.
fn origin(version: Option<u8>, target: Option<&str>) -> String {
    let target = target.map(|target| format!(" for {}", plain::fit(target, 48)));
    format!("Code object {}{}", describe::version(version), target.unwrap_or_default())
}

fn remarks(diagram: &Diagram) -> Vec<String> {
    let mut remarks = crate::draw::diagram::remarks(diagram);
    if diagram.layout.types_derived {
        remarks.push(describe::TYPES_DERIVED.into());
    }
    remarks
}
