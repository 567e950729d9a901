//! Assembly text: its metadata blocks, and the directives that would become kernel descriptors.

use alloc::{format, string::String, vec::Vec};

use hashbrown::{HashMap, HashSet};

use crate::descriptor::USER_SGPRS;
use crate::metadata::msgpack::parse_integer;
use crate::metadata::yaml::Document;
use crate::{Cause, Descriptor, Foreign, Kernel, Listed, target};

const METADATA: &str = ".amdgpu_metadata";
const METADATA_V2: &str = ".amd_amdgpu_hsa_metadata";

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
    /// For pasted metadata, the file or FileCheck prefix that it stands under.
    pub label: Option<String>,
    /// For pasted metadata, how much it lists of each kernel.
    pub listed: Vec<Listed>,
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

pub(crate) fn read_modules(text: &str) -> Vec<Module> {
    let mut modules = Vec::new();
    let mut module = Module::default();
    let mut lines = statements(text).zip(1..);
    while let Some((line, number)) = lines.next() {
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
            modules.push(core::mem::take(&mut module));
        }
        match directive {
            _ if names_target => module.target = target::in_triple(operand.trim_matches('"')),
            ".hsa_code_object_isa" if module.target.is_none() => {
                let numbers: Vec<u64> =
                    operand.split(',').map_while(|number| parse_integer(number.trim())).collect();
                if let [major, minor, stepping] = numbers[..] {
                    module.target = Some(target::of_isa_version(major, minor, stepping));
                }
            }
            ".amdhsa_code_object_version" => {
                module.version = parse_integer(operand).and_then(|n| n.try_into().ok())
            }
            ".hsa_code_object_version" => module.version = Some(2),
            ".include" => module.hides_symbols = true,
            ".amdhsa_kernel" => {
                let body = lines
                    .by_ref()
                    .map(|(line, _)| line)
                    .take_while(|line| split_directive(line).0 != ".end_amdhsa_kernel");
                let symbol = Kernel::usual_symbol(operand.trim_matches('"'));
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
                match read_block(directive, number, lines.by_ref().map(|(line, _)| line)) {
                    Ok(mut documents) => module.documents.append(&mut documents),
                    Err(cause) => module.fault = module.fault.or(Some(cause)),
                }
            }
            _ => {}
        }
    }
    modules.extend(module.has_metadata().then_some(module));
    modules
}

/// Whether `text` names a directive that opens a metadata block, as assembly does.
pub fn has_metadata_block(text: &str) -> bool {
    text.contains(METADATA) || text.contains(METADATA_V2)
}

/// Whether the start of a file rules text out. The assembler takes a stray NUL for a space.
pub(crate) fn is_binary(head: &str) -> bool {
    let controls =
        head.bytes().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    head.contains('\0') && controls.count() > head.len() / 64
}

/// What text with no metadata block is, if it is recognised.
pub(crate) fn identify(text: &str) -> Option<Foreign> {
    let signs = [
        (".target sm_", Foreign::Nvidia),
        (".amdgpu_pal_metadata", Foreign::Pal),
        ("-mesa3d", Foreign::Mesa),
        ("amdgpu_kernel ", Foreign::Bitcode),
        ("target triple", Foreign::Bitcode),
        ("s_endpgm", Foreign::BareAssembly),
        (".amdgcn_target", Foreign::BareAssembly),
    ];
    signs.into_iter().find(|(sign, _)| text.contains(sign)).map(|(_, foreign)| foreign)
}

fn read_block(
    directive: &str,
    line: usize,
    lines: impl Iterator<Item = String>,
) -> Result<Vec<Document>, Cause> {
    let end = format!(".end_{}", &directive[1..]);
    let mut body = Vec::new();
    for text in lines {
        if split_directive(&text).0 != end {
            body.push(text);
            continue;
        }
        if let Some(index) = body.iter().position(|text| uses_macro(text)) {
            let message =
                "the metadata uses assembler macros. Assemble the file, and open the code object"
                    .into();
            return Err(Cause::Syntax { line: line + 1 + index, message });
        }
        // Document markers count only at the start of a line, and a whole file may be indented.
        let unindented = body
            .iter()
            .map(|text| if matches!(text.trim(), "---" | "...") { text.trim() } else { text });
        let documents = Document::parse_all(&unindented.collect::<Vec<_>>().join("\n"), line + 1)?;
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
        let value = parse_integer(operand).and_then(|value| u32::try_from(value).ok());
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
fn statements(text: &str) -> impl Iterator<Item = String> {
    let mut in_comment = false;
    let lines = text.split("\r\n").flat_map(|piece| piece.split(['\n', '\r']));
    lines.map(move |line| {
        let mut kept = String::new();
        let mut quote = None;
        let mut characters = line.chars().peekable();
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
                '\0' => kept.push(' '),
                _ => {
                    quote = Some(c).filter(|c| matches!(c, '"' | '\''));
                    kept.push(c);
                }
            }
        }
        kept.truncate(kept.trim_end().len());
        kept
    })
}
