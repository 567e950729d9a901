//! Follows a name through its namespaces, classes and template arguments.

use alloc::format;

use super::scopes::{Entity, Named, look_up};
use super::templates;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::number::Number;
use crate::types::signature::parser::{Input, Parsed, ahead, eat, next, peek, skip, word};
use crate::types::signature::{Error, builtin};

/// The last word of the name that is next, and what the name stands for.
pub fn entity<'a>(i: &mut Input<'a>) -> Parsed<(Token<'a>, Option<Entity<'a>>)> {
    let mut within = eat(i, "::").then_some(0);
    let (mut is_standard, mut is_lost) = (true, false);
    loop {
        eat(i, "template");
        let name = word(i)?;
        let mut found = if is_lost { None } else { look_up(i, within, name.text, false) };
        let is_value = matches!(found, Some(Entity::Variable(..) | Entity::Constant(_)));
        if peek(i).text == "<" && !is_value {
            found = Some(Entity::Type(templates::instance(i, &name, found.as_ref(), is_standard)));
        }
        if peek(i).text != "::" || ahead(i, 1).kind != Kind::Word {
            let built_in = || {
                builtin::c(name.text, i.state.target)
                    .filter(|_| is_standard)
                    .map(|it| Entity::Type(Ok(it).into()))
            };
            return Ok((name, found.or_else(built_in)));
        }
        next(i);
        within = match &found {
            Some(
                Entity::Namespace(scope) | Entity::Type(Named { record: Some((_, scope)), .. }),
            ) => Some(*scope),
            Some(Entity::Type(Named { laid: Err(_), .. })) => {
                while eat(i, "::") || peek(i).kind == Kind::Word && ahead(i, 1).text == "::" {
                    skip(i);
                }
                return Ok((name, found));
            }
            _ => None,
        };
        is_standard = name.text == "std";
        is_lost = within.is_none();
    }
}

pub fn named_type(i: &mut Input) -> Parsed<Named> {
    Ok(match entity(i)? {
        (_, Some(Entity::Type(named))) => named,
        (name, Some(Entity::Template(_))) => {
            Err(name.error("is a template. Give its arguments")).into()
        }
        (name, _) => Err(unknown(&name)).into(),
    })
}

/// The value of the constant that is named next.
pub fn constant(i: &mut Input) -> Parsed<Number> {
    match entity(i)? {
        (_, Some(Entity::Constant(value) | Entity::Variable(_, Some(value)))) => value,
        (_, Some(Entity::Type(Named { laid: Err(error), .. }))) => Err(error),
        (name, _) => Err(name
            .error("has no known value. Write a number, or give it one above with #define")
            .of_undefined_name()),
    }
}

pub fn unknown(token: &Token) -> Error {
    let name = token.short();
    let message = format!(
        "unknown type `{name}`. Define it first, as in `struct {name} {{ int a; float b; }};` or `typedef int {name};`"
    );
    Error::new(message, token.span()).of_undefined_name()
}
