//! Whole-number expressions: array lengths, alignments and the values of enums.

use winnow::combinator::{Infix, expression};
use winnow::error::ParserError;
use winnow::prelude::*;

use super::lexer::{Dialect, Kind};
use super::parser::{Input, Parsed, ahead, eat, expect, expected, nested, next, peek, skip_to};
use super::{Error, c};

/// The expression before any of `stops`. It is passed even if it has no known value.
pub fn up_to(i: &mut Input, stops: &str) -> Parsed<i64> {
    let start = i.input;
    let value = match value(i) {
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

/// An alignment or a count of lanes, and the `)` after it.
pub fn alignment(i: &mut Input) -> Parsed<u32> {
    let start = peek(i);
    let value = u32::try_from(up_to(i, ")")?).ok().filter(|value| value.count_ones() <= 1);
    expect(i, ")")?;
    value.ok_or_else(|| Error::new("an alignment must be a power of two", start.span()))
}

pub fn value(i: &mut Input) -> Parsed<i64> {
    expression(operand).infix(operator).parse_next(i)
}

fn operand(i: &mut Input) -> Parsed<i64> {
    nested(i, |i| {
        let token = peek(i);
        if !matches!(token.kind, Kind::Number | Kind::Word) && !token.is_among("( - +") {
            return Err(expected(i, "a whole number"));
        }
        next(i);
        let is_c = i.state.target.dialect == Dialect::C;
        match token.text {
            "(" => value(i).and_then(|value| expect(i, ")").map(|()| value)),
            "-" => operand(i).map(i64::saturating_neg),
            "+" => operand(i),
            "sizeof" | "alignof" | "_Alignof" | "__alignof__" if eat(i, "(") => {
                let measured = c::type_name(i)?;
                expect(i, ")")?;
                Ok(if token.text == "sizeof" { measured.size } else { measured.align }.into())
            }
            text if token.kind == Kind::Number => literal(text, is_c)
                .ok_or_else(|| token.error("is not a whole number of up to 63 bits")),
            name => i.state.constants.get(name).cloned().unwrap_or_else(|| {
                Err(token.error(if is_c {
                    "has no known value. Write a number, or give it one above with #define"
                } else {
                    "has no known value. Write a number, or paste its `const` too"
                }))
            }),
        }
    })
}

fn operator<'a>(i: &mut Input<'a>) -> Parsed<Infix<Input<'a>, i64, Error>> {
    let operator = match (peek(i).text, ahead(i, 1).text) {
        ("*", _) => Infix::Left(5, |i, a, b| checked(i, i64::checked_mul(a, b))),
        ("/", _) => Infix::Left(5, |i, a, b| checked(i, i64::checked_div(a, b))),
        ("%", _) => Infix::Left(5, |i, a, b| checked(i, i64::checked_rem(a, b))),
        ("+", _) => Infix::Left(4, |i, a, b| checked(i, i64::checked_add(a, b))),
        ("-", _) => Infix::Left(4, |i, a, b| checked(i, i64::checked_sub(a, b))),
        ("<", "<") => Infix::Left(3, |i, a, b| checked(i, power(b).and_then(|b| b.checked_mul(a)))),
        (">", ">") => Infix::Left(3, |i, a: i64, b| checked(i, power(b).map(|b| a.div_euclid(b)))),
        ("&", _) => Infix::Left(2, |_, a, b| Ok(a & b)),
        ("|", _) => Infix::Left(1, |_, a, b| Ok(a | b)),
        _ => return Err(Error::from_input(i)),
    };
    if next(i).is_among("< >") {
        next(i);
    }
    Ok(operator)
}

fn power(exponent: i64) -> Option<i64> {
    2i64.checked_pow(exponent.try_into().ok()?)
}

fn checked(i: &Input, value: Option<i64>) -> Parsed<i64> {
    let message = "the expression that ends here overflows or divides by 0";
    value.ok_or_else(|| Error::new(message, peek(i).span()))
}

/// A number with any separators and suffix. Only in C does a leading 0 mean octal.
pub fn literal(text: &str, is_c: bool) -> Option<i64> {
    let text = text.replace(['_', '\''], "").to_ascii_lowercase();
    let digits = text.split(['u', 'l', 'i', 'z']).next()?;
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ => (digits, if is_c && digits.starts_with('0') { 8 } else { 10 }),
    };
    i64::from_str_radix(digits, radix).ok()
}
