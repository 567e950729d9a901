//! C's preprocessor: includes, macros, conditions and `#pragma pack`.
//!
//! A macro that nothing defines is undefined, as for a compiler. A header that is not at hand may
//! define it, so each such assumption is numbered, and tokens say which they rest on.

mod conditions;
mod macros;

use alloc::{format, rc::Rc, string::String, vec::Vec};

use bumpalo::Bump;
use hashbrown::{HashMap, HashSet};

use super::declared::Declared;
use super::lexer::{self, Dialect, Kind, Token};
use super::parser::Parsed;
use super::{Headers, Lang, Options, constant};
use crate::model::limits;
pub use conditions::Assumption;
use conditions::Branch;
use macros::Macro;

/// What an x86-64 Linux build for AMD GPUs defines, and then what it surely does not. Clang says
/// that it is GCC 4, and headers test for that before they use attributes.
const DEFINED: &str = "__GNUC__=4 __linux__ __unix__ __x86_64__ __LP64__ __HIP_PLATFORM_AMD__ \
    __HIP_PLATFORM_HCC__ __SIZEOF_POINTER__=8 __SIZEOF_LONG__=8 __BYTE_ORDER__=1234 \
    __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321";
const UNDEFINED: &str = "__cplusplus _MSC_VER _WIN32 _WIN64 WIN32 __MINGW32__ __CYGWIN__ __APPLE__ __i386__ __CUDA_ARCH__ __NVCC__ __HIP_PLATFORM_NVIDIA__ __HIP_PLATFORM_NVCC__";

/// The types of these headers are built in.
const RUNTIME_FOLDERS: [&str; 2] = ["hip/", "hsa/"];

struct Preprocessor<'a, 'p> {
    arena: &'a Bump,
    headers: &'p dyn Headers,
    declared: &'p mut Declared,
    /// `None` if it is surely undefined.
    macros: HashMap<&'a str, Option<Rc<Macro<'a>>>>,
    /// Macros that a skipped branch would have defined, with the assumption that skipped it.
    passed_over: HashMap<&'a str, u16>,
    branches: Vec<Branch>,
    pack: u8,
    /// Each with its label.
    pushed_packs: Vec<(Option<&'a str>, u8)>,
    /// What `#pragma push_macro` found in `macros`.
    pushed_macros: HashMap<&'a str, Vec<Option<Option<Rc<Macro<'a>>>>>>,
    /// The assumption that `pack` rests on.
    pack_assumes: u16,
    /// The files that are being read, the innermost last.
    open: Vec<String>,
    /// The files that ask to be read once.
    once: HashSet<String>,
    expanding: Vec<&'a str>,
    steps: u64,
    output: Vec<Token<'a>>,
}

/// `tokens` are those of the file at `path`. What else is read or assumed goes to `declared`.
pub fn run<'a>(
    tokens: &[Token<'a>],
    path: &str,
    options: &Options,
    headers: &dyn Headers,
    arena: &'a Bump,
    declared: &mut Declared,
) -> Parsed<Vec<Token<'a>>> {
    let mut it = Preprocessor {
        arena,
        headers,
        declared,
        macros: UNDEFINED.split(' ').map(|name| (name, None)).collect(),
        passed_over: HashMap::new(),
        branches: Vec::new(),
        pack: 0,
        pushed_packs: Vec::new(),
        pushed_macros: HashMap::new(),
        pack_assumes: 0,
        open: Vec::new(),
        once: HashSet::new(),
        expanding: Vec::new(),
        steps: 0,
        output: Vec::new(),
    };
    let standard =
        DEFINED.split(' ').chain((options.lang == Lang::Hip).then_some("__cplusplus=201703L"));
    let line = |define: &str| {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        format!("#define {name} {value}\n")
    };
    it.read(
        "the -D options",
        &standard.chain(options.defines.iter().map(String::as_str)).map(line).collect::<String>(),
    )?;
    it.file(path, tokens)?;
    it.output.extend(tokens.last());
    Ok(it.output)
}

impl<'a> Preprocessor<'a, '_> {
    fn read(&mut self, path: &str, text: &str) -> Parsed<()> {
        let base = self.declared.sources.add(path, text);
        self.file(path, &lexer::tokens(self.arena.alloc_str(text), base, Dialect::C, false))
    }

    fn file(&mut self, path: &str, tokens: &[Token<'a>]) -> Parsed<()> {
        self.open.push(path.into());
        let outer_branches = self.branches.len();
        let lines: Vec<_> =
            tokens[..tokens.len() - 1].chunk_by(|_, next| !next.starts_line).collect();
        if conditions::has_guard(&lines) {
            self.once.insert(path.into());
        }
        // A macro's arguments may span lines.
        let mut code = Vec::new();
        for (place, line) in lines.iter().enumerate() {
            match line {
                [Token { text: "#", .. }, name, rest @ ..] => {
                    self.emit(&core::mem::take(&mut code))?;
                    self.spend(line.len(), name)?;
                    self.directive(name, rest, lines.get(place + 1).copied().unwrap_or_default())?;
                }
                _ if self.is_active() => code.extend_from_slice(line),
                _ => self.spend(line.len() / 4, &line[0])?,
            }
        }
        self.emit(&code)?;
        self.branches.truncate(outer_branches);
        self.open.pop();
        Ok(())
    }

    fn spend(&mut self, steps: usize, at: &Token) -> Parsed<()> {
        self.steps += steps as u64;
        at.within(limits::SIGNATURE_TOKENS, self.steps)
    }

    fn directive(
        &mut self,
        name: &Token<'a>,
        rest: &[Token<'a>],
        next_line: &[Token],
    ) -> Parsed<()> {
        match (name.text, rest) {
            ("if" | "ifdef" | "ifndef" | "else" | "elif" | "elifdef" | "elifndef" | "endif", _) => {
                self.condition(name, rest, next_line)?
            }
            ("pragma", [pack, rest @ ..]) if pack.text == "pack" => self.pragma_pack(rest)?,
            ("define" | "undef", [name, ..]) if !self.is_active() => {
                self.passed_over.insert(name.text, self.assumes());
            }
            _ if !self.is_active() => {}
            ("define", [name, rest @ ..]) => {
                let assumes =
                    self.assumes().max(self.passed_over.get(name.text).copied().unwrap_or(0));
                self.macros.insert(name.text, Some(Macro::new(name, rest, assumes).into()));
            }
            ("undef", [name]) => drop(self.macros.insert(name.text, None)),
            ("pragma", [Token { text: "once", .. }]) => self.once.extend(self.open.last().cloned()),
            ("pragma", [verb, _, name, _]) if verb.is_among("push_macro pop_macro") => {
                self.push_or_pop_macro(verb, name.text.trim_matches('"'))
            }
            ("include", [first, ..]) => {
                let written =
                    if first.kind == Kind::Word { self.expanded(rest, 0)? } else { rest.into() };
                self.include(&written, first)?
            }
            _ => {}
        }
        Ok(())
    }

    fn push_or_pop_macro(&mut self, verb: &Token, name: &'a str) {
        let pushed = self.pushed_macros.entry(name).or_default();
        if verb.text == "push_macro" {
            pushed.push(self.macros.get(name).cloned());
        } else if let Some(earlier) = pushed.pop() {
            self.macros.remove(name);
            self.macros.extend(earlier.map(|it| (name, it)));
        }
    }

    fn include(&mut self, written: &[Token], at: &Token) -> Parsed<()> {
        let is_quoted = written.first().is_some_and(|first| first.kind == Kind::Quoted);
        let name: String = written
            .iter()
            .map(|token| token.text.trim_matches(['"', '“', '”', '<', '>']))
            .collect();
        if RUNTIME_FOLDERS.iter().any(|folder| name.starts_with(folder)) {
            return Ok(());
        }
        let unreadable = |cause| at.error(&format!("cannot be read: {cause}"));
        let beside = self.open.last().filter(|_| is_quoted).map(String::as_str);
        let Some(path) = self.headers.find(&name, beside).map_err(unreadable)? else {
            self.declared.missing_headers.extend(is_quoted.then_some(name));
            return Ok(());
        };
        if self.once.contains(&path) || self.open.contains(&path) {
            return Ok(());
        }
        at.within(limits::INCLUDE_DEPTH, self.open.len() as u64)?;
        let text = self.headers.read(&path).map_err(unreadable)?;
        at.within(limits::HEADERS_SIZE, (self.declared.sources.size() + text.len()) as u64)?;
        self.read(&path, &text)
    }

    fn emit(&mut self, code: &[Token<'a>]) -> Parsed<()> {
        let expanded = self.expanded(code, 0)?;
        let mut rest = &expanded[..];
        while let [token, after @ ..] = rest {
            rest = after;
            if let ("_Pragma", [_, text, _, after @ ..]) = (token.text, after) {
                rest = after;
                let words =
                    lexer::tokens(text.text.trim_matches('"'), text.place.0, Dialect::C, false);
                if let [Token { text: "pack", .. }, arguments @ .., _] = &words[..] {
                    self.pragma_pack(arguments)?;
                }
                continue;
            }
            let assumes = token.assumes.max(self.assumes()).max(if token.text == "{" {
                self.pack_assumes
            } else {
                0
            });
            self.output.push(Token { pack: self.pack, assumes, ..*token });
        }
        Ok(())
    }

    fn pragma_pack(&mut self, arguments: &[Token<'a>]) -> Parsed<()> {
        let is_reset = matches!(arguments, [_, close] if close.text == ")");
        let ends_packing = is_reset || arguments.iter().any(|token| token.text == "pop");
        if self.is_active() || self.assumes() > 0 {
            self.pack_assumes = if ends_packing { 0 } else { self.assumes() };
        }
        if !self.is_active() {
            return Ok(());
        }
        if is_reset {
            self.pack = 0;
        }
        let arguments = self.expanded(arguments, 0)?;
        // After `push` or `pop` may come a label, and then the packing.
        let has_label = arguments.len() > 5 || ends_packing;
        let label = arguments.get(3).filter(|it| it.kind == Kind::Word).map(|it| it.text);
        for token in arguments.iter().filter(|token| token.kind != Kind::Sign) {
            self.pack_assumes = self.pack_assumes.max(token.assumes);
            match (token.text, constant::literal(token.text, true)) {
                ("push", _) => self.pushed_packs.push((label, self.pack)),
                ("pop", _) => {
                    self.spend(label.map_or(0, |_| self.pushed_packs.len()), token)?;
                    let fits = |(own, _): &(_, _)| label.is_none() || *own == label;
                    if let Some(place) = self.pushed_packs.iter().rposition(fits) {
                        self.pack = self.pushed_packs[place].1;
                        self.pushed_packs.truncate(place);
                    }
                }
                (_, Some(pack @ (0 | 1 | 2 | 4 | 8 | 16))) => self.pack = pack as u8,
                (_, None) if has_label && !token.is_in_capitals() => {}
                _ => return Err(token.error("is no packing. Write push, pop, 1, 2, 4, 8 or 16")),
            }
        }
        Ok(())
    }
}
