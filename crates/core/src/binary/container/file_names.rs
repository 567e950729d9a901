//! What a file's name suggests. It counts only where the contents cannot settle the matter.

use alloc::{format, string::String};

use crate::model::limits;

const DOCUMENTS: &str = "md markdown rst adoc txt text html htm pdf ps tex info rtf odt docx pptx \
    xlsx log 1 2 3 4 5 6 7 8 9";
const DOCUMENT_NAMES: &str = "readme license licence copying copyright notice authors changelog \
    changes news todo makefile dockerfile";
const MEDIA: &str = "png jpg jpeg gif bmp svg svgz webp ico tif tiff mp3 mp4 wav webm ttf otf woff \
    woff2";
const SOURCES: &str = "c cc cpp cxx h hh hpp hxx cu cuh hip cl rs py pyi ipynb js ts css sh bat \
    cmake mk td ll mlir f90 patch diff";
const DATA: &str = "json jsonl yaml yml toml ini cfg xml csv tsv lock npy npz mtx parquet";
const COMPRESSED: &str = "gz zst xz bz2 lz4 lz br";
const BINARIES: &str = "co hsaco hipfb kpack o obj a lib so dll exe elf out bin s asm whl zip tar \
    tgz txz deb rpm conda aks2";

const GPU_CODE: &str = "co hsaco hipfb kpack aks2";

/// A name as an archive gives it. One past the limit keeps its end, which says what it is.
pub(super) fn member_name(name: &[u8]) -> String {
    match name.len().checked_sub(limits::PATH_LENGTH.max as usize) {
        Some(excess @ 1..) => format!("...{}", String::from_utf8_lossy(&name[excess..])),
        _ => String::from_utf8_lossy(name).into(),
    }
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// A file's name up to its first dot, and its last extension that is no compression or version.
fn stem_and_extension(path: &str) -> (&str, Option<&str>) {
    let mut parts = path.rsplit('/').next().unwrap_or(path).split('.');
    let stem = parts.next().unwrap_or_default();
    let is_library = parts.clone().any(|part| part == "so");
    (stem, if is_library { Some("so") } else { parts.rfind(|part| !is_among(COMPRESSED, part)) })
}

/// Whether it is named as a document, a picture, source code or data.
pub(super) fn suggests_no_kernel(path: &str) -> bool {
    let (stem, extension) = stem_and_extension(path);
    let has = |extensions: &str| extension.is_some_and(|own| is_among(extensions, own));
    [DOCUMENTS, MEDIA, SOURCES, DATA].into_iter().any(has)
        || is_among(DOCUMENT_NAMES, stem) && !has(BINARIES)
}

/// Whether it is named as something that holds machine code.
pub(super) fn suggests_binary(path: &str) -> bool {
    stem_and_extension(path).1.is_none_or(|extension| is_among(BINARIES, extension))
        && !suggests_no_kernel(path)
}

/// Whether it is named as nothing but GPU code is.
pub(super) fn suggests_gpu_code(path: &str) -> bool {
    stem_and_extension(path).1.is_some_and(|extension| is_among(GPU_CODE, extension))
}
