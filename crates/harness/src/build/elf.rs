//! 64-bit ELF files, as the System V ABI lays them out.

use super::fields;

#[derive(Clone, Copy, Default)]
pub struct Section {
    pub name: u64,
    pub kind: u64,
    pub flags: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u64,
}

impl Section {
    pub const PROGBITS: u64 = 1;
    pub const SYMTAB: u64 = 2;
    pub const STRTAB: u64 = 3;
    pub const NOTE: u64 = 7;
    pub const COMPRESSED: u64 = 0x800;

    fn header(self) -> Vec<u8> {
        let Self { name, kind, flags, offset, size, link } = self;
        let place = fields(&[(name, 4), (kind, 4), (flags, 8), (0, 8), (offset, 8), (size, 8)]);
        [place, fields(&[(link, 4), (0, 4), (4, 8), (0, 8)])].concat()
    }
}

/// By default, an empty relocatable code object v5 for gfx942.
pub struct Elf {
    pub kind: u64,
    pub machine: u64,
    pub abi_version: u8,
    pub flags: u64,
    pub sections: Vec<Section>,
    /// A type, an offset and a size for each. Its address is its offset.
    pub segments: Vec<[u64; 3]>,
    bytes: Vec<u8>,
    names: Vec<u8>,
}

impl Default for Elf {
    fn default() -> Self {
        Self {
            kind: 1,
            machine: 224,
            abi_version: 3,
            flags: 0x4c,
            sections: vec![Section::default(); 2],
            segments: Vec::new(),
            bytes: vec![0; 64],
            names: vec![0],
        }
    }
}

impl Elf {
    pub fn with_metadata(msgpack: &[u8]) -> Self {
        let mut elf = Self::default();
        elf.add(".note", Section::NOTE, &note("AMDGPU", 32, msgpack));
        elf
    }

    pub fn add(&mut self, name: &str, kind: u64, bytes: &[u8]) -> &mut Section {
        let (offset, size) = (self.append(bytes), bytes.len() as u64);
        let section =
            Section { name: self.names.len() as u64, kind, offset, size, ..<_>::default() };
        self.names.extend(name.bytes().chain([0]));
        self.sections.push(section);
        self.sections.last_mut().unwrap()
    }

    pub fn add_symbols(&mut self, symbols: &[u8], names: &[u8]) {
        let link = self.sections.len() as u64;
        self.add(".strtab", Section::STRTAB, names);
        self.add(".symtab", Section::SYMTAB, symbols).link = link;
    }

    fn append(&mut self, bytes: &[u8]) -> u64 {
        let offset = self.bytes.len().next_multiple_of(8);
        self.bytes.resize(offset, 0);
        self.bytes.extend(bytes);
        offset as u64
    }

    pub fn finish(mut self) -> Vec<u8> {
        let names = std::mem::take(&mut self.names);
        let (offset, size) = (self.append(&names), names.len() as u64);
        self.sections[1] = Section { kind: Section::STRTAB, offset, size, ..<_>::default() };
        let segment = |&[kind, offset, size]: &[u64; 3]| {
            fields(&[kind, offset, offset, offset, size, size, 4].map(|field| (field, 8)))
        };
        let segments: Vec<u8> = self.segments.iter().flat_map(segment).collect();
        let sections: Vec<u8> = self.sections.iter().flat_map(|it| it.header()).collect();
        let (segments_at, sections_at) = (self.append(&segments), self.append(&sections));
        let (segments, sections) = (self.segments.len() as u64, self.sections.len() as u64);
        let header = [
            &b"\x7fELF\x02\x01\x01\x40"[..],
            &fields(&[(self.abi_version.into(), 8), (self.kind, 2), (self.machine, 2), (1, 4)]),
            &fields(&[(0, 8), (segments_at, 8), (sections_at, 8), (self.flags, 4)]),
            &fields(&[64, 56, segments, 64, sections, 1].map(|field| (field, 2))),
        ];
        self.bytes[..64].copy_from_slice(&header.concat());
        self.bytes
    }
}

pub fn note(owner: &str, kind: u64, contents: &[u8]) -> Vec<u8> {
    let mut note = fields(&[(owner.len() as u64 + 1, 4), (contents.len() as u64, 4), (kind, 4)]);
    for part in [&[owner.as_bytes(), &[0]].concat()[..], contents] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(4), 0);
    }
    note
}

pub fn symbol(name: u64, section: u64, value: u64, size: u64) -> Vec<u8> {
    fields(&[(name, 4), (0x10, 2), (section, 2), (value, 8), (size, 8)])
}
