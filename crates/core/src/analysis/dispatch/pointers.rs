//! The pointers in a launch's arguments, inside structs too.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use super::Dispatch;
use super::standing::{Standing, is_mark};
use crate::analysis::check::Finding;
use crate::model::Arg;
use crate::model::abi::ValueKind;
use crate::model::ty::{Shape, Type};

const SIZE: u32 = 8;
/// A table passed by value may have thousands, and each is held against every allocation.
const MOST_IN_ONE_ARGUMENT: usize = 1024;

/// Why some bytes are taken for a pointer.
#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    Argument,
    /// Its type says so.
    Member,
    /// They are aligned, in a struct of unknown members.
    Value,
    /// They are an integer, which may be cast to a pointer or only look like one.
    Integer,
}

impl Evidence {
    pub fn is_declared(self) -> bool {
        matches!(self, Self::Argument | Self::Member)
    }
}

pub struct Pointer {
    pub name: String,
    pub bytes: Range<u32>,
    pub evidence: Evidence,
    pub address: Option<u64>,
    /// `None` for a struct whose bytes were not seen.
    pub standing: Option<Standing>,
    /// The address of a fault that it explains.
    pub fault: Option<u64>,
}

pub fn find(dispatch: &Dispatch) -> Vec<Pointer> {
    let mut found = Vec::new();
    for (index, arg) in dispatch.kernel.layout.explicit_args().enumerate() {
        let name = match &arg.name {
            Some(name) => format!("argument {index} ({name})"),
            None => format!("argument {index}"),
        };
        match arg.kind {
            ValueKind::GlobalBuffer => {
                found.push(Pointer::new(dispatch, name, arg.offset, Evidence::Argument))
            }
            ValueKind::ByValue => inside(dispatch, arg, name, &mut found),
            _ => {}
        }
    }
    found
}

fn inside(dispatch: &Dispatch, arg: &Arg, name: String, found: &mut Vec<Pointer>) {
    let mut places = places(arg);
    let mut has_unseen = places.len() > MOST_IN_ONE_ARGUMENT;
    places.truncate(MOST_IN_ONE_ARGUMENT);
    for (offset, member, evidence) in places {
        let name = match member {
            Some(member) => format!("{member} in {name}"),
            None if arg.size == SIZE => name.clone(),
            None => format!("byte {offset} of {name}"),
        };
        let pointer = Pointer::new(dispatch, name, arg.offset + offset, evidence);
        has_unseen |= pointer.address.is_none();
        // A number that is 0 is too common to be taken for a null pointer.
        let is_zero_number = evidence == Evidence::Integer && pointer.address == Some(0);
        found.extend((pointer.address.is_some() && !is_zero_number).then_some(pointer));
    }
    if has_unseen {
        let bytes = arg.offset..arg.end();
        found.push(Pointer {
            name,
            bytes,
            evidence: Evidence::Value,
            address: None,
            standing: None,
            fault: None,
        });
    }
}

/// Where in an argument a pointer may lie, with the member's name.
fn places(arg: &Arg) -> Vec<(u32, Option<&str>, Evidence)> {
    let starts = |offset: u32, size: u32| (0..size / SIZE).map(move |place| offset + place * SIZE);
    if arg.members.is_empty() {
        let unknown = if arg.size == SIZE { Evidence::Integer } else { Evidence::Value };
        let evidence = arg.of_type().map_or(Some(unknown), |it| evidence(&it));
        let evidence = evidence.filter(|_| arg.offset.is_multiple_of(4));
        return evidence
            .iter()
            .flat_map(|&it| starts(0, arg.size).map(move |at| (at, None, it)))
            .collect();
    }
    let mut places = Vec::new();
    for member in &arg.members {
        let evidence = evidence(&member.of_type());
        places.extend(evidence.iter().flat_map(|&it| {
            starts(member.offset, member.size).map(move |at| (at, Some(&*member.name), it))
        }));
    }
    // The alternatives of a union share their bytes.
    places.sort_by_key(|place| place.0);
    places.dedup_by_key(|place| place.0);
    places
}

fn evidence(of: &Type) -> Option<Evidence> {
    match of.shape() {
        _ if of.size() < SIZE => None,
        Shape::Pointer(_) => Some(Evidence::Member),
        Shape::Array(element, _) => evidence(element),
        Shape::Scalar(scalar) => scalar.is_integer().then_some(Evidence::Integer),
        _ => Some(Evidence::Value),
    }
}

fn value_at(dispatch: &Dispatch, offset: u32) -> Option<u64> {
    Some(u64::from_le_bytes(dispatch.capture.get(offset..offset + SIZE)?.try_into().ok()?))
}

impl Pointer {
    fn new(dispatch: &Dispatch, name: String, offset: u32, evidence: Evidence) -> Self {
        let address = value_at(dispatch, offset);
        let lookup = dispatch
            .lookups
            .binary_search_by_key(&offset, |it| it.0)
            .ok()
            .map(|at| &dispatch.lookups[at].1);
        let dead = |address| match address {
            // Most of these are numbers, and a fault that bears one out asks again.
            1.. if !evidence.is_declared() => dispatch
                .memory
                .freed_at(address, dispatch.time)
                .map_or(Standing::Stray, |it| Standing::Freed(it.clone())),
            _ => match Standing::dead(dispatch, address, 1) {
                it @ (Standing::Null | Standing::Freed(_) | Standing::Live(_)) => it,
                it => shifted(dispatch, offset).filter(|_| lookup.is_none()).unwrap_or(it),
            },
        };
        let standing = match (address, lookup) {
            (Some(at), Some(Some(within))) if (within.start..=within.end).contains(&at) => {
                Some(Standing::Live(within.clone()))
            }
            (Some(at), Some(_)) => Some(dead(at)),
            (Some(at), None) => Some(Standing::live(dispatch, at).unwrap_or_else(|| dead(at))),
            (None, Some(None)) => Some(Standing::NullOrStray),
            (None, _) => None,
        };
        Self { name, bytes: offset..offset + SIZE, evidence, address, standing, fault: None }
    }

    /// Without a fault to bear it out, only what a correct program would not send.
    pub fn finding(&self, dispatch: &Dispatch) -> Option<Finding> {
        let Dispatch { memory, kernel, .. } = *dispatch;
        let is_preloaded =
            kernel.layout.preload.is_some_and(|it| it.bytes().contains(&self.bytes.start));
        let is_loaded = || {
            is_preloaded
                || kernel
                    .loads
                    .as_ref()
                    .is_some_and(|loads| !loads.within(self.bytes.clone()).is_empty())
        };
        let is_mark = self.address.is_some_and(is_mark);
        let may_be_loaded =
            || kernel.loads.as_ref().is_none_or(|loads| !loads.is_complete) || is_loaded();
        let (name, standing) = (&self.name, self.standing.as_ref()?);
        let is_plain = match (standing, self.evidence) {
            (Standing::Live(_), _) | (_, Evidence::Integer) => false,
            (Standing::Freed(_), evidence) => evidence == Evidence::Argument || may_be_loaded(),
            (Standing::Host { .. } | Standing::Past(_) | Standing::Stray, _)
                if memory.reaches_host =>
            {
                false
            }
            (Standing::Stray, Evidence::Argument) if is_mark => {
                may_be_loaded() && kernel.openmp.is_none()
            }
            // A struct may carry a pointer that only the host follows.
            (_, Evidence::Member) => is_loaded() && !is_mark,
            (_, evidence) => evidence == Evidence::Argument,
        };
        let is_mere_zero = *standing == Standing::Null && !self.evidence.is_declared();
        let code = standing.code().filter(|_| is_plain || self.fault.is_some() && !is_mere_zero)?;
        const UNSEEN: &str = "The runtime knows no allocation for it and does not give its value";
        let fact = match (self.address, self.fault) {
            (Some(address), _) => format!("The launch has {address:#x} for {name}."),
            (None, Some(fault)) => format!("{UNSEEN}, and the fault is at {fault:#x}."),
            (None, None) => format!("{UNSEEN}."),
        };
        let title = match name.strip_prefix("argument") {
            Some(rest) => format!("Argument{rest} {}", standing.predicate(memory.clock)),
            None => format!("{name} {}", standing.predicate(memory.clock)),
        };
        Some(Finding::new(
            code,
            Some(self.bytes.clone()),
            title,
            format!("{fact} {}", standing.advice(memory.clock)),
        ))
    }
}

fn shifted(dispatch: &Dispatch, offset: u32) -> Option<Standing> {
    let is_live = |&bytes: &i32| {
        let address = offset.checked_add_signed(bytes).and_then(|at| value_at(dispatch, at));
        address.is_some_and(|address| {
            matches!(Standing::live(dispatch, address), Some(Standing::Live(_)))
        })
    };
    (1..SIZE as i32).flat_map(|bytes| [-bytes, bytes]).find(is_live).map(Standing::Shifted)
}
