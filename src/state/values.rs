//! A dump or a HIP log, and what it says of the kernel that it belongs to.

use std::rc::Rc;

use kernarg_core::decode::{self, Capture, Decoded};
use kernarg_core::hip_log::{self, Log};
use kernarg_core::launch::Geometry;
use kernarg_core::link::Side;
use kernarg_core::text::{self, integer};
use kernarg_core::trace::Launch;
use kernarg_render::plain::{fit_middle, safe};
use yew::AttrValue;

use super::{Candidate, KernelId, Panel, Screen, State, Subject};

pub enum Evidence {
    Dump(Capture),
    Log(Log),
    Link(Box<Side>),
    Traced(Rc<Launch>),
}

/// It may be large, and never changes, so it is equal only to itself.
#[derive(Clone)]
struct Shared(Rc<Result<Evidence, String>>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Values {
    /// What is in the box. A file's contents are not put there.
    pub text: AttrValue,
    pub file: Option<AttrValue>,
    evidence: Option<Shared>,
    /// The name of the kernel that a dump was given for.
    owner: Option<AttrValue>,
    /// An index into a log's launches.
    pub launch: usize,
    /// How many kernel names that launch could be of.
    pub names: usize,
    /// Its layouts, if it fits several.
    pub candidates: Rc<[Candidate]>,
    /// Whether the user has yet to say which of them it is.
    pub awaits_choice: bool,
    pub grid: AttrValue,
    pub group: AttrValue,
    /// The kernel for which the user put them in the link.
    pub(super) linked_for: Option<usize>,
}

pub enum ValuesAction {
    Text(String),
    Grid(String),
    Group(String),
    Launch(usize),
    Choose(KernelId),
    ToggleInLink,
    /// Gives another kernel's dump to the one in view.
    Adopt,
    Clear,
}

#[derive(Clone, PartialEq)]
pub struct Reading {
    pub capture: Capture,
    pub decoded: Decoded,
    /// Whether the implicit values were compared with a typed grid.
    pub has_grid: bool,
}

impl Values {
    pub(super) fn new(evidence: Result<Evidence, String>, file: Option<&str>) -> Self {
        let mut values = Self {
            evidence: Some(Shared(evidence.into())),
            file: file.map(|name| name.to_owned().into()),
            ..Self::default()
        };
        values.launch = values.log().map_or(0, Log::default_launch);
        values
    }

    pub fn is_empty(&self) -> bool {
        self.evidence.is_none()
    }

    pub fn log(&self) -> Option<&Log> {
        match &*self.evidence.as_ref()?.0 {
            Ok(Evidence::Log(log)) => Some(log),
            _ => None,
        }
    }

    pub fn traced(&self) -> Option<&Rc<Launch>> {
        if let Ok(Evidence::Traced(launch)) = &*self.evidence.as_ref()?.0 {
            Some(launch)
        } else {
            None
        }
    }

    /// The other kernel that a dump belongs to, if it is not this one.
    pub fn other_owner(&self, subject: &Subject) -> Option<&AttrValue> {
        self.owner.as_ref().filter(|owner| **owner != subject.name.mangled)
    }

    fn read(&self, subject: &Subject) -> Option<Result<Reading, String>> {
        let evidence = self.evidence.as_ref().filter(|_| self.other_owner(subject).is_none())?;
        Some(
            (*evidence.0)
                .as_ref()
                .map_err(String::clone)
                .and_then(|evidence| self.decode(evidence, subject)),
        )
    }

    fn decode(&self, evidence: &Evidence, subject: &Subject) -> Result<Reading, String> {
        let kernel = subject.kernel();
        let geometry = self.geometry()?;
        let (capture, decoded) = match evidence {
            Evidence::Link(side) => {
                let capture = side.capture.clone().unwrap_or_default();
                let as_sent = side.decoded().filter(|_| geometry.is_none());
                (
                    capture.clone(),
                    as_sent.unwrap_or_else(|| decode::decode(&kernel, &capture, geometry.as_ref())),
                )
            }
            Evidence::Traced(launch) => (launch.capture.clone(), launch.decoded(&kernel)),
            _ if kernel.layout.projected_from.is_some() => {
                return Err(
                    "this layout is a projection, which no launch has. Open the binary".into()
                );
            }
            Evidence::Dump(capture) => {
                (capture.clone(), decode::decode(&kernel, capture, geometry.as_ref()))
            }
            Evidence::Log(log) => {
                let launch = &log.launches[self.launch];
                if !launch.is_of(&kernel.name, &subject.name.demangled) {
                    return Err(wanted(&launch.name));
                }
                if self.awaits_choice {
                    return Err("the launch fits several layouts. Pick its kernel".into());
                }
                let both = launch
                    .capture(&kernel)
                    .and_then(|capture| Ok((capture, log.decode(self.launch, &kernel)?)));
                both.map_err(|error| error.to_string())?
            }
        };
        Ok(Reading { capture, decoded, has_grid: geometry.is_some() })
    }

    fn geometry(&self) -> Result<Option<Geometry>, String> {
        let sizes = |name, text: &str| {
            (!text.trim().is_empty() && self.log().is_none())
                .then(|| integer::sizes(text).map_err(|cause| format!("{name}: {cause}")))
                .transpose()
        };
        let (Some(grid), Some(group)) = (sizes("Grid", &self.grid)?, sizes("Group", &self.group)?)
        else {
            return Ok(None);
        };
        Geometry::new(&grid, &group).map(Some).map_err(|error| error.to_string())
    }
}

fn wanted(name: &str) -> String {
    format!(
        "the log's launch is of {}. Open the binary that has that kernel",
        fit_middle(name, 400)
    )
}

fn dump(bytes: &[u8], segment: Option<u32>) -> Result<Evidence, String> {
    decode::read_dump_for(bytes, segment).map(Evidence::Dump).map_err(|error| error.to_string())
}

impl State {
    /// The values of the kernel in view. A projection has none.
    pub fn reading(&self) -> Option<Result<Reading, String>> {
        let values = Some(&self.view.of_file.values).filter(|values| {
            !values.is_empty() && self.view.screen == Screen::Inspect && self.projection().is_none()
        })?;
        let is_its_own =
            values.traced().is_none_or(|launch| launch.kernel == self.view.of_file.kernel);
        values.read(&self.built_subject().filter(|_| is_its_own)?)
    }

    pub fn links_values(&self) -> bool {
        let view = &self.view.of_file;
        view.kernel.is_some() && view.values.linked_for == view.kernel
    }

    pub(super) fn apply_to_values(&mut self, action: ValuesAction) {
        let (kernel, is_linked) = (self.view.of_file.kernel, self.links_values());
        let values = &mut self.view.of_file.values;
        match action {
            ValuesAction::Text(text) => {
                let read = || match hip_log::read(&text) {
                    Ok(log) => Ok(Evidence::Log(log)),
                    Err(error) if hip_log::is_log(&text) && !decode::is_agents_dump(&text) => {
                        Err(error.to_string())
                    }
                    Err(_) => dump(text.as_bytes(), None),
                };
                let values = if text.trim().is_empty() {
                    Values::default()
                } else {
                    Values::new(read(), None)
                };
                self.take_values(Values { text: text.into(), ..values });
            }
            ValuesAction::Grid(text) => values.grid = text.into(),
            ValuesAction::Group(text) => values.group = text.into(),
            ValuesAction::Launch(launch) => {
                let values = Values { launch, linked_for: None, ..values.clone() };
                self.take_values(values);
            }
            ValuesAction::Choose(id) => {
                let values = Values { awaits_choice: false, ..values.clone() };
                self.show_with(id, values);
            }
            ValuesAction::ToggleInLink => values.linked_for = kernel.filter(|_| !is_linked),
            ValuesAction::Adopt => (values.owner, values.linked_for) = (None, None),
            ValuesAction::Clear => (*values, self.awaiting_log) = Default::default(),
        }
    }

    /// A dump belongs to the first kernel that it is shown with.
    pub(super) fn bind_dump(&mut self) {
        let values = &self.view.of_file.values;
        if values.owner.is_none()
            && !values.is_empty()
            && values.log().is_none()
            && values.traced().is_none()
        {
            self.view.of_file.values.owner =
                self.built_subject().map(|subject| subject.name.mangled.clone().into());
        }
    }

    /// What a file with no kernels holds as a dump. Raw bytes count only while the panel is open.
    pub(super) fn as_dump(&self, bytes: &[u8]) -> Option<Result<Evidence, String>> {
        let text = text::decode(bytes);
        let segment = self
            .built_subject()
            .filter(|_| self.shows(Panel::Dump))
            .map(|subject| subject.layout.extent());
        let may_be_raw = segment.is_some()
            && text.contains(|c: char| {
                c.is_control() && !c.is_whitespace() && c != '\x1b'
                    || c == char::REPLACEMENT_CHARACTER
            });
        (may_be_raw || decode::is_dump_text(&text)).then(|| dump(bytes, segment))
    }

    pub(super) fn take_values(&mut self, values: Values) {
        let Values { grid, group, .. } = self.view.of_file.values.clone();
        let values = Values { grid, group, ..values };
        self.awaiting_log = None;
        if self.show_launched(&values).is_some() {
            return;
        }
        self.awaiting_log = values.log().map(|_| values.clone());
        (self.view.of_file.values, self.view.of_file.panel) = (values, Panel::Dump);
        if self.view.kernel().is_some() {
            self.view.screen = Screen::Inspect;
        }
    }

    /// What to do next with a log, dump or host code that came before any binary.
    pub fn awaited_binary(&self) -> Option<String> {
        let values = Some(&self.view.of_file.values).filter(|_| self.files.is_empty())?;
        let Some(name) = &values.file else {
            return self.host.files.0.first().map(|(path, _)| {
                format!("{}: this is host code. Open the binary that has its kernel.", safe(path))
            });
        };
        let next = values
            .log()
            .map_or("this is a dump. Open the binary that has its kernel".into(), |log| {
                wanted(&log.launches[values.launch].name)
            });
        Some(format!("{name}: {next}."))
    }
}
