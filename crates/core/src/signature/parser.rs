//! The stream that the grammars share, and the small parsers that they are made of.

use alloc::{format, string::String, vec::Vec};

use hashbrown::HashMap;
use winnow::combinator::opt;
use winnow::error::ParserError;
use winnow::prelude::*;
use winnow::stream::Stateful;
use winnow::token::any;

use super::declared::Declared;
use super::lexer::{self, Dialect, Kind, Token};
use super::types::{Laid, Target};
use super::{Error, Lang, Side, c, ir, preprocess, rust};
use crate::limits::{self, Limit};

pub type Tokens<'a> = &'a [Token<'a>];
pub type Input<'a> = Stateful<Tokens<'a>, Scope<'a>>;
pub type Parsed<T> = Result<T, Error>;

/// Longer spellings of a type or a token are cut, since each use copies them.
const SPELLING: usize = 120;

#[derive(Debug)]
pub struct Scope<'a> {
    pub target: Target,
    pub types: HashMap<&'a str, Laid>,
    /// C's `struct X`, which is not always the type `X`.
    pub tags: HashMap<&'a str, Laid>,
    /// Typedefs of tags that were not yet defined.
    pub aliases: HashMap<&'a str, &'a str>,
    pub constants: HashMap<&'a str, Parsed<i64>>,
    /// Where Rust and IR define each name, since a use may come first.
    pub definitions: HashMap<&'a str, Tokens<'a>>,
    pub declared: Declared,
    depth: u64,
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

pub fn read(text: &str, lang: Lang, side: Side) -> Parsed<Declared> {
    let size = limits::SIGNATURE_SIZE.check(text.len() as u64);
    size.map_err(|cause| Error::new(format!("{cause}"), 0..0))?;
    if let Some(at) = text.find('\0') {
        return Err(Error::new("this is not UTF-8 text. Give source code, as UTF-8", at..at));
    }
    let as_c = lexer::tokens(text, Dialect::C);
    let dialect = lexer::dialect(&as_c);
    let (tokens, grammar): (_, fn(&mut Input) -> Parsed<()>) = match dialect {
        Dialect::C => (preprocess::run(&as_c, lang)?, c::file),
        Dialect::Rust => (lexer::tokens(text, dialect), rust::file),
        Dialect::Ir => (lexer::tokens(text, dialect), ir::file),
    };
    let state = Scope {
        target: Target { dialect, lang, side },
        types: HashMap::new(),
        tags: HashMap::new(),
        aliases: HashMap::new(),
        constants: HashMap::new(),
        definitions: HashMap::new(),
        declared: Declared::default(),
        depth: 0,
    };
    let mut input = Input { input: &tokens, state };
    grammar(&mut input)?;
    Ok(input.state.declared)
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
    opt(token).parse_next(i).ok().flatten()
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
        Kind::Undecided => "this condition depends on how the file is built. \
            Keep only the branch that applies, or #define its macro above"
            .into(),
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
    let has_angles = peek(i).text == "<";
    let mut depth = 0;
    loop {
        match next(i).text {
            "" => return,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "<" if has_angles => depth += 1,
            ">" if has_angles => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return;
        }
    }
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
    let parts: Vec<&str> = tokens.iter().take(SPELLING / 2).map(Token::short).collect();
    let mut text = String::new();
    for part in parts {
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
