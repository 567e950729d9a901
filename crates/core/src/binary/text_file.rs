//! Reads a text in pieces, as assembly or as pasted metadata, or says what it is instead.

use alloc::{borrow::Cow, format, string::String, vec::Vec};
use core::cell::OnceCell;

use memchr::memmem;

use super::assembly::{self, Module};
use super::pasted;
use super::source::Window;
use crate::model::{Cause, Foreign, Problem, limits};
use crate::text;

const PIECE_SIZE: u64 = 256 << 10;
/// How much of a file tells text from binary data.
const SNIFFED_SIZE: u64 = 4096;
const HUNK_HEADER: &str = "\n@@ -";

pub(crate) struct TextFile<'a> {
    window: Window<'a>,
    /// Why a pass ended early.
    failure: OnceCell<Problem>,
    has_long_line: OnceCell<()>,
}

/// Whether the start of a file rules text out. The assembler takes a stray NUL for a space.
pub(crate) fn is_binary(file: Window) -> Result<bool, Problem> {
    let bytes = file.take(SNIFFED_SIZE).bytes()?;
    let head = text::decode(&bytes);
    let controls =
        head.bytes().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    Ok(head.contains('\0') && controls.count() > head.len() / 64)
}

impl<'a> TextFile<'a> {
    pub fn open(window: Window<'a>) -> Result<Self, Problem> {
        limits::TEXT_SIZE.check(window.size).map_err(|cause| window.problem(cause))?;
        Ok(Self { window, failure: OnceCell::new(), has_long_line: OnceCell::new() })
    }

    /// Its modules, or what it is instead.
    pub fn read(self) -> Result<Result<Vec<Module>, Foreign>, Problem> {
        let modules = self.modules().map_err(|cause| self.window.problem(cause));
        let foreign = modules.as_ref().is_ok_and(Vec::is_empty).then(|| self.identify()).flatten();
        self.outcome(modules)?.map(|modules| foreign.map_or(Ok(modules), Err))
    }

    /// Whether a statement opens a metadata block, outside any Markdown fence.
    pub fn opens_metadata_block(self) -> Result<bool, Problem> {
        let opens = self.signs(&assembly::BLOCK_STARTS).has_any(&assembly::BLOCK_STARTS)
            && assembly::opens_metadata_block(self.lines());
        self.outcome(opens)
    }

    fn outcome<T>(self, result: T) -> Result<T, Problem> {
        self.failure.into_inner().map_or(Ok(result), Err)
    }

    fn modules(&self) -> Result<Vec<Module>, Cause> {
        let signs =
            self.signs(&[&assembly::BLOCK_STARTS[..], &pasted::SIGNS, &[HUNK_HEADER]].concat());
        let has_block = signs.has_any(&assembly::BLOCK_STARTS);
        if !has_block && !signs.has_any(&pasted::SIGNS) {
            return Ok(Vec::new());
        }
        if self.has_long_line.get().is_some() {
            return Err(limits::TEXT_LINE.exceeded());
        }
        let cleaned = || text::cleaned(self.lines().map(Cow::Owned));
        if signs.has_any(&[HUNK_HEADER]) && self.window.size > limits::LINK_TEXT.max {
            return Err(Cause::NotOpened(Foreign::LargeDiff));
        }
        if has_block {
            let is_sound = |modules: &[Module]| {
                !modules.is_empty() && modules.iter().all(|module| module.fault.is_none())
            };
            // As it stands first, since cleaning would change a name that has unusual characters.
            let modules = assembly::read_modules((1..).zip(self.lines()))?;
            if modules.iter().any(|module| !module.documents.is_empty()) {
                return Ok(modules);
            }
            let copied = assembly::read_modules(cleaned())?;
            if is_sound(&copied) || !modules.is_empty() {
                return Ok(if is_sound(&copied) { copied } else { modules });
            }
        }
        pasted::read_modules(cleaned())
    }

    /// What text with no metadata is, if it is recognised.
    fn identify(&self) -> Option<Foreign> {
        const INSTRUCTIONS: [&str; 3] = ["s_endpgm", "s_load_dword", "s_load_b"];
        const LISTINGS: [&str; 3] =
            ["Disassembly of section", "Dump of assembler code", "// 00000"];
        const INCLUDES: [&str; 2] = [".include", "#include"];
        let kinds = [
            (".target sm_", Foreign::Nvidia),
            (".amdgpu_pal_metadata", Foreign::Pal),
            ("-mesa3d", Foreign::Mesa),
            ("amdgpu_kernel ", Foreign::Bitcode),
            ("target triple", Foreign::Bitcode),
            ("file format elf64-amdgpu", Foreign::Disassembly),
            (".amd_kernel_code_t", Foreign::KernelCodeOnly),
        ];
        let own_signs = kinds.each_ref().map(|(sign, _)| *sign);
        let signs = self.signs(
            &[&own_signs[..], &INSTRUCTIONS, &LISTINGS, &INCLUDES, &[".amdgcn_target"]].concat(),
        );
        let has_code = signs.has_any(&INSTRUCTIONS);
        let known =
            kinds.into_iter().find(|(sign, _)| signs.has_any(&[sign])).map(|(_, kind)| kind);
        if known.as_ref().is_some_and(|kind| *kind != Foreign::KernelCodeOnly) {
            return known;
        }
        if has_code && signs.has_any(&LISTINGS) {
            return Some(Foreign::Disassembly);
        }
        let is_assembly = has_code || signs.has_any(&[".amdgcn_target"]);
        let included = (signs.has_any(&INCLUDES[..1 + usize::from(is_assembly)])).then(|| {
            self.lines().find_map(|line| assembly::included_file(&line).map(String::from))
        });
        (included.flatten().map(Foreign::Includes))
            .or(known)
            .or(is_assembly.then_some(Foreign::BareAssembly))
    }

    fn signs(&self, wanted: &[&'static str]) -> Signs {
        let mut missing: Vec<_> =
            wanted.iter().map(|&sign| (sign, memmem::Finder::new(sign))).collect();
        let mut found = Vec::new();
        for piece in self.pieces() {
            let hits =
                missing.extract_if(.., |(_, finder)| finder.find(piece.as_bytes()).is_some());
            found.extend(hits.map(|(sign, _)| sign));
        }
        Signs(found)
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.pieces().flat_map(|piece| {
            let lines = text::raw_lines(&piece[1..]);
            lines.map(String::from).collect::<Vec<_>>()
        })
    }

    /// The text in whole lines, each piece with `\n` before it. A line past the limit is split.
    fn pieces(&self) -> impl Iterator<Item = String> {
        let mut decoder = encoding_rs::UTF_8.new_decoder();
        let mut unread = self.window;
        let mut pending = String::from("\n");
        core::iter::from_fn(move || {
            while unread.size > 0 {
                let bytes = unread.take(PIECE_SIZE).bytes();
                let bytes = bytes.map_err(|problem| self.failure.set(problem)).ok()?;
                unread = unread.skip(PIECE_SIZE);
                let searched = pending.len();
                pending.reserve(decoder.max_utf8_buffer_length(bytes.len())?);
                let _ = decoder.decode_to_string(&bytes, &mut pending, unread.size == 0);
                // A last `\r` may be half of a line's end.
                let fresh = pending[searched..].trim_end_matches('\r');
                let mut end = fresh.rfind(['\n', '\r']).map(|at| searched + at + 1);
                if end.is_none() && pending.len() as u64 > limits::TEXT_LINE.max {
                    self.has_long_line.get_or_init(|| ());
                    end = Some(pending.len());
                }
                if let Some(end) = end {
                    let rest = format!("\n{}", &pending[end..]);
                    pending.truncate(end);
                    return Some(core::mem::replace(&mut pending, rest));
                }
            }
            (pending.len() > 1).then(|| core::mem::take(&mut pending))
        })
    }
}

/// The words that a text was found to have.
struct Signs(Vec<&'static str>);

impl Signs {
    fn has_any(&self, signs: &[&str]) -> bool {
        self.0.iter().any(|found| signs.contains(found))
    }
}
