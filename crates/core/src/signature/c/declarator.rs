//! A name, and the pointers, arrays and parameters that are written around it.

use alloc::{format, string::String, vec::Vec};

use super::attributes::Attributes;
use super::specifiers::{Specifiers, specifiers};
use crate::limits;
use crate::signature::constant;
use crate::signature::lexer::{Kind, Token};
use crate::signature::parser::{
    Input, Parsed, ahead, eat, eat_kind, expect, list, nested, next, peek, skip_to, word,
};
use crate::signature::record::Entry;
use crate::signature::types::{GLOBAL, Laid, Shape, Type};

pub const MACRO: &str = "is not known here. If it is a macro, #define it above or remove it. \
    Otherwise a comma or a `;` is missing";

pub struct Declarator<'a> {
    pub name: Option<Token<'a>>,
    pub entry: Entry,
    /// With those of the specifiers.
    pub attributes: Attributes,
    /// If it declares a function.
    pub params: Option<Vec<Entry>>,
    /// Whether it is only a name.
    pub is_plain: bool,
    is_array: bool,
}

enum Step<'a> {
    /// With the address space in which the pointer itself lives.
    Pointer(Token<'a>, Option<u32>),
    Array(Token<'a>, Parsed<i64>),
    Function(Token<'a>, Vec<Entry>),
}

pub fn declarator<'a>(i: &mut Input<'a>, base: &Specifiers) -> Parsed<Declarator<'a>> {
    let (mut attributes, mut name) = (base.attributes, None);
    let steps = steps(i, &mut attributes, &mut name)?;
    let is_plain = steps.is_empty();
    let mut laid = attributes.vectorise(base.laid.clone(), &peek(i));
    let mut space = base.attributes.space.or(laid.as_ref().ok().and_then(|it| it.space));
    let (mut spelling, mut lengths, mut params) = (base.spelling.clone(), String::new(), None);
    for step in steps {
        params = None;
        match step {
            Step::Pointer(sign, own_space) => {
                laid = Ok(Type::pointer(space.unwrap_or(GLOBAL)));
                space = own_space;
                spelling.extend([&core::mem::take(&mut lengths), sign.text]);
            }
            Step::Array(open, length) => {
                let shown = length.as_ref().map(|length| format!("{length}"));
                lengths = format!("[{}]{lengths}", shown.unwrap_or_default());
                laid = array(laid, length, &open);
            }
            Step::Function(open, list) => {
                laid = Err(open.error("makes this a function, which has no size. Use a pointer"));
                spelling += "()";
                params = Some(list);
            }
        }
    }
    if let Ok(laid) = &mut laid {
        laid.space = space;
    }
    attributes.space = space;
    let is_array = !lengths.is_empty();
    let entry = Entry::new(name, spelling + &lengths, laid);
    Ok(Declarator { name, entry, attributes, params, is_plain, is_array })
}

fn array(element: Laid, length: Parsed<i64>, at: &Token) -> Laid {
    element?.array(length?, at)
}

/// In the order in which they apply to the base type.
fn steps<'a>(
    i: &mut Input<'a>,
    attributes: &mut Attributes,
    name: &mut Option<Token<'a>>,
) -> Parsed<Vec<Step<'a>>> {
    let (mut before, mut inside, mut after) = (Vec::new(), Vec::new(), Vec::new());
    attributes.read(i)?;
    while peek(i).is_among("* &") {
        let sign = next(i);
        attributes.space = None;
        attributes.read(i)?;
        before.push(Step::Pointer(sign, attributes.space));
    }
    if peek(i).text == "(" && ahead(i, 1).is_among("* &") {
        next(i);
        inside = nested(i, |i| steps(i, attributes, name))?;
        expect(i, ")")?;
    } else {
        *name = declared_name(i)?;
    }
    loop {
        attributes.read(i)?;
        let open = peek(i);
        if eat(i, "[") {
            let length = if peek(i).text == "]" { Ok(0) } else { constant::up_to(i, "]") };
            expect(i, "]")?;
            after.push(Step::Array(open, length));
        } else if eat(i, "(") {
            after.push(Step::Function(open, nested(i, parameters)?));
            // What follows may be the next prototype, if this one lacks its `;`.
            break;
        } else if let (Some(name), Kind::Word, true) = (&name, open.kind, after.is_empty()) {
            return Err(name.error(MACRO));
        } else {
            break;
        }
    }
    before.extend(after.into_iter().rev().chain(inside));
    peek(i).within(limits::SIGNATURE_NESTING, before.len() as u64)?;
    Ok(before)
}

fn declared_name<'a>(i: &mut Input<'a>) -> Parsed<Option<Token<'a>>> {
    let Some(mut name) = eat_kind(i, Kind::Word) else { return Ok(None) };
    while eat(i, "::") {
        name = word(i)?;
    }
    if name.text == "operator" {
        next(i);
        skip_to(i, "( ;");
    }
    Ok(Some(name))
}

/// After the `(`.
pub fn parameters(i: &mut Input) -> Parsed<Vec<Entry>> {
    let mut params = Vec::new();
    if (peek(i).text, ahead(i, 1).text) == ("void", ")") {
        next(i);
    }
    list(i, ")", &mut |i| parameter(i).map(|param| params.push(param)))?;
    Ok(params)
}

fn parameter(i: &mut Input) -> Parsed<Entry> {
    if peek(i).is_among("... …") {
        let refusal = next(i).error("hides parameters. Write them all out");
        return Ok(Entry::new(None, String::new(), Err(refusal)));
    }
    let specifiers = specifiers(i)?;
    let Declarator { mut entry, attributes, params, is_array, .. } = declarator(i, &specifiers)?;
    let is_array = is_array || entry.laid.as_ref().is_ok_and(|it| it.shape == Shape::Array);
    if is_array || params.is_some() {
        entry.laid = Ok(Type::pointer(attributes.space.unwrap_or(GLOBAL)));
    }
    if eat(i, "=") {
        skip_to(i, ", )");
    }
    Ok(entry)
}
