//! Variables, as far as a launch can be traced through them.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::declarator::Declarator;
use super::scopes::{Entity, Named, ScopeId, define};
use super::specifiers::Specifiers;
use crate::model::ty::{Scalar, Shape};
use crate::types::signature::constant;
use crate::types::signature::declared::Role;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::number::Number;
use crate::types::signature::parser::{Input, Parsed, Tokens, eat, skip};
use crate::types::signature::record::DeclaredField;
use crate::types::signature::types::{GLOBAL, Type};

/// How far into an expression its variable is looked for.
const LONGEST_OPERAND: usize = 32;

#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub name: Token<'a>,
    /// With its scopes.
    pub path: String,
    pub scope: ScopeId,
    pub field: DeclaredField,
    /// Its type without pointers and arrays, and the spelling of that.
    pub base: Named,
    pub base_name: String,
    /// Whether it is a pointer or an array.
    pub is_pointer: bool,
    pub is_parameter: bool,
    pub assumed: Vec<u16>,
    /// The variables that it was pointed at, or filled from.
    pub targets: Vec<usize>,
    /// The names in each `sizeof` that it was set from.
    pub measures: Vec<&'a str>,
    /// The kernel that it is a handle of, or the kernels that it was launched with.
    pub kernels: Vec<String>,
    /// What an array of `void *` points to, by index.
    pub elements: BTreeMap<i64, DeclaredField>,
}

/// The variable in an expression.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub variable: usize,
    /// Whether an `&` stands before it.
    pub is_address: bool,
}

impl<'a> Variable<'a> {
    pub fn new(read: &Declarator<'a>, specifiers: &Specifiers) -> Option<Self> {
        let field = match read.referent(specifiers) {
            Some(laid) => DeclaredField::new(read.name, specifiers.spelling.clone(), laid),
            None => read.entry.clone(),
        };
        Some(Self::of(
            read.name?,
            field,
            specifiers.named.clone(),
            specifiers.spelling.clone(),
            read.is_pointer,
        ))
    }

    fn of(
        name: Token<'a>,
        field: DeclaredField,
        base: Named,
        base_name: String,
        is_pointer: bool,
    ) -> Self {
        Self {
            name,
            path: String::new(),
            scope: 0,
            field,
            base,
            base_name,
            is_pointer,
            is_parameter: false,
            assumed: Vec::new(),
            targets: Vec::new(),
            measures: Vec::new(),
            kernels: Vec::new(),
            elements: BTreeMap::new(),
        }
    }

    pub fn of_unknown_type(name: Token<'a>) -> Self {
        let unknown =
            Err(name
                .error("has a type that is deduced in a way that is not followed. Write its type"));
        Self::of(
            name,
            DeclaredField::new(Some(name), "auto".into(), unknown.clone()),
            unknown.into(),
            "auto".into(),
            true,
        )
    }

    /// Whether it is a struct or points to one. A type that is not known may be one.
    pub fn may_be_struct(&self) -> bool {
        let is_plumbing = ["void", "auto"].contains(&&*self.base_name)
            || ["std::vector", "vector", "std::unique_ptr", "std::string"]
                .iter()
                .any(|it| self.base_name.starts_with(it));
        self.base.laid.as_ref().map_or(!is_plumbing, |it| it.fields.is_some())
    }
}

pub fn declare<'a>(i: &mut Input<'a>, mut variable: Variable<'a>, value: Option<Parsed<Number>>) {
    let is_float = |it: &Type| matches!(it.meaning.shape(), Shape::Scalar(Scalar::Float));
    let value = value.filter(|_| !variable.field.laid.as_ref().is_ok_and(is_float));
    let value = value.map(|value| Ok(value?.stored_as(&variable.field.laid)));
    let name = variable.name;
    variable.path = i.state.c.scopes.qualified(name.short());
    variable.scope = i.state.c.scopes.current;
    variable.assumed.extend(&i.state.assumed);
    // A struct with no name goes by that of its variable.
    if let Some(found) =
        variable.base.record.and_then(|(place, _)| i.state.declared.found.get_mut(place))
        && found.name.is_empty()
        && found.role == (Role::Struct { is_part: false })
    {
        found.name.clone_from(&variable.path);
    }
    i.state.c.variables.push(variable);
    define(i, name.text, false, Entity::Variable(i.state.c.variables.len() - 1, value));
}

/// Passes a variable's initialiser, and gives its value as a whole number.
pub fn initialiser(i: &mut Input) -> Option<Parsed<Number>> {
    if eat(i, "=") {
        return Some(constant::typed_up_to(i, ", ;"));
    }
    let start = i.input;
    let value = eat(i, "{ (").then(|| constant::conditional(i))?;
    i.input = start;
    skip(i);
    Some(value)
}

pub fn find<'a>(i: &Input<'a>, name: &Token<'a>) -> Option<usize> {
    find_in(i, None, name)
}

fn find_in<'a>(i: &Input<'a>, scope: Option<ScopeId>, name: &Token<'a>) -> Option<usize> {
    match i.state.c.scopes.find(scope, name.text, false).filter(|_| name.kind == Kind::Word)? {
        (Entity::Variable(place, _), _) => Some(*place),
        _ => None,
    }
}

/// The first variable in `expression`, past any casts. A member becomes a variable of its own.
pub fn operand<'a>(i: &mut Input<'a>, expression: Tokens<'a>) -> Option<Operand> {
    let tokens = &expression[..expression.len().min(LONGEST_OPERAND)];
    let variable_at = |at: usize| match &tokens[..at] {
        [.., Token { text: "this", .. }, _] => find_in(i, Some(i.state.c.around_body), &tokens[at]),
        [.., access] if access.is_among(". -> ::") => None,
        _ => find(i, &tokens[at]),
    };
    let (at, mut variable) = (0..tokens.len()).find_map(|at| Some((at, variable_at(at)?)))?;
    let before = tokens[..at].iter().rfind(|token| !token.is_among("( this ->"));
    let is_address = before.is_some_and(|token| token.is_among("& addressof"));
    let mut rest = &tokens[at + 1..];
    loop {
        let outer = &i.state.c.variables[variable];
        let inner = match rest {
            [access, name, after @ ..]
                if access.is_among(". ->") && after.first().is_none_or(|next| next.text != "(") =>
            {
                rest = after;
                member(outer, name)
            }
            [open, after @ ..]
                if open.text == "["
                    && outer.elements.is_empty()
                    && outer.base.laid.is_ok()
                    && outer.is_pointer
                    && !(is_address && outer.base.laid.as_ref().is_ok_and(|it| it.size == 1)) =>
            {
                rest = after.get(open.extent as usize..).unwrap_or_default();
                element(outer)
            }
            _ => return Some(Operand { variable, is_address }),
        };
        let inner = Variable {
            path: outer.path.clone(),
            assumed: outer.assumed.clone(),
            is_parameter: outer.is_parameter,
            ..inner
        };
        variable = i.state.c.variables.len();
        i.state.c.variables.push(inner);
    }
}

fn member<'a>(outer: &Variable, name: &Token<'a>) -> Variable<'a> {
    let found = outer.base.laid.as_ref().map_err(Clone::clone).and_then(|record| {
        let fields = record.fields.as_deref().unwrap_or_default();
        fields
            .iter()
            .find(|field| field.name.as_deref() == Some(name.text))
            .ok_or_else(|| name.error("is not a known member"))
    });
    let type_name = found.as_ref().map_or("auto".into(), |field| field.type_name.clone());
    let laid = found.map(|field| field.of_type.clone());
    let is_pointer = laid.as_ref().is_ok_and(|it| it.points_to.is_some());
    Variable::of(
        *name,
        DeclaredField::new(Some(*name), type_name.clone(), laid.clone()),
        laid.into(),
        type_name,
        is_pointer,
    )
}

fn element<'a>(array: &Variable<'a>) -> Variable<'a> {
    let of_pointers = array.field.type_name.matches(['*', '[']).count() > 1;
    let type_name = array.base_name.clone() + if of_pointers { "*" } else { "" };
    let pointer = Type::pointer(GLOBAL);
    let field = DeclaredField::new(
        None,
        type_name,
        if of_pointers { Ok(pointer) } else { array.base.laid.clone() },
    );
    Variable::of(array.name, field, array.base.clone(), array.base_name.clone(), of_pointers)
}
