//! Finds what a launcher sends: a struct, or the variables of a `kernelParams` array.

use alloc::{string::String, vec, vec::Vec};
use core::ops::Range;

use super::variables::{Operand, Variable, find, operand};
use crate::types::signature::constant;
use crate::types::signature::declared::{Content, Found, Launch, Role, Route};
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::{Input, Tokens, ahead, inside, items, peek, until};
use crate::types::signature::record::DeclaredField;
use crate::types::signature::types::Shape;

const KERNARG: &str = "kernarg kern_arg kernel_arg_buf";
pub const LAUNCHES: &str = "launch dispatch";
/// Functions that take an object and its size, and launch nothing.
pub const NO_LAUNCH: &str = "mem copy cpy zero alloc free read write print log ioctl sock hash crc cmp clGet clSet attribute getinfo get_info assert align";
/// How many targets, sizes or kernels of a variable are kept, and how far an expression is searched.
const MOST: usize = 64;

/// A variable that is handed over. What it leads to may be filled in later.
#[derive(Debug)]
pub struct Site<'a> {
    operand: Operand,
    route: Route,
    span: Range<usize>,
    function: &'a str,
    kernels: Vec<String>,
    /// The array that holds it, which is then launched with.
    array: Option<usize>,
    /// For a call, the names that it is given the size of.
    measures: Vec<&'a str>,
}

/// Looks at the statement from its next token on.
pub fn notice(i: &mut Input) {
    let (token, rest) = (peek(i), &i.input[1..]);
    if token.kind != Kind::Word {
        return;
    }
    if token.text.ends_with("LAUNCH_PARAM_BUFFER_POINTER") && ahead(i, 1).text == "," {
        return hand_over(i, until(&rest[1..], ","), Route::BufferPointer);
    }
    let variable = find(i, &token);
    if ahead(i, 1).text == "(" && variable.is_none() {
        return call(i, &token, inside(rest));
    }
    if let Some(list) =
        variable.filter(|&it| ahead(i, 1).text == "." && is_list(&i.state.c.variables[it]))
    {
        return change_list(i, list);
    }
    let index = Some(inside(rest)).filter(|_| ahead(i, 1).text == "[");
    let rest = rest.get(index.map_or(0, |index| index.len() + 2)..).unwrap_or_default();
    // `*(Args *)kernarg = args` may have a bracket before its `=`.
    let rest = if token.mentions(KERNARG) && rest.first().is_some_and(|it| it.text == ")") {
        &rest[1..]
    } else {
        rest
    };
    let value = match rest {
        [sign, first, ..] if sign.text == "=" && first.text != "=" => until(&rest[1..], ", ;"),
        [open, ..] if open.is_among("{ (") => until(rest, ", ;"),
        _ => return,
    };
    if let Some(variable) = variable {
        assign(i, variable, index, value);
    }
    if token.mentions(KERNARG)
        && index.is_none()
        && (token.text == "kernarg_address"
            || operand(i, value).is_some_and(|it| {
                i.state.c.variables[it.variable].base.record.is_some()
                    && !i.state.c.variables[it.variable].is_pointer
            }))
    {
        hand_over(i, value, Route::KernargCopy);
    }
}

fn hand_over<'a>(i: &mut Input<'a>, expression: Tokens<'a>, route: Route) {
    let Some(operand) = operand(i, expression) else { return };
    let array = i.state.c.last_array.filter(|_| route == Route::BufferPointer);
    let site = Site { array, ..site(i, operand, route) };
    i.state.c.sites.push(site);
}

fn site<'a>(i: &Input<'a>, operand: Operand, route: Route) -> Site<'a> {
    Site {
        operand,
        route,
        span: peek(i).span(),
        function: i.state.c.function,
        kernels: Vec::new(),
        array: None,
        measures: Vec::new(),
    }
}

fn keep<T: PartialEq>(all: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for one in more {
        if all.len() < MOST && !all.contains(&one) {
            all.push(one);
        }
    }
}

fn is_list(variable: &Variable) -> bool {
    let spelling = &variable.field.type_name;
    spelling.contains("void*") && (spelling.contains(['[', '<']) || spelling.ends_with("**"))
}

/// At `list.method(…)`. An element that is added under a condition or in a loop has no known place.
fn change_list(i: &mut Input, list: usize) {
    let (method, own) = (ahead(i, 2), &i.state.c.variables[list]);
    let is_sure =
        own.scope == i.state.c.scopes.current && method.is_among("push_back emplace_back");
    let place = is_sure
        .then(|| own.elements.last_key_value().map_or(0, |(last, _)| last.saturating_add(1)));
    if method.is_among("push_back emplace_back pop_back insert emplace erase clear assign") {
        set_element(i, list, place, inside(i.input.get(3..).unwrap_or_default()));
    }
}

fn assign<'a>(i: &mut Input<'a>, variable: usize, index: Option<Tokens<'a>>, value: Tokens<'a>) {
    let own = &i.state.c.variables[variable];
    let is_list = is_list(own);
    let is_pointer = own.is_pointer;
    match (value.first(), index) {
        (Some(open), _) if is_list && open.text == "{" => {
            i.state.c.last_array = Some(variable);
            let mut list = inside(value);
            if list.first().is_some_and(|open| open.text == "{") {
                list = inside(list);
            }
            if list.iter().take(MOST).any(|token| token.text.contains("LAUNCH_PARAM")) {
                return;
            }
            (0..)
                .zip(items(list))
                .for_each(|(place, element)| set_element(i, variable, Some(place), element));
        }
        (_, Some(index)) if is_list => {
            let place = match index {
                [number] => constant::literal(number.text, true),
                _ => None,
            };
            set_element(i, variable, place, value);
        }
        (_, Some(_)) => {}
        _ => {
            let measures = measures(i, value);
            keep(&mut i.state.c.variables[variable].measures, measures);
            if !is_pointer {
                return;
            }
            let target = operand(i, value)
                .filter(|it| it.is_address || i.state.c.variables[it.variable].is_pointer);
            keep(&mut i.state.c.variables[variable].targets, target.map(|it| it.variable));
            // A struct that is written in place.
            if i.state.c.variables[variable].base.record.is_some()
                && value.iter().take(MOST).any(|token| token.mentions(KERNARG))
                && !value.iter().take(MOST).any(|token| token.text == "+")
            {
                let site = site(i, Operand { variable, is_address: false }, Route::KernargCopy);
                i.state.c.sites.push(site);
            }
        }
    }
}

/// `place` is `None` if it is worked out at run time.
fn set_element<'a>(i: &mut Input<'a>, array: usize, place: Option<i64>, expression: Tokens<'a>) {
    let at = expression.first().copied().unwrap_or(peek(i));
    if matches!(expression, [end] if end.is_among("nullptr NULL 0")) {
        return;
    }
    let unknown = |predicate| DeclaredField::new(None, String::new(), Err(at.error(predicate)));
    let found = operand(i, expression).map(|it| (it.is_address, &i.state.c.variables[it.variable]));
    let assumed = found.map(|(_, variable)| variable.assumed.clone()).unwrap_or_default();
    let mut field = match found {
        _ if place.is_none() => unknown("starts an argument whose place is worked out at run time"),
        _ if expression.iter().take(MOST).any(|token| token.text == "?") => {
            unknown("starts an argument that is chosen at run time")
        }
        Some((true, variable)) => variable.field.clone(),
        Some((false, variable))
            if variable.is_pointer
                && variable.base.laid.is_ok()
                && variable.field.type_name.matches('*').count() == 1 =>
        {
            DeclaredField::new(
                Some(variable.name),
                variable.base_name.clone(),
                variable.base.laid.clone(),
            )
        }
        _ => unknown("starts an argument that is not the address of a variable of known type"),
    };
    let array = &mut i.state.c.variables[array];
    keep(
        &mut array.assumed,
        assumed
            .into_iter()
            .chain(expression.iter().map(|token| token.assumes))
            .filter(|&number| number > 0),
    );
    let meaning = |field: &DeclaredField| {
        field
            .laid
            .as_ref()
            .ok()
            .map(|it| (it.size, it.points_to.is_none().then(|| it.meaning.clone())))
    };
    if place
        .and_then(|place| array.elements.get(&place))
        .is_some_and(|old| meaning(old) != meaning(&field))
    {
        field = unknown("starts an argument that is set twice, with different types");
    }
    array.elements.insert(place.unwrap_or(-1), field);
}

/// The names that `expression` holds the size of.
fn measures<'a>(i: &Input<'a>, expression: Tokens<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (at, token) in expression.iter().enumerate().take(MOST) {
        if token.is_among("sizeof offsetof") {
            let measured = expression.get(at + 1..).unwrap_or_default();
            let words = if measured.first().is_some_and(|it| it.text == "(") {
                inside(measured)
            } else {
                &measured[..measured.len().min(2)]
            };
            keep(
                &mut names,
                words.iter().take(MOST).filter(|it| it.kind == Kind::Word).map(|it| it.text),
            );
        } else if let Some(variable) = find(i, token) {
            keep(&mut names, i.state.c.variables[variable].measures.iter().copied());
        }
    }
    names
}

fn call<'a>(i: &mut Input<'a>, name: &Token<'a>, list: Tokens<'a>) {
    // A wrapper may take its arguments in braces.
    let opened = |item: Tokens<'a>| {
        let head = until(item, "{");
        if head.len() < item.len() && head.len() <= 3 {
            items(inside(&item[head.len()..]))
        } else {
            vec![item]
        }
    };
    let arguments: Vec<_> =
        items(list).into_iter().take(MOST).flat_map(opened).take(MOST).collect();
    if name.mentions("memcpy memmove memory_copy")
        && let [to, from, ..] = arguments[..]
    {
        return copy(i, name, to, from);
    }
    let (reorders, launches) = (name.is_among("swap reverse rotate"), name.mentions(LAUNCHES));
    for &argument in &arguments {
        let is_moved = reorders || launches && until(argument, "+").len() < argument.len();
        let list = is_moved.then(|| operand(i, argument)).flatten().map(|it| it.variable);
        if let Some(list) = list.filter(|&it| !i.state.c.variables[it].elements.is_empty()) {
            set_element(i, list, None, argument);
        }
    }
    let literal = arguments.iter().find_map(|item| match item {
        [text] if text.kind == Kind::Quoted => Some(text.text),
        _ => None,
    });
    let literal = literal.map(|text| String::from(text.trim_matches('"').trim_end_matches(".kd")));
    let is_lookup = name.mentions("GetFunction symbol_by_name");
    let is_launch = launches || name.mentions(KERNARG);
    let measures: Vec<_> = arguments.iter().flat_map(|item| measures(i, item)).take(MOST).collect();
    if !is_lookup
        && !is_launch
        && (measures.is_empty()
            || name.mentions(NO_LAUNCH)
            || name.is_among("if while for switch sizeof return"))
    {
        return;
    }
    let operands: Vec<_> = arguments.iter().map(|item| operand(i, item)).collect();
    if is_lookup {
        if let Some(handle) = operands.iter().flatten().rfind(|it| {
            it.is_address
                && (name.mentions("GetFunction")
                    || i.state.c.variables[it.variable].base_name.contains("symbol"))
        }) {
            i.state.c.variables[handle.variable].kernels = literal.into_iter().collect();
        }
        return;
    }
    let kernels = match (operands.first(), arguments.first()) {
        (Some(Some(handle)), _) => i.state.c.variables[handle.variable].kernels.clone(),
        (_, Some(first)) if is_launch => first
            .iter()
            .take(MOST)
            .rfind(|token| i.state.c.kernel_names.contains(token.text))
            .map(|token| token.text.into())
            .into_iter()
            .collect(),
        _ => Vec::new(),
    };
    for (place, operand) in
        operands.into_iter().enumerate().filter_map(|(place, it)| Some((place, it?)))
    {
        let variable = &mut i.state.c.variables[operand.variable];
        let is_list = !variable.elements.is_empty();
        if place > 0 && variable.is_pointer {
            keep(&mut variable.kernels, kernels.iter().cloned());
        }
        let route = if is_list {
            Route::KernelParams
        } else if is_launch {
            Route::Wrapper
        } else {
            Route::Call
        };
        if (is_list && is_launch)
            || (!is_list && !measures.is_empty() && (operand.is_address || variable.is_pointer))
        {
            let site = Site {
                kernels: kernels.clone(),
                measures: measures.clone(),
                ..site(i, operand, route)
            };
            i.state.c.sites.push(site);
        }
    }
}

fn copy<'a>(i: &mut Input<'a>, name: &Token, to: Tokens<'a>, from: Tokens<'a>) {
    let to = &to[..to.len().min(MOST)];
    // Only a copy to the start can be all of the arguments.
    if to.iter().any(|token| token.text == "+") {
        return;
    }
    let Some(source) =
        operand(i, from).filter(|it| i.state.c.variables[it.variable].may_be_struct())
    else {
        return;
    };
    if to.iter().any(|token| token.mentions(KERNARG)) && !to.iter().any(|token| token.text == "&") {
        return hand_over(i, from, Route::KernargCopy);
    }
    if let Some(buffer) = operand(i, to).filter(|_| !name.text.starts_with("hip")) {
        keep(&mut i.state.c.variables[buffer.variable].targets, [source.variable]);
    }
}

/// After the last function: follows each site to what it sends.
pub fn resolve(i: &mut Input) {
    for site in core::mem::take(&mut i.state.c.sites) {
        let variables = &i.state.c.variables;
        let declared = &mut i.state.declared;
        let handed = &variables[site.operand.variable];
        let kernels =
            site.array.map_or(site.kernels.clone(), |array| variables[array].kernels.clone());
        let launch = Launch {
            route: site.route,
            span: site.span.clone(),
            kernels,
            function: site.function.into(),
        };
        let before = declared.found.len();
        if site.route == Route::KernelParams {
            declared.found.push(Found {
                assumed: handed.assumed.clone(),
                ..Found::new(
                    handed.path.clone(),
                    handed.name.span(),
                    Role::Sent(launch),
                    list(handed),
                )
            });
            continue;
        }
        // The address of a pointer or a number is one argument, whatever the pointer leads to.
        if site.route == Route::BufferPointer
            && site.operand.is_address
            && handed
                .field
                .laid
                .as_ref()
                .is_ok_and(|it| it.is_scalar && it.fields.is_none() && it.shape != Shape::Array)
        {
            declared.found.push(Found::new(
                handed.path.clone(),
                handed.name.span(),
                Role::Sent(launch),
                Content::List(vec![handed.field.clone()]),
            ));
            continue;
        }
        let is_measured = |it: &Variable| {
            site.route > Route::Wrapper
                || site.measures.iter().any(|name| {
                    *name == it.name.text
                        || it.base_name.split([':', '<']).any(|part| part == *name)
                })
        };
        for sent in
            reached(variables, site.operand.variable).into_iter().filter(|it| is_measured(it))
        {
            // A wrapper's own parameter, of a type that each caller chooses.
            if sent.is_parameter && sent.base.laid.is_err() && sent.base.record.is_none() {
                continue;
            }
            let definition = sent.base.record.and_then(|(place, _)| declared.found.get(place));
            let name = definition
                .map(|it| it.name.clone())
                .filter(|name| !name.is_empty() && !sent.base_name.contains('<'))
                .unwrap_or(sent.base_name.clone());
            let span = definition.map_or(sent.name.span(), |it| it.span.clone());
            declared.found.push(Found {
                assumed: sent.assumed.clone(),
                ..Found::new(
                    name,
                    span,
                    Role::Sent(launch.clone()),
                    Content::Struct(sent.base.laid.clone()),
                )
            });
        }
        if declared.found.len() == before
            && site.route > Route::Wrapper
            && !handed.is_parameter
            && !declared.sources.is_in_header(site.span.start)
        {
            declared.untraced.get_or_insert(site.span);
        }
    }
}

fn list(array: &Variable) -> Content {
    let missing = || {
        DeclaredField::new(
            None,
            String::new(),
            Err(array.name.error("has an element that is never set")),
        )
    };
    Content::List(
        (0..)
            .zip(&array.elements)
            .map(
                |(expected, (&place, field))| {
                    if place == expected || place < 0 { field.clone() } else { missing() }
                },
            )
            .collect(),
    )
}

/// The structs that a variable is, points to, or was filled from.
fn reached<'v, 'a>(variables: &'v [Variable<'a>], first: usize) -> Vec<&'v Variable<'a>> {
    let mut all = vec![first];
    for place in 0..MOST {
        let Some(variable) = all.get(place).map(|&at| &variables[at]) else { break };
        if !variable.may_be_struct() {
            keep(&mut all, variable.targets.iter().copied());
        }
    }
    all.into_iter().map(|at| &variables[at]).filter(|it| it.may_be_struct()).collect()
}
