//! Walks a file in order, stepping over each container whole, and yields its units of work.

use alloc::{format, string::String, vec, vec::Vec};
use core::ops::Range;

use super::host::{self, Host};
use super::search::{self, Format, HEAD_SIZE, Search};
use super::unit::{Payload, Unit};
use super::{Entry, bundle, compressed, kpack, member, offload, zip};
use crate::elf::Elf;
use crate::source::Window;
use crate::{Cause, Foreign, Problem, Source, limits};

/// The units of a file, in file order.
pub struct Units<'a> {
    /// What is left to do, the nearest last.
    tasks: Vec<(Task<'a>, Place)>,
    /// The file itself, until something is found in it: it may yet be assembly.
    maybe_text: Option<Window<'a>>,
    /// What is left of the zip member that was expanded last.
    of_member: vec::IntoIter<Unit>,
    /// Inside a zip member, how much more may be expanded.
    pub(super) allowance: Option<u64>,
}

/// What the enclosing containers say about a task's bytes.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub member: Option<String>,
    bundle_id: Option<String>,
    depth: u64,
    /// Whether a kpack archive lies in the same zip file, and so is read in its turn.
    pub has_kpack: bool,
}

enum Task<'a> {
    /// A file or archive member, which could be anything.
    File(Window<'a>),
    /// A container's entry, which should be device code.
    Image(Window<'a>),
    Zipped(Window<'a>, zip::Member),
    Region(Region<'a>),
    Yield(Window<'a>, Payload),
}

/// Bytes of `file` that are still to be searched.
struct Region<'a> {
    file: Window<'a>,
    range: Range<u64>,
    search: Search,
    /// Whether only zeros may stand between containers, as in `.hip_fatbin`.
    packed: bool,
}

type Steps<'a> = Vec<(Task<'a>, Place)>;

impl<'a> Units<'a> {
    pub fn new(source: &'a dyn Source) -> Self {
        Self::of_member(source, &Place::default(), None)
    }

    pub(super) fn of_member(source: &'a dyn Source, zip: &Place, allowance: Option<u64>) -> Self {
        let file = Window::whole(source);
        Self {
            tasks: vec![(Task::File(file), Place { member: None, ..zip.clone() })],
            maybe_text: (file.size > 0).then_some(file),
            of_member: vec::IntoIter::default(),
            allowance,
        }
    }

    /// The units in the bytes that a compressed bundle expands to.
    pub(super) fn of_expanded(source: &'a dyn Source) -> Self {
        Self {
            tasks: vec![(Task::Image(Window::whole(source)), Place::default())],
            maybe_text: None,
            ..Self::new(source)
        }
    }
}

impl Iterator for Units<'_> {
    type Item = Unit;

    fn next(&mut self) -> Option<Unit> {
        while self.of_member.len() == 0 {
            let Some((task, mut place)) = self.tasks.pop() else { break };
            let (window, steps) = match task {
                Task::Yield(window, payload) => {
                    self.maybe_text = None;
                    return Some(Unit::new(window, payload, place.bundle_id, place.member));
                }
                Task::Zipped(zip, member) => {
                    self.maybe_text = None;
                    let source = Window::whole(zip.source);
                    let units = member::units(source, &member, &place, &mut self.allowance);
                    place.member =
                        Some(member::joined(place.member.as_deref(), Some(&member.name)));
                    (
                        zip,
                        units.map(|units| self.of_member = units.into_iter()).map(|()| Vec::new()),
                    )
                }
                Task::File(file) => (file, open_file(file, &place)),
                Task::Image(image) => (image, open_image(image, &place)),
                Task::Region(region) => (region.file, region.advance(&place)),
            };
            let steps = steps.unwrap_or_else(|problem| vec![(damaged(window, problem), place)]);
            self.tasks.extend(steps.into_iter().rev());
        }
        let text = |file| Unit::new(file, Payload::Text, None, None);
        self.of_member.next().or_else(|| self.maybe_text.take().map(text))
    }
}

fn damaged(window: Window, problem: Problem) -> Task {
    Task::Yield(window, Payload::Damaged(problem))
}

impl Place {
    fn deeper(&self, container: Window) -> Result<Self, Problem> {
        limits::CONTAINER_NESTING
            .check(self.depth + 1)
            .map_err(|cause| container.problem(cause))?;
        Ok(Self { depth: self.depth + 1, ..self.clone() })
    }
}

fn open_file<'a>(file: Window<'a>, place: &Place) -> Result<Steps<'a>, Problem> {
    let head = file.take(HEAD_SIZE).bytes()?;
    if head.starts_with(b"!<arch>\n") {
        return open_archive(file, &place.deeper(file)?);
    }
    if head.starts_with(zip::MAGIC) {
        return open_zip(file, place.deeper(file)?);
    }
    // A version follows the magic, so text that starts with these letters is not taken for one.
    if head.starts_with(kpack::MAGIC) && head.get(7).is_none_or(|&byte| byte == 0) {
        return open_kpack(file, &place.deeper(file)?);
    }
    let region = |range, takes_damaged, packed| {
        Task::Region(Region { file, range, search: Search::new(takes_damaged), packed })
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

fn open_kpack<'a>(file: Window<'a>, place: &Place) -> Result<Steps<'a>, Problem> {
    let open = |kpack::Packed { key, image }| {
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
        _ if head.starts_with(b"!<arch>\n")
            || head.starts_with(b"\x7fELF") && !is_for_amdgpu(place) =>
        {
            Task::File(image)
        }
        _ if head.starts_with(b"\x7fELF") && head.len() < HEAD_SIZE as usize => {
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

impl<'a> Region<'a> {
    /// Finds the next container, and gives its tasks followed by the rest of the region.
    fn advance(mut self, place: &Place) -> Result<Steps<'a>, Problem> {
        let found = self.search.next(self.file, self.range.clone())?;
        let mut steps = Vec::new();
        if self.packed {
            let before = self
                .file
                .take(found.map_or(self.range.end, |(start, _)| start))
                .skip(self.range.start);
            if let Some(stray) = search::first_non_zero(before)?.map(|offset| before.skip(offset)) {
                let cause = Cause::malformed("the fat binary has bytes that start no bundle");
                steps.push((damaged(stray, stray.problem(cause)), place.clone()));
                self.packed = false;
            }
        }
        let Some((start, format)) = found else { return Ok(steps) };

        let rest = self.file.skip(start);
        let opened = open_container(rest, format, place, &mut steps);
        if let Err(problem) = &opened {
            steps.push((damaged(rest, problem.clone()), place.clone()));
        }
        // Where a damaged container ends is unknown, so the search goes on inside it.
        self.packed &= opened.as_ref().is_ok_and(|container| container.is_whole);
        self.range.start = start + opened.map_or(1, |container| container.size);
        steps.push((Task::Region(self), place.clone()));
        Ok(steps)
    }
}

struct Container {
    size: u64,
    is_whole: bool,
}

/// Adds the tasks of the container at the start of `rest`.
fn open_container<'a>(
    rest: Window<'a>,
    format: Format,
    place: &Place,
    steps: &mut Steps<'a>,
) -> Result<Container, Problem> {
    let (size, payload) = match format {
        Format::Elf => {
            let elf = Elf::parse(rest)?;
            // Reading it again must meet the same fault, so its window stays open.
            let window = if elf.lost_sections.is_some() { rest } else { elf.window };
            steps.push((Task::Yield(window, Payload::Elf), place.clone()));
            return Ok(Container { size: elf.window.size, is_whole: elf.lost_sections.is_none() });
        }
        Format::Compressed => compressed::Header::parse(rest)
            .map(|header| (header.total_size, Payload::Compressed(header)))?,
        Format::Bundle => return open_entries(rest, bundle::entries(rest)?, true, place, steps),
        Format::Offload => return open_entries(rest, offload::entries(rest)?, false, place, steps),
    };
    steps.push((Task::Yield(rest.take(size), payload), place.clone()));
    Ok(Container { size, is_whole: true })
}

fn open_entries<'a>(
    rest: Window<'a>,
    (entries, table_end): (Vec<Entry>, u64),
    is_bundle: bool,
    place: &Place,
    steps: &mut Steps<'a>,
) -> Result<Container, Problem> {
    let inner = place.deeper(rest)?;
    let entries = bundle::without_empty(rest, entries);
    let mut container = Container { size: table_end, is_whole: true };
    for (index, Entry { offset, size, id }) in entries.iter().enumerate() {
        let what = format!("the entry {id}");
        let image = rest
            .part(*offset, *size, if is_bundle { &what } else { "the offload image" })
            .and_then(|image| {
                // Blaming the entry that runs into the next keeps the next readable, and reads no byte twice.
                let overlaps = *offset < table_end
                    || entries.get(index + 1).is_some_and(|next| next.offset < offset + size);
                if overlaps {
                    Err(image.problem(Cause::malformed(format!("{what} overlaps another"))))
                } else {
                    Ok(image)
                }
            });
        container.is_whole &= image.is_ok();
        let task = match image {
            Ok(image) => {
                container.size = container.size.max(offset + size);
                match id {
                    _ if id.starts_with("host-") => continue,
                    _ if id.contains("nvptx") => {
                        Task::Yield(image, Payload::Foreign(Foreign::Nvidia))
                    }
                    _ => Task::Image(image),
                }
            }
            Err(problem) => {
                // Or the search would find the same object again, bare.
                container.size =
                    container.size.max(if *offset < rest.size { offset + 1 } else { 0 });
                damaged(rest.skip(*offset), problem)
            }
        };
        steps.push((
            task,
            Place {
                bundle_id: if is_bundle { Some(id.clone()) } else { inner.bundle_id.clone() },
                ..inner.clone()
            },
        ));
    }
    Ok(container)
}
