//! Finds what a Rust launcher sends: a struct with its size, or an array of addresses.

use alloc::{string::String, vec::Vec};

use hashbrown::HashMap;

use super::{any_type, definition};
use crate::types::signature::builtin;
use crate::types::signature::c::{LAUNCHES, NO_LAUNCH};
use crate::types::signature::constant::is_shift;
use crate::types::signature::declared::{Content, Found, Launch, Role, Route};
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::{Input, Tokens, defined, inside, items, since, spell, until};
use crate::types::signature::record::DeclaredField;

/// How far a statement is searched.
const LONGEST: usize = 1024;

/// The variables of one function, each with where its type or its value is written.
#[derive(Default)]
struct Function<'a> {
    name: &'a str,
    variables: HashMap<&'a str, Tokens<'a>>,
    /// What each binding hid, with how many tokens are left at the end of its block.
    hidden: Vec<(usize, &'a str, Option<Tokens<'a>>)>,
    launches: bool,
    sent: Vec<Found>,
}

pub fn find<'a>(i: &mut Input<'a>, tokens: Tokens<'a>) {
    let mut function = Function::default();
    // The first word of the statement that is being read.
    let mut statement = tokens;
    let mut block_ends = Vec::new();
    for at in 0..tokens.len() {
        let rest = &tokens[at..];
        let texts: [&str; 5] =
            core::array::from_fn(|ahead| rest.get(ahead).map_or("", |token| token.text));
        function.launches |= rest[0].mentions(LAUNCHES) && at > 0 && tokens[at - 1].text != "fn"
            || rest[0].mentions("kernarg_address");
        while block_ends.pop_if(|end| *end >= rest.len()).is_some() {}
        block_ends
            .extend((texts[0] == "{").then(|| rest.len().saturating_sub(rest[0].extent as usize)));
        let end = block_ends.last().copied().unwrap_or(0);
        function.leave_blocks(rest.len());
        match texts {
            [";" | "{" | "}", ..] => statement = &rest[1..],
            // A pattern, whose names have no written types.
            ["let", "(" | "[", ..] | ["let", _, "(" | "{" | "::", ..] | ["for", ..] => {
                let pattern =
                    rest.iter().take(LONGEST / 16).take_while(|it| !it.is_among("= in ;"));
                pattern
                    .filter(|it| it.kind == Kind::Word)
                    .for_each(|it| function.bind(it.text, None, end));
            }
            ["|", name, "," | "|" | ":", ..] | [",", name, "|", ..] => {
                function.bind(name, None, end)
            }
            ["fn", name, ..] => {
                core::mem::replace(&mut function, Function { name, ..Function::default() })
                    .finish(i)
            }
            [name, ":", ..]
                if at > 0
                    && tokens[at - 1].is_among("( , let mut")
                    && statement.iter().take(4).any(|it| it.is_among("let fn pub unsafe #")) =>
            {
                function.bind(name, Some(&rest[2..]), end);
                function.array(i, rest)
            }
            [name, "=", ..] if at > 0 && tokens[at - 1].is_among("let mut") => {
                function.bind(name, Some(&rest[1..]), end);
                function.array(i, rest)
            }
            _ if statement
                .iter()
                .take(4)
                .any(|it| it.mentions(NO_LAUNCH) && it.text != "mem" || it.text == "const") => {}
            ["size_of", "::", "<", _, ">"] => function.measured(i, rest[3], &rest[0]),
            ["size_of_val", "(", "&", name, ")"] => {
                let of_type = function
                    .variables
                    .get(name)
                    .and_then(|written| written.iter().find(|it| it.kind == Kind::Word));
                of_type.copied().into_iter().for_each(|it| function.measured(i, it, &rest[0]))
            }
            _ => {}
        }
    }
    function.finish(i);
}

impl<'a> Function<'a> {
    fn bind(&mut self, name: &'a str, written: Option<Tokens<'a>>, end: usize) {
        let old = match written {
            Some(written) => self.variables.insert(name, written),
            None => self.variables.remove(name),
        };
        self.hidden.push((end, name, old));
    }

    fn leave_blocks(&mut self, left: usize) {
        while let Some((_, name, old)) = self.hidden.pop_if(|(end, ..)| *end >= left) {
            self.variables.remove(name);
            self.variables.extend(old.map(|old| (name, old)));
        }
    }

    fn finish(mut self, i: &mut Input) {
        for found in &mut self.sent {
            if let Role::Sent(launch) = &mut found.role
                && self.launches
                && launch.route == Route::Call
            {
                launch.route = Route::Wrapper;
            }
        }
        i.state
            .declared
            .found
            .extend(self.sent.into_iter().filter(|it| self.launches || it.is_struct()));
    }

    fn send(
        &mut self,
        name: &Token,
        span: core::ops::Range<usize>,
        route: Route,
        at: &Token,
        content: Content,
    ) {
        let launch =
            Launch { route, span: at.span(), kernels: Vec::new(), function: self.name.into() };
        self.sent.push(Found::new(name.short().into(), span, Role::Sent(launch), content));
    }

    fn measured(&mut self, i: &mut Input<'a>, name: Token<'a>, at: &Token) {
        let Some(written) = i.state.definitions.get(name.text).copied() else { return };
        let span =
            until(written, "{ ;").iter().rfind(|it| it.text == name.text).unwrap_or(&name).span();
        if let Some(laid) = defined(i, name, definition)
            .filter(|laid| laid.as_ref().map_or(true, |it| it.fields.is_some()))
        {
            self.send(&name, span, Route::Call, at, Content::Struct(laid));
        }
    }

    /// `params = [&mut a as *mut _ as *mut c_void, …]`, from its name on.
    fn array(&mut self, i: &mut Input<'a>, rest: Tokens<'a>) {
        let statement = until(&rest[..rest.len().min(LONGEST)], ";");
        let value = statement.get(until(statement, "=").len() + 1..).unwrap_or_default();
        let head = until(value, "[");
        let elements = items(inside(&value[head.len()..]));
        let is_address = |element: &Tokens| {
            element.iter().take(6).any(|it| it.is_among("& addr_of addr_of_mut"))
        };
        let is_list = head.len() <= 2
            && !elements.is_empty()
            && elements.iter().all(is_address)
            && statement.iter().any(|it| it.is_among("c_void cast"));
        if is_list && !statement.iter().any(|it| it.mentions("LAUNCH_PARAM")) {
            let fields = elements.iter().map(|element| self.element(i, element)).collect();
            let name = rest[0];
            self.send(&name, name.span(), Route::KernelParams, &name, Content::List(fields));
        }
    }

    fn element(&self, i: &mut Input<'a>, element: Tokens<'a>) -> DeclaredField {
        let unknown = |at: &Token| {
            DeclaredField::new(
                None,
                String::new(),
                Err(at.error("starts an argument whose type is not written. Give its variable one")),
            )
        };
        let Some(at) = element.iter().position(|it| self.variables.contains_key(it.text)) else {
            return unknown(&element[0]);
        };
        let name = element[at];
        let mut written = self.variables[name.text];
        if written[0].text == "=" {
            let value = until(&written[1..], ";");
            let suffix = |number: &'a Token<'a>| {
                number
                    .text
                    .find(['u', 'i', 'f'])
                    .map(|at| &number.text[at..])
                    .filter(|_| value.iter().all(|it| it.kind != Kind::Word))
            };
            if let Some((suffix, laid)) = value
                .last()
                .and_then(suffix)
                .and_then(|it| Some((it, builtin::rust(it, i.state.target)?)))
            {
                return DeclaredField::new(Some(name), suffix.into(), Ok(laid));
            }
            // The two sides of a shift may differ in type.
            let has_shift = value.array_windows().any(|[a, b]| is_shift(a.text, b.text));
            if has_shift && value[0].text != "(" {
                return unknown(&name);
            }
            written = match value.iter().rposition(|it| it.text == "as") {
                Some(cast) if value[cast..].iter().all(|it| !it.is_among("( )")) => {
                    &written[cast + 2..]
                }
                _ if value.get(1).is_some_and(|it| it.text == "{") => &written[1..],
                _ => return unknown(&name),
            };
        }
        if element.get(at + 1).is_some_and(|next| next.is_among(". [")) {
            return unknown(&name);
        }
        i.input = written;
        let laid = any_type(i).and_then(|laid| laid);
        DeclaredField::new(Some(name), spell(since(i, written)), laid)
    }
}
