//! Assembly text: its metadata blocks, and the directives that would become kernel descriptors.

use alloc::{format, string::String, vec::Vec};
use core::hash::BuildHasher;

use hashbrown::{HashMap, HashSet};

use crate::binary::metadata::{room::Room, yaml::Document};
use crate::model::descriptor::USER_SGPRS;
use crate::model::{Cause, Completeness, Descriptor, Kernel, limits, target};
use crate::text::integer::c_literal;

const METADATA: &str = ".amdgpu_metadata";
const METADATA_V2: &str = ".amd_amdgpu_hsa_metadata";
pub(crate) const BLOCK_STARTS: [&str; 2] = [METADATA, METADATA_V2];

/// What would assemble into one code object. A text bundle holds one for each target.
#[derive(Default)]
pub(crate) struct Module {
    pub target: Option<String>,
    pub version: Option<u8>,
    pub documents: Vec<Document>,
    /// By symbol. One that only the assembler could evaluate is left out.
    pub descriptors: HashMap<String, Descriptor>,
    /// The symbol of every `.amdhsa_kernel`, evaluated or not.
    symbols: HashSet<String>,
    /// Whether a macro or another file may define more.
    hides_symbols: bool,
    pub fault: Option<Cause>,
    /// A hash of its statements outside the metadata.
    pub digest: u64,
    /// For pasted metadata, the file or FileCheck prefix that it stands under.
    pub label: Option<String>,
    /// For pasted metadata, how much it lists of each kernel.
    pub listed: Vec<Completeness>,
}

impl Module {
    /// Whether `symbol` is surely undefined. A metadata block pasted alone says nothing of that.
    pub fn lacks(&self, symbol: &str) -> bool {
        !self.hides_symbols && !self.symbols.is_empty() && !self.symbols.contains(symbol)
    }

    fn has_metadata(&self) -> bool {
        !self.documents.is_empty() || self.fault.is_some()
    }
}

/// Takes the text's lines with their numbers. It fails only past a limit for the whole text.
pub(crate) fn read_modules(
    lines: impl Iterator<Item = (usize, impl AsRef<str>)>,
) -> Result<Vec<Module>, Cause> {
    let mut modules = Vec::new();
    let mut module = Module::default();
    let mut room = Room::default();
    let mut lines = statements(lines);
    while let Some((number, line)) = lines.next() {
        room.check()?;
        let (directive, operand) = split_directive(&line);
        let names_target = matches!(directive, ".amdgcn_target" | ".amd_amdgpu_isa");
        let starts_module = names_target
            || matches!(directive, ".amdhsa_code_object_version" | ".hsa_code_object_version");
        let repeats = if names_target {
            module.target.is_some() && directive == ".amdgcn_target"
        } else {
            module.version.is_some()
        };
        if starts_module && repeats && module.has_metadata() {
            room.kernels += 1;
            modules.push(core::mem::take(&mut module));
        }
        if !line.is_empty() {
            module.digest = foldhash::quality::FixedState::with_seed(module.digest)
                .hash_one((directive, operand));
        }
        match directive {
            _ if names_target => module.target = target::in_triple(operand.trim_matches('"')),
            ".hsa_code_object_isa" if module.target.is_none() => {
                let numbers: Vec<u64> =
                    operand.split(',').map_while(|number| c_literal(number.trim())).collect();
                if let [major, minor, stepping] = numbers[..] {
                    module.target = Some(target::of_isa_version(major, minor, stepping));
                }
            }
            ".amdhsa_code_object_version" => {
                module.version = c_literal(operand).and_then(|n| n.try_into().ok())
            }
            ".hsa_code_object_version" => module.version = Some(2),
            ".include" => module.hides_symbols = true,
            ".amdhsa_kernel" => {
                let body = lines
                    .by_ref()
                    .map(|(_, line)| line)
                    .take_while(|line| split_directive(line).0 != ".end_amdhsa_kernel");
                let symbol = Kernel::usual_symbol(operand.trim_matches('"'));
                room.take(2 * symbol.len() + 4 * size_of::<(String, Descriptor)>());
                module.hides_symbols |= symbol.contains('\\');
                module.symbols.insert(symbol.clone());
                module
                    .descriptors
                    .extend(read_descriptor(body).map(|descriptor| (symbol, descriptor)));
            }
            METADATA | METADATA_V2 => {
                if directive == METADATA_V2 {
                    module.version = Some(2);
                }
                match read_block(directive, number, &mut lines, &mut room) {
                    Ok(mut documents) => module.documents.append(&mut documents),
                    Err(cause) => module.fault = module.fault.or(Some(cause)),
                }
            }
            _ => {}
        }
    }
    modules.extend(module.has_metadata().then_some(module));
    room.check().and(Ok(modules))
}

/// Whether `text` names a directive that opens a metadata block, as assembly does.
pub(crate) fn has_metadata_block(text: &str) -> bool {
    BLOCK_STARTS.iter().any(|start| text.contains(start))
}

/// Whether a statement opens a metadata block, outside any Markdown fence.
pub(crate) fn opens_metadata_block(lines: impl Iterator<Item = String>) -> bool {
    let opens = |line: &str| BLOCK_STARTS.contains(&split_directive(line).0);
    statements(lines.enumerate())
        .find(|(_, line)| opens(line) || line.trim_start().starts_with("```"))
        .is_some_and(|(_, line)| opens(&line))
}

/// The file that a line includes, for the assembler or for the preprocessor.
pub(crate) fn included_file(line: &str) -> Option<&str> {
    let (".include" | "#include", operand) = split_directive(line) else { return None };
    let name = operand.strip_prefix(['"', '<'])?.split(['"', '>']).next()?;
    limits::PATH_LENGTH.check(name.len() as u64).ok().and(Some(name))
}

/// Whether the first statement is a directive, a label or an instruction.
pub(crate) fn starts_like_assembly(head: &str) -> bool {
    let mut lines = statements(crate::text::raw_lines(head).enumerate());
    lines.find(|(_, line)| !line.is_empty()).is_some_and(|(_, line)| {
        let (word, rest) = split_directive(&line);
        let is_directive =
            word.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic));
        is_directive
            || word.ends_with(':') && rest.is_empty()
            || word.starts_with("s_")
            || word.starts_with("v_")
    })
}

fn read_block(
    directive: &str,
    line: usize,
    lines: impl Iterator<Item = (usize, String)>,
    room: &mut Room,
) -> Result<Vec<Document>, Cause> {
    let end = format!(".end_{}", &directive[1..]);
    let mut body = String::new();
    let mut last_line = line;
    let mut fault = None;
    for (number, text) in lines {
        if split_directive(&text).0 != end {
            fault = fault.or_else(|| needs_assembler(&text, number));
            let size = body.len() + text.len();
            if let Err(cause) = limits::TEXT_METADATA.check(size as u64) {
                room.take(size);
                return Err(cause);
            }
            // Lines that cleaning left out keep their places.
            body.extend(core::iter::repeat_n('\n', number - last_line - 1));
            last_line = number;
            // Document markers count only at the start of a line, and a whole file may be indented.
            body += if matches!(text.trim(), "---" | "...") { text.trim() } else { &text };
            body.push('\n');
            continue;
        }
        body.pop();
        let documents = fault.map_or_else(|| Document::parse_all(&body, line + 1, room), Err)?;
        if documents.is_empty() {
            return Err(Cause::Syntax { line, message: format!("{directive} is empty") });
        }
        return Ok(documents);
    }
    Err(Cause::Syntax {
        line,
        message: format!("{directive} has no {end}, so the text is cut off. Copy all of it"),
    })
}

fn needs_assembler(text: &str, line: usize) -> Option<Cause> {
    let reason = match included_file(text) {
        Some(name) => format!("includes {name}"),
        None => uses_macro(text).then(|| "uses assembler macros".into())?,
    };
    let message = format!("the metadata {reason}. Assemble the file, and open the code object");
    Some(Cause::Syntax { line, message })
}

/// A macro's parameter, as in `.size: \bytes`. Quoted strings have backslashes of their own.
fn uses_macro(line: &str) -> bool {
    line.split(['"', '\'']).next().is_some_and(|unquoted| unquoted.contains(": \\"))
}

fn read_descriptor(lines: impl Iterator<Item = String>) -> Option<Descriptor> {
    let mut descriptor = Descriptor::default();
    let (mut known, mut stated_count) = (true, None);
    for line in lines {
        let (directive, operand) = split_directive(&line);
        let Some(name) = directive.strip_prefix(".amdhsa_") else {
            // Conditionals and macro calls need the assembler.
            known &= directive.is_empty();
            continue;
        };
        let value = c_literal(operand).and_then(|value| u32::try_from(value).ok());
        let mut exact = || {
            known &= value.is_some();
            value.unwrap_or(0)
        };
        match name {
            // Compilers write expressions for these, and the layout does not rest on them.
            "group_segment_fixed_size" => descriptor.group_segment_size = value.unwrap_or(0),
            "private_segment_fixed_size" => descriptor.private_segment_size = value.unwrap_or(0),
            "user_sgpr_count" => stated_count = value,
            "kernarg_size" => descriptor.kernarg_size = exact().into(),
            "user_sgpr_kernarg_preload_length" => {
                descriptor.preload_dwords = exact().min(Descriptor::MAX_PRELOAD_DWORDS)
            }
            "user_sgpr_kernarg_preload_offset" => {
                descriptor.preload_offset = exact().min(Descriptor::MAX_PRELOAD_OFFSET)
            }
            _ => {
                let sgpr = name.strip_prefix("user_sgpr_");
                if let Some(bit) = USER_SGPRS.iter().position(|&(known, _)| Some(known) == sgpr) {
                    descriptor.properties |= u16::from(exact() != 0) << bit;
                }
            }
        }
    }
    let enabled = descriptor.enabled_sgpr_count();
    descriptor.user_sgpr_count = stated_count.unwrap_or(enabled + descriptor.preload_dwords);
    known.then_some(descriptor)
}

fn split_directive(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace)
        .map_or((line, ""), |(directive, operand)| (directive, operand.trim()))
}

/// The text's lines without comments, which the assembler also drops inside a metadata block.
fn statements(
    lines: impl Iterator<Item = (usize, impl AsRef<str>)>,
) -> impl Iterator<Item = (usize, String)> {
    let mut in_comment = false;
    lines.map(move |(number, line)| {
        let mut kept = String::new();
        let mut quote = None;
        let mut characters = line.as_ref().chars().peekable();
        while let Some(c) = characters.next() {
            match c {
                '*' if in_comment => in_comment = characters.next_if_eq(&'/').is_none(),
                _ if in_comment => {}
                '\\' if quote == Some('"') => kept.extend([c].into_iter().chain(characters.next())),
                _ if quote.is_some() => {
                    quote = quote.filter(|&open| open != c);
                    kept.push(c);
                }
                ';' => break,
                '#' if kept.trim_end().is_empty() => break,
                '/' if characters.peek() == Some(&'/') => break,
                '/' if characters.next_if_eq(&'*').is_some() => in_comment = true,
                // Pages and mail programs turn spaces into these.
                '\u{a0}' => kept.push(' '),
                // The assembler takes a stray NUL for a space.
                '\0' => kept.push(' '),
                _ => {
                    quote = Some(c).filter(|c| matches!(c, '"' | '\''));
                    kept.push(c);
                }
            }
        }
        kept.truncate(kept.trim_end().len());
        (number, kept)
    })
}
