//! Declarations in C, C++, HIP and OpenCL. One that cannot be read spoils only its own names.

mod attributes;
mod body;
mod declarator;
mod launches;
mod names;
mod recovery;
mod scopes;
mod specifiers;
mod tagged;
mod templates;
mod variables;

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::declared::{Content, Found, Role};
use super::lexer::{Kind, Token};
use super::parser::{
    Input, Parsed, ahead, eat, eat_kind, expect, expected, next, peek, skip, skip_item, word,
};
use super::record::{DeclaredField, Record};
use super::types::Laid;
use crate::model::limits;
use declarator::{Declarator, declarator};
pub use launches::{LAUNCHES, NO_LAUNCH};
pub use names::constant;
use scopes::{Entity, Named, Scopes, define, define_type};
use specifiers::{Specifiers, specifiers};
use variables::Variable;

/// What has been read so far, and where the reader stands.
#[derive(Debug, Default)]
pub struct State<'a> {
    scopes: Scopes<'a>,
    variables: Vec<Variable<'a>>,
    sites: Vec<launches::Site<'a>>,
    kernel_names: HashSet<&'a str>,
    /// The scope around the body that is being read, which has a method's members and no parameter.
    around_body: scopes::ScopeId,
    /// The function whose body is being read, and its latest array of `void *`.
    function: &'a str,
    last_array: Option<usize>,
    /// `Some` while a class is being read.
    deferred: Option<Vec<body::Deferred<'a>>>,
    template_steps: u64,
    is_in_instance: bool,
    pub is_in_template_arguments: bool,
    /// Of an `#if`.
    pub is_in_condition: bool,
    /// In a body, `a(b)` after a type is a variable and its initialiser.
    takes_no_parameters: bool,
}

/// The struct that a declaration stands in, if any.
type Within<'r> = Option<&'r mut Record>;

pub fn file(i: &mut Input) {
    i.state.c.scopes.open(None);
    // For each brace that is open, the scope around it.
    let mut outer = Vec::new();
    while peek(i).kind != Kind::End {
        let scope = i.state.c.scopes.current;
        if peek(i).text == "extern" && ahead(i, 1).kind == Kind::Quoted {
            i.input = &i.input[2..];
            outer.extend(eat(i, "{").then_some(scope));
        } else if peek(i).text == "namespace"
            || (peek(i).text, ahead(i, 1).text) == ("inline", "namespace")
        {
            outer.extend(namespace(i, outer.len() as u64).then_some(scope));
        } else if eat(i, "}") {
            i.state.c.scopes.current = outer.pop().unwrap_or(scope);
        } else {
            item(i);
        }
    }
    launches::resolve(i);
}

/// Gives whether it opened a brace.
fn namespace(i: &mut Input, depth: u64) -> bool {
    let is_inline = eat(i, "inline");
    next(i);
    let mut room = limits::SIGNATURE_NESTING.max.saturating_sub(depth).min(4);
    while let Some(name) = eat_kind(i, Kind::Word) {
        if eat(i, "=") {
            if let Ok((_, Some(entity))) = names::entity(i) {
                define(i, name.text, false, entity);
            }
        } else if let Some(&Entity::Namespace(known)) = i.state.c.scopes.own(name.text, false) {
            i.state.c.scopes.current = known;
        } else if !is_inline && room > 0 && peek(i).is_among("{ ::") {
            room -= 1;
            let (parent, scope) =
                (i.state.c.scopes.current, i.state.c.scopes.open(Some(name.short())));
            i.state.c.scopes.current = parent;
            i.state.assumed.clear();
            define(i, name.text, false, Entity::Namespace(scope));
            i.state.c.scopes.current = scope;
        }
        if !eat(i, "::") {
            break;
        }
    }
    super::parser::skip_to(i, "{ ;");
    next(i).text == "{"
}

/// One declaration outside any struct.
fn item(i: &mut Input) {
    let (start, scope) = (i.input, i.state.c.scopes.current);
    i.state.assumed.clear();
    let read = bare_function(i)
        .and_then(|is_bare| if is_bare { Ok(()) } else { declaration(i, &mut None) });
    i.state.c.scopes.current = scope;
    if let Err(error) = read {
        i.input = start;
        recovery::pass_failed(i, &error);
        i.state.declared.skipped.get_or_insert(error);
    }
}

/// The type that the user named, such as a typedef or an instance, unless its name was found.
pub fn wanted_type(i: &mut Input, name: &str) {
    let at = peek(i);
    i.state.assumed.clear();
    i.state.c.scopes.current = 0;
    let Ok(Named { laid, record: Some((place, _)) }) = type_id(i) else { return };
    if peek(i).kind == Kind::End && !i.state.declared.found.iter().any(|it| it.name == name) {
        let span = i.state.declared.found.get(place).map_or(at.span(), |it| it.span.clone());
        let found =
            Found::new(name.into(), span, Role::Struct { is_part: false }, Content::Struct(laid));
        add(i, found);
    }
}

/// Gives its place.
fn add(i: &mut Input, found: Found) -> usize {
    i.state.declared.found.push(Found { assumed: i.state.assumed.clone(), ..found });
    i.state.declared.found.len() - 1
}

/// Notes that a struct is a member or a parameter, and so is unlikely to be all the arguments.
fn mark_as_part(i: &mut Input, named: &Named) {
    if let Some(found) = named.record.and_then(|(place, _)| i.state.declared.found.get_mut(place))
        && let Role::Struct { is_part } = &mut found.role
    {
        *is_part = true;
    }
}

/// `k(int*, float)` as a demangler prints it, or only the parentheses, at the end of the text.
fn bare_function(i: &mut Input) -> Parsed<bool> {
    let start = i.input;
    let name = eat_kind(i, Kind::Word).unwrap_or(Token { text: "kernel", ..peek(i) });
    let parameters = i.input;
    if peek(i).text == "(" {
        skip(i);
    }
    let is_bare = i.input.len() == 1 && parameters[0].text == "(" && !name.is_in_capitals();
    i.input = if is_bare { &parameters[1..] } else { start };
    if is_bare {
        let params = declarator::parameters(i)?.fields;
        add(i, Found::function(&name, false, params));
    }
    Ok(is_bare)
}

/// A type with no name after it, as in `sizeof`.
fn type_id(i: &mut Input) -> Parsed<Named> {
    let specifiers = specifiers(i)?;
    let read = declarator(i, &specifiers)?;
    Ok(Named { laid: read.entry.laid, record: specifiers.named.record.filter(|_| read.is_plain) })
}

pub fn type_name(i: &mut Input) -> Laid {
    let specifiers = specifiers(i)?;
    let read = declarator(i, &specifiers)?;
    read.referent(&specifiers).unwrap_or(read.entry.laid)
}

fn declaration(i: &mut Input, within: &mut Within) -> Parsed<()> {
    match peek(i).text {
        ";" => return expect(i, ";"),
        "static_assert" | "_Static_assert" | "friend" => {
            skip_item(i);
            return Ok(());
        }
        "template" => return templates::declaration(i, within),
        "using" => return using(i),
        _ => {}
    }
    let specifiers = specifiers(i)?;
    if peek(i).text == ";" || peek(i).kind == Kind::End {
        if let Some(record) = within.as_mut().filter(|_| specifiers.is_anonymous_record) {
            mark_as_part(i, &specifiers.named);
            record.entries.push(DeclaredField::new(
                None,
                specifiers.spelling,
                specifiers.named.laid,
            ));
        }
        eat(i, ";");
        return Ok(());
    }
    loop {
        let mut declarator = declarator(i, &specifiers)?;
        let Some(name) = declarator.name.or(Some(peek(i)).filter(|next| next.text == ":")) else {
            return Err(expected(i, "a name"));
        };
        if specifiers.is_typedef {
            typedef(i, name, &specifiers, declarator);
        } else if let Some(parameters) = declarator.parameters.take() {
            if within.is_none() && declarator.class.is_none() {
                i.state.c.kernel_names.extend(declarator.attributes.is_kernel.then_some(name.text));
                add(i, Found::function(&name, declarator.attributes.is_kernel, parameters.fields));
            }
            function_end(i, &name, declarator.class, &parameters.variables);
            return Ok(());
        } else if let Some(record) = within.as_mut().filter(|_| !specifiers.is_static) {
            if !declarator.is_pointer || declarator.is_array {
                mark_as_part(i, &specifiers.named);
            }
            Variable::new(&declarator, &specifiers)
                .into_iter()
                .for_each(|member| variables::declare(i, member, None));
            tagged::member(i, record, declarator)?;
        } else {
            if specifiers.defines_record && (name.is_in_capitals() || name.text.starts_with("__")) {
                return Err(name.error(declarator::MACRO));
            }
            let value = variables::initialiser(i);
            Variable::new(&declarator, &specifiers)
                .into_iter()
                .for_each(|variable| variables::declare(i, variable, value.clone()));
        }
        if !eat(i, ",") {
            let is_last = within.is_none() && peek(i).kind == Kind::End;
            return if is_last { Ok(()) } else { expect(i, ";") };
        }
    }
}

/// Passes what follows the parameters. A prototype that lacks its `;` must not hide the next.
fn function_end<'a>(
    i: &mut Input<'a>,
    name: &Token<'a>,
    class: Option<scopes::ScopeId>,
    parameters: &[Variable<'a>],
) {
    let goes_on = |i: &Input| {
        let token = peek(i);
        // A pasted signature may lack its `;`, and the next one may start with an attribute.
        let is_last_attribute = token.text == "__attribute__"
            && ahead(i, 2 + ahead(i, 1).extent as usize).is_among("; { __attribute__");
        token.kind != Kind::End
            && (!token.starts_line
                || is_last_attribute
                || token.is_among("const noexcept override final -> try"))
    };
    while !peek(i).is_among("; { } :") && goes_on(i) {
        skip(i);
    }
    match peek(i).text {
        "{" => {
            let owner = class.unwrap_or(i.state.c.scopes.current);
            i.state.c.scopes.open(None);
            i.state.c.scopes.use_scope(owner);
            body::read(i, Some(name), parameters);
            i.state.c.scopes.close();
        }
        ";" | ":" => recovery::pass_item(i),
        _ => {}
    }
}

fn typedef<'a>(i: &mut Input<'a>, name: Token<'a>, of: &Specifiers<'a>, declarator: Declarator) {
    let mut laid = declarator.entry.laid;
    if let (Ok(laid), align @ 1..) = (&mut laid, declarator.attributes.align) {
        laid.align = align;
    }
    let record = of.named.record.filter(|_| declarator.is_plain);
    let name_in_full = i.state.c.scopes.qualified(name.short());
    if let Some(found) = record.and_then(|(place, _)| i.state.declared.found.get_mut(place))
        && found.name.is_empty()
    {
        found.name = name_in_full;
    }
    // `typedef struct S S;` may come before the struct.
    match of.undefined_tag.filter(|_| declarator.is_plain) {
        Some(tag) => define(i, name.text, false, Entity::Forward(tag)),
        None => define_type(i, name, false, Named { laid, record }),
    }
}

/// `using Name = Type;`, `using namespace a;` or `using a::name;`.
fn using(i: &mut Input) -> Parsed<()> {
    next(i);
    if ahead(i, 1).text == "=" {
        let name = word(i)?;
        next(i);
        let specifiers = specifiers(i)?;
        let declarator = declarator(i, &specifiers)?;
        typedef(i, name, &specifiers, declarator);
    } else {
        let is_namespace = eat(i, "namespace");
        eat(i, "typename");
        match names::entity(i)? {
            (_, Some(Entity::Namespace(scope))) if is_namespace => {
                i.state.c.scopes.use_scope(scope)
            }
            (name, Some(entity)) => define(i, name.text, false, entity),
            (_, None) => {}
        }
    }
    skip_item(i);
    Ok(())
}
