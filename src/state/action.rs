//! Everything that can happen to the state.

use kernarg_core::Kernel;
use kernarg_core::abi::Abi;

use super::{
    CompareAction, FileId, Form, HostAction, HostFiles, KernelId, Only, Panel, Screen, Sort,
    ValuesAction,
};
use crate::worker::protocol::Report;

pub enum Action {
    Report(FileId, Report),
    /// From the worker that lists changes.
    Compared(Report),
    StopReading(FileId),
    Close(FileId),
    ShowFile(FileId),
    ToggleCollapsed(FileId),
    /// For the file in view and each other that has it. `None` is all targets.
    ChooseTarget(Option<String>),
    Filter(String),
    Only(Only),
    Sort(Sort),
    ShowKernel(KernelId),
    StepKernel(isize),
    SelectPart(Option<usize>),
    /// `None` is the kernel's own version.
    Project(Option<Abi>),
    Compare(CompareAction),
    ShowPanel(Panel),
    Host(HostAction),
    /// Files of host code, or why they could not be read.
    HostFiles(Result<HostFiles, String>),
    Values(ValuesAction),
    Trace(super::TraceAction),
    EditLaunch(Form),
    OpenLink(String),
    OpenPlanned(Box<Kernel>),
    /// The list covers a narrow window, so there it opens on request.
    ToggleList,
    Go(Screen),
    DismissFailure(usize),
}

impl Action {
    /// Whether it is one of the stream of reports that only add to the list.
    pub fn is_progress(&self) -> bool {
        matches!(self, Self::Report(_, Report::Batch(_) | Report::Badges { .. }))
    }

    /// Whether taking it in may be so much work that drawing it should be a task of its own.
    pub fn is_heavy(&self) -> bool {
        self.is_progress()
            || matches!(self, Self::Report(_, Report::Unclaimed { .. } | Report::Log(_)))
    }

    /// Whether it comes in such runs that Back should step over it.
    pub fn is_minor(&self) -> bool {
        matches!(
            self,
            Self::Filter(_)
                | Self::StepKernel(_)
                | Self::SelectPart(_)
                | Self::Compared(_)
                | Self::Host(_)
                | Self::HostFiles(_)
                | Self::Values(_)
                | Self::Trace(_)
                | Self::Report(_, Report::Launch(..))
                | Self::EditLaunch(_)
                | Self::ShowPanel(_)
                | Self::Compare(CompareAction::Select(..))
                | Self::Report(_, Report::Examined { .. })
        )
    }
}
