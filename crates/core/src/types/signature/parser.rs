//! The stream that the grammars share, and the small parsers that they are made of.

use alloc::{format, string::String, vec::Vec};

use bumpalo::Bump;
use hashbrown::HashMap;
use winnow::combinator::opt;
use winnow::error::ParserError;
use winnow::prelude::*;
use winnow::stream::Stateful;
use winnow::token::any;

use super::declared::Declared;
use super::lexer::{self, Dialect, Kind, Token};
use super::number::Number;
use super::types::{Laid, Target};
use super::{Error, Headers, Options, Side, c, ir, preprocess, python, rust};
use crate::model::limits::{self, Limit};

pub type Tokens<'a> = &'a [Token<'a>];
pub type Input<'a> = Stateful<Tokens<'a>, Scope<'a>>;
pub type Parsed<T> = Result<T, Error>;

/// Longer spellings of a type or a token are cut, since each use copies them.
const SPELLING: usize = 120;

#[derive(Debug)]
pub struct Scope<'a> {
    pub target: Target,
    /// Those of Rust, Python and IR.
    pub types: HashMap<&'a str, Laid>,
    /// The Rust types that were pointed to, and whether each has no size.
    pub pointees: HashMap<&'a str, bool>,
    pub constants: HashMap<&'a str, Parsed<Number>>,
    /// Where Rust and IR define each name, since a use may come first.
    pub definitions: HashMap<&'a str, Tokens<'a>>,
    pub c: c::State<'a>,
    pub declared: Declared,
    /// The assumptions that the present declaration rests on.
    pub assumed: Vec<u16>,
    depth: u64,
}

impl Scope<'_> {
    pub fn new(target: Target, declared: Declared) -> Self {
        Self {
            target,
            types: HashMap::new(),
            pointees: HashMap::new(),
            constants: HashMap::new(),
            definitions: HashMap::new(),
            c: c::State::default(),
            declared,
            assumed: Vec::new(),
            depth: 0,
        }
    }

    pub fn assume(&mut self, number: u16) {
        const MOST: usize = 8;
        if number > 0 && self.assumed.len() < MOST && !self.assumed.contains(&number) {
            self.assumed.push(number);
        }
    }
}

/// A parser that does not apply fails with no message, and another is tried.
impl<'a> ParserError<Input<'a>> for Error {
    type Inner = Self;

    fn from_input(i: &Input<'a>) -> Self {
        Self::new("", peek(i).span())
    }

    fn is_backtrack(&self) -> bool {
        self.message.is_empty()
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

/// The extension of `path` tells the language. Without one that is known, the text does.
pub fn read(
    path: &str,
    text: &str,
    options: &Options,
    headers: &dyn Headers,
    side: Side,
) -> Parsed<Declared> {
    let size = limits::SIGNATURE_SIZE.check(text.len() as u64);
    size.map_err(|cause| Error::new(format!("{cause}"), 0..0))?;
    if let Some(at) = text.find('\0') {
        return Err(Error::new("this is not UTF-8 text. Give source code, as UTF-8", at..at));
    }
    let by_name = match path.rsplit_once('.').map_or("", |(_, extension)| extension) {
        "c" | "cc" | "cpp" | "cxx" | "cu" | "hip" | "cl" | "h" | "hh" | "hpp" | "hxx" | "cuh" => {
            Some(Dialect::C)
        }
        "rs" => Some(Dialect::Rust),
        "py" => Some(Dialect::Python),
        _ => None,
    };
    let dialect =
        by_name.unwrap_or_else(|| lexer::dialect(&lexer::tokens(text, 0, Dialect::C, true)));
    let arena = Bump::new();
    let mut declared = Declared::default();
    let mut tokens =
        lexer::tokens(text, declared.sources.add(path, text), dialect, by_name.is_none());
    if dialect == Dialect::C {
        tokens = preprocess::run(&tokens, path, options, headers, &arena, &mut declared)
            .map_err(|error| declared.explain(error))?;
    }
    lexer::match_brackets(&mut tokens);
    declared.uses_hip = uses_hip(&tokens);
    let wanted = options.host_type.as_deref().unwrap_or_default();
    let mut wanted_tokens =
        lexer::tokens(wanted, declared.sources.add("--host-type", wanted), dialect, false);
    lexer::match_brackets(&mut wanted_tokens);
    let mut input = Input {
        input: &tokens,
        state: Scope::new(Target { dialect, lang: options.lang, side }, declared),
    };
    match dialect {
        Dialect::C => {
            c::file(&mut input);
            input.input = &wanted_tokens;
            c::wanted_type(&mut input, wanted)
        }
        Dialect::Rust => rust::file(&mut input),
        Dialect::Python => python::file(&mut input),
        Dialect::Ir => ir::file(&mut input)?,
    }
    Ok(input.state.declared)
}

fn uses_hip(tokens: &[Token]) -> bool {
    let is_hips = |token: &Token| {
        token.text.starts_with("HIP_LAUNCH_PARAM")
            || token.text == "hipStream_t"
            || (token.text.starts_with("hip") && token.text.contains("Launch"))
    };
    tokens.iter().any(is_hips) && !tokens.iter().any(|token| token.text == "kernarg_address")
}

impl Token<'_> {
    /// An error here, whose sentence starts with this token.
    pub fn error(&self, predicate: &str) -> Error {
        Error::new(format!("`{}` {predicate}", self.short()), self.span())
    }

    pub fn short(&self) -> &str {
        &self.text[..self.text.floor_char_boundary(SPELLING)]
    }

    pub fn within(&self, limit: Limit, value: u64) -> Parsed<()> {
        limit.check(value).map_err(|cause| Error::new(format!("{cause}"), self.span()))
    }
}

pub fn peek<'a>(i: &Input<'a>) -> Token<'a> {
    ahead(i, 0)
}

pub fn ahead<'a>(i: &Input<'a>, count: usize) -> Token<'a> {
    i.input[count.min(i.input.len() - 1)]
}

/// Takes a token that passes `test`. The end is never taken.
fn take_if<'a>(i: &mut Input<'a>, test: &dyn Fn(&Token) -> bool) -> Option<Token<'a>> {
    let token = any::<_, Error>.verify(|token: &Token| token.kind != Kind::End && test(token));
    opt(token).parse_next(i).ok().flatten().inspect(|token| i.state.assume(token.assumes))
}

pub fn next<'a>(i: &mut Input<'a>) -> Token<'a> {
    take_if(i, &|_| true).unwrap_or(peek(i))
}

/// Takes one of the space-separated `words`, if it is next.
pub fn eat(i: &mut Input, words: &str) -> bool {
    take_if(i, &|token| token.is_among(words)).is_some()
}

pub fn eat_kind<'a>(i: &mut Input<'a>, kind: Kind) -> Option<Token<'a>> {
    take_if(i, &|token| token.kind == kind)
}

pub fn expect(i: &mut Input, sign: &str) -> Parsed<()> {
    if eat(i, sign) { Ok(()) } else { Err(expected(i, &format!("`{sign}`"))) }
}

pub fn word<'a>(i: &mut Input<'a>) -> Parsed<Token<'a>> {
    eat_kind(i, Kind::Word).ok_or_else(|| expected(i, "a name"))
}

pub fn expected(i: &Input, what: &str) -> Error {
    let token = peek(i);
    let message = match token.kind {
        Kind::End => format!("the text ends where {what} should follow"),
        _ if token.text.starts_with("/*") => "this comment is never closed. Add `*/`".into(),
        _ => format!("expected {what}, not `{}`", token.short()),
    };
    Error::new(message, token.span())
}

/// Items between commas, up to and with `close`. A last comma is allowed.
pub fn list<'a>(
    i: &mut Input<'a>,
    close: &str,
    item: &mut dyn FnMut(&mut Input<'a>) -> Parsed<()>,
) -> Parsed<()> {
    while !eat(i, close) {
        item(i)?;
        if !eat(i, ",") && peek(i).text != close {
            return Err(expected(i, &format!("`,` or `{close}`")));
        }
    }
    Ok(())
}

/// Passes a token, or a bracket with all that it holds. A body may be cut off by the end.
pub fn skip(i: &mut Input) {
    /// A `<` that is not closed within this many tokens compares.
    const LONGEST_ARGUMENTS: usize = 4096;
    let mut angles = 0;
    for _ in 0..LONGEST_ARGUMENTS {
        let token = peek(i);
        i.input = &i.input[(token.extent as usize).min(i.input.len() - 1)..];
        if token.extent == 0 {
            next(i);
        } else if i.input.len() > 1 {
            i.input = &i.input[1..];
        }
        angles += i32::from(token.text == "<") - i32::from(token.text == ">");
        if angles <= 0 || peek(i).is_among("; ) ] }") || peek(i).kind == Kind::End {
            return;
        }
    }
}

/// What the bracket at the start of `tokens` holds.
pub fn inside<'a>(tokens: Tokens<'a>) -> Tokens<'a> {
    tokens.first().and_then(|open| tokens.get(1..open.extent as usize)).unwrap_or_default()
}

/// The parts of `tokens` between the commas that no bracket holds.
pub fn items<'a>(mut tokens: Tokens<'a>) -> Vec<Tokens<'a>> {
    let mut all = Vec::new();
    while !tokens.is_empty() {
        let item = until(tokens, ",");
        all.push(item);
        tokens = tokens.get(item.len() + 1..).unwrap_or_default();
    }
    all
}

/// The start of `tokens`, up to any of `stops` outside brackets or to a bracket that closes.
pub fn until<'a>(tokens: Tokens<'a>, stops: &str) -> Tokens<'a> {
    let mut length = 0;
    while let Some(token) = tokens
        .get(length)
        .filter(|it| it.kind != Kind::End && !it.is_among(stops) && !it.is_among(") ] }"))
    {
        length += token.extent as usize + 1;
    }
    &tokens[..length.min(tokens.len())]
}

/// Stops before any of `stops` outside brackets. In an expression, `<` is no bracket.
pub fn skip_to(i: &mut Input, stops: &str) {
    while peek(i).kind != Kind::End && !peek(i).is_among(stops) {
        if !eat(i, "<") {
            skip(i);
        }
    }
}

/// Passes a declaration that ends with `;` or a body.
pub fn skip_item(i: &mut Input) {
    skip_to(i, "; {");
    skip(i);
}

/// Guards the stack. Every rule that can reach itself goes through this.
pub fn nested<'a, T>(
    i: &mut Input<'a>,
    rule: impl FnOnce(&mut Input<'a>) -> Parsed<T>,
) -> Parsed<T> {
    peek(i).within(limits::SIGNATURE_NESTING, i.state.depth + 1)?;
    i.state.depth += 1;
    let parsed = rule(i);
    i.state.depth -= 1;
    parsed
}

/// The type that Rust or IR defines as `name`, read with `rule` on first use.
pub fn defined<'a>(
    i: &mut Input<'a>,
    name: Token<'a>,
    rule: fn(&mut Input<'a>) -> Laid,
) -> Option<Laid> {
    if let Some(known) = i.state.types.get(name.text) {
        return Some(known.clone());
    }
    let definition = *i.state.definitions.get(name.text)?;
    i.state.types.insert(name.text, Err(name.error("holds itself. Put it behind a pointer")));
    let resume = core::mem::replace(&mut i.input, definition);
    let laid = nested(i, rule);
    i.input = resume;
    i.state.types.insert(name.text, laid.clone());
    Some(laid)
}

/// The tokens taken since `start`.
pub fn since<'a>(i: &Input<'a>, start: Tokens<'a>) -> Tokens<'a> {
    &start[..start.len() - i.input.len()]
}

/// Tokens as a type is usually written.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for part in tokens.iter().take(SPELLING / 2).map(Token::short) {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let is_apart = text.ends_with(is_word) && part.starts_with(is_word)
            || text.ends_with([',', ';'])
            || part == "x"
            || text.ends_with(" x");
        text.extend([if is_apart && !text.is_empty() { " " } else { "" }, part]);
    }
    text.truncate(text.floor_char_boundary(SPELLING));
    text
}
