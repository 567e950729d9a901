//! `#if` and its kin, and what deciding them assumes.

use alloc::{string::String, vec::Vec};

use super::Preprocessor;
use crate::types::signature::constant;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::Parsed;

/// That the macros of one condition are undefined. Their numbers start at 1.
#[derive(Debug)]
pub struct Assumption {
    pub macros: Vec<String>,
    /// The place of the `#if`.
    pub span: core::ops::Range<usize>,
    /// The number of an assumption that this one rests on, or 0.
    pub outer: u16,
}

#[derive(Clone, Copy)]
pub struct Branch {
    state: State,
    assumes: u16,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Taken,
    Waiting,
    Done,
}

/// Whether the whole file lies in `#ifndef X`, `#define X` and `#endif`.
pub fn has_guard(lines: &[&[Token]]) -> bool {
    let [[_, test, name], second, ..] = lines else { return false };
    let mut depth = 0;
    let closes_all = |line: &&[Token]| {
        if let [Token { text: "#", .. }, directive, ..] = line {
            depth +=
                i32::from(directive.text.starts_with("if")) - i32::from(directive.text == "endif");
        }
        depth == 0
    };
    test.text == "ifndef"
        && defines(second, name.text)
        && lines.iter().position(closes_all) == Some(lines.len() - 1)
}

fn defines(line: &[Token], name: &str) -> bool {
    matches!(line, [_, define, same, ..] if (define.text, same.text) == ("define", name))
}

/// C++ has words for the logical operators.
fn in_signs<'a>(term: &Token<'a>) -> Vec<Token<'a>> {
    let sign = |text| Token { kind: Kind::Sign, text, ..*term };
    match term.text {
        "and" => [sign("&"); 2].into(),
        "or" => [sign("|"); 2].into(),
        "not" => [sign("!")].into(),
        _ => [*term].into(),
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn is_active(&self) -> bool {
        self.branches.last().is_none_or(|branch| branch.state == State::Taken)
    }

    /// The assumption that the present branch is taken or skipped by.
    pub(super) fn assumes(&self) -> u16 {
        self.branches.last().map_or(0, |branch| branch.assumes)
    }

    pub(super) fn condition(
        &mut self,
        directive: &Token<'a>,
        rest: &[Token<'a>],
        next_line: &[Token],
    ) -> Parsed<()> {
        if directive.text.starts_with("if") {
            self.branches.push(Branch {
                state: if self.is_active() { State::Waiting } else { State::Done },
                assumes: self.assumes(),
            });
        }
        let Some(mut branch) = self.branches.pop().filter(|_| directive.text != "endif") else {
            return Ok(());
        };
        branch.state = match branch.state {
            State::Waiting
                if directive.text == "else"
                    || self.holds(directive, rest, next_line, &mut branch.assumes)? =>
            {
                State::Taken
            }
            State::Waiting => State::Waiting,
            State::Taken | State::Done => State::Done,
        };
        if let Some(last) = self.output.last_mut().filter(|_| branch.state != State::Taken) {
            last.assumes = last.assumes.max(branch.assumes);
        }
        self.branches.push(branch);
        Ok(())
    }

    fn holds(
        &mut self,
        directive: &Token<'a>,
        rest: &[Token<'a>],
        next_line: &[Token],
        assumes: &mut u16,
    ) -> Parsed<bool> {
        let number =
            |holds: bool| Token::new(Kind::Number, if holds { "1" } else { "0" }, directive.place);
        let mut unknown = Vec::new();
        let mut is_defined = |name: &Token<'a>| {
            let known = self.macros.get(name.text);
            let of_macro = known.and_then(Option::as_ref).map_or(0, |it| it.assumes);
            *assumes =
                of_macro.max(*assumes).max(self.passed_over.get(name.text).copied().unwrap_or(0));
            // A header's guard, or a default.
            unknown.extend(
                (known.is_none() && !defines(next_line, name.text)).then_some(name.short().into()),
            );
            matches!(known, Some(Some(_)))
        };
        let (mut terms, mut rest) = (Vec::new(), rest);
        loop {
            rest = match rest {
                [name, ..] if directive.text.ends_with("def") => {
                    terms.push(number(is_defined(name) != directive.text.ends_with("ndef")));
                    break;
                }
                [Token { text: "defined", .. }, Token { text: "(", .. }, name, _, after @ ..]
                | [Token { text: "defined", .. }, name, after @ ..] => {
                    terms.push(number(is_defined(name)));
                    after
                }
                [other, after @ ..] => {
                    terms.push(*other);
                    after
                }
                [] => break,
            };
        }
        let mut terms: Vec<_> = self.expanded(&terms, 0)?.iter().flat_map(in_signs).collect();
        for term in &mut terms {
            *assumes = term.assumes.max(*assumes);
            if term.kind == Kind::Word {
                unknown.extend(
                    (!term.is_among("true false") && !self.macros.contains_key(term.text))
                        .then(|| term.short().into()),
                );
                *term = number(term.text == "true");
            }
        }
        terms.push(Token::new(Kind::End, "", directive.place));
        let value = constant::of_condition(&terms);
        if value.is_none() && unknown.is_empty() {
            unknown.push("an #if that cannot be worked out".into());
        }
        let all = &mut self.declared.assumptions;
        if !unknown.is_empty() && all.len() < u16::MAX.into() {
            // After `__has_include` come the words of a path.
            unknown.truncate(if value.is_some() { 4 } else { 1 });
            all.push(Assumption { macros: unknown, span: directive.span(), outer: *assumes });
            *assumes = all.len() as u16;
        }
        Ok(value == Some(true))
    }
}
