//! `check --host`: which kernels host code is meant for, and what to show of the outcome.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::Arc;

use kernarg_core::Layout;
use kernarg_core::check::Finding;
use kernarg_core::host::HostCode;
use kernarg_core::names::Demangled;
use kernarg_render::plain::{count, fit_middle};

use crate::declarations::{Declarations, Lang};
use crate::failure::Failure;
use crate::input::Input;
use crate::read::{self, Detail, Entry};
use crate::selection::Selection;

const MOST_SHOWN: usize = 4;
const MOST_LISTED: usize = 20;

pub struct Host {
    declarations: Declarations,
    code: HostCode,
}

/// Host code, while it is held against the kernels of one input.
pub struct Holding<'a> {
    code: &'a HostCode,
    /// As narrow as the kernels allow, so that the code of others is not read.
    pub selection: Selection,
    names: HashSet<String>,
    seen: HashSet<(String, Layout)>,
    /// The first few that differ from the host code, then the first few that agree.
    shown: [Vec<String>; 2],
}

impl Host {
    pub fn read(argument: &str, lang: Lang) -> Result<Self, Failure> {
        let declarations = Declarations::read(argument)?;
        let code = HostCode::parse(&declarations.text, lang.into());
        Ok(Self { code: code.map_err(|error| declarations.failure(&error))?, declarations })
    }

    /// Picks what `-k` picks, else the kernels that the host code names, else the only kernel.
    pub fn holding(&self, input: &Input, selection: &Selection) -> Result<Holding<'_>, Failure> {
        let mut kernels = BTreeMap::new();
        read::each_object(input, selection, Detail::Listing, |object| {
            kernels.extend(object.entries.into_iter().map(|it| (it.kernel.name, it.demangled)));
            Ok(())
        })?;
        if selection.kernel.is_none() {
            kernels = self.pick(input, kernels)?;
        }
        // An unknown type is the user's to fix, so it must come before any result.
        for name in kernels.keys() {
            let held = self.code.hold(&kernarg_core::Kernel::new(name.clone(), Layout::default()));
            held.map_err(|error| self.declarations.failure(&error))?;
        }
        let only = kernels.keys().next().filter(|_| kernels.len() == 1).cloned();
        let selection =
            Selection { kernel: only.or(selection.kernel.clone()), ..selection.clone() };
        let (names, (seen, shown)) = (kernels.into_keys().collect(), Default::default());
        Ok(Holding { code: &self.code, selection, names, seen, shown })
    }

    fn pick(&self, input: &Input, all: Kernels) -> Result<Kernels, Failure> {
        let mut by_function = BTreeMap::<_, Kernels>::new();
        for (name, demangled) in &all {
            if let Some(function) = self.code.function_for(name, demangled) {
                by_function.entry(function).or_default().insert(name.clone(), demangled.clone());
            }
        }
        if let Some((function, several)) = by_function.iter().find(|(_, it)| it.len() > 1) {
            let cause = format!("{} kernels are called {function}", several.len());
            return Err(ambiguous(input, &cause, several));
        }
        match (by_function.is_empty(), all.len(), self.code.function_names().last()) {
            (false, ..) => Ok(by_function.into_values().flatten().collect()),
            (_, 0, _) => {
                Err(input.failure("there is no kernel here to hold the host code against"))
            }
            (_, 1, _) => Ok(all),
            (.., Some(name)) => Err(ambiguous(input, &format!("no kernel is called {name}"), &all)),
            (.., None) => {
                Err(ambiguous(input, "a struct does not say which kernel it is for", &all))
            }
        }
    }
}

type Kernels = BTreeMap<String, Arc<Demangled>>;

fn ambiguous(input: &Input, cause: &str, kernels: &Kernels) -> Failure {
    let names = kernels.values().take(MOST_LISTED).map(|name| fit_middle(&name.to_string(), 200));
    let rest = kernels.len().saturating_sub(MOST_LISTED);
    let more = (rest > 0).then(|| format!("and {rest} more"));
    input.failure(format!("{cause}. Pick one with -k NAME:")).with_details(names.chain(more))
}

impl Holding<'_> {
    pub fn wants(&self, entry: &Entry) -> bool {
        self.names.contains(&entry.kernel.name)
    }

    pub fn findings(
        &mut self,
        Entry { kernel, demangled, .. }: &Entry,
    ) -> io::Result<Vec<Finding>> {
        let held = self.code.hold(kernel).map_err(io::Error::other)?;
        // Targets differ in their preload and implicit fields, which host code does not see.
        let mut explicit = Layout::default();
        explicit.args.extend(kernel.layout.explicit_args().cloned());
        let shown = &mut self.shown[usize::from(held.first_difference.is_none())];
        if self.seen.insert((kernel.name.clone(), explicit)) && shown.len() < MOST_SHOWN {
            shown.push(kernarg_render::host::text(&held, kernel, &demangled.name));
        }
        Ok(held.findings)
    }

    /// The diagrams and verdicts, with ANSI colours.
    pub fn text(&self) -> String {
        let mut blocks: Vec<_> = self.shown.iter().flatten().take(MOST_SHOWN).cloned().collect();
        let rest = self.seen.len() - blocks.len();
        let more = count(rest, "more kernel");
        blocks.extend((rest > 0).then(|| format!("Checked but not drawn: {more}.\n")));
        blocks.join("\n") + "\n"
    }

    pub fn markdown(&self) -> String {
        let text = anstream::adapter::strip_str(&self.text()).to_string();
        let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        format!("{fence}text\n{}\n{fence}\n\n", text.trim_end())
    }
}
