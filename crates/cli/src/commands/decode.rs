//! `kernarg decode`.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use kernarg_core::check::Severity;
use kernarg_core::decode::{self, Capture, Decoded};
use kernarg_core::hip_log::{self, Contents, Log};
use kernarg_core::launch::Geometry;
use kernarg_core::limits;
use kernarg_core::link::{Link, Side};
use kernarg_core::names::Demangled;
use kernarg_core::trace::Trace;
use kernarg_render::{export, findings, text};

use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::selection::SelectionArgs;
use crate::{launch, logged, output, traced};

/// Show a traced launch, a HIP log or captured bytes as values, field by field
///
/// A log is what HIP writes under AMD_LOG_LEVEL=5. If it ends in a failure, a finding names the
/// argument behind it. A dump is raw bytes, plain hex, or the output of xxd, hexdump, od, a
/// debugger's x/ or the ROCm debug agent. Its lowest address is the start of the segment. Either
/// may be compressed. The exit code is 1 if there is a warning or an error.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("extent").requires("group"))]
#[command(after_help = "\
Examples:
  kernarg decode saxpy.co --dump segment.bin
  kernarg decode saxpy.co --dump rocgdb.txt --grid 1000 --group 256
  kernarg decode foo.whl --dump hip.log
  kernarg decode kernarg.trace --launches
  xxd segment.bin | kernarg decode saxpy.co --dump - --format json")]
pub struct Args {
    #[arg(help = super::INPUT_HELP)]
    input: PathBuf,

    /// The dump or the log; - for stdin. A trace needs none
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,

    /// Take the dump as raw bytes, even if it could be text, is a known format or is far longer than the segment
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
    selection: SelectionArgs,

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
    /// A page to send, with the diagram, the table and the findings
    Html,
}

impl Args {
    pub fn run(self) -> Result<u8, Failure> {
        if self.input == Path::new("-") && self.dump.as_deref() == Some(Path::new("-")) {
            return Err(usage("only one of INPUT and --dump can be standard input".into()));
        }
        let geometry = self.geometry()?;
        let input = Input::open(&self.input)?;
        let (name, stream) = match (&self.dump, input.trace()) {
            (Some(dump), _) => open_dump(dump)?,
            (None, Some(trace)) => return self.run_on_trace(&input, trace),
            (None, None) => {
                return Err(
                    input.failure("it is no trace, so give the bytes or the log with --dump FILE")
                );
            }
        };
        if self.log.launches {
            return logged::list(&name, stream, matches!(self.format, Format::Json)).map(|()| 0);
        }
        let contents = if self.raw {
            raw(&name, stream)
        } else {
            logged::read(&name, stream, self.log.launch)
        };
        let bytes = match contents? {
            Contents::Log(log) => return self.run_on_log(&input, &log),
            Contents::Other(_) if self.log.launch.is_some() => {
                return Err(Failure::of_input(&name, hip_log::Error::NoLaunch));
            }
            Contents::Other(bytes) => bytes,
        };
        let side = input.one_side(&self.selection.get())?;
        let capture = match self.raw {
            true => decode::read_raw(&bytes),
            false => decode::read_dump_for(&bytes, Some(side.kernel.layout.extent())),
        };
        let capture = capture.map_err(|error| Failure::of_input(&name, error))?;
        let decoded = decode::decode(&side.kernel, &capture, geometry.as_ref());
        self.report(side, capture, &decoded)
    }

    fn geometry(&self) -> Result<Option<Geometry>, Failure> {
        let (grid, blocks) = (self.grid.as_deref(), self.blocks.as_deref());
        let geometry = self.group.as_deref().map(|group| launch::geometry(grid, blocks, group));
        geometry.transpose().map_err(usage)
    }

    fn run_on_trace(&self, input: &Input, trace: &Trace) -> Result<u8, Failure> {
        if self.group.is_some() || self.raw {
            return Err(usage(
                "a trace has its own bytes and grid. Leave out --raw, --grid, --blocks and --group"
                    .into(),
            ));
        }
        if self.log.launches {
            return traced::list(
                input,
                trace,
                &self.selection.get(),
                matches!(self.format, Format::Json),
            )
            .map(|()| 0);
        }
        let (side, launch) = traced::choose(input, trace, &self.selection.get(), self.log.launch)?;
        let (decoded, drawing) = (launch.decoded(&side.kernel), traced::drawing(&side, &launch));
        self.report_drawn(side, launch.capture, &decoded, drawing)
    }

    fn run_on_log(&self, input: &Input, log: &Log) -> Result<u8, Failure> {
        if self.group.is_some() {
            return Err(usage(
                "a log has its own grid. Leave out --grid, --blocks and --group".into(),
            ));
        }
        let (side, capture, decoded) =
            logged::choose(input, &self.selection.get(), log, self.log.launch)?;
        self.report(side, capture, &decoded)
    }

    fn report(&self, side: Side, capture: Capture, decoded: &Decoded) -> Result<u8, Failure> {
        let drawing = text::with_values(
            &side.kernel,
            &Demangled::new(&side.kernel.name),
            side.target.as_slice(),
            Some(decoded),
        );
        self.report_drawn(side, capture, decoded, drawing)
    }

    fn report_drawn(
        &self,
        side: Side,
        capture: Capture,
        decoded: &Decoded,
        mut text: String,
    ) -> Result<u8, Failure> {
        text.extend(decoded.findings.first().map(|_| "\n"));
        text.extend(decoded.findings.iter().map(findings::in_full));
        let mut link = Link::new(side);
        link.first.capture = None;
        if self.link_values {
            link.first.set_values(capture, decoded);
        }
        let wants_url = self.link_values || matches!(self.format, Format::Markdown);
        let url = wants_url.then(|| self.base.url(&link)).and_then(|url| {
            url.inspect_err(|error| output::warning(&format!("no link: {error}"))).ok()
        });
        self.print(&link.first, decoded, &text, url.as_deref()).map_err(Failure::Output)?;
        let is_wrong = decoded.findings.iter().any(|it| it.severity() > Severity::Note);
        Ok(u8::from(is_wrong))
    }

    fn print(
        &self,
        side: &Side,
        decoded: &Decoded,
        text: &str,
        url: Option<&str>,
    ) -> io::Result<()> {
        let mut out = output::for_verdict();
        let export = |format| export::with_values(format, side, url, Some(decoded));
        match self.format {
            Format::Text => write!(out, "{text}")?,
            Format::Json => kernarg_render::decoded::write_json(&mut out, side, decoded)?,
            Format::Markdown => write!(out, "{}", export(export::Format::Markdown))?,
            Format::Html => write!(out, "{}", export(export::Format::Html))?,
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

/// What messages call the dump, and its bytes.
fn open_dump(path: &Path) -> Result<(String, Box<dyn Read>), Failure> {
    if path == Path::new("-") {
        if io::stdin().is_terminal() {
            output::note("reading standard input: paste the dump, then press Ctrl-D", &[]);
        }
        return Ok(("standard input".into(), Box::new(io::stdin().lock())));
    }
    let name = path.display().to_string();
    let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
    Ok((name, Box::new(file)))
}

fn raw(name: &str, stream: impl Read) -> Result<Contents, Failure> {
    let mut bytes = Vec::new();
    stream
        .take(limits::SEGMENT_SIZE.max + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(name, &error))?;
    Ok(Contents::Other(bytes))
}

fn usage(message: String) -> Failure {
    Failure::Input { message, details: Vec::new() }
}

fn unreadable(name: &str, error: &io::Error) -> Failure {
    Failure::of_input(name, format!("cannot read it: {error}. Check the path"))
}
