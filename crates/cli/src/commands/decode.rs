//! `kernarg decode`.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use kernarg_core::check::Severity;
use kernarg_core::decode::{self, Capture, Decoded};
use kernarg_core::launch::Geometry;
use kernarg_core::link::{Link, Side};
use kernarg_core::names::Demangled;
use kernarg_core::{hip_log, limits};
use kernarg_render::{export, findings, text, values};

use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::selection::Selection;
use crate::{launch, logged, output, read};

/// Show captured bytes or a HIP log as values, field by field
///
/// A dump is raw bytes, plain hex, or the output of xxd, hexdump, od or a debugger's x/. Its lowest
/// address is the start of the segment. The exit code is 1 if there is a warning or an error.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("extent").requires("group"))]
#[command(after_help = "\
Examples:
  kernarg decode saxpy.co --dump segment.bin
  kernarg decode saxpy.co --dump rocgdb.txt --grid 1000 --group 256
  kernarg decode foo.whl --dump hip.log
  xxd segment.bin | kernarg decode saxpy.co --dump - --format json")]
pub struct Args {
    #[arg(help = super::INPUT_HELP)]
    input: PathBuf,

    /// The dump or the log; - for stdin
    #[arg(long, value_name = "FILE")]
    dump: PathBuf,

    /// Take the dump as raw bytes, even if it could be text
    #[arg(long)]
    raw: bool,

    /// The launch's grid in work-items, to check the implicit values against
    #[arg(long, value_name = "X[,Y[,Z]]", group = "extent")]
    grid: Option<String>,

    /// The grid in workgroups, as HIP counts
    #[arg(long, value_name = "X[,Y[,Z]]", group = "extent")]
    blocks: Option<String>,

    /// The workgroup, in work-items
    #[arg(long, value_name = "X[,Y[,Z]]", requires = "extent")]
    group: Option<String>,

    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    /// Give a link that holds the values. Without this, no link does
    #[arg(long)]
    link_values: bool,

    #[command(flatten)]
    base: Base,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    log: logged::Options,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A byte diagram and a table of values
    #[default]
    Text,
    /// Each field's bytes and value, for scripts
    Json,
    /// A table and a link, for a bug report
    Markdown,
    /// The diagram with its values, as a file that stands alone
    Svg,
}

impl Args {
    pub fn run(self) -> Result<ExitCode, Failure> {
        if self.input == Path::new("-") && self.dump == Path::new("-") {
            return Err(usage("only one of INPUT and --dump can be standard input".into()));
        }
        let geometry = self.geometry()?;
        let input = Input::open(&self.input)?;
        let (name, mut stream) = self.open_dump()?;
        let mut bytes = Vec::new();
        let read = stream.by_ref().take(limits::DUMP_TEXT.max + 1).read_to_end(&mut bytes);
        read.map_err(|error| unreadable(&name, &error))?;
        let asks_for_log = self.log.launches || self.log.launch.is_some();
        if asks_for_log || (!self.raw && hip_log::is_log(&encoding_rs::UTF_8.decode(&bytes).0)) {
            return self.run_on_log(&input, &name, bytes.chain(stream));
        }
        let capture = if self.raw { decode::read_raw(&bytes) } else { decode::read_dump(&bytes) };
        let capture = capture.map_err(|error| Failure::of_input(&name, error))?;
        let side = read::one_kernel(&input, &self.selection)?;
        let decoded = decode::decode(&side.kernel, &capture, geometry.as_ref());
        self.report(side, capture, &decoded)
    }

    fn geometry(&self) -> Result<Option<Geometry>, Failure> {
        let (grid, blocks) = (self.grid.as_deref(), self.blocks.as_deref());
        let geometry = self.group.as_deref().map(|group| launch::geometry(grid, blocks, group));
        geometry.transpose().map_err(usage)
    }

    /// What messages call the dump, and its bytes.
    fn open_dump(&self) -> Result<(String, Box<dyn Read>), Failure> {
        if self.dump == Path::new("-") {
            if io::stdin().is_terminal() {
                output::note("reading standard input: paste the dump, then press Ctrl-D", &[]);
            }
            return Ok(("standard input".into(), Box::new(io::stdin().lock())));
        }
        let name = self.dump.display().to_string();
        let file = File::open(&self.dump).map_err(|error| unreadable(&name, &error))?;
        Ok((name, Box::new(file)))
    }

    fn run_on_log(
        &self,
        input: &Input,
        name: &str,
        stream: impl Read,
    ) -> Result<ExitCode, Failure> {
        if self.group.is_some() {
            return Err(usage(
                "a log has its own grid. Leave out --grid, --blocks and --group".into(),
            ));
        }
        if self.log.launches {
            return logged::list(name, stream).map(|()| ExitCode::SUCCESS);
        }
        let log = logged::read(name, stream, self.log.launch)?;
        let (side, capture, decoded) =
            logged::choose(input, &self.selection, &log, self.log.launch)?;
        self.report(side, capture, &decoded)
    }

    fn report(&self, side: Side, capture: Capture, decoded: &Decoded) -> Result<ExitCode, Failure> {
        let mut link = Link::new(side);
        link.first.capture = self.link_values.then_some(capture);
        let wants_url = self.link_values || matches!(self.format, Format::Markdown);
        let url = wants_url.then(|| self.base.url(&link)).and_then(|url| {
            url.inspect_err(|error| output::warning(&format!("no link: {error}"))).ok()
        });
        self.print(&link.first, decoded, url.as_deref()).map_err(Failure::Output)?;
        let is_wrong = decoded.findings.iter().any(|it| it.severity() > Severity::Note);
        Ok(ExitCode::from(u8::from(is_wrong)))
    }

    fn print(&self, side: &Side, decoded: &Decoded, url: Option<&str>) -> io::Result<()> {
        let mut out = anstream::stdout().lock();
        let export = |format| export::with_values(format, side, url, Some(decoded));
        match self.format {
            Format::Text => write!(out, "{}", page(side, decoded))?,
            Format::Json => values::write_json(&mut out, side, decoded)?,
            Format::Markdown => write!(out, "{}", export(export::Format::Markdown))?,
            Format::Svg => write!(out, "{}", export(export::Format::Svg))?,
        }
        match (url, self.format) {
            (None, _) | (_, Format::Markdown) => {}
            (Some(url), Format::Text) => writeln!(out, "\n{url}")?,
            (Some(url), _) => output::note(&format!("the link with these values: {url}"), &[]),
        }
        out.flush()
    }
}

fn page(side: &Side, decoded: &Decoded) -> String {
    let name = Demangled::new(&side.kernel.name);
    let mut page = text::with_values(&side.kernel, &name, side.target.as_slice(), Some(decoded));
    page.extend(decoded.findings.first().map(|_| "\n"));
    page.extend(decoded.findings.iter().map(findings::in_full));
    page
}

fn usage(message: String) -> Failure {
    Failure::Input { message, details: Vec::new() }
}

fn unreadable(name: &str, error: &io::Error) -> Failure {
    Failure::of_input(name, format!("cannot read it: {error}. Check the path"))
}
