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
    Python,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Quoted,
    Sign,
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
    /// The number of the assumption that it, or what was skipped after it, rests on. 0 for none.
    pub assumes: u16,
    /// For an opening bracket, how many tokens on it closes. Otherwise 0.
    pub extent: u32,
    /// How many characters stand before it, if it starts a line.
    pub indent: u16,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str, place: (u32, u32)) -> Self {
        Self {
            kind,
            text,
            place,
            starts_line: kind == Kind::End,
            pack: 0,
            assumes: 0,
            extent: 0,
            indent: 0,
        }
    }

    /// Whether `next` follows it with no blank between them.
    pub fn touches(&self, next: &Self) -> bool {
        self.text.as_ptr().wrapping_add(self.text.len()) == next.text.as_ptr()
    }

    /// Whether it is written as macros are.
    pub fn is_in_capitals(&self) -> bool {
        self.kind == Kind::Word && self.text.len() > 2 && !self.text.contains(char::is_lowercase)
    }

    /// Whether it is a word that holds one of the space-separated `parts`, in any case.
    pub fn mentions(&self, parts: &str) -> bool {
        let has = |part: &str| {
            self.text
                .as_bytes()
                .windows(part.len())
                .any(|own| own.eq_ignore_ascii_case(part.as_bytes()))
        };
        self.kind == Kind::Word && parts.split(' ').any(has)
    }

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

/// The last token is always [`Kind::End`]. Places count from `base`. In pasted text with Markdown
/// fences, only their insides count.
pub fn tokens(text: &str, base: u32, dialect: Dialect, is_pasted: bool) -> Vec<Token<'_>> {
    let is_fence = |line: &str| line.starts_with("```") && !line[3..].contains("``");
    let mut lines = text.split(LINE_ENDS).map(|line| line.trim_start_matches(is_blank));
    // A lone fence is the end or the start of a partial copy.
    let has_fences = is_pasted && lines.by_ref().filter(|line| is_fence(line)).nth(1).is_some();
    let (mut rest, mut tokens) = (text, Vec::<Token>::new());
    let (mut starts_line, mut is_prose) = (true, has_fences);
    let mut line_start = text.len() - text.trim_start_matches('\u{feff}').len();
    loop {
        rest = rest.trim_start_matches(is_blank);
        if let Some(next) = rest.strip_prefix(LINE_ENDS) {
            (rest, starts_line) = (next, true);
            line_start = text.len() - rest.len();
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
        let token = Token::new(kind, &text[start..end], (base + start as u32, base + end as u32));
        tokens.push(Token { starts_line, indent: (start - line_start) as u16, ..token });
        starts_line = false;
    }
    let end = tokens.last().map_or(base, |last| last.place.1);
    tokens.push(Token::new(Kind::End, "", (end, end)));
    tokens
}

/// Gives each opening bracket its extent. One that is never closed reaches the end.
pub fn match_brackets(tokens: &mut [Token]) {
    let mut open = Vec::new();
    for at in 0..tokens.len() {
        match tokens[at].text {
            "(" | "[" | "{" => {
                tokens[at].extent = (tokens.len() - 1 - at) as u32;
                open.push(at);
            }
            ")" | "]" | "}" => {
                open.pop().into_iter().for_each(|start| tokens[start].extent = (at - start) as u32)
            }
            _ => {}
        }
    }
}

fn is_blank(c: char) -> bool {
    let is_invisible = matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{1a}');
    is_invisible || c.is_whitespace() && !LINE_ENDS.contains(&c)
}

/// Blanks, a comment, a colour code, a spliced line end or the backticks of inline code.
fn filler(rest: &mut &str, dialect: Dialect) -> Lexed<()> {
    alt((
        take_while(1.., |c| is_blank(c) || c == '`').void(),
        |rest: &mut &str| line_comment(rest, dialect),
        ("\u{1b}[", take_while(0.., ('0'..='9', ';')), any).void(),
        ("/*", take_until(0.., "*/"), "*/").void(),
        ('\\', take_while(0.., is_blank), line_end).void(),
    ))
    .parse_next(rest)
}

fn line_end(rest: &mut &str) -> Lexed<()> {
    alt(("\r\n", "\n", "\r")).void().parse_next(rest)
}

/// In C, a backslash at its end takes the next line in too.
fn line_comment(rest: &mut &str, dialect: Dialect) -> Lexed<()> {
    let mut opening = match dialect {
        Dialect::Ir => ";",
        Dialect::Python => "#",
        _ => "//",
    };
    opening.parse_next(rest)?;
    loop {
        let line: &str = take_till(0.., LINE_ENDS).parse_next(rest)?;
        let is_spliced = dialect == Dialect::C && line.trim_end().ends_with('\\');
        if !is_spliced || line_end(rest).is_err() {
            return Ok(());
        }
    }
}

fn token(rest: &mut &str, dialect: Dialect) -> Lexed<Kind> {
    let is_ir = dialect == Dialect::Ir;
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$' || is_ir && c == '.';
    let in_number = |c| in_word(c) || c == '\'';
    alt((
        (one_of('0'..='9'), take_while(0.., in_number)).value(Kind::Number),
        "...".value(Kind::Sign),
        (|rest: &mut &str| raw_string(rest, dialect)).value(Kind::Quoted),
        (opt("r#"), take_while(1.., in_word)).value(Kind::Word),
        (|rest: &mut &str| string(rest, dialect)).value(Kind::Quoted),
        ('\'', opt('\\'), any, '\'').value(Kind::Quoted),
        // A comment that is never closed.
        ("/*", winnow::token::rest).value(Kind::Sign),
        alt(("::", "->", any.take())).value(Kind::Sign),
    ))
    .parse_next(rest)
}

/// A string that may hold quotes and line ends, such as the source of a kernel.
fn raw_string(rest: &mut &str, dialect: Dialect) -> Lexed<()> {
    const LONGEST_MARK: usize = 16;
    let close = match dialect {
        Dialect::C => [
            ")",
            ("R\"", take_till(0..=LONGEST_MARK, ['(', ')', '"', ' ', '\n']), '(')
                .parse_next(rest)?
                .1,
            "\"",
        ]
        .concat(),
        Dialect::Rust => {
            ["\"", ('r', take_while(0..=LONGEST_MARK, '#'), '"').parse_next(rest)?.1].concat()
        }
        Dialect::Python => alt(("\"\"\"", "'''")).parse_next(rest)?.into(),
        Dialect::Ir => return Err(EmptyError),
    };
    *rest = rest.split_once(&close).map_or("", |(_, after)| after);
    Ok(())
}

fn string(rest: &mut &str, dialect: Dialect) -> Lexed<()> {
    if dialect == Dialect::Python
        && let Some(inside) = rest.strip_prefix('\'')
    {
        *rest = inside;
        let text = repeat::<_, _, (), _, _>(
            0..,
            alt((('\\', any).void(), none_of(['\'', '\n', '\r']).void())),
        );
        return (text, opt('\'')).void().parse_next(rest);
    }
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
            ("import" | "from", "ctypes") => Some(Dialect::Python),
            ("_fields_", "=") => Some(Dialect::Python),
            ("#", "[") | ("pub", "struct") => Some(Dialect::Rust),
            ("#", "!") if text(2) == "[" => Some(Dialect::Rust),
            ("fn", _) if is(1, Kind::Word) && matches!(text(2), "(" | "<") => Some(Dialect::Rust),
            ("struct", _) if has_rust_field() => Some(Dialect::Rust),
            _ => None,
        }
    };
    (0..tokens.len()).find_map(sign).unwrap_or(Dialect::C)
}
