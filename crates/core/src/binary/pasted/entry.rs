//! One line of metadata. Keys say where an entry belongs, since indentation does not survive tests.

use alloc::{string::String, vec::Vec};

const ARG_KEYS: &str = ".offset .size .value_kind .value_type .type_name .address_space .access \
    .actual_access .pointee_align .is_const .is_restrict .is_volatile .is_pipe Size Align \
    ValueKind ValueType TypeName AddrSpaceQual AccQual ActualAccQual PointeeAlign IsConst \
    IsRestrict IsVolatile IsPipe";
const KERNEL_KEYS: &str = ".args .symbol .kernarg_segment_size .kernarg_segment_align .kind \
    .group_segment_fixed_size .private_segment_fixed_size .wavefront_size .sgpr_count .vgpr_count \
    .agpr_count .language .language_version .max_flat_workgroup_size .reqd_workgroup_size \
    .uniform_work_group_size .uses_dynamic_stack Args SymbolName Language LanguageVersion Attrs \
    CodeProps DebugProps KernargSegmentSize KernargSegmentAlign GroupSegmentFixedSize \
    PrivateSegmentFixedSize WavefrontSize NumSGPRs NumVGPRs MaxFlatWorkGroupSize \
    ReqdWorkGroupSize IsDynamicCallStack";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Document,
    Kernel,
    Arg,
    /// A name, or a key newer than this crate.
    Either,
}

#[derive(Clone)]
pub struct KeyValue {
    pub line: usize,
    pub key: String,
    pub value: String,
    pub owner: Owner,
    /// Whether it opens an item of a list.
    pub has_dash: bool,
    pub column: usize,
}

impl KeyValue {
    pub fn parse(line: usize, text: &str) -> Option<Self> {
        let after_dash = text.trim_start().strip_prefix('-');
        let rest = after_dash.unwrap_or(text).trim_start();
        let (key, value) = rest.split_once(':')?;
        let (key, value) = (key.trim_end(), value.trim());
        let is_quoted = value.starts_with(['"', '\'']);
        let comment = [" #", " ;", " //"].iter().filter_map(|mark| value.find(mark)).min();
        let value = &value[..comment.filter(|_| !is_quoted).unwrap_or(value.len())];
        Some(Self {
            line,
            owner: owner(key)?,
            key: key.into(),
            value: value.trim_end().trim_end_matches("{{$}}").into(),
            has_dash: after_dash.is_some(),
            column: text.len() - rest.len(),
        })
    }

    /// The entries of a line, which may be in flow style: `- {.offset: 0, .size: 8}`.
    pub fn parse_all(line: usize, text: &str) -> Vec<Self> {
        let is_flow =
            text.trim_start_matches([' ', '\t', '-']).starts_with('{') || text.contains(".args: [");
        if !is_flow || text.contains("{{") {
            return Self::parse(line, text).into_iter().collect();
        }
        let (mut entries, mut quote, mut start, mut opens) = (Vec::new(), None, 0, false);
        let mut depth = 0usize;
        for (at, mark) in text.char_indices().chain([(text.len(), ',')]) {
            if quote.is_some() || matches!(mark, '"' | '\'') {
                quote = if quote == Some(mark) { None } else { quote.or(Some(mark)) };
            } else if mark == '[' && !text[..at].trim_end().ends_with(".args:") {
                depth += 1;
            } else if mark == ']' && depth > 0 {
                depth -= 1;
            } else if depth == 0 && "{}[],".contains(mark) {
                if let Some(entry) = Self::parse(line, &text[start..at]) {
                    entries.push(Self { has_dash: opens || entry.has_dash, column: 0, ..entry });
                }
                (start, opens) = (at + 1, mark == '{');
            }
        }
        entries
    }

    pub fn is_v2(&self) -> bool {
        self.key.starts_with(char::is_uppercase)
    }

    /// A FileCheck pattern or variable gives no value.
    pub fn is_known(&self) -> bool {
        !self.value.is_empty() && !self.value.contains("{{") && !self.value.contains("[[")
    }
}

fn owner(key: &str) -> Option<Owner> {
    let is_in = |keys: &str| keys.split(' ').any(|known| known == key);
    let is_word = |word: &str| word.bytes().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    Some(match key {
        _ if key.len() > 40 || key.contains(' ') => return None,
        "Kernels" | "Version" | "Printf" => Owner::Document,
        _ if key.starts_with("amdhsa.") => Owner::Document,
        _ if is_in(ARG_KEYS) => Owner::Arg,
        _ if is_in(KERNEL_KEYS) => Owner::Kernel,
        _ if key == "Name" || key.strip_prefix('.').is_some_and(is_word) => Owner::Either,
        _ => return None,
    })
}

/// Whether a line that is no entry starts as one does. `.size f, 4` is an assembler directive.
pub fn looks_like_entry(text: &str) -> bool {
    let word = text.trim_start_matches([' ', '\t', '-']).split([' ', '\t', '=']).next();
    let is_key = matches!(word.and_then(owner), Some(Owner::Arg | Owner::Kernel));
    is_key && !text.contains(',') && text.split_whitespace().count() <= 3
}
