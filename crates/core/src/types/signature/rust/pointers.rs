//! Pointers and references, of which only the thin ones have a fixed layout.

use crate::model;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::{
    Input, Parsed, Tokens, eat, expected, inside, items, nested, next, since, until,
};
use crate::types::signature::types::{GLOBAL, Laid, Type};

const WIDE: &str = "makes a wide pointer, which has no fixed layout. Pass a pointer and a length";

/// What it points to is not laid out, so it may be unknown or the struct itself.
pub fn pointer(i: &mut Input) -> Parsed<Laid> {
    if eat(i, "'") {
        next(i);
    }
    eat(i, "const mut");
    let start = i.input;
    super::pass_type(i);
    let pointee = since(i, start);
    let (first, last) = pointee.first().zip(pointee.last()).ok_or_else(|| expected(i, "a type"))?;
    if is_unsized(i, pointee)? {
        return Ok(Err(first.error(WIDE)));
    }
    let known = model::Type::of_word(last.text).unwrap_or_else(|| model::Type::opaque(0));
    Ok(Ok(Type::pointer(GLOBAL).to((last.text != "c_void").then_some(known))))
}

/// It looks through aliases, and at a struct's last field.
fn is_unsized<'a>(i: &mut Input<'a>, tokens: Tokens<'a>) -> Parsed<bool> {
    let name = match tokens {
        [Token { text: "[", .. }, ..] => {
            return Ok(until(inside(tokens), ";").len() == inside(tokens).len());
        }
        [Token { text: "dyn", .. }, ..] => return Ok(true),
        [Token { kind: Kind::Word, .. }, ..] => until(tokens, "< , ;").last(),
        _ => None,
    };
    let Some(name) = name else { return Ok(false) };
    let Some(&definition) = i.state.definitions.get(name.text) else {
        return Ok(name.is_among("str CStr OsStr Path"));
    };
    if !i.state.pointees.contains_key(name.text) {
        i.state.pointees.insert(name.text, false);
        let found = nested(i, |i| is_unsized(i, last_type(definition)))?;
        i.state.pointees.insert(name.text, found);
    }
    Ok(i.state.pointees[name.text])
}

/// What an alias stands for, or the type of a struct's last field.
fn last_type(definition: Tokens) -> Tokens {
    let from = |tokens, stops| -> Tokens { &tokens[until(tokens, stops).len()..] };
    let rest = from(from(definition, "type struct union enum"), "= { ( ;");
    match rest {
        [Token { text: "=", .. }, aliased @ ..] => aliased,
        _ => {
            let last = items(inside(rest)).pop().unwrap_or_default();
            from(last, ":").get(1..).unwrap_or(last)
        }
    }
}
