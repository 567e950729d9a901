//! Reads whole files, and builds the containers that no installed tool writes.

use std::path::Path;

pub use harness::build::bundle_of as bundle;
use kernarg_core::input::WithPreload;
use kernarg_core::{Input, Kernel, Layout, ObjectInfo, Problem, Selection, Source};

fn repository_file(path: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn fixture(name: &str) -> Vec<u8> {
    repository_file(&format!("tests/fixtures/built/{name}"))
}

pub fn fixture_text(name: &str) -> String {
    String::from_utf8(fixture(name)).unwrap()
}

pub fn sample(name: &str) -> Vec<u8> {
    repository_file(&format!("assets/samples/{name}"))
}

#[derive(Debug)]
pub struct Object {
    pub info: ObjectInfo,
    pub kernels: Vec<Kernel>,
    pub problem: Option<Problem>,
}

#[derive(Debug)]
pub struct File {
    pub objects: Vec<Object>,
    pub verdict: Result<Vec<String>, String>,
}

pub fn read(source: &dyn Source) -> File {
    let input = match Input::open(source) {
        Ok(input) => input,
        Err(error) => return File { objects: Vec::new(), verdict: Err(error.to_string()) },
    };
    let mut objects = Vec::new();
    let mut all = input.objects::<WithPreload>(&Selection::default());
    for read in &mut all {
        match read {
            Ok(it) => objects.push(Object {
                info: it.info,
                kernels: it.kernels.into_iter().map(Kernel::from).collect(),
                problem: it.problem,
            }),
            Err(error) => {
                let verdict = Err(error.to_string());
                objects.extend(error.problems.into_iter().map(|it| Object {
                    info: it.info,
                    kernels: Vec::new(),
                    problem: Some(it.problem),
                }));
                return File { objects, verdict };
            }
        }
    }
    File { objects, verdict: Ok(all.coverage().notes()) }
}

impl File {
    pub fn problems(&self) -> Vec<&Problem> {
        self.objects.iter().filter_map(|object| object.problem.as_ref()).collect()
    }

    /// Each kernel as `target name`.
    pub fn listed(&self) -> Vec<String> {
        let of_object = |object: &Object| {
            let target = object.info.target.as_deref().unwrap_or("?");
            object
                .kernels
                .iter()
                .map(|kernel| format!("{target} {}", kernel.name))
                .collect::<Vec<_>>()
        };
        self.objects.iter().flat_map(of_object).collect()
    }
}

/// The kernels of a file that must have no problem.
#[track_caller]
pub fn kernels(bytes: &[u8]) -> Vec<Kernel> {
    let file = read(&bytes);
    assert!(file.problems().is_empty(), "{:?}", file.problems());
    file.objects.into_iter().flat_map(|object| object.kernels).collect()
}

#[track_caller]
pub fn layout(fixture_name: &str) -> Layout {
    let [kernel] = kernels(&fixture(fixture_name)).try_into().unwrap();
    kernel.layout
}

pub fn args(layout: &Layout) -> Vec<(u32, u32, &str)> {
    layout.args.iter().map(|arg| (arg.offset, arg.size, arg.kind.name())).collect()
}

pub fn gaps(layout: &Layout) -> Vec<(u32, u32, &'static str)> {
    layout.gaps().iter().map(|gap| (gap.offset, gap.size, gap.kind.name())).collect()
}

/// Every byte of the segment is in at least one field or in exactly one gap, and never in both.
#[track_caller]
pub fn assert_tiles(layout: &Layout) {
    let mut unclaimed = vec![1; layout.size() as usize];
    for arg in &layout.args {
        unclaimed[arg.offset.min(layout.size()) as usize..arg.end().min(layout.size()) as usize]
            .fill(0);
    }
    let mut in_gaps = vec![0u8; unclaimed.len()];
    for gap in layout.gaps() {
        assert!(gap.size > 0, "{layout:?}");
        in_gaps[gap.offset as usize..][..gap.size as usize]
            .iter_mut()
            .for_each(|count| *count += 1);
    }
    assert!(in_gaps == unclaimed, "{layout:?} has the gaps {:?}", layout.gaps());
}

/// The offset of every occurrence of `needle`.
pub fn positions(bytes: &[u8], needle: &[u8]) -> Vec<usize> {
    memchr::memmem::find_iter(bytes, needle).collect()
}

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Zlib,
    Zstd,
}

pub fn compress(bundle: &[u8], version: u64, method: Method) -> Vec<u8> {
    let stream = match method {
        Method::Zlib => miniz_oxide::deflate::compress_to_vec_zlib(bundle, 6),
        Method::Zstd => {
            ruzstd::encoding::compress_to_vec(bundle, ruzstd::encoding::CompressionLevel::Fastest)
        }
    };
    harness::build::compressed(version, &stream, bundle.len() as u64)
}
