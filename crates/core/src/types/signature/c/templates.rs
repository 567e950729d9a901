//! Class and alias templates. An instance is the declaration read again, with its arguments bound.

use alloc::{rc::Rc, vec::Vec};
use core::cell::Cell;

use super::scopes::{Entity, Named, ScopeId, define};
use super::{Within, recovery, specifiers};
use crate::model::{limits, ty};
use crate::types::signature::constant;
use crate::types::signature::declared::Role;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::number::Number;
use crate::types::signature::parser::{
    Input, Parsed, Tokens, ahead, eat, expect, nested, next, peek, since, skip, until,
};
use crate::types::signature::types::{Laid, Type};

const PARAMETER: &str = "is a template's parameter, so the layout depends on the instance. Name one, or write the declaration out with real types";

#[derive(Debug)]
pub struct Template<'a> {
    parameters: Vec<Parameter<'a>>,
    /// From its `struct`, or from an alias's type.
    tokens: Tokens<'a>,
    length: usize,
    scope: ScopeId,
    is_specialised: Cell<bool>,
    /// While it is being read, so that it can point to itself.
    is_open: Cell<bool>,
}

#[derive(Clone, Debug)]
struct Parameter<'a> {
    name: Token<'a>,
    /// From its type on.
    start: Tokens<'a>,
    is_type: bool,
    is_pack: bool,
    default: Option<Tokens<'a>>,
}

/// From `template` on. The declaration is read once with unknown arguments, for what it launches.
pub fn declaration(i: &mut Input, within: &mut Within) -> Parsed<()> {
    next(i);
    if peek(i).text != "<" {
        recovery::pass_item(i);
        return Ok(());
    }
    let parameters = parameters(i);
    let template = register(i, &parameters);
    if peek(i).is_among("struct class union") && template.is_none() || peek(i).text == "using" {
        recovery::pass_item(i);
        return Ok(());
    }
    let outer = i.state.c.scopes.current;
    i.state.c.scopes.open(None);
    for Parameter { name, is_type, .. } in parameters {
        let unknown = name.error(PARAMETER);
        define(
            i,
            name.text,
            false,
            if is_type {
                Entity::Type(Err(unknown).into())
            } else {
                Entity::Constant(Err(unknown))
            },
        );
    }
    let first = i.state.declared.found.len();
    template.iter().for_each(|it| it.is_open.set(true));
    let read = nested(i, |i| super::declaration(i, within));
    template.iter().for_each(|it| it.is_open.set(false));
    for found in i.state.declared.found[first..].iter_mut().filter(|it| it.is_kernel()) {
        found.role = Role::Kernel { is_template: true };
    }
    i.state.c.scopes.current = outer;
    read
}

fn parameters<'a>(i: &mut Input<'a>) -> Vec<Parameter<'a>> {
    let mut all = Vec::new();
    while eat(i, "< ,") && peek(i).text != ">" {
        let start = i.input;
        let is_over = |i: &Input, stops| peek(i).is_among(stops) || peek(i).kind == Kind::End;
        while !is_over(i, ", > = ;") {
            skip(i);
        }
        let words = since(i, start);
        let default = eat(i, "=").then_some(i.input);
        while !is_over(i, ", > ;") {
            skip(i);
        }
        let is_type = start[0].is_among("typename class") && words.len() <= 3;
        all.push(Parameter {
            name: *words.last().unwrap_or(&start[0]),
            start,
            is_type,
            is_pack: words.iter().any(|it| it.text == "..."),
            default,
        });
    }
    eat(i, ">");
    all
}

/// Makes the class or alias that is next known. `None` for anything else, or a specialisation.
fn register<'a>(i: &mut Input<'a>, parameters: &[Parameter<'a>]) -> Option<Rc<Template<'a>>> {
    let (name, tokens) = match peek(i).text {
        "using" => (ahead(i, 1), i.input.get(3..).filter(|rest| !rest.is_empty())?),
        "struct" | "class" | "union" => {
            let head = until(i.input, "{ : ; <");
            let name = recovery::last_word(head)?;
            if i.input.get(head.len()).is_some_and(|next| next.text == "<") {
                if let Some((Entity::Template(general), _)) =
                    i.state.c.scopes.find(None, name.text, false)
                {
                    general.is_specialised.set(true);
                }
                return None;
            }
            (name, i.input)
        }
        _ => return None,
    };
    let scope = i.state.c.scopes.current;
    let template = Rc::new(Template {
        parameters: parameters.into(),
        tokens,
        length: until(tokens, ";").len(),
        scope,
        is_specialised: false.into(),
        is_open: false.into(),
    });
    define(i, name.text, false, Entity::Template(template.clone()));
    Some(template)
}

/// At the `<` after `name`. The arguments are passed even if there is no layout.
pub fn instance<'a>(
    i: &mut Input<'a>,
    name: &Token<'a>,
    entity: Option<&Entity<'a>>,
    is_standard: bool,
) -> Named {
    let start = i.input;
    let scope = i.state.c.scopes.current;
    let found = nested(i, |i| match entity {
        Some(Entity::Template(template)) => instantiate(i, name, template),
        None if is_standard && name.is_among("array complex") => {
            standard(i, name).map(|laid| Ok(laid).into())
        }
        _ => Err(name
            .error("is a template whose definition is not here, or is not followed")
            .of_undefined_name()),
    });
    i.state.c.scopes.current = scope;
    i.input = start;
    skip(i);
    found.unwrap_or_else(|error| Err(error).into())
}

fn standard(i: &mut Input, name: &Token) -> Laid {
    next(i);
    let element = super::type_name(i)?;
    let length = match name.text {
        "array" => constant::within_63_bits(expect(i, ",").and_then(|()| number(i))?, name)?,
        _ => 2,
    };
    if length == 0 {
        return Err(name.error("has no elements, so its size depends on the standard library"));
    }
    let array = element.array(length, name)?;
    // Unlike an array, it is passed by value.
    let shape: ty::Shape = array.meaning.shape().clone();
    Ok(Type {
        is_class: array.is_class || name.text == "complex",
        ..Type::block(array.size, array.align)
    }
    .meaning(shape))
}

fn number(i: &mut Input) -> Parsed<Number> {
    let outer = core::mem::replace(&mut i.state.c.is_in_template_arguments, true);
    let value = constant::conditional(i);
    i.state.c.is_in_template_arguments = outer;
    value
}

/// An argument with no layout or value is an error only if the instance needs it.
fn argument<'a>(i: &mut Input<'a>, parameter: &Parameter) -> Entity<'a> {
    let start = i.input;
    let entity = match parameter.is_type {
        true => Entity::Type(super::type_id(i).unwrap_or_else(|error| Err(error).into())),
        false => Entity::Constant(number(i)),
    };
    if peek(i).is_among(", >") {
        return entity;
    }
    i.input = start;
    while !peek(i).is_among(", > ;") && peek(i).kind != Kind::End {
        skip(i);
    }
    Entity::Constant(Err(start[0].error("starts a template argument that cannot be worked out")))
}

fn instantiate<'a>(i: &mut Input<'a>, name: &Token<'a>, template: &Template<'a>) -> Parsed<Named> {
    if template.is_specialised.get() || template.parameters.iter().any(|it| it.is_pack) {
        return Err(name.error(
            "is a template with specialisations or a parameter pack, which are not followed",
        ));
    }
    if template.is_open.get() {
        return Err(name.error("holds itself. Put it behind a pointer"));
    }
    i.state.c.template_steps += (template.length + template.parameters.len()) as u64;
    name.within(limits::TEMPLATE_STEPS, i.state.c.template_steps)?;
    let mut given = Vec::new();
    for parameter in &template.parameters {
        if !eat(i, "< ,") || peek(i).text == ">" {
            break;
        }
        given.push(argument(i, parameter));
    }
    i.state.c.scopes.current = template.scope;
    i.state.c.scopes.open(None);
    let mut given = given.into_iter();
    for parameter in &template.parameters {
        let by_default = |i: &mut Input<'a>| {
            i.input = parameter.default?;
            Some(argument(i, parameter))
        };
        let mut entity = given
            .next()
            .or_else(|| by_default(i))
            .ok_or_else(|| name.error("lacks a template argument"))?;
        if let Entity::Constant(Ok(value)) = &mut entity {
            i.input = parameter.start;
            *value = value.stored_as(&specifiers::specifiers(i).and_then(|it| it.named.laid));
        }
        define(i, parameter.name.text, false, entity);
    }
    i.input = template.tokens;
    let outer = (
        core::mem::replace(&mut i.state.c.is_in_instance, true),
        core::mem::take(&mut i.state.c.is_in_template_arguments),
    );
    template.is_open.set(true);
    let named = if peek(i).is_among("struct class union") {
        specifiers::specifiers(i).map(|it| it.named)
    } else {
        super::type_id(i)
    };
    template.is_open.set(false);
    (i.state.c.is_in_instance, i.state.c.is_in_template_arguments) = outer;
    named
}
