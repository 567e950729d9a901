//! Expands macros, with or without parameters.

use alloc::{format, string::String, vec, vec::Vec};

use super::Preprocessor;
use crate::model::limits;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::Parsed;

pub struct Macro<'a> {
    /// `None` if it takes no parentheses.
    parameters: Option<Vec<&'a str>>,
    is_variadic: bool,
    body: Vec<Token<'a>>,
    pub assumes: u16,
}

/// What is yet to be scanned.
enum Pending<'a> {
    Token(Token<'a>),
    /// The innermost macro's expansion ends here.
    Leave,
}

impl<'a> Macro<'a> {
    pub fn new(name: &Token, rest: &[Token<'a>], assumes: u16) -> Self {
        let has_parameters =
            rest.first().is_some_and(|open| open.text == "(" && name.touches(open));
        let close = rest.iter().position(|token| token.text == ")").filter(|_| has_parameters);
        let (list, body) = rest.split_at(close.map_or(0, |close| close + 1));
        let parameter = |part: &[Token<'a>]| {
            Some(match part.first()?.text {
                "..." => "__VA_ARGS__",
                name => name,
            })
        };
        let parameters = close.map(|close| {
            list[1..close].split(|token| token.text == ",").filter_map(parameter).collect()
        });
        Self {
            parameters,
            is_variadic: list.iter().any(|token| token.text == "..."),
            body: body.into(),
            assumes,
        }
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn expanded(&mut self, code: &[Token<'a>], depth: u64) -> Parsed<Vec<Token<'a>>> {
        let mut pending: Vec<_> = code.iter().rev().copied().map(Pending::Token).collect();
        let mut output = Vec::new();
        while let Some(token) = self.take(&mut pending) {
            // Each use of a long word costs its length again.
            self.spend(1 + token.text.len() / 16, &token)?;
            let known = self
                .macros
                .get(token.text)
                .and_then(Clone::clone)
                .filter(|_| !self.expanding.contains(&token.text));
            let is_called = || {
                pending.iter().rev().find_map(|it| {
                    if let Pending::Token(next) = it { Some(next.text) } else { None }
                }) == Some("(")
            };
            let Some(used) = known.filter(|it| it.parameters.is_none() || is_called()) else {
                output.push(token);
                continue;
            };
            let call =
                if used.parameters.is_some() { self.take_call(&mut pending) } else { Vec::new() };
            self.spend(call.len(), &token)?;
            if call.last().is_some_and(|last| last.text != ")") {
                output.push(token);
                output.extend(call);
                continue;
            }
            token.within(limits::SIGNATURE_NESTING, depth + self.expanding.len() as u64 + 1)?;
            let replacement = self.replacement(&used, &token, &call, depth + 1)?;
            self.expanding.push(token.text);
            pending.push(Pending::Leave);
            pending.extend(replacement.into_iter().rev().map(Pending::Token));
        }
        Ok(output)
    }

    fn take(&mut self, pending: &mut Vec<Pending<'a>>) -> Option<Token<'a>> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::Leave => drop(self.expanding.pop()),
            }
        }
    }

    /// From `(` to its `)`, or to a directive that interrupts it.
    fn take_call(&mut self, pending: &mut Vec<Pending<'a>>) -> Vec<Token<'a>> {
        let (mut call, mut depth) = (Vec::new(), 0);
        while let Some(token) = self.take(pending) {
            depth += nesting(&token);
            call.push(token);
            if depth == 0 {
                break;
            }
        }
        call
    }

    fn replacement(
        &mut self,
        used: &Macro<'a>,
        at: &Token,
        call: &[Token<'a>],
        depth: u64,
    ) -> Parsed<Vec<Token<'a>>> {
        let parameters = used.parameters.as_deref().unwrap_or_default();
        let mut level = 0;
        let is_separator = |token: &Token| {
            level += nesting(token);
            level == 0 && token.text == ","
        };
        let inside = call.get(1..call.len().saturating_sub(1)).unwrap_or_default();
        let arguments: Vec<_> = inside
            .splitn(if used.is_variadic { parameters.len() } else { usize::MAX }, is_separator)
            .collect();
        let mut expanded = vec![None; parameters.len()];
        let place_of = |token: &Token| parameters.iter().position(|name| *name == token.text);
        let argument = |place: usize| arguments.get(place).copied().unwrap_or_default();
        let placed = |token: Token<'a>| Token {
            place: at.place,
            starts_line: false,
            assumes: used.assumes.max(at.assumes),
            ..token
        };
        let is_paste = |rest: &[Token]| {
            matches!(rest, [Token { text: "#", .. }, Token { text: "#", .. }, _, ..])
        };

        let (mut output, mut rest, mut joins) = (Vec::<Token>::new(), &used.body[..], false);
        while let [token, after @ ..] = rest {
            rest = after;
            let mut part = match (place_of(token), after.first().and_then(place_of)) {
                (None, Some(place)) if token.text == "#" => {
                    rest = &after[1..];
                    let words: String =
                        argument(place).iter().flat_map(|token| [token.text, " "]).collect();
                    self.spend(words.len(), at)?;
                    vec![placed(Token::new(
                        Kind::Quoted,
                        self.arena.alloc_str(&format!("\"{}\"", words.trim_end())),
                        at.place,
                    ))]
                }
                (Some(place), _) if joins || is_paste(after) => argument(place).into(),
                (Some(place), _) => match &expanded[place] {
                    Some(known) => Vec::clone(known),
                    None => expanded[place].insert(self.expanded(argument(place), depth)?).clone(),
                },
                (None, _) if token.text == "__VA_OPT__" => {
                    let mut level = 0;
                    let length = after
                        .iter()
                        .position(|token| {
                            level += nesting(token);
                            level <= 0
                        })
                        .map_or(after.len(), |close| close + 1);
                    rest = &after[length..];
                    let has_more = !argument(parameters.len().saturating_sub(1)).is_empty();
                    after
                        .get(1..length.saturating_sub(1))
                        .unwrap_or_default()
                        .iter()
                        .filter(|_| has_more)
                        .copied()
                        .map(placed)
                        .collect()
                }
                (None, _) => vec![placed(*token)],
            };
            self.spend(part.len() + parameters.len() / 16, at)?;
            let has_tokens = joins || !part.is_empty();
            match (output.last_mut().filter(|_| joins), part.first()) {
                (Some(comma), None) if comma.text == "," => drop(output.pop()),
                (Some(last), Some(first)) if last.kind != Kind::Sign => {
                    self.spend(last.text.len() + first.text.len(), at)?;
                    last.text = self.arena.alloc_str(&[last.text, part.remove(0).text].concat());
                }
                _ => {}
            }
            output.extend(part);
            joins = has_tokens && is_paste(rest);
            rest = &rest[2 * usize::from(is_paste(rest))..];
        }
        Ok(output)
    }
}

fn nesting(token: &Token) -> i32 {
    i32::from(token.text == "(") - i32::from(token.text == ")")
}
