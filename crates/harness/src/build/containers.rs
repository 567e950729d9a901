//! Offload bundles, zip files, and the archives of kpack and AOTriton.

use rmpv::Value;

use super::{fields, map, msgpack};

const ID: &str = "hipv4-amdgcn-amd-amdhsa--gfx942";

/// A bundle's table, with an offset and a size for each entry.
pub fn bundle_table(entries: &[[u64; 2]]) -> Vec<u8> {
    table(entries.iter().map(|&place| (ID, place)))
}

fn table<'a>(entries: impl ExactSizeIterator<Item = (&'a str, [u64; 2])>) -> Vec<u8> {
    let mut table =
        [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &fields(&[(entries.len() as u64, 8)])].concat();
    for (id, [offset, size]) in entries {
        table.extend(fields(&[(offset, 8), (size, 8), (id.len() as u64, 8)]));
        table.extend(id.bytes());
    }
    table
}

/// A bundle of images by their ids, back to back.
pub fn bundle_of(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut end = table(entries.iter().map(|&(id, _)| (id, [0; 2]))).len() as u64;
    let mut bundle = table(entries.iter().map(|&(id, image)| {
        let size = image.len() as u64;
        end += size;
        (id, [end - size, size])
    }));
    entries.iter().for_each(|(_, image)| bundle.extend_from_slice(image));
    bundle
}

/// A bundle whose `count` entries all point at `image`.
pub fn bundle(image: &[u8], count: usize) -> Vec<u8> {
    let offset = bundle_table(&vec![[0; 2]; count]).len() as u64;
    [&bundle_table(&vec![[offset, image.len() as u64]; count])[..], image].concat()
}

/// A compressed bundle of version 1 to 3, around a zlib or zstd stream. The hash is left 0.
pub fn compressed(version: u64, stream: &[u8], expanded_size: u64) -> Vec<u8> {
    let method = stream.starts_with(b"\x28\xb5\x2f\xfd").into();
    let sizes = match version {
        1 => fields(&[(expanded_size, 4)]),
        2 => fields(&[(24 + stream.len() as u64, 4), (expanded_size, 4)]),
        _ => fields(&[(32 + stream.len() as u64, 8), (expanded_size, 8)]),
    };
    [b"CCOB", &fields(&[(version, 2), (method, 2)])[..], &sizes, &[0; 8], stream].concat()
}

/// A zstd frame (RFC 8878) of `start`, then so many zeros. It does not state its size.
pub fn zstd_zeros(start: &[u8], zeros: u64) -> Vec<u8> {
    const BLOCK: u64 = 128 << 10;
    let mut frame = b"\x28\xb5\x2f\xfd\x00\x38".to_vec();
    for raw in start.chunks(BLOCK as usize) {
        frame.extend(fields(&[((raw.len() as u64) << 3, 3)]));
        frame.extend(raw);
    }
    for done in (0..zeros).step_by(BLOCK as usize) {
        frame.extend(fields(&[(BLOCK.min(zeros - done) << 3 | 2, 3), (0, 1)]));
    }
    frame.extend([1, 0, 0]);
    frame
}

/// A kpack archive of zstd frames. Each entry is an ordinal and an expanded size.
pub fn kpack(frames: &[Vec<u8>], entries: &[[u64; 2]]) -> Vec<u8> {
    let mut blob = fields(&[(frames.len() as u64, 4)]);
    for frame in frames {
        blob.extend(fields(&[(frame.len() as u64, 4)]));
        blob.extend(frame);
    }
    let entry = |(index, &[ordinal, size]): (usize, &[u64; 2])| {
        let entry = map([("ordinal", ordinal.into()), ("original_size", size.into())]);
        (format!("lib.so#{index}").into(), map([("gfx942", entry)]))
    };
    let table = map([
        ("compression_scheme", "zstd-per-kernel".into()),
        ("zstd_offset", 16.into()),
        ("toc", Value::Map(entries.iter().enumerate().map(entry).collect())),
    ]);
    [b"KPAK", &fields(&[(1, 4), (16 + blob.len() as u64, 8)])[..], &blob, &msgpack(&table)].concat()
}

/// An RPM package whose signature and header are empty.
pub fn rpm(payload: &[u8]) -> Vec<u8> {
    let header = [&b"\x8e\xad\xe8\x01"[..], &[0; 12]].concat();
    [&b"\xed\xab\xee\xdb"[..], &[0; 92], &header, &header, payload].concat()
}

/// An AOTriton archive of named images.
pub fn aks2(images: &[(&str, &[u8])], xz: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let mut directory = Vec::new();
    let mut bytes = Vec::new();
    for (name, image) in images {
        let numbers = [0, 256, bytes.len(), image.len(), name.len() + 1];
        directory.extend(fields(&numbers.map(|number| (number as u64, 4))));
        directory.extend(name.bytes().chain([0]));
        bytes.extend_from_slice(image);
    }
    let numbers = [directory.len() + bytes.len(), images.len(), directory.len()];
    let header = fields(&numbers.map(|number| (number as u64, 4)));
    [b"AKS2", &header[..], &xz(&[directory, bytes].concat())].concat()
}

#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub deflated: Vec<u8>,
    pub size: u64,
    pub crc: u32,
    /// How often the zip file's list names it.
    pub listed: usize,
}

impl Member {
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        let deflated = miniz_oxide::deflate::compress_to_vec(bytes, 6);
        let (size, crc) = (bytes.len() as u64, crc32fast::hash(bytes));
        Self { name: name.into(), deflated, size, crc, listed: 1 }
    }

    /// What its two headers have in common.
    fn header(&self) -> Vec<u8> {
        let method = fields(&[(20, 2), (0, 2), (8, 2), (0, 4), (self.crc.into(), 4)]);
        let (packed, name) = (self.deflated.len() as u64, self.name.len() as u64);
        [method, fields(&[(packed, 4), (self.size, 4), (name, 2), (0, 2)])].concat()
    }
}

pub fn zip(members: &[Member]) -> Vec<u8> {
    let (mut file, mut list) = (Vec::new(), Vec::new());
    for member in members {
        let (header, name) = (&member.header()[..], member.name.as_bytes());
        let offset = fields(&[(file.len() as u64, 4)]);
        let entry = [b"PK\x01\x02\x14\x00", header, &[0; 10], &offset, name].concat();
        list.extend(entry.repeat(member.listed));
        file.extend([b"PK\x03\x04", header, name, &member.deflated].concat());
    }
    let count = members.iter().map(|member| member.listed as u64).sum();
    let end = [(0, 4), (count, 2), (count, 2), (list.len() as u64, 4), (file.len() as u64, 4)];
    [&file[..], &list, b"PK\x05\x06", &fields(&end), &[0; 2]].concat()
}
