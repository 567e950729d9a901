//! Which struct, array or function of host code is meant for a kernel.
//!
//! The choice never rests on whether a layout agrees, or a wrong struct could hide behind a right one.

use alloc::{format, string::String, vec, vec::Vec};

use hashbrown::{HashMap, HashSet};

use super::{item, names};
use crate::model::Kernel;
use crate::types::names::Demangled;
use crate::types::signature::{Content, Declared, Error, Found, Launch, Role, Route, Side};

const MOST_OFFERED: usize = 64;

/// Each number is a place in [`Declared::found`].
#[derive(Default)]
pub struct Candidates {
    /// The one that the user named.
    chosen: Option<usize>,
    sent: Vec<usize>,
    /// Those of `sent` whose kernel the text does not name.
    sent_to_any: Vec<usize>,
    /// By the kernel's name, or by that of the function that sends it.
    sent_to: HashMap<String, Vec<usize>>,
    sent_from: HashMap<String, Vec<usize>>,
    functions: HashMap<String, Vec<usize>>,
    marked: Vec<usize>,
    /// The file's own functions, and the structs that are no part of anything.
    unmarked: Vec<usize>,
    structs: Vec<usize>,
}

pub struct Choice {
    pub place: usize,
    /// Out of how many its names picked it, if they did.
    rivals: usize,
}

fn launch(found: &Found) -> Option<&Launch> {
    if let Role::Sent(launch) = &found.role { Some(launch) } else { None }
}

impl Candidates {
    pub fn new(declared: &Declared, wanted: Option<&str>) -> Result<Self, Error> {
        let mut all = Self::default();
        let is_own = |span: &core::ops::Range<usize>| !declared.sources.is_in_header(span.start);
        let surely_sends =
            declared.found.iter().filter_map(launch).any(|it| it.route > Route::Call);
        let mut in_headers = Vec::new();
        for (place, found) in declared.found.iter().enumerate() {
            match &found.role {
                Role::Sent(launch)
                    if launch.route == Route::Call && (surely_sends || !is_own(&launch.span)) => {}
                Role::Sent(launch) => all.add_sent(place, launch),
                Role::Struct { is_part } if *is_part || is_filler(declared, found) => {}
                Role::Struct { .. } => {
                    if is_own(&found.span) {
                        all.structs.push(place)
                    } else {
                        in_headers.push(place)
                    }
                }
                Role::Kernel { .. } | Role::Function => {
                    all.functions.entry(found.name.clone()).or_default().push(place);
                    if is_own(&found.span) {
                        if found.is_kernel() { &mut all.marked } else { &mut all.unmarked }
                            .push(place);
                    }
                }
            }
        }
        if all.structs.is_empty() && (declared.has_statements || all.unmarked.is_empty()) {
            all.structs = in_headers;
        }
        if all.structs.is_empty() && all.functions.is_empty() {
            all.structs.extend(declared.found.iter().rposition(Found::is_struct));
        }
        all.sent = distinct(declared, &all.sent);
        all.sent_to_any = distinct(declared, &all.sent_to_any);
        all.chosen = wanted.map(|wanted| all.find(declared, wanted)).transpose()?;
        if let Some(chosen) = all.chosen {
            let is_chosen =
                |&place: &usize| declared.found[place].span == declared.found[chosen].span;
            all.sent_to.retain(|_, places| places.iter().any(is_chosen));
            all.functions.retain(|name, places| {
                places.iter().any(is_chosen)
                    || all.sent_from.get(name).is_some_and(|it| it.iter().any(is_chosen))
            });
        }
        Ok(all)
    }

    fn add_sent(&mut self, place: usize, launch: &Launch) {
        self.sent.push(place);
        launch
            .kernels
            .iter()
            .for_each(|kernel| self.sent_to.entry(kernel.clone()).or_default().push(place));
        if launch.kernels.is_empty() {
            self.sent_to_any.push(place);
            let function = &*launch.function;
            let stem = ["launch_", "run_"]
                .iter()
                .find_map(|it| function.strip_prefix(it))
                .or(function.strip_suffix("_launch"));
            self.sent_from.entry(stem.unwrap_or(function).into()).or_default().push(place);
        }
    }

    /// `wanted` may leave out scopes, and may end with `@LINE`.
    fn find(&self, declared: &Declared, wanted: &str) -> Result<usize, Error> {
        let (name, line) = wanted
            .rsplit_once('@')
            .map_or((wanted, None), |(name, line)| (name, line.parse::<usize>().ok()));
        let name = name.trim().trim_start_matches("struct ").trim_start_matches("::");
        let in_scope = format!("::{name}");
        let matching = |is_it: &dyn Fn(&str) -> bool| {
            let is_wanted = |found: &Found| {
                is_it(&found.name) && line.is_none_or(|line| line_of(declared, found) == line)
            };
            let mut places: Vec<_> =
                (0..declared.found.len()).filter(|&at| is_wanted(&declared.found[at])).collect();
            // What is sent says the most about itself, and is no template's own pattern.
            places.sort_by_key(|&at| launch(&declared.found[at]).is_none());
            distinct(declared, &places)
        };
        let exact = matching(&|own| own == name);
        match &(if exact.is_empty() { matching(&|own| own.ends_with(&in_scope)) } else { exact })[..]
        {
            [only] => Ok(*only),
            [] => Err(offer(
                declared,
                &format!("nothing here is called `{wanted}`"),
                &self.all(declared),
            )),
            several => Err(offer(
                declared,
                &format!("{} things here are called `{wanted}`", several.len()),
                several,
            )),
        }
    }

    fn all(&self, declared: &Declared) -> Vec<usize> {
        distinct(declared, &[&self.sent[..], &self.structs, &self.marked, &self.unmarked].concat())
    }

    pub fn names(&self, declared: &Declared) -> Vec<String> {
        let all = self.all(declared);
        labels(declared, &all[..all.len().min(MOST_OFFERED)])
    }

    pub fn is_chosen(&self) -> bool {
        self.chosen.is_some()
    }

    pub fn sends(&self) -> bool {
        !self.sent.is_empty()
    }

    pub fn mention(&self, kernel: &str) -> Option<&str> {
        Some(self.sent_to.get_key_value(kernel).or_else(|| self.functions.get_key_value(kernel))?.0)
    }

    pub fn choose(&self, declared: &Declared, kernel: &Kernel) -> Result<Choice, Error> {
        if let Some(place) = self.chosen {
            return Ok(Choice { place, rivals: 0 });
        }
        let (places, needs_evidence) = self.possible(declared, kernel);
        let places = distinct(declared, &places);
        let is_called_arguments = |place: usize| {
            ["arg", "param"]
                .iter()
                .any(|word| declared.found[place].name.to_lowercase().contains(word))
        };
        match places[..] {
            [place]
                if !needs_evidence
                    || (is_called_arguments(place) && declared.untraced.is_none()) =>
            {
                return Ok(Choice { place, rivals: 0 });
            }
            // Whatever the code sends to this very kernel must be right, whatever its names.
            _ if !places.iter().any(|&at| {
                launch(&declared.found[at]).is_some_and(|it| !it.kernels.is_empty())
            }) && let Some(place) = by_names(declared, &places, kernel) =>
            {
                return Ok(Choice { place, rivals: places.len() });
            }
            _ => {}
        }
        if let Some(span) = &declared.untraced {
            let message = "what is sent here cannot be traced to a struct: it may be filled at run time. If a struct or function describes it, name that with --host-type";
            return Err(declared.explain(Error::new(message, span.clone())));
        }
        let cause = match places.len() {
            0 | 1 => "nothing here is seen to be sent to this kernel, or has its name".into(),
            count => format!("{count} things here could be this kernel's arguments"),
        };
        Err(offer(declared, &cause, &if places.len() > 1 { places } else { self.all(declared) }))
    }

    /// What could be meant, by the strongest kind of evidence, and whether even one is in doubt.
    fn possible(&self, declared: &Declared, kernel: &Kernel) -> (Vec<usize>, bool) {
        let demangled = Demangled::new(&kernel.name);
        let named = |map: &HashMap<String, Vec<usize>>| {
            [&*kernel.name, demangled.split().1].iter().find_map(|name| map.get(*name).cloned())
        };
        let (marked, unmarked): (Vec<_>, Vec<_>) = named(&self.functions)
            .unwrap_or_default()
            .into_iter()
            .partition(|&at| declared.found[at].is_kernel());
        let is_sure = self
            .sent_to_any
            .first()
            .and_then(|&at| launch(&declared.found[at]))
            .is_some_and(|it| it.route > Route::Call);
        let is_untraced = declared.untraced.is_some();
        if let Some(sent) = named(&self.sent_to).or_else(|| named(&self.sent_from)) {
            return (sent, false);
        }
        if is_sure && (marked.is_empty() || self.marked.len() == 1) {
            return (self.sent_to_any.clone(), false);
        }
        if !marked.is_empty() {
            return (marked, false);
        }
        if !unmarked.is_empty() && !is_untraced {
            // It may be a wrapper, beside the struct that it fills.
            let rivals = self
                .structs
                .iter()
                .take(MOST_OFFERED)
                .filter(|&&at| resemble(declared, at, unmarked[0]));
            return (
                unmarked.iter().chain(&self.sent_to_any).chain(rivals).copied().collect(),
                false,
            );
        }
        if !self.sent.is_empty() {
            return (
                if self.sent_to_any.is_empty() { &self.sent } else { &self.sent_to_any }.clone(),
                is_untraced,
            );
        }
        if !self.marked.is_empty() && !is_untraced {
            return (self.marked.clone(), false);
        }
        let is_all = |only: usize| {
            self.structs.is_empty()
                && declared.found[only].name != "main"
                && !(declared.has_statements && declared.uses_hip)
                && !is_untraced
        };
        match self.unmarked[..] {
            [only] if is_all(only) => (vec![only], false),
            _ => (self.structs.clone(), declared.has_statements),
        }
    }
}

impl Choice {
    /// What was taken, where it is, and why.
    pub fn account(&self, declared: &Declared) -> String {
        let found = &declared.found[self.place];
        let noun = match &found.content {
            Content::List(_) if found.is_function() => "function",
            Content::List(_) => "array",
            _ => "struct",
        };
        let mut text = format!(
            "Took the {noun} {}{}",
            found.name,
            if found.name.is_empty() { "" } else { " " }
        );
        text += &place_of(declared, found.span.start);
        if let Some(launch) = launch(found) {
            let how = match launch.route {
                Route::Call | Route::Wrapper => "passed with its size",
                Route::KernargCopy => "put in the kernarg segment",
                Route::BufferPointer => "given as HIP_LAUNCH_PARAM_BUFFER_POINTER",
                Route::KernelParams => "given as kernelParams",
            };
            text += &format!(", which is {how} {}", place_of(declared, launch.span.start));
        }
        if self.rivals > 1 {
            text += &format!(
                ". Of {} that could be meant, only it has the kernel's names; --host-type picks another",
                self.rivals
            );
        }
        text + "."
    }
}

fn place_of(declared: &Declared, place: usize) -> String {
    match declared.sources.locate(place) {
        Some(("", line)) => format!("at line {line}"),
        Some((path, line)) => format!("at {path}:{line}"),
        // Of the structs that have no text, only those of debug info come from a whole program.
        None if declared.has_statements => "from the debug info".into(),
        None => "as the program has it".into(),
    }
}

fn line_of(declared: &Declared, found: &Found) -> usize {
    declared.sources.locate(found.span.start).map_or(0, |(_, line)| line)
}

/// Without repeats: a struct that is sent twice, or a prototype and its definition.
fn distinct(declared: &Declared, places: &[usize]) -> Vec<usize> {
    let mut seen = HashSet::new();
    let is_new = |&&place: &&usize| {
        let found = &declared.found[place];
        let (span, types): (_, Vec<_>) = match &found.content {
            Content::Struct(laid) => {
                (found.span.start, vec![laid.as_ref().ok().map(|it| &it.meaning)])
            }
            Content::List(fields) => (
                0,
                fields.iter().map(|field| field.laid.as_ref().ok().map(|it| &it.meaning)).collect(),
            ),
            Content::Measured(_) => (place, Vec::new()),
        };
        seen.insert((&found.name, span, types))
    };
    places.iter().filter(is_new).copied().collect()
}

fn keys(declared: &Declared, place: usize) -> HashSet<String> {
    let params = declared.found[place].lay_out(Side::Host).map(|it| it.params).unwrap_or_default();
    params
        .iter()
        .filter_map(|param| param.name.as_deref())
        .filter(|name| !names::is_filler(name, false))
        .map(names::loose_key)
        .collect()
}

/// Such as `struct Gap { int _p0, _p1; }`, or a struct with no members.
fn is_filler(declared: &Declared, found: &Found) -> bool {
    let is_alone = declared.found.len() == 1;
    let Content::Struct(Ok(laid)) = &found.content else { return false };
    !is_alone
        && laid
            .fields
            .as_deref()
            .unwrap_or_default()
            .iter()
            .all(|field| field.name.as_deref().is_some_and(|name| names::is_filler(name, false)))
}

fn resemble(declared: &Declared, first: usize, second: usize) -> bool {
    let [first, second] = [first, second].map(|place| keys(declared, place));
    2 * first.intersection(&second).count() > second.len()
}

/// The one that has most of the kernel's names, if no other has even half as many.
fn by_names(declared: &Declared, places: &[usize], kernel: &Kernel) -> Option<usize> {
    let mut fields = item::of_layout(&kernel.layout);
    fields.retain(|field| !field.kind.is_implicit() && !field.is_called_padding());
    if let [only] = &fields[..]
        && !only.members.is_empty()
    {
        fields = only.leaves("");
    }
    let wanted: HashSet<_> = fields
        .iter()
        .filter(|field| field.is_named)
        .map(|field| names::loose_key(field.name.split('.').next().unwrap_or_default()))
        .collect();
    let places = Some(places).filter(|places| places.len() <= MOST_OFFERED && wanted.len() > 1)?;
    let mut scores: Vec<_> = places
        .iter()
        .map(|&place| (keys(declared, place).intersection(&wanted).count(), place))
        .collect();
    scores.sort_unstable();
    let (best, place) = scores.pop()?;
    (4 * best >= 3 * wanted.len() && scores.last().is_none_or(|&(second, _)| 2 * second < best))
        .then_some(place)
}

/// As `--host-type` takes them.
fn labels(declared: &Declared, places: &[usize]) -> Vec<String> {
    let label = |&place: &usize| {
        let found = &declared.found[place];
        let is_alone = !found.name.is_empty()
            && places.iter().filter(|&&other| declared.found[other].name == found.name).count()
                == 1;
        if is_alone {
            found.name.clone()
        } else {
            format!("{}@{}", found.name, line_of(declared, found))
        }
    };
    places.iter().map(label).collect()
}

fn offer(declared: &Declared, cause: &str, places: &[usize]) -> Error {
    if let Some(skipped) = declared.skipped.clone().filter(|_| places.is_empty()) {
        return declared.explain(skipped);
    }
    let shown = &places[..places.len().min(MOST_OFFERED)];
    let choice = |(label, &place): (String, &usize)| {
        format!("{label}  ({})", place_of(declared, declared.found[place].span.start))
    };
    let more =
        (places.len() > shown.len()).then(|| format!("and {} more", places.len() - shown.len()));
    let mut error = Error::new(
        format!("{cause}{}", if places.is_empty() { "" } else { ". Pick one with --host-type:" }),
        0..0,
    );
    error.choices =
        labels(declared, shown).into_iter().zip(shown).map(choice).chain(more).collect();
    error
}
