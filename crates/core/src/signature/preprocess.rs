//! As much of C's preprocessor as declarations need: plain macros, guards and `#pragma pack`.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::lexer::{Kind, Token};
use super::{Error, Lang, constant};
use crate::limits;

#[derive(Default)]
struct Preprocessor<'t, 'a> {
    is_cpp: bool,
    /// `None` after `#undef`.
    macros: HashMap<&'a str, Option<&'t [Token<'a>]>>,
    branches: Vec<Branch>,
    pack: u8,
    pushed_packs: Vec<u8>,
    expanding: Vec<&'a str>,
    steps: u64,
    output: Vec<Token<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    Waiting,
    Done,
}

pub fn run<'a>(tokens: &[Token<'a>], lang: Lang) -> Result<Vec<Token<'a>>, Error> {
    let mut it = Preprocessor { is_cpp: lang == Lang::Hip, ..Preprocessor::default() };
    let mut lines = tokens.chunk_by(|_, next| !next.starts_line).peekable();
    while let Some(line) = lines.next() {
        match line {
            [Token { text: "#", .. }, name, rest @ ..] => {
                it.directive(name, rest, lines.peek().copied().unwrap_or_default())?
            }
            [Token { kind: Kind::End, .. }] => it.output.push(line[0]),
            _ if it.is_active() => line.iter().try_for_each(|token| it.expand(token, token))?,
            _ => {}
        }
    }
    Ok(it.output)
}

impl<'t, 'a> Preprocessor<'t, 'a> {
    fn is_active(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    fn directive(
        &mut self,
        name: &Token<'a>,
        rest: &'t [Token<'a>],
        next_line: &[Token],
    ) -> Result<(), Error> {
        match (name.text, rest) {
            ("if" | "ifdef" | "ifndef", _) => {
                self.branches.push(if self.is_active() { Branch::Waiting } else { Branch::Done });
                self.branch(name, rest, next_line);
            }
            ("else" | "elif" | "elifdef" | "elifndef", _) => self.branch(name, rest, next_line),
            ("endif", _) => drop(self.branches.pop()),
            _ if !self.is_active() => {}
            // A macro with parameters is left for the grammar to point at.
            ("define", [name, open, ..]) if open.text == "(" && open.place.0 == name.place.1 => {}
            ("define", [name, body @ ..]) => drop(self.macros.insert(name.text, Some(body))),
            ("undef", [name]) => drop(self.macros.insert(name.text, None)),
            ("pragma", [pack, rest @ ..]) if pack.text == "pack" => self.pragma_pack(rest)?,
            _ => {}
        }
        Ok(())
    }

    /// An undecided branch is taken behind a token that is an error unless a body hides it.
    fn branch(&mut self, name: &Token<'a>, rest: &[Token], next_line: &[Token]) {
        let branch = match self.branches.pop() {
            Some(Branch::Waiting) => match self.condition(name.text, rest, next_line) {
                Some(true) => Branch::Taken,
                Some(false) => Branch::Waiting,
                None => {
                    self.output.push(Token { kind: Kind::Undecided, text: "#if", ..*name });
                    Branch::Taken
                }
            },
            Some(_) => Branch::Done,
            None => return,
        };
        self.branches.push(branch);
    }

    fn condition(&self, directive: &str, rest: &[Token], next_line: &[Token]) -> Option<bool> {
        let is_defined = |name: &str| match (self.macros.get(name), next_line) {
            (Some(body), _) => Some(body.is_some()),
            _ if name == "__cplusplus" => Some(self.is_cpp),
            // A header's guard, or a default.
            (_, [_, define, same, ..]) if (define.text, same.text) == ("define", name) => {
                Some(false)
            }
            _ => None,
        };
        let texts: Vec<&str> = rest.iter().map(|token| token.text).collect();
        match (directive, &texts[..]) {
            ("else", _) => Some(true),
            ("ifdef" | "elifdef", [name]) | (_, ["defined", "(", name, ")"]) => is_defined(name),
            ("ifndef" | "elifndef", [name]) | (_, ["!", "defined", "(", name, ")"]) => {
                is_defined(name).map(|is_defined| !is_defined)
            }
            (_, [value]) => self.number(value).map(|value| value != 0),
            _ => None,
        }
    }

    fn number(&self, text: &str) -> Option<i64> {
        match self.macros.get(text) {
            Some(Some([value])) => constant::literal(value.text, true),
            _ => constant::literal(text, true),
        }
    }

    fn pragma_pack(&mut self, arguments: &[Token]) -> Result<(), Error> {
        if matches!(arguments, [_, close] if close.text == ")") {
            self.pack = 0;
        }
        for token in arguments.iter().filter(|token| token.kind != Kind::Sign) {
            match (token.text, self.number(token.text)) {
                ("push", _) => self.pushed_packs.push(self.pack),
                ("pop", _) => self.pack = self.pushed_packs.pop().unwrap_or(self.pack),
                (_, Some(pack @ (0 | 1 | 2 | 4 | 8 | 16))) => self.pack = pack as u8,
                _ => return Err(token.error("is no packing. Write push, pop, 1, 2, 4, 8 or 16")),
            }
        }
        Ok(())
    }

    fn expand(&mut self, token: &Token<'a>, used_at: &Token) -> Result<(), Error> {
        // Each use of a long word costs its length again.
        self.steps += 1 + token.text.len() as u64 / 16;
        used_at.within(limits::SIGNATURE_TOKENS, self.steps)?;
        match self.macros.get(token.text) {
            Some(&Some(body)) if !self.expanding.contains(&token.text) => {
                self.expanding.push(token.text);
                used_at.within(limits::SIGNATURE_NESTING, self.expanding.len() as u64)?;
                body.iter().try_for_each(|token| self.expand(token, used_at))?;
                self.expanding.pop();
            }
            _ => self.output.push(Token { place: used_at.place, pack: self.pack, ..*token }),
        }
        Ok(())
    }
}
