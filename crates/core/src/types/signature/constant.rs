//! Whole-number expressions: array lengths, alignments and the values of enums.

use winnow::combinator::{Infix, expression};
use winnow::error::ParserError;
use winnow::prelude::*;

use super::lexer::{Dialect, Kind, Token};
use super::number::{Number, Rank};
use super::parser::{
    Input, Parsed, Scope, ahead, eat, expect, expected, nested, next, peek, skip_to,
};
use super::types::Target;
use super::{Declared, Error, Lang, Side, c};
use crate::text::integer::{self, LeadingZero};

/// The expression before any of `stops`. It is passed even if it has no known value.
pub fn up_to(i: &mut Input, stops: &str) -> Parsed<i64> {
    let start = peek(i);
    within_63_bits(typed_up_to(i, stops)?, &start)
}

/// The same, with its type.
pub fn typed_up_to(i: &mut Input, stops: &str) -> Parsed<Number> {
    let start = i.input;
    let value = match conditional(i) {
        Ok(_) if !peek(i).is_among(stops) => {
            Err(peek(i).error("cannot be worked out here. Write the value as a number"))
        }
        value => value,
    };
    if value.is_err() {
        i.input = start;
        skip_to(i, stops);
    }
    value
}

/// Whether an `#if` holds, once its names have all been replaced. The last token is the end.
pub fn of_condition(tokens: &[Token]) -> Option<bool> {
    let target = Target { dialect: Dialect::C, lang: Lang::Hip, side: Side::Host };
    let mut input = Input { input: tokens, state: Scope::new(target, Declared::default()) };
    input.state.c.is_in_condition = true;
    conditional(&mut input).ok().filter(|_| peek(&input).kind == Kind::End).map(Number::is_set)
}

/// An alignment, and the `)` after it.
pub fn alignment(i: &mut Input) -> Parsed<u32> {
    let start = peek(i);
    let value = u32::try_from(up_to(i, ")")?).ok().filter(|value| value.count_ones() <= 1);
    expect(i, ")")?;
    value.ok_or_else(|| Error::new("an alignment must be a power of two", start.span()))
}

pub fn value(i: &mut Input) -> Parsed<i64> {
    let start = peek(i);
    within_63_bits(conditional(i)?, &start)
}

/// A value with no binary operator outside brackets.
pub fn term(i: &mut Input) -> Parsed<i64> {
    let start = peek(i);
    within_63_bits(operand(i)?, &start)
}

pub fn within_63_bits(number: Number, start: &Token) -> Parsed<i64> {
    number.value().try_into().map_err(|_| start.error("starts a value of more than 63 bits"))
}

/// A whole expression, with its type.
pub fn conditional(i: &mut Input) -> Parsed<Number> {
    let first = expression(operand).infix(operator).parse_next(i)?;
    if !eat(i, "?") {
        return Ok(first);
    }
    let if_set = nested(i, conditional)?;
    expect(i, ":")?;
    let if_clear = nested(i, conditional)?;
    checked(i, if_set.combine(if_clear, |a, b| Some(if first.is_set() { a } else { b })))
}

/// After a `(`, where a `>` ends no template's arguments.
fn bracketed(i: &mut Input) -> Parsed<Number> {
    let outer = core::mem::take(&mut i.state.c.is_in_template_arguments);
    let found = conditional(i);
    i.state.c.is_in_template_arguments = outer;
    found.and_then(|value| expect(i, ")").map(|()| value))
}

fn operand(i: &mut Input) -> Parsed<Number> {
    nested(i, |i| {
        let token = peek(i);
        let dialect = i.state.target.dialect;
        let is_c = dialect == Dialect::C;
        match token.text {
            "(" | "-" | "+" | "!" | "~" => {
                next(i);
                let inner = if token.text == "(" { bracketed(i) } else { operand(i) }?;
                match token.text {
                    "-" => checked(i, inner.map(i128::checked_neg)),
                    "~" => checked(i, inner.map(|value| Some(!value))),
                    // A length is a `usize`, and so is all that it is made from.
                    "!" if dialect == Dialect::Rust => {
                        Ok(Number::new(!inner.value(), Rank::UnsignedLong))
                    }
                    "!" => Ok((!inner.is_set()).into()),
                    _ => Ok(inner),
                }
            }
            "true" | "false" => Ok((next(i).text == "true").into()),
            "sizeof" | "alignof" | "_Alignof" | "__alignof__"
                if is_c && ahead(i, 1).text == "(" =>
            {
                i.input = &i.input[2..];
                let measured = c::type_name(i)?;
                expect(i, ")")?;
                let bytes = if token.text == "sizeof" { measured.size } else { measured.align };
                Ok(Number::new(bytes.into(), Rank::UnsignedLong))
            }
            _ if token.kind == Kind::Number => {
                let value = literal(next(i).text, is_c)
                    .ok_or_else(|| token.error("is not a whole number of up to 63 bits"))?;
                Ok(match is_c {
                    true => Number::of_c_literal(value, token.text, i.state.c.is_in_condition),
                    false => Number::signed(value),
                })
            }
            _ if token.kind != Kind::Word => Err(expected(i, "a whole number")),
            _ if is_c => c::constant(i),
            name => {
                next(i);
                i.state.constants.get(name).cloned().unwrap_or_else(|| {
                    Err(token
                        .error("has no known value. Write a number, or paste its definition too"))
                })
            }
        }
    })
}

fn operator<'a>(i: &mut Input<'a>) -> Parsed<Infix<Input<'a>, Number, Error>> {
    use Number as N;
    let (first, second) = (peek(i).text, ahead(i, 1).text);
    let dialect = i.state.target.dialect;
    let is_python = dialect == Dialect::Python;
    let operator = match (first, second) {
        ("/", "/") if is_python => {
            next(i);
            Infix::Left(10, |i, a, b| checked(i, N::combine(a, b, floor_div)))
        }
        ("%", _) if is_python => Infix::Left(10, |i, a, b| {
            checked(i, N::combine(a, b, |a, b| Some(a - b * floor_div(a, b)?)))
        }),
        ("/", _) if is_python => return Err(Error::from_input(i)),
        // Only C ranks comparisons as this table does.
        ("<" | ">", _) | ("=" | "!", "=") if dialect != Dialect::C && !is_shift(first, second) => {
            return Err(Error::from_input(i));
        }
        (">", _) if i.state.c.is_in_template_arguments => return Err(Error::from_input(i)),
        // A compiler takes a division by 0 in an `#if` only where its value does not count.
        ("/", _) if i.state.c.is_in_condition => Infix::Left(10, |i, a, b| {
            checked(i, N::combine(a, b, |a, b| a.checked_div(b).or(Some(0))))
        }),
        ("%", _) if i.state.c.is_in_condition => Infix::Left(10, |i, a, b| {
            checked(i, N::combine(a, b, |a, b| a.checked_rem(b).or(Some(0))))
        }),
        ("*", _) => Infix::Left(10, |i, a, b| checked(i, N::combine(a, b, i128::checked_mul))),
        ("/", _) => Infix::Left(10, |i, a, b| checked(i, N::combine(a, b, i128::checked_div))),
        ("%", _) => Infix::Left(10, |i, a, b| checked(i, N::combine(a, b, i128::checked_rem))),
        ("+", _) => Infix::Left(9, |i, a, b| checked(i, N::combine(a, b, i128::checked_add))),
        ("-", _) => Infix::Left(9, |i, a, b| checked(i, N::combine(a, b, i128::checked_sub))),
        ("<", "<") => Infix::Left(8, |i: &mut Input, a, b| {
            let shifted = checked(i, N::map(a, |a| power(b)?.checked_mul(a)))?;
            let has_int = i.state.target.dialect == Dialect::C && !i.state.c.is_in_condition;
            Ok(if has_int { shifted.wrapped() } else { shifted })
        }),
        (">", ">") => {
            Infix::Left(8, |i, a, b| checked(i, N::map(a, |a| Some(a.div_euclid(power(b)?)))))
        }
        ("<", "=") => Infix::Left(7, |_, a, b| Ok(N::compare(a, b).is_le().into())),
        (">", "=") => Infix::Left(7, |_, a, b| Ok(N::compare(a, b).is_ge().into())),
        ("<", _) => Infix::Left(7, |_, a, b| Ok(N::compare(a, b).is_lt().into())),
        (">", _) => Infix::Left(7, |_, a, b| Ok(N::compare(a, b).is_gt().into())),
        ("=", "=") => Infix::Left(6, |_, a, b| Ok(N::compare(a, b).is_eq().into())),
        ("!", "=") => Infix::Left(6, |_, a, b| Ok(N::compare(a, b).is_ne().into())),
        ("&", "&") => Infix::Left(2, |_, a, b| Ok((N::is_set(a) && N::is_set(b)).into())),
        ("|", "|") => Infix::Left(1, |_, a, b| Ok((N::is_set(a) || N::is_set(b)).into())),
        ("&", _) => Infix::Left(5, |i, a, b| checked(i, N::combine(a, b, |a, b| Some(a & b)))),
        ("^", _) => Infix::Left(4, |i, a, b| checked(i, N::combine(a, b, |a, b| Some(a ^ b)))),
        ("|", _) => Infix::Left(3, |i, a, b| checked(i, N::combine(a, b, |a, b| Some(a | b)))),
        _ => return Err(Error::from_input(i)),
    };
    next(i);
    // An operand starts with none of these, so it is the operator's second sign.
    eat(i, "< > = & |");
    Ok(operator)
}

/// The lexer gives each sign of a shift as a token of its own.
pub fn is_shift(first: &str, second: &str) -> bool {
    matches!((first, second), ("<", "<") | (">", ">"))
}

fn floor_div(a: i128, b: i128) -> Option<i128> {
    (a * b.signum()).checked_div_euclid(b.abs())
}

fn power(exponent: Number) -> Option<i128> {
    2i128.checked_pow(exponent.value().try_into().ok()?)
}

fn checked(i: &Input, value: Option<Number>) -> Parsed<Number> {
    let message = "the expression that ends here overflows or divides by 0";
    value.ok_or_else(|| Error::new(message, peek(i).span()))
}

/// A number with any separators and suffix. Only in C does a leading 0 mean octal.
pub fn literal(text: &str, is_c: bool) -> Option<i64> {
    let text = text.replace(['_', '\''], "").to_ascii_lowercase();
    let digits = text.split(['u', 'l', 'i', 'z']).next()?;
    let leading_zero = if is_c { LeadingZero::Octal } else { LeadingZero::Decimal };
    integer::literal(digits, leading_zero).ok()?.try_into().ok()
}
