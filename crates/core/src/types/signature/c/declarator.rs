//! A name, and the pointers, arrays and parameters that are written around it.

use alloc::{format, string::String, vec::Vec};

use super::attributes::Attributes;
use super::scopes::{Entity, Named, ScopeId};
use super::specifiers::{Specifiers, specifiers};
use super::variables::Variable;
use crate::model::limits;
use crate::types::signature::constant;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::{
    Input, Parsed, ahead, eat, eat_kind, expect, list, nested, next, peek, skip, skip_to, word,
};
use crate::types::signature::record::DeclaredField;
use crate::types::signature::types::{GLOBAL, Laid, Shape, Type, pointee};

pub const MACRO: &str = "is not known here. If it is a macro, #define it above or remove it. \
    Otherwise a comma or a `;` is missing";

pub struct Declarator<'a> {
    pub name: Option<Token<'a>>,
    pub entry: DeclaredField,
    /// With those of the specifiers.
    pub attributes: Attributes,
    /// If it declares a function.
    pub parameters: Option<Parameters<'a>>,
    /// The class of a method that is defined outside it.
    pub class: Option<ScopeId>,
    /// Whether it declares a pointer, an array or a function.
    pub is_pointer: bool,
    pub is_reference: bool,
    /// Whether it is only a name.
    pub is_plain: bool,
    pub is_array: bool,
}

impl Declarator<'_> {
    /// What a reference refers to, and so stands for. `None` for anything else.
    pub fn referent(&self, specifiers: &Specifiers) -> Option<Laid> {
        (self.is_reference && !self.is_pointer).then(|| specifiers.named.laid.clone())
    }
}

#[derive(Default)]
pub struct Parameters<'a> {
    pub fields: Vec<DeclaredField>,
    /// Those that have names, as the body sees them.
    pub variables: Vec<Variable<'a>>,
}

enum Step<'a> {
    /// With the address space in which the pointer itself lives.
    Pointer(Token<'a>, Option<u32>),
    Array(Token<'a>, Parsed<i64>),
    Function(Token<'a>, Parameters<'a>),
}

pub fn declarator<'a>(i: &mut Input<'a>, base: &Specifiers) -> Parsed<Declarator<'a>> {
    let (mut attributes, mut name) = (base.attributes, None);
    let steps = steps(i, &mut attributes, &mut name)?;
    let (name, class) = name.unzip();
    let is_plain = steps.is_empty();
    let is_reference =
        steps.iter().any(|step| matches!(step, Step::Pointer(sign, _) if sign.text == "&"));
    let is_pointer =
        steps.iter().any(|step| !matches!(step, Step::Pointer(sign, _) if sign.text == "&"));
    let mut laid = attributes.vectorise(base.named.laid.clone(), &peek(i));
    let mut space = base.attributes.space.or(laid.as_ref().ok().and_then(|it| it.space));
    let (mut spelling, mut lengths, mut params) = (base.spelling.clone(), String::new(), None);
    for step in steps {
        params = None;
        match step {
            Step::Pointer(sign, own_space) => {
                laid = Ok(Type::pointer(space.unwrap_or(GLOBAL))
                    .to(pointee(&laid).filter(|_| spelling != "void")));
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
    let entry = DeclaredField::new(name, spelling + &lengths, laid);
    Ok(Declarator {
        name,
        entry,
        attributes,
        parameters: params,
        class: class.flatten(),
        is_pointer,
        is_reference,
        is_plain,
        is_array,
    })
}

fn array(element: Laid, length: Parsed<i64>, at: &Token) -> Laid {
    element?.array(length?, at)
}

/// In the order in which they apply to the base type.
fn steps<'a>(
    i: &mut Input<'a>,
    attributes: &mut Attributes,
    name: &mut Option<(Token<'a>, Option<ScopeId>)>,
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
        } else if (!i.state.c.takes_no_parameters || !inside.is_empty()) && eat(i, "(") {
            after.push(Step::Function(open, nested(i, parameters)?));
            // What follows may be the next prototype, if this one lacks its `;`.
            break;
        } else if let (Some((name, _)), Kind::Word, true) = (&name, open.kind, after.is_empty()) {
            return Err(name.error(MACRO));
        } else {
            break;
        }
    }
    before.extend(after.into_iter().rev().chain(inside));
    peek(i).within(limits::SIGNATURE_NESTING, before.len() as u64)?;
    Ok(before)
}

/// With the scope of the class that it is declared in, as in `Launcher::run`.
fn declared_name<'a>(i: &mut Input<'a>) -> Parsed<Option<(Token<'a>, Option<ScopeId>)>> {
    let mut class = None;
    if ahead(i, 1).text == "::"
        && let Some((Entity::Type(Named { record, .. }), _)) =
            i.state.c.scopes.find(None, peek(i).text, false)
    {
        class = record.map(|(_, scope)| scope);
    }
    let Some(mut name) = eat_kind(i, Kind::Word) else { return Ok(None) };
    while eat(i, "::") {
        name = word(i)?;
    }
    if name.text == "operator" {
        skip(i);
        skip_to(i, "( ;");
    }
    Ok(Some((name, class)))
}

/// After the `(`.
pub fn parameters<'a>(i: &mut Input<'a>) -> Parsed<Parameters<'a>> {
    let mut all = Parameters::default();
    if (peek(i).text, ahead(i, 1).text) == ("void", ")") {
        next(i);
    }
    list(i, ")", &mut |i| parameter(i, &mut all.variables).map(|field| all.fields.push(field)))?;
    Ok(all)
}

fn parameter<'a>(i: &mut Input<'a>, variables: &mut Vec<Variable<'a>>) -> Parsed<DeclaredField> {
    if peek(i).is_among("... …") {
        let refusal = next(i).error("hides parameters. Write them all out");
        return Ok(DeclaredField::new(None, String::new(), Err(refusal)));
    }
    let specifiers = specifiers(i)?;
    let read = declarator(i, &specifiers)?;
    let mut variable = Variable::new(&read, &specifiers);
    if read.is_plain {
        super::mark_as_part(i, &specifiers.named);
    }
    let Declarator { mut entry, attributes, parameters: params, is_array, .. } = read;
    let is_array = is_array || entry.laid.as_ref().is_ok_and(|it| it.shape == Shape::Array);
    if is_array || params.is_some() {
        let element = pointee(&entry.laid).map(|it| match it.shape() {
            crate::model::ty::Shape::Array(element, _) => element.clone(),
            _ => it,
        });
        entry.laid = Ok(Type::pointer(attributes.space.unwrap_or(GLOBAL)).to(element));
        variable.iter_mut().for_each(|variable| variable.field = entry.clone());
    }
    variables.extend(variable.map(|variable| Variable {
        is_parameter: true,
        assumed: i.state.assumed.clone(),
        ..variable
    }));
    if eat(i, "=") {
        skip_to(i, ", )");
    }
    Ok(entry)
}
