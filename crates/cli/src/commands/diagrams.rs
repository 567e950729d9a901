//! `kernarg show` as text: a diagram for each distinct kernel, or a list if they are too many.

use std::collections::HashSet;
use std::io::{self, Write};

use kernarg_core::input::{Detail, Error, Examined, Named, Object, Typed};
use kernarg_core::{Kernel, Selection, check};
use kernarg_render::found_in::FoundIn;
use kernarg_render::{findings, listing, loads, plain, text};

use crate::failure::Failure;
use crate::input::Input;
use crate::output;

const MOST_DRAWN: usize = 20;

/// The copies of a kernel that have one layout and the same findings.
struct Group {
    first: Named<Examined>,
    identity: u64,
    targets: Vec<String>,
    members: FoundIn,
    /// Each sentence on what the code loads, with the targets that it holds for.
    loads: Vec<(Option<String>, Vec<String>)>,
}

enum Stop {
    Refused(Error),
    TooMany,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub fn print(input: &Input, selection: &Selection) -> Result<(), Failure> {
    let mut groups = Vec::new();
    let coverage = input.watch(|| {
        match input.each_object(selection, |object| gather(&mut groups, object)) {
            Ok(coverage) => Ok(Some(coverage)),
            Err(Stop::TooMany) => Ok(None),
            Err(Stop::Refused(error)) => Err(error),
        }
    })?;
    let Some(coverage) = coverage else { return print_list(input, selection) };
    input.tell(&coverage);
    let mut out = anstream::stdout().lock();
    let drawn = groups.iter().enumerate().try_for_each(|(place, group)| {
        write!(out, "{}", if place > 0 { "\n\n" } else { "" })?;
        group.draw(input, &mut out)
    });
    drawn.and_then(|()| out.flush()).map_err(Failure::Output)
}

fn gather(groups: &mut Vec<Group>, object: Object<Named<Examined>>) -> Result<(), Stop> {
    for named in object.kernels {
        let identity = named.kernel.identity();
        let loads = loads::sentence(&named.kernel);
        let group = match groups.iter().position(|group| group.identity == identity) {
            Some(place) => &mut groups[place],
            None if groups.len() == MOST_DRAWN => return Err(Stop::TooMany),
            None => groups.push_mut(Group {
                first: named,
                identity,
                targets: Vec::new(),
                members: FoundIn::default(),
                loads: Vec::new(),
            }),
        };
        group.members.add(object.info.member.as_deref());
        group.add(object.info.target_name(), loads);
    }
    Ok(())
}

impl Group {
    fn add(&mut self, target: &str, sentence: Option<String>) {
        let place = self.loads.iter().position(|(known, _)| *known == sentence);
        let (_, alike) = match place {
            Some(place) => &mut self.loads[place],
            None => self.loads.push_mut((sentence, Vec::new())),
        };
        for targets in [alike, &mut self.targets] {
            if !targets.iter().any(|known| known == target) {
                targets.push(target.into());
            }
        }
    }

    fn draw(&self, input: &Input, out: &mut impl Write) -> io::Result<()> {
        let mut kernel = Kernel::clone(&self.first.kernel);
        let sides: Vec<_> = self
            .targets
            .iter()
            .map(|target| input.as_side(kernel.clone(), Some(target.clone())))
            .collect();
        let found = check::findings(&kernel);
        if let Some(members) = self.members.summary() {
            writeln!(out, "In {}", plain::safe(&members))?;
        }
        let own_loads = if self.loads.len() > 1 { &self.loads[..] } else { &[] };
        kernel.loads.take_if(|_| !own_loads.is_empty());
        let values = sides[0].decoded();
        write!(
            out,
            "{}",
            text::with_values(&kernel, &self.first.demangled, &self.targets, values.as_ref())
        )?;
        for (sentence, targets) in own_loads {
            sentence.iter().try_for_each(|it| write!(out, "{}", text::of_loads(targets, it)))?;
        }
        if !found.is_empty() {
            write!(out, "\n{}", findings::text(&found))?;
        }
        let mut reports = sides.iter().filter_map(|side| side.report());
        reports.try_for_each(|report| write!(out, "\n{}", text::of_report(report, &kernel.layout)))
    }
}

/// A line for each name and layout.
fn print_list(input: &Input, selection: &Selection) -> Result<(), Failure> {
    let mut seen = HashSet::new();
    let mut out = output::stdout();
    input.print_each(selection, |object: Object<Named<Typed>>| {
        let mut new = object.kernels.iter().filter(|named| seen.insert(named.kernel.identity()));
        new.try_for_each(|named| {
            out.write_all(
                listing::line(object.index, &object.info, &named.kernel, &named.demangled)
                    .as_bytes(),
            )
        })
    })?;
    out.flush().map_err(Failure::Output)?;
    let ways = [
        "-k NAME        a name from the list, or part of one",
        "--target GFX   one GPU",
        "--object N     one code object, by the number in the first column",
        "--format json  gives every layout",
    ];
    let message =
        format!("{} layouts are too many to draw. Narrow them to {MOST_DRAWN}:", seen.len());
    output::note(&message, &ways.map(String::from));
    Ok(())
}
