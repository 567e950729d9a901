//! A function's body: its local types and variables, and the statements that launch.

use alloc::vec::Vec;

use super::declarator::{self, declarator};
use super::scopes::{Entity, ScopeId};
use super::specifiers::{Specifiers, specifiers};
use super::variables::{self, Variable};
use super::{launches, recovery};
use crate::model::limits;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::{
    Input, Parsed, Tokens, ahead, eat, inside, items, nested, next, peek, skip, until,
};
use crate::types::signature::record::DeclaredField;

const STATEMENTS: &str = "return else case default goto delete new throw do if for while switch break continue try catch co_return sizeof";

/// A method's body, which sees all of its class and so is read after that.
#[derive(Debug)]
pub struct Deferred<'a> {
    tokens: Tokens<'a>,
    scope: ScopeId,
    name: Option<Token<'a>>,
    parameters: Vec<Variable<'a>>,
}

/// Reads a class with `rule`, and then the bodies in it.
pub fn after_class<'a, T>(i: &mut Input<'a>, rule: impl FnOnce(&mut Input<'a>) -> T) -> T {
    let outer = i.state.c.deferred.replace(Vec::new());
    let result = rule(i);
    let (resume, scope) = (i.input, i.state.c.scopes.current);
    for body in core::mem::replace(&mut i.state.c.deferred, outer).unwrap_or_default() {
        (i.input, i.state.c.scopes.current) = (body.tokens, body.scope);
        read(i, body.name.as_ref(), &body.parameters);
    }
    (i.input, i.state.c.scopes.current) = (resume, scope);
    result
}

/// From the `{` of the function `name`.
pub fn read<'a>(i: &mut Input<'a>, name: Option<&Token<'a>>, parameters: &[Variable<'a>]) {
    let start = i.input;
    let end = start.len().saturating_sub(start[0].extent as usize).max(1);
    let scope = i.state.c.scopes.current;
    if let Some(deferred) = &mut i.state.c.deferred {
        deferred.push(Deferred {
            tokens: start,
            scope,
            name: name.copied(),
            parameters: parameters.into(),
        });
    } else if !i.state.c.is_in_instance {
        let assumed = core::mem::take(&mut i.state.assumed);
        let function =
            core::mem::replace(&mut i.state.c.function, name.map_or("", |name| name.text));
        let around = core::mem::replace(&mut i.state.c.around_body, scope);
        i.state.c.scopes.open(name.map(Token::short));
        parameters.iter().for_each(|parameter| variables::declare(i, parameter.clone(), None));
        i.state.declared.has_statements |= start[0].extent > 1;
        // Past the limit, the body is passed over.
        let _ = nested(i, |i| {
            statements(i, end);
            Ok(())
        });
        (i.state.c.function, i.state.c.around_body) = (function, around);
        i.state.assumed = assumed;
        i.state.c.scopes.current = scope;
    }
    i.input = start;
    skip(i);
}

/// Until `end` tokens are left.
fn statements(i: &mut Input, end: usize) {
    // For each scope that is open, how many tokens are left after it.
    let mut open = Vec::new();
    let mut previous = peek(i);
    while i.input.len() > end {
        while open.pop_if(|left| *left >= i.input.len()).is_some() {
            i.state.c.scopes.close();
        }
        // Deeper statements are passed over, so that none is read without end.
        if open.len() as u64 >= limits::SIGNATURE_NESTING.max {
            previous = next(i);
            continue;
        }
        if previous.is_among("{ } ; for") && declarations(i) {
            continue;
        }
        launches::notice(i);
        let start = i.input;
        let is_lambda = peek(i).text == "["
            && (previous.is_among("= ( , { return")
                && start.get(peek(i).extent as usize + 1).is_some_and(|it| it.is_among("( {")));
        if is_lambda || peek(i).is_among("{ for if else while switch") {
            open.push(start.len().saturating_sub(length(start)));
            i.state.c.scopes.open(None);
        }
        if is_lambda {
            lambda(i);
        } else if peek(i).text == "[" && previous.is_among("auto &") {
            items(inside(start)).iter().for_each(|name| shadow(i, name));
        }
        i.input = start;
        previous = next(i);
        if previous.is_among("for if") && eat(i, "(") {
            previous.text = "for";
        }
    }
}

/// How many tokens a block takes, or a statement with the one that it governs.
fn length(tokens: Tokens) -> usize {
    let head = until(tokens, "; {").len();
    head + tokens.get(head).map_or(0, |last| last.extent as usize) + 1
}

/// At its `[`. Declares what it captures with a value, and its parameters.
fn lambda(i: &mut Input) {
    items(inside(i.input))
        .iter()
        .filter(|capture| capture.len() > 2)
        .for_each(|capture| shadow(i, capture));
    skip(i);
    let parameters =
        if eat(i, "(") { declarator::parameters(i).unwrap_or_default() } else { return };
    parameters.variables.into_iter().for_each(|parameter| variables::declare(i, parameter, None));
}

/// Declares the first word of `tokens` with no known type, so that it hides any outer variable.
fn shadow<'a>(i: &mut Input<'a>, tokens: Tokens<'a>) {
    if let Some(&name) = tokens.iter().find(|token| token.kind == Kind::Word) {
        variables::declare(i, Variable::of_unknown_type(name), None);
    }
}

/// Takes in what the next statement declares. Gives whether it has been passed in full.
fn declarations(i: &mut Input) -> bool {
    let (start, first) = (i.input, peek(i));
    let is_value =
        matches!(i.state.c.scopes.find(None, first.text, false), Some((Entity::Variable(..), _)));
    if first.kind != Kind::Word && first.text != "::" || first.is_among(STATEMENTS) || is_value {
        return false;
    }
    i.state.assumed.clear();
    if first.is_among("typedef using") {
        super::item(i);
        return true;
    }
    let scope = i.state.c.scopes.current;
    let read = specifiers(i);
    i.state.c.scopes.current = scope;
    let resume = if read.as_ref().is_ok_and(|it| it.defines_record) { i.input } else { start };
    match read {
        // What cannot be read as a variable is some other statement.
        Ok(specifiers) => drop(local_variables(i, &specifiers)),
        Err(error) if first.is_among("struct class union enum") => {
            recovery::lose_names(i, until(start, ";"), &error)
        }
        Err(_) => {}
    }
    if first.is_among("decltype typeof __typeof__") {
        let rest = start.get(inside(&start[1..]).len() + 3..).unwrap_or_default();
        shadow(i, until(rest, "= ; , {"));
    }
    i.input = resume;
    false
}

fn local_variables<'a>(i: &mut Input<'a>, specifiers: &Specifiers<'a>) -> Parsed<()> {
    loop {
        i.state.c.takes_no_parameters = true;
        let read = declarator(i, specifiers);
        i.state.c.takes_no_parameters = false;
        let read = read?;
        let Some(mut variable) =
            Variable::new(&read, specifiers).filter(|_| peek(i).is_among("= ; , { ( :"))
        else {
            return Ok(());
        };
        if specifiers.spelling == "auto" {
            deduce(i, &mut variable);
        }
        let value = variables::initialiser(i);
        variables::declare(i, variable, value);
        if !eat(i, ",") {
            return Ok(());
        }
    }
}

/// Whether the expression that `tokens` start with has a binary operator outside all brackets.
fn has_arithmetic(tokens: Tokens) -> bool {
    const OPERATORS: &str = "+ - * / % & | ^ ?";
    let unary = tokens.iter().take_while(|token| token.is_among(OPERATORS)).count();
    let expression = until(&tokens[unary..], ", ;");
    until(expression, OPERATORS).len() < expression.len()
}

/// For `auto`, from `Type{…}`, `Type(…)` or a cast.
fn deduce<'a>(i: &mut Input<'a>, variable: &mut Variable<'a>) {
    let start = i.input;
    let is_cast = ahead(i, 1).text.ends_with("_cast") || ahead(i, 1).text == "(";
    i.input =
        &start[(1 + usize::from(is_cast) + usize::from(ahead(i, 1).text.ends_with("_cast")))
            .min(start.len() - 1)..];
    i.state.c.takes_no_parameters = true;
    let read = specifiers(i).and_then(|it| Ok((declarator(i, &it)?, it)));
    i.state.c.takes_no_parameters = false;
    let is_whole = peek(i).is_among(if is_cast { "> )" } else { "{ (" });
    // In `(int)count * stride` or `(float)count * 0.5`, the other operand may be the wider one.
    let is_narrow =
        read.as_ref().is_ok_and(|(read, _)| read.entry.laid.as_ref().is_ok_and(|it| it.size < 8));
    let may_widen = is_narrow && has_arithmetic(&i.input[usize::from(is_cast)..]);
    *variable = Variable::of_unknown_type(variable.name);
    match read {
        Ok((read, specifiers))
            if is_whole
                && !may_widen
                && read.name.is_none()
                && (is_cast
                    || specifiers.named.laid.is_ok()
                    || specifiers.named.record.is_some()) =>
        {
            variable.field = DeclaredField { name: variable.field.name.take(), ..read.entry };
            (variable.base, variable.base_name, variable.is_pointer) =
                (specifiers.named, specifiers.spelling, read.is_pointer);
        }
        _ => {}
    }
    i.input = start;
}
