//! Walks a file in order, stepping over each container whole, and yields its units of work.

use alloc::{boxed::Box, string::String, vec, vec::Vec};
use core::task::Poll;

use super::budget::{Expansion, Metered};
use super::host::{self, Host};
use super::packed::{Packed, PackedWalk};
use super::region::Region;
use super::search::{self, Format, HEAD_SIZE, Search};
use super::stream::Packing;
use super::task::{Enclosure, Step, Task};
use super::unit::{Payload, Unit};
use super::{aks2, archive, kpack, rpm, zip};
use crate::binary::codec::Codec;
use crate::binary::source::Window;
use crate::binary::{Source, elf};
use crate::model::{Cause, Problem};
use crate::types::triton;

type Recognise = fn(&[u8]) -> bool;
type Open = fn(Window, &Enclosure, &Metered) -> Result<Vec<Task>, Problem>;

/// The containers that are a whole file: how each is told by its start, and how it is opened.
/// Those that may lie anywhere in a file are each a [`Format`].
const WHOLE_FILES: [(Recognise, Open); 7] = [
    (archive::is_static, archive::open_static),
    (archive::is_tar, archive::open_tar),
    (archive::is_cpio, archive::open_cpio),
    (rpm::is_rpm, rpm::open),
    (aks2::is_aks2, aks2::open),
    (zip::is_zip, zip::open),
    (kpack::is_kpack, kpack::open),
];
/// Enough to tell any of them.
pub(super) const FILE_HEAD_SIZE: u64 = 512;

/// How far a walk has come. It holds offsets only, so each step is given the file again.
pub(crate) struct Scanner {
    /// What is left to do, the nearest last.
    tasks: Vec<Task>,
    /// The walk through the compressed part that it has come to.
    inner: Option<Box<PackedWalk>>,
    /// The file's name, if it is one among others.
    name: Option<String>,
    found: usize,
    search_left: u64,
}

impl Scanner {
    /// `name` is the file's, if it is one among others.
    pub fn new(file: &dyn Source, name: Option<&str>) -> Self {
        let mut scanner = Self::of_stream(Step::File, &Enclosure::default(), name);
        scanner.start_at_size(file.size(), false);
        scanner
    }

    /// For the bytes that a compressed bundle expands to.
    pub(super) fn of_expanded(bundle: &dyn Source) -> Self {
        let mut scanner = Self::of_stream(Step::Image, &Enclosure::default(), None);
        scanner.start_at_size(bundle.size(), false);
        scanner
    }

    /// For bytes whose size is not known yet.
    pub(super) fn of_stream(first: Step, outer: &Enclosure, name: Option<&str>) -> Self {
        let enclosure = Enclosure { member: None, side_files: Vec::new(), ..outer.clone() };
        let last = matches!(first, Step::File).then_some(Step::TextIfEmpty { found_before: 0 });
        let task = |step| Task { start: 0, size: u64::MAX, step, enclosure: enclosure.clone() };
        let tasks = last.into_iter().chain([first]).map(task).collect();
        Self { tasks, inner: None, name: name.map(String::from), found: 0, search_left: 0 }
    }

    /// Takes the first step, which must only list an archive, before the size is known.
    pub(super) fn list_ahead(&mut self, archive: &dyn Source) {
        if let Some(task) = self.tasks.pop_if(|task| matches!(task.step, Step::File)) {
            self.take_step(task, &Metered::new(archive, u64::MAX), &mut Expansion::none());
        }
    }

    /// If the bytes are cut off, the caller says so. Their list and their name do not say it again.
    pub(super) fn start_at_size(&mut self, size: u64, is_cut_off: bool) {
        self.search_left = Metered::allowance(size);
        let is_named = self.is_among_others();
        let repeats = |task: &Task| match task.step {
            Step::Yield(Payload::Damaged(_)) => task.enclosure.member.is_none(),
            Step::TextIfEmpty { .. } => is_named,
            _ => false,
        };
        self.tasks.retain(|task| !(is_cut_off && repeats(task)));
    }

    pub(super) fn is_among_others(&self) -> bool {
        self.name.is_some()
    }

    pub(super) fn give_up(&mut self) {
        self.tasks.clear();
        self.inner = None;
    }

    /// `expansion` is that of the whole input.
    pub fn next(&mut self, file: &dyn Source, expansion: &mut Expansion) -> Option<Unit> {
        loop {
            if let Poll::Ready(unit) = self.step(file, expansion) {
                return unit;
            }
        }
    }

    /// A short part of the way to the [`next`](Self::next) unit.
    pub fn step(&mut self, file: &dyn Source, expansion: &mut Expansion) -> Poll<Option<Unit>> {
        if let Some(unit) = self.inner.as_mut().and_then(|inner| inner.next(file, expansion)) {
            return Poll::Ready(Some(unit));
        }
        self.inner = None;
        let Some(task) = self.tasks.pop() else { return Poll::Ready(None) };
        let meter = Metered::new(file, self.search_left);
        let unit = self.take_step(task, &meter, expansion);
        self.search_left = meter.left();
        unit.map_or(Poll::Pending, |unit| Poll::Ready(Some(unit)))
    }

    /// Gives a unit, or adds further tasks.
    fn take_step(
        &mut self,
        task: Task,
        meter: &Metered,
        expansion: &mut Expansion,
    ) -> Option<Unit> {
        let Task { start, size, step, enclosure } = task;
        let mut window = Window::whole(meter).skip(start).take(size);
        let tasks = match step {
            Step::Yield(payload) => {
                let unit = self.unit(window, payload, &enclosure, meter, expansion);
                if !meter.is_spent() {
                    return unit;
                }
                Ok(Vec::new())
            }
            Step::TextIfEmpty { found_before } => {
                let is_text = self.found == found_before;
                Ok(is_text
                    .then(|| enclosure.task(window, Step::Yield(Payload::Text)))
                    .into_iter()
                    .collect())
            }
            Step::Expand(packed) => {
                self.found += 1;
                let name = self.name.as_deref();
                match PackedWalk::start(&packed, meter, &enclosure, name, expansion) {
                    Ok(walk) => self.inner = Some(walk.into()),
                    Err(_) if packed.is_document(enclosure.member.as_deref().or(name)) => {}
                    Err(cause) => {
                        self.tasks.push(enclosure.damaged(window, cause.at(packed.packing.start)))
                    }
                }
                Ok(Vec::new())
            }
            Step::Aks2(directory) => directory.open(window, &enclosure),
            Step::File => {
                if enclosure.member.is_some() {
                    self.tasks.push(
                        enclosure.task(window, Step::TextIfEmpty { found_before: self.found }),
                    );
                }
                open_file(window, &enclosure, meter)
            }
            Step::Sequel => search::first_non_zero(window).map(|start| {
                Vec::from_iter(start.map(|start| enclosure.task(window.skip(start), Step::File)))
            }),
            Step::Image => open_image(window, &enclosure),
            Step::Search(region) => {
                let file = window;
                window = file.skip(region.range.start);
                region.advance(file, &enclosure, expansion)
            }
        };
        if meter.is_spent() {
            self.give_up();
            let problem = window.problem(Metered::LIMIT.exceeded());
            return Some(Unit::new(window, Payload::Damaged(problem), None, enclosure.member));
        }
        let tasks = tasks.unwrap_or_else(|problem| vec![enclosure.damaged(window, problem)]);
        self.tasks.extend(tasks.into_iter().rev());
        None
    }

    fn unit(
        &mut self,
        window: Window,
        mut payload: Payload,
        enclosure: &Enclosure,
        meter: &Metered,
        expansion: &mut Expansion,
    ) -> Option<Unit> {
        self.found += 1;
        if let Payload::Compressed(header) = payload
            && let Err(cause) = expansion.spend(header.expanded_size)
        {
            payload = Payload::Damaged(window.problem(cause));
        }
        let own_name = enclosure.member.as_deref();
        let name = own_name.or(enclosure.bundle_id.as_ref().map(|_| "")).or(self.name.as_deref());
        if let Some(name) = name {
            payload = payload.in_member(name, window)?;
        }
        let mut unit =
            Unit::new(window, payload, enclosure.bundle_id.clone(), enclosure.member.clone());
        let side_text = |range: &core::ops::Range<u64>| {
            let bytes = meter.read(range.start, (range.end - range.start) as usize).ok()?;
            Some(triton::essence(&crate::text::decode(&bytes)))
        };
        unit.beside = enclosure.side_files.iter().filter_map(side_text).collect();
        meter.spend(Metered::UNIT);
        (!enclosure.has_kpack || unit.kpack_reference().is_none()).then_some(unit)
    }
}

fn open_file(file: Window, enclosure: &Enclosure, meter: &Metered) -> Result<Vec<Task>, Problem> {
    let head = file.take(FILE_HEAD_SIZE).bytes()?;
    if let Some((_, open)) = WHOLE_FILES.iter().find(|(starts_like_it, _)| starts_like_it(&head)) {
        return open(file, &enclosure.deeper(file)?, meter);
    }
    if let Some(codec) = Codec::of(&head) {
        let packed = Packed::new(Packing::of(codec, file));
        return Ok(vec![enclosure.deeper(file)?.task(file, Step::Expand(packed))]);
    }
    let head = &head[..head.len().min(HEAD_SIZE as usize)];
    let foreign = |foreign| enclosure.task(file, Step::Yield(Payload::Foreign(foreign)));
    let search = |range, takes_damaged, packed| {
        enclosure
            .task(file, Step::Search(Region { range, search: Search::new(takes_damaged), packed }))
    };
    if let Some(known) = archive::thin(file, head).or_else(|| host::identify(head)) {
        return Ok(vec![foreign(known)]);
    }
    if let Some(format) = Format::of(head) {
        // A file of bundles is a fat binary section on its own.
        let packed = matches!(format, Format::Bundle | Format::Compressed);
        return Ok(vec![search(0..file.size, true, packed)]);
    }
    let host = Host::read(file, head).unwrap_or_default();
    let mut tasks = Vec::new();
    let mut position = 0;
    for section in host.fat_binaries {
        if section.start >= position {
            tasks.push(search(position..section.start, false, false));
            position = section.end;
            tasks.push(search(section, true, true));
        }
    }
    tasks.push(search(position..file.size, false, false));
    tasks.extend(host.foreign.into_iter().map(foreign));
    tasks.extend(host.cut_off.map(|problem| {
        enclosure
            .damaged(file.skip(file.size), Problem { offset: file.start + file.size, ..problem })
    }));
    Ok(tasks)
}

fn open_image(image: Window, enclosure: &Enclosure) -> Result<Vec<Task>, Problem> {
    let head = image.take(HEAD_SIZE).bytes()?;
    let is_elf = head.starts_with(elf::MAGIC);
    let step = match (Format::of(&head), host::identify(&head)) {
        (Some(Format::Elf), _) => Step::Yield(Payload::Elf),
        (None, Some(foreign)) => Step::Yield(Payload::Foreign(foreign)),
        (Some(_), _) => Step::File,
        // An archive of device objects, or offloading to a CPU.
        _ if archive::is_static(&head) || is_elf && !is_for_amdgpu(enclosure) => Step::File,
        _ if is_elf && head.len() < HEAD_SIZE as usize => Step::Yield(Payload::Elf),
        _ if enclosure.bundle_id.is_some() && !is_for_amdgpu(enclosure) => return Ok(Vec::new()),
        _ => {
            return Err(image.problem(Cause::malformed("a container's entry is not a code object")));
        }
    };
    Ok(vec![enclosure.task(image, step)])
}

fn is_for_amdgpu(enclosure: &Enclosure) -> bool {
    let id = enclosure.bundle_id.as_deref().unwrap_or_default();
    ["amdgcn", "amdgpu", "gfx"].iter().any(|word| id.contains(word))
}
