//! Walks a file in order, stepping over each container whole, and yields its units of work.

use alloc::{string::String, vec, vec::Vec};

use object::archive;

use super::budget::{Expansion, Metered};
use super::host::{self, Host};
use super::region::Region;
use super::search::{Format, HEAD_SIZE, Search};
use super::task::{Place, Steps, Task, damaged};
use super::unit::{Payload, Unit};
use super::{kpack, member, zip};
use crate::source::Window;
use crate::{Cause, Problem, Source, elf};

/// The units of a file, in file order.
pub struct Units<'a> {
    file: Metered<'a>,
    /// What is left to do, the nearest last.
    tasks: Steps<'a>,
    /// The file itself, until something is found in it: it may yet be assembly.
    maybe_text: Option<Window<'a>>,
    /// What is left of the zip member that was expanded last.
    of_member: vec::IntoIter<Unit>,
    pub(super) room: member::Room,
}

impl<'a> Units<'a> {
    pub fn new(source: &'a dyn Source) -> Self {
        let room = member::Room { expansion: Expansion::of_file(source.size()), held: None };
        Self::of_member(source, &Place::default(), room)
    }

    pub(super) fn of_member(source: &'a dyn Source, zip: &Place, room: member::Room) -> Self {
        let file = Window::whole(source);
        Self {
            file: Metered::new(source),
            tasks: vec![(Task::File(file), Place { member: None, ..zip.clone() })],
            maybe_text: (file.size > 0).then_some(file),
            of_member: vec::IntoIter::default(),
            room,
        }
    }

    /// The units in the bytes that a compressed bundle expands to.
    pub(super) fn of_expanded(source: &'a dyn Source) -> Self {
        Self {
            tasks: vec![(Task::Image(Window::whole(source)), Place::default())],
            maybe_text: None,
            room: member::Room { expansion: Expansion::NONE, held: None },
            ..Self::new(source)
        }
    }

    /// Does one task, which gives a unit or further tasks.
    fn step(&mut self, task: Task, mut place: Place) -> Option<Unit> {
        let (window, steps) = match task.through(&self.file) {
            Task::Yield(window, mut payload) => {
                self.maybe_text = None;
                self.file.spend(Metered::UNIT);
                if let Payload::Compressed(header) = payload
                    && let Err(cause) = self.room.expansion.spend(header.expanded_size)
                {
                    payload = Payload::Damaged(window.problem(cause));
                }
                if !self.file.is_spent() {
                    return Some(Unit::new(window, payload, place.bundle_id, place.member));
                }
                (window, Ok(Vec::new()))
            }
            Task::Zipped(zip, member) => {
                self.maybe_text = None;
                let units =
                    member::units(Window::whole(zip.source), &member, &place, &mut self.room);
                place.member = Some(member::joined(place.member.as_deref(), Some(&member.name)));
                (zip, units.map(|units| self.of_member = units.into_iter()).map(|()| Vec::new()))
            }
            Task::File(file) => (file, open_file(file, &place, &self.file)),
            Task::Image(image) => (image, open_image(image, &place)),
            Task::Region(file, region) => (
                file.skip(region.range.start),
                region.advance(file, &place, &mut self.room.expansion),
            ),
        };
        if self.file.is_spent() {
            (self.tasks, self.maybe_text) = (Vec::new(), None);
            let problem = window.problem(Metered::LIMIT.exceeded());
            return Some(Unit::new(window, Payload::Damaged(problem), None, place.member));
        }
        let steps = steps.unwrap_or_else(|problem| vec![(damaged(window, problem), place)]);
        let source = self.file.source;
        self.tasks
            .extend(steps.into_iter().rev().map(|(task, place)| (task.through(source), place)));
        None
    }
}

impl Iterator for Units<'_> {
    type Item = Unit;

    fn next(&mut self) -> Option<Unit> {
        while self.of_member.len() == 0 {
            let Some((task, place)) = self.tasks.pop() else { break };
            if let Some(unit) = self.step(task, place) {
                return Some(unit);
            }
        }
        let text = |file| Unit::new(file, Payload::Text, None, None);
        self.of_member.next().or_else(|| self.maybe_text.take().map(text))
    }
}

fn open_file<'a>(file: Window<'a>, place: &Place, meter: &Metered) -> Result<Steps<'a>, Problem> {
    let head = file.take(HEAD_SIZE).bytes()?;
    if head.starts_with(&archive::MAGIC) {
        return open_archive(file, &place.deeper(file)?);
    }
    if head.starts_with(zip::MAGIC) {
        return open_zip(file, place.deeper(file)?);
    }
    // A version follows the magic, so text that starts with these letters is not taken for one.
    if head.starts_with(kpack::MAGIC) && head.get(7).is_none_or(|&byte| byte == 0) {
        return open_kpack(file, &place.deeper(file)?, meter);
    }
    let region = |range, takes_damaged, packed| {
        Task::Region(file, Region { range, search: Search::new(takes_damaged), packed })
    };
    let mut tasks = Vec::new();
    if let Some(foreign) = host::identify(&head) {
        tasks.push(Task::Yield(file, Payload::Foreign(foreign)));
    } else if let Some(format) = Format::of(&head) {
        // A file of bundles is a fat binary section on its own.
        let packed = matches!(format, Format::Bundle | Format::Compressed);
        tasks.push(region(0..file.size, true, packed));
    } else {
        let host = Host::read(file, &head).unwrap_or_default();
        let mut position = 0;
        for section in host.fat_binaries {
            if section.start >= position {
                tasks.extend([
                    region(position..section.start, false, false),
                    region(section.clone(), true, true),
                ]);
                position = section.end;
            }
        }
        tasks.push(region(position..file.size, false, false));
        tasks.extend(
            host.foreign.into_iter().map(|foreign| Task::Yield(file, Payload::Foreign(foreign))),
        );
        tasks.extend(host.cut_off.map(|problem| {
            damaged(file.skip(file.size), Problem { offset: file.start + file.size, ..problem })
        }));
    }
    Ok(tasks.into_iter().map(|task| (task, place.clone())).collect())
}

fn open_archive<'a>(archive: Window<'a>, place: &Place) -> Result<Steps<'a>, Problem> {
    let (members, problem) = host::archive_members(archive);
    let open = |(name, member): (String, _)| {
        (
            Task::File(member),
            Place { member: Some(name).filter(|name| !name.is_empty()), ..place.clone() },
        )
    };
    Ok(members
        .into_iter()
        .map(open)
        .chain(problem.map(|problem| (damaged(archive, problem), place.clone())))
        .collect())
}

fn open_zip(file: Window, mut place: Place) -> Result<Steps, Problem> {
    let members = zip::members(file)?;
    place.has_kpack |= members.iter().any(|member| member.name.ends_with(".kpack"));
    Ok(members.into_iter().map(|member| (Task::Zipped(file, member), place.clone())).collect())
}

fn open_kpack<'a>(file: Window<'a>, place: &Place, meter: &Metered) -> Result<Steps<'a>, Problem> {
    let open = |kpack::Packed { key, image }: kpack::Packed<'a>| {
        // Entries may share a code object, which is then read for each of them.
        meter.spend(key.len() as u64 + image.as_ref().map_or(0, |(image, _)| image.size));
        let task = match image {
            Ok((frame, Some(header))) => Task::Yield(frame, Payload::Compressed(header)),
            Ok((image, None)) => Task::Image(image),
            Err(problem) => damaged(file, problem),
        };
        (task, Place { member: Some(key), ..place.clone() })
    };
    Ok(kpack::entries(file)?.into_iter().map(open).collect())
}

fn open_image<'a>(image: Window<'a>, place: &Place) -> Result<Steps<'a>, Problem> {
    let head = image.take(HEAD_SIZE).bytes()?;
    let task = match (Format::of(&head), host::identify(&head)) {
        (Some(Format::Elf), _) => Task::Yield(image, Payload::Elf),
        (None, Some(foreign)) => Task::Yield(image, Payload::Foreign(foreign)),
        (Some(_), _) => Task::File(image),
        // Offloading to a CPU, or an archive of device objects.
        _ if head.starts_with(&archive::MAGIC)
            || head.starts_with(elf::MAGIC) && !is_for_amdgpu(place) =>
        {
            Task::File(image)
        }
        _ if head.starts_with(elf::MAGIC) && head.len() < HEAD_SIZE as usize => {
            Task::Yield(image, Payload::Elf)
        }
        _ if place.bundle_id.is_some() && !is_for_amdgpu(place) => return Ok(Vec::new()),
        _ => {
            return Err(image.problem(Cause::malformed("a container's entry is not a code object")));
        }
    };
    Ok(vec![(task, place.clone())])
}

fn is_for_amdgpu(place: &Place) -> bool {
    place
        .bundle_id
        .as_deref()
        .is_some_and(|id| id.contains("amdgcn") || id.contains("amdgpu") || id.contains("gfx"))
}
