//! A dump or a HIP log, and what it says of the kernel in view.

use std::rc::Rc;

use kernarg_core::check::Finding;
use kernarg_core::decode::{self, Capture};
use kernarg_core::hip_log::{self, Log};
use kernarg_core::launch::Geometry;
use kernarg_core::typed;
use kernarg_render::plain::{fit_middle, safe};
use yew::AttrValue;

use super::launched::launched;
use super::{KernelId, Panel, Screen, State, Subject};

#[derive(PartialEq)]
pub enum Evidence {
    Dump(Capture),
    Log(Log),
}

#[derive(Clone, Default, PartialEq)]
pub struct Captured {
    /// What is in the box. A file's contents are not put there.
    pub text: AttrValue,
    pub file: Option<AttrValue>,
    pub evidence: Option<Rc<Result<Evidence, String>>>,
    /// An index into a log's launches.
    pub launch: usize,
    /// How many kernels that launch could be of.
    pub candidates: usize,
    pub grid: AttrValue,
    pub group: AttrValue,
    pub is_in_link: bool,
}

pub enum CaptureAction {
    Text(String),
    Grid(String),
    Group(String),
    Launch(usize),
    ToggleInLink,
}

#[derive(Clone, PartialEq)]
pub struct Reading {
    pub capture: Capture,
    /// For each argument.
    pub values: Vec<Option<String>>,
    pub findings: Vec<Finding>,
}

impl Evidence {
    /// `None` if it looks like neither, unless `may_be_raw`: any bytes could be a raw dump.
    fn read(bytes: &[u8], may_be_raw: bool) -> Option<Result<Self, String>> {
        let text = kernarg_core::text::decode(bytes);
        if hip_log::is_log(&text) {
            return Some(hip_log::read(&text).map(Self::Log).map_err(|error| error.to_string()));
        }
        let dump = || decode::read_dump(bytes).map(Self::Dump).map_err(|error| error.to_string());
        (may_be_raw || decode::is_dump_text(&text)).then(dump)
    }
}

impl Captured {
    pub fn log(&self) -> Option<&Log> {
        match self.evidence.as_deref()? {
            Ok(Evidence::Log(log)) => Some(log),
            _ => None,
        }
    }

    pub fn read(&self, subject: &Subject) -> Option<Result<Reading, String>> {
        let evidence = self.evidence.as_deref()?.as_ref().map_err(String::clone);
        Some(evidence.and_then(|evidence| self.decode(evidence, subject)))
    }

    fn decode(&self, evidence: &Evidence, subject: &Subject) -> Result<Reading, String> {
        let kernel = subject.kernel();
        let (capture, decoded) = match evidence {
            Evidence::Dump(capture) => {
                (capture.clone(), decode::decode(&kernel, capture, self.geometry()?.as_ref()))
            }
            Evidence::Log(log) => {
                let launch = &log.launches[self.launch];
                if !launch.is_of(&kernel.name, &subject.name.demangled) {
                    return Err(wanted(&launch.name));
                }
                let both = launch
                    .capture(&kernel)
                    .and_then(|capture| Ok((capture, log.decode(self.launch, &kernel)?)));
                both.map_err(|error| error.to_string())?
            }
        };
        Ok(Reading { capture, values: decoded.values(), findings: decoded.findings })
    }

    fn geometry(&self) -> Result<Option<Geometry>, String> {
        if self.grid.trim().is_empty() || self.group.trim().is_empty() {
            return Ok(None);
        }
        let geometry = Geometry::new(&typed::sizes(&self.grid)?, &typed::sizes(&self.group)?);
        geometry.map(Some).map_err(|error| error.to_string())
    }
}

fn wanted(name: &str) -> String {
    format!(
        "the log's launch is of {}. Open the binary that has that kernel",
        fit_middle(name, 400)
    )
}

impl State {
    pub fn reading(&self) -> Option<Result<Reading, String>> {
        let is_shown = self.screen == Screen::Inspect && self.panel == Panel::Dump;
        self.captured.read(&self.subject().filter(|_| is_shown)?)
    }

    pub(super) fn apply_to_capture(&mut self, action: CaptureAction) {
        match action {
            CaptureAction::Text(text) => {
                let filled = Some(&text).filter(|text| !text.trim().is_empty());
                let evidence = filled.and_then(|text| Evidence::read(text.as_bytes(), true));
                self.take_evidence(evidence, None);
                self.captured.text = text.into();
            }
            CaptureAction::Grid(text) => self.captured.grid = text.into(),
            CaptureAction::Group(text) => self.captured.group = text.into(),
            CaptureAction::Launch(launch) => {
                self.captured.launch = launch;
                self.show_launched();
            }
            CaptureAction::ToggleInLink => self.captured.is_in_link ^= true,
        }
    }

    /// Whether a file with no kernels was a log or a dump. A raw dump needs the panel to be open.
    pub(super) fn claim(&mut self, name: &str, bytes: &[u8]) -> bool {
        let is_expected = self.screen == Screen::Inspect && self.panel == Panel::Dump;
        let Some(evidence) = Evidence::read(bytes, is_expected) else { return false };
        self.take_evidence(Some(evidence), Some(name.to_owned().into()));
        self.screen = if self.kernel.is_some() { Screen::Inspect } else { self.screen };
        true
    }

    pub(super) fn take_evidence(
        &mut self,
        evidence: Option<Result<Evidence, String>>,
        file: Option<AttrValue>,
    ) {
        let Captured { grid, group, .. } = self.captured.clone();
        let evidence = evidence.map(Rc::new);
        self.captured = Captured { evidence, file, grid, group, ..Captured::default() };
        self.captured.launch = self.captured.log().map_or(0, Log::default_launch);
        self.panel = Panel::Dump;
        self.show_launched();
    }

    /// Brings the kernel of the log's launch into view, if an open file has it.
    pub(super) fn show_launched(&mut self) -> Option<()> {
        let launch = self.captured.log()?.launches.get(self.captured.launch)?;
        let found = self.files.iter().rev().find_map(|file| {
            let (kernel, candidates) = launched(&file.catalog.borrow(), launch, file.target.get())?;
            Some((KernelId { file: file.id, kernel }, candidates))
        });
        self.captured.candidates = found.map_or(0, |(_, candidates)| candidates);
        let (id, _) = found?;
        if !self.listed.ids().any(|listed| listed == id) {
            let file = self.file(id.file)?;
            let own = file.catalog.borrow().target_of(id.kernel);
            file.target.update(|chosen| chosen.map(|_| own));
            file.collapsed.set(false);
            (self.filter, self.only) = Default::default();
            self.relist();
        }
        self.screen = Screen::Inspect;
        self.show_kernel(Some(id));
        Some(())
    }

    /// What to do next with a log or dump that came before any binary.
    pub fn awaited_binary(&self) -> Option<String> {
        let name = self.captured.file.as_ref().filter(|_| self.files.is_empty())?;
        let next = match self.captured.evidence.as_deref()? {
            Ok(Evidence::Log(log)) => wanted(&log.launches[self.captured.launch].name),
            Ok(Evidence::Dump(_)) => "this is a dump. Open the binary that has its kernel".into(),
            Err(reason) => safe(reason).into(),
        };
        Some(format!("{name}: {next}."))
    }
}
