//! Text to tokens. Nothing fails here: what is not understood is a token that no rule takes.

use alloc::vec::Vec;
use core::ops::Range;

use winnow::combinator::{alt, opt, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_till, take_until, take_while};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    C,
    Rust,
    Ir,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Quoted,
    Sign,
    /// An `#if` that the text does not decide.
    Undecided,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Where it was written or, if a macro gave it, where the macro was used.
    pub place: (u32, u32),
    pub starts_line: bool,
    /// The `#pragma pack` in force, or 0.
    pub pack: u8,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.place.0 as usize..self.place.1 as usize
    }

    /// Whether it is one of the space-separated `words`.
    pub fn is_among(&self, words: &str) -> bool {
        words.split(' ').any(|word| word == self.text)
    }
}

const LINE_ENDS: [char; 2] = ['\n', '\r'];
type Lexed<T> = Result<T, EmptyError>;

/// The last token is always [`Kind::End`]. With Markdown fences, only their insides count.
pub fn tokens(text: &str, dialect: Dialect) -> Vec<Token<'_>> {
    let is_fence = |line: &str| line.starts_with("```") && !line[3..].contains("``");
    let mut lines = text.split(LINE_ENDS).map(|line| line.trim_start_matches(is_blank));
    // A lone fence is the end or the start of a partial copy.
    let has_fences = lines.by_ref().filter(|line| is_fence(line)).nth(1).is_some();
    let (mut rest, mut tokens) = (text, Vec::<Token>::new());
    let (mut starts_line, mut is_prose) = (true, has_fences);
    loop {
        rest = rest.trim_start_matches(is_blank);
        if let Some(next) = rest.strip_prefix(LINE_ENDS) {
            (rest, starts_line) = (next, true);
            continue;
        }
        if starts_line && !rest.is_empty() {
            let (line, next) = rest.split_at(rest.find(LINE_ENDS).unwrap_or(rest.len()));
            is_prose ^= has_fences && is_fence(line);
            if is_prose || is_fence(line) {
                rest = next;
                continue;
            }
        }
        while opt(|rest: &mut &str| filler(rest, dialect)).parse_next(&mut rest) != Ok(None) {}
        if rest.starts_with(LINE_ENDS) {
            continue;
        }
        let start = text.len() - rest.len();
        let Ok(kind) = token(&mut rest, dialect) else { break };
        let end = text.len() - rest.len();
        let place = (start as u32, end as u32);
        tokens.push(Token { kind, text: &text[start..end], place, starts_line, pack: 0 });
        starts_line = false;
    }
    let end = tokens.last().map_or(0, |last| last.place.1);
    tokens.push(Token { kind: Kind::End, text: "", place: (end, end), starts_line: true, pack: 0 });
    tokens
}

fn is_blank(c: char) -> bool {
    let is_invisible = matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{1a}');
    is_invisible || c.is_whitespace() && !LINE_ENDS.contains(&c)
}

/// Blanks, a comment, a colour code, a spliced line end or the backticks of inline code.
fn filler(rest: &mut &str, dialect: Dialect) -> Lexed<()> {
    let line_comment = if dialect == Dialect::Ir { ";" } else { "//" };
    alt((
        take_while(1.., |c| is_blank(c) || c == '`').void(),
        (line_comment, take_till(0.., LINE_ENDS)).void(),
        ("\u{1b}[", take_while(0.., ('0'..='9', ';')), any).void(),
        ("/*", take_until(0.., "*/"), "*/").void(),
        ('\\', take_while(0.., is_blank), alt(("\r\n", "\n", "\r"))).void(),
    ))
    .parse_next(rest)
}

fn token(rest: &mut &str, dialect: Dialect) -> Lexed<Kind> {
    let is_ir = dialect == Dialect::Ir;
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$' || is_ir && c == '.';
    let in_number = |c| in_word(c) || c == '\'';
    alt((
        (one_of('0'..='9'), take_while(0.., in_number)).value(Kind::Number),
        "...".value(Kind::Sign),
        (opt("r#"), take_while(1.., in_word)).value(Kind::Word),
        (|rest: &mut &str| string(rest, dialect)).value(Kind::Quoted),
        ('\'', opt('\\'), any, '\'').value(Kind::Quoted),
        // A comment that is never closed.
        ("/*", winnow::token::rest).value(Kind::Sign),
        alt(("::", "->", any.take())).value(Kind::Sign),
    ))
    .parse_next(rest)
}

fn string(rest: &mut &str, dialect: Dialect) -> Lexed<()> {
    const QUOTES: [char; 3] = ['"', '“', '”'];
    let ends = |c| QUOTES.contains(&c) || dialect != Dialect::Rust && LINE_ENDS.contains(&c);
    let inside = repeat::<_, _, (), _, _>(0.., alt((('\\', any).void(), none_of(ends).void())));
    (one_of(QUOTES), inside, opt(one_of(QUOTES))).void().parse_next(rest)
}

/// Tells the language from the text's tokens as C.
pub fn dialect(tokens: &[Token]) -> Dialect {
    let sign = |at: usize| {
        let text = |ahead: usize| tokens.get(at + ahead).map_or("", |token| token.text);
        let is = |ahead: usize, kind| tokens.get(at + ahead).is_some_and(|it| it.kind == kind);
        let has_rust_field = || {
            (text(2), text(4)) == ("{", ":")
                && !is(5, Kind::Number)
                && !tokens[at + 3].is_among("public private protected")
        };
        match (text(0), text(1)) {
            ("amdgpu_kernel", "void") | ("void", "@") => Some(Dialect::Ir),
            ("#", "[" | "!") | ("pub", "struct") => Some(Dialect::Rust),
            ("fn", _) if is(1, Kind::Word) && matches!(text(2), "(" | "<") => Some(Dialect::Rust),
            ("struct", _) if has_rust_field() => Some(Dialect::Rust),
            _ => None,
        }
    };
    (0..tokens.len()).find_map(sign).unwrap_or(Dialect::C)
}
