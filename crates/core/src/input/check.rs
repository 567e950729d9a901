//! The findings of whole inputs, and which of their kernels host code is meant for.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::{boxed::Box, format, sync::Arc, vec::Vec};
use core::cell::OnceCell;

use super::reader::Reader;
use super::{
    Coverage, Engine, Error, ErrorKind, Examined, Files, Input, Kernels, Named, Names, Object,
    Selection, Summary, Typed,
};
use crate::analysis::check::{self, Code, Counts, Finding, Severity};
use crate::analysis::host::{HostCode, HostComparison, HostLayout};
use crate::formats::link::Side;
use crate::formats::trace::Trace;
use crate::model::Kernel;
use crate::types::names::Demangled;

const MOST_LISTED: usize = 20;

/// What a finding is about.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Subject<'a> {
    /// The code object's place in its input. `None` for a kernel that no input has.
    pub object: Option<usize>,
    /// The member of a folder or archive that holds the code object.
    pub member: Option<&'a str>,
    /// The code object's target.
    pub target: Option<&'a str>,
    /// The metadata's name, and that name demangled. `None` if it is about the whole object.
    pub kernel: Option<(&'a str, &'a Demangled)>,
    /// All that was read of that kernel, if an input has it. It may be left out if it has only notes.
    pub details: Option<&'a Kernel>,
    /// In a trace, the number of the first launch with this finding, and how many have it.
    pub launches: Option<(u64, u64)>,
}

/// What a [`Checker`] tells of, as it reads.
pub enum Outcome<'a> {
    /// Something is wrong, or worth knowing.
    Finding(Subject<'a>, Finding),
    /// A kernel was compared with the host code. The findings of that follow.
    Compared(Subject<'a>, &'a Kernel, &'a HostComparison),
}

/// Checks any number of inputs, and keeps only the counts.
#[derive(Default)]
pub struct Checker<'a> {
    /// Findings with these codes are only counted as allowed.
    pub allowed: Vec<Code>,
    /// Host code to compare with the kernels that it is meant for.
    pub host: Option<&'a HostCode>,
    /// Of the inputs so far.
    pub counts: Counts,
    /// The host code's functions that have met no kernel, once any has.
    unmet: Option<BTreeSet<&'a str>>,
}

/// Kernels' names as people read them, by the metadata's own.
type KernelNames = BTreeMap<String, Arc<Demangled>>;

/// A kernel, as the thread that read it hands it over.
enum Checked {
    /// It has no more than notes, so its layout need not be copied.
    Sound { name: String, notes: Vec<Finding>, not_run: Vec<Code> },
    /// One text may be a single code object with a million findings. So those of a kernel with no
    /// code are made only as they are reported.
    Whole(Box<Kernel>, Option<Vec<Finding>>),
}

impl Checked {
    fn all(
        mut kernels: Kernels<Examined>,
        names: &dyn Names,
        has_host: bool,
    ) -> Vec<(Self, Arc<Demangled>)> {
        let demangled = kernels.demangled(names);
        let new = |kernel: &Examined, of_layout: &OnceCell<Vec<Finding>>| {
            let findings = kernel.loads.is_some().then(|| {
                let of_layout = of_layout.get_or_init(|| check::of_layout(&kernel.layout));
                check::with_those_of_kernel(of_layout.clone(), kernel)
            });
            match findings {
                Some(notes)
                    if !has_host && notes.iter().all(|it| it.severity() == Severity::Note) =>
                {
                    let not_run = check::not_run(kernel).collect();
                    Self::Sound { name: kernel.name.clone(), notes, not_run }
                }
                _ => Self::Whole(Kernel::clone(kernel).into(), findings),
            }
        };
        kernels.map_by_layout(|_| OnceCell::new(), new).into_iter().zip(demangled).collect()
    }
}

impl<'a> Checker<'a> {
    /// Whatever was selected and could not be read is a finding too.
    pub fn check<F: Files, E: Engine<F::File>, X: From<Error>>(
        &mut self,
        input: &Input<F, E>,
        selection: &Selection,
        mut take: impl FnMut(Outcome) -> Result<(), X>,
    ) -> Result<Coverage, X> {
        if let Some(trace) = input.trace().filter(|_| self.host.is_none()) {
            return self.check_launches(trace, input, selection, take);
        }
        let linked = input
            .link()
            .and_then(|link| link.first.host.as_ref().filter(|_| link.second.is_none()));
        let meant = self.host.map(|host| self.kernels_meant(host, input, selection)).transpose()?;
        let selection = meant.as_ref().map_or(selection.clone(), |it| narrowed(selection, it));
        let has_host = self.host.is_some() || linked.is_some();
        let digest = |kernels, names: &dyn Names| Checked::all(kernels, names, has_host);
        let reader = Reader { meets_all_damage: true, ..input.reader(&selection, &digest) };
        input.read(reader, |object| {
            let subject = Subject {
                object: Some(object.index),
                member: object.info.member.as_deref(),
                target: object.info.target.as_deref(),
                kernel: None,
                details: None,
                launches: None,
            };
            let own = match &object.problem {
                Some(problem) => Finding::of_problem(problem),
                None => (!object.has_kernels).then(Finding::no_kernels),
            };
            self.counts.objects += 1;
            self.report(subject, own, &mut take)?;
            for (checked, demangled) in object.kernels {
                match checked {
                    Checked::Sound { name, notes, not_run } => {
                        let subject = Subject { kernel: Some((&name, &demangled)), ..subject };
                        self.count(not_run);
                        self.report(subject, notes, &mut take)?;
                    }
                    Checked::Whole(kernel, _)
                        if meant.as_ref().is_some_and(|it| !it.contains_key(&kernel.name)) => {}
                    Checked::Whole(kernel, findings) => {
                        let named = Some((&*kernel.name, &*demangled));
                        let subject = Subject { kernel: named, details: Some(&kernel), ..subject };
                        self.examine(subject, &kernel, linked, findings, &mut take)?;
                    }
                }
            }
            Ok(())
        })
    }

    /// One kernel that has been read already.
    pub fn check_side<X: From<Error>>(
        &mut self,
        side: &Side,
        object: usize,
        mut take: impl FnMut(Outcome) -> Result<(), X>,
    ) -> Result<(), X> {
        let demangled = Demangled::new(&side.kernel.name);
        let subject = Subject {
            object: Some(object),
            target: side.target.as_deref(),
            kernel: Some((&side.kernel.name, &demangled)),
            details: Some(&side.kernel),
            ..Subject::default()
        };
        self.counts.objects += 1;
        self.examine(subject, &side.kernel, side.host.as_ref(), None, &mut take)
    }

    /// `linked` is host code that came in a link, and `findings` are the kernel's if they are known.
    fn examine<X: From<Error>>(
        &mut self,
        subject: Subject,
        kernel: &Kernel,
        linked: Option<&HostLayout>,
        findings: Option<Vec<Finding>>,
        take: &mut impl FnMut(Outcome) -> Result<(), X>,
    ) -> Result<(), X> {
        let given = self.host.map(|host| host.compare(kernel)).transpose().map_err(Error::from)?;
        if let Some(comparison) = given.or_else(|| linked.map(|host| host.compare(kernel))) {
            take(Outcome::Compared(subject, kernel, &comparison))?;
            self.report(subject, comparison.findings, take)?;
        }
        self.count(check::not_run(kernel));
        self.report(subject, findings.unwrap_or_else(|| check::findings(kernel)), take)
    }

    fn count(&mut self, not_run: impl IntoIterator<Item = Code>) {
        self.counts.kernels += 1;
        for code in not_run.into_iter().filter(|code| !self.allowed.contains(code)) {
            *self.counts.not_run.entry(code).or_default() += 1;
        }
    }

    /// A trace's findings are those of its launches.
    fn check_launches<F: Files, E: Engine<F::File>, X: From<Error>>(
        &mut self,
        trace: &Trace,
        input: &Input<F, E>,
        selection: &Selection,
        mut take: impl FnMut(Outcome) -> Result<(), X>,
    ) -> Result<Coverage, X> {
        let (selected, coverage) = input.traced_kernels(selection)?;
        self.counts.objects +=
            BTreeSet::from_iter(selected.iter().map(|&it| &trace.kernels[it].side.target))
                .len()
                .max(1);
        self.counts.kernels += selected.len();
        for group in trace
            .verdict()
            .into_iter()
            .filter(|it| it.kernel.is_none_or(|it| selected.contains(&it)))
        {
            let side = group.kernel.map(|kernel| &trace.kernels[kernel].side);
            let demangled = side.map(|side| input.demangle(&side.kernel.name));
            let subject = Subject {
                target: side.and_then(|side| side.target.as_deref()),
                kernel: side.map(|side| &*side.kernel.name).zip(demangled.as_deref()),
                details: side.map(|side| &side.kernel),
                launches: group.launch.map(|first| (first, group.count)),
                ..Subject::default()
            };
            self.report(subject, [group.finding], &mut take)?;
        }
        Ok(coverage)
    }

    /// After the last input: reports the kernels that the host code declares and no input has.
    /// Where it marks none as a kernel they may be helpers, so they are given back instead.
    pub fn finish<X>(
        &mut self,
        mut take: impl FnMut(Subject, Finding) -> Result<(), X>,
    ) -> Result<Vec<&'a str>, X> {
        let mut take = |outcome: Outcome| match outcome {
            Outcome::Finding(subject, finding) => take(subject, finding),
            Outcome::Compared(..) => Ok(()),
        };
        let unmet = self.unmet.take().unwrap_or_default();
        if !self.host.is_some_and(HostCode::marks_kernels) {
            return Ok(unmet.into_iter().collect());
        }
        for name in unmet {
            let message = "The host code declares this kernel, and nothing that was read has one of \
                           its name, so its launch would fail. Check the binary that has it too, \
                           or pick the kernels to check with -k.";
            let finding = Finding::new(
                Code::HostMismatch,
                None,
                "A declared kernel is not in the binary",
                message,
            );
            let demangled = Demangled::new(name);
            self.report(
                Subject { kernel: Some((name, &demangled)), ..Subject::default() },
                [finding],
                &mut take,
            )?;
        }
        Ok(Vec::new())
    }

    fn report<X>(
        &mut self,
        subject: Subject,
        findings: impl IntoIterator<Item = Finding>,
        take: &mut impl FnMut(Outcome) -> Result<(), X>,
    ) -> Result<(), X> {
        for finding in findings {
            if self.allowed.contains(&finding.code) {
                self.counts.allowed += 1;
            } else {
                *self.counts.by_code.entry(finding.code).or_default() += 1;
                take(Outcome::Finding(subject, finding))?;
            }
        }
        Ok(())
    }

    /// Those that are selected by name, else those that the host code names, else the only one.
    fn kernels_meant<F: Files, E: Engine<F::File>>(
        &mut self,
        host: &'a HostCode,
        input: &Input<F, E>,
        selection: &Selection,
    ) -> Result<KernelNames, Error> {
        let mut kernels = KernelNames::new();
        let coverage = input.each_object(selection, |object: Object<Named<Summary>>| {
            kernels.extend(
                object.kernels.into_iter().map(|it| (Kernel::from(it.kernel).name, it.demangled)),
            );
            Ok::<_, Error>(())
        })?;
        if selection.kernel.is_none() {
            kernels = self.pick(host, kernels).map_err(|error| error.after(coverage.problems))?;
        }
        // An unknown type or an open choice is the user's to fix, so it must come before any result.
        let selection = narrowed(selection, &kernels);
        input.each_object(&selection, |object: Object<Named<Typed>>| {
            let mut meant = object
                .kernels
                .iter()
                .map(|it| &it.kernel)
                .filter(|kernel| kernels.contains_key(&kernel.name));
            meant.try_for_each(|kernel| host.layout_for(kernel).map(drop).map_err(Error::from))
        })?;
        Ok(kernels)
    }

    fn pick(&mut self, host: &'a HostCode, all: KernelNames) -> Result<KernelNames, Error> {
        let mut by_function = BTreeMap::<_, KernelNames>::new();
        for (name, demangled) in &all {
            if let Some(function) = host.name_for(name, demangled) {
                by_function.entry(function).or_default().insert(name.clone(), demangled.clone());
            }
        }
        if let Some((function, several)) = by_function.iter().find(|(_, it)| it.len() > 1) {
            return Err(unclear(
                &format!("{} kernels are called {function}", several.len()),
                several,
            ));
        }
        let declared: BTreeSet<_> = host.function_names().into_iter().collect();
        if !by_function.is_empty() {
            self.unmet.get_or_insert(declared).retain(|name| !by_function.contains_key(name));
            return Ok(by_function.into_values().flatten().collect());
        }
        let is_signature = host.marks_kernels() || declared.len() == 1;
        match (all.len(), declared.last().filter(|_| is_signature)) {
            (0, _) => Err(Error::new(
                ErrorKind::NoKernel,
                "there is no kernel here to compare the host code with",
            )),
            (1, _) => Ok(all),
            (_, Some(name)) => Err(unclear(&format!("no kernel is called {name}"), &all)),
            (_, None) => Err(unclear("the host code does not say which kernel it is for", &all)),
        }
    }
}

/// As narrow as `kernels` allow, so that the code of others is not read.
fn narrowed(selection: &Selection, kernels: &KernelNames) -> Selection {
    let only = kernels.keys().next().filter(|_| kernels.len() == 1);
    Selection { kernel: only.or(selection.kernel.as_ref()).cloned(), ..selection.clone() }
}

fn unclear(cause: &str, kernels: &KernelNames) -> Error {
    let names = kernels.values().take(MOST_LISTED).map(ToString::to_string);
    let rest = kernels.len().saturating_sub(MOST_LISTED);
    let more = (rest > 0).then(|| format!("and {rest} more"));
    Error::new(ErrorKind::HostUnclear, format!("{cause}. Pick one with -k NAME:"))
        .offering(names.chain(more))
}

/// Every finding of one input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// In file order.
    pub findings: Vec<Located>,
    /// What was checked, and which checks could not run.
    pub counts: Counts,
    /// What was passed over.
    pub coverage: Coverage,
}

/// A finding, and what it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Located {
    /// As in [`Subject`].
    pub object: Option<usize>,
    /// The code object's target.
    pub target: Option<String>,
    /// The metadata's name. `None` if it is about the whole code object.
    pub kernel: Option<String>,
    /// What was found.
    pub finding: Finding,
}

impl<F: Files, E: Engine<F::File>> Input<F, E> {
    /// The selected kernels of a trace, as indices into its own list.
    pub fn traced_kernels(
        &self,
        selection: &Selection,
    ) -> Result<(BTreeSet<usize>, Coverage), Error> {
        let kernels = self.trace().map_or(&[][..], |trace| &trace.kernels);
        if kernels.is_empty() {
            return Ok(Default::default());
        }
        let mut names = BTreeSet::new();
        let coverage = self.each_object(selection, |object: Object<Named<Summary>>| {
            names.extend(
                object
                    .kernels
                    .iter()
                    .map(|it| (it.kernel.name.clone(), object.info.target.clone())),
            );
            Ok::<_, Error>(())
        })?;
        let is_selected = |&at: &usize| {
            names.contains(&(kernels[at].side.kernel.name.clone(), kernels[at].side.target.clone()))
        };
        Ok(((0..kernels.len()).filter(is_selected).collect(), coverage))
    }

    /// Collects every finding. A [`Checker`] hands them over as it reads, and takes host code.
    pub fn check(&self, selection: &Selection) -> Result<Report, Error> {
        let mut checker = Checker::default();
        let mut findings = Vec::new();
        let coverage = checker.check(self, selection, |outcome| {
            if let Outcome::Finding(Subject { object, target, kernel, .. }, finding) = outcome {
                findings.push(Located {
                    object,
                    target: target.map(String::from),
                    kernel: kernel.map(|(name, _)| name.into()),
                    finding,
                });
            }
            Ok::<_, Error>(())
        })?;
        Ok(Report { findings, counts: checker.counts, coverage })
    }
}
