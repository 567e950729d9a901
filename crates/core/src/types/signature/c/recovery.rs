//! Passes over what cannot be read, so that only the names that it defines are lost.

use alloc::{string::String, vec};

use super::scopes::define_type;
use super::{body, scopes::Named};
use crate::types::signature::Error;
use crate::types::signature::declared::Found;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::{Input, Tokens, ahead, eat, next, peek, since, skip, until};
use crate::types::signature::record::DeclaredField;

const STARTS: &str = "struct class union enum namespace typedef template using __global__";

/// The last word outside brackets that is no attribute.
pub fn last_word<'a>(mut tokens: Tokens<'a>) -> Option<Token<'a>> {
    let mut last = None;
    while let [token, rest @ ..] = tokens {
        let is_attribute =
            token.text == "final" || rest.first().is_some_and(|next| next.text == "(");
        last = Some(*token).filter(|it| it.kind == Kind::Word && !is_attribute).or(last);
        tokens = rest.get(token.extent as usize..).unwrap_or_default();
    }
    last
}

/// From the start of a declaration that failed with `error`.
pub fn pass_failed(i: &mut Input, error: &Error) {
    let start = i.input;
    let first = peek(i);
    let may_change_layout = first.mentions("pack align");
    // An unknown macro before a declaration, with or without arguments.
    if first.is_in_capitals() && !may_change_layout {
        next(i);
        if peek(i).text == "(" {
            skip(i);
        }
        if peek(i).kind == Kind::Word {
            return;
        }
        i.input = start;
    }
    pass_item(i);
    lose_names(i, since(i, start), error);
}

/// Up to a `;` or the end of a function's body, which is searched for launches.
pub fn pass_item(i: &mut Input) {
    let start = i.input;
    let (mut has_parameters, mut has_keyword, mut has_value) = (false, false, false);
    loop {
        let token = peek(i);
        let is_first = since(i, start).is_empty();
        let starts_another = token.starts_line
            && token.is_among(STARTS)
            && has_parameters
            && !start[0].mentions("pack align template");
        if token.kind == Kind::End
            || (!is_first && (token.text == "}" || starts_another))
            || eat(i, ";")
        {
            return;
        }
        if token.text == "template" && ahead(i, 1).text == "<" {
            next(i);
            skip(i);
            continue;
        }
        has_keyword |= token.is_among("struct class union enum");
        has_value |= token.is_among("typedef =")
            && !since(i, start).iter().rev().take(3).any(|it| it.text == "operator");
        let follows_attribute = since(i, start).last().is_some_and(|last| {
            last.text.starts_with("__") || last.text == "alignas" || last.is_in_capitals()
        });
        has_parameters |= token.text == "(" && !has_value && !(has_keyword && follows_attribute);
        if token.text == "{" && has_parameters {
            let is_initialiser = since(i, start).last().is_some_and(|last| last.kind == Kind::Word)
                && i.input
                    .get(token.extent as usize + 1)
                    .is_some_and(|after| after.is_among(", {"));
            if !is_initialiser {
                return body::read(i, None, &[]);
            }
        }
        if !eat(i, "<") {
            skip(i);
        }
    }
}

/// Whether the member that is next is a function, by the shape of its start.
pub fn is_method(tokens: Tokens) -> bool {
    const AFTER: &str =
        "; { : = -> & const volatile noexcept throw override final try requires __attribute__";
    let head = until(tokens, "( ; { = :");
    let rest = &tokens[head.len().min(tokens.len() - 1)..];
    let follows = rest.get(rest[0].extent as usize + 1).is_some_and(|after| after.is_among(AFTER));
    let is_named = matches!(head, [_, .., name] if name.kind == Kind::Word && !name.is_in_capitals() && !name.text.starts_with("__"));
    head.iter().any(|token| token.text == "operator")
        || (rest[0].text == "("
            && is_named
            && follows
            && !rest.get(1).is_some_and(|next| next.is_among("* &")))
}

/// Makes `error` the answer for each type or kernel that `item` seems to define.
pub fn lose_names<'a>(i: &mut Input<'a>, item: Tokens<'a>, error: &Error) {
    let head = until(item, "{ ; =");
    let keyword = head.iter().rposition(|token| token.is_among("struct class union enum"));
    let is_definition =
        item.get(head.len()).is_some_and(|next| next.text == "{") && function_name(head).is_none();
    let tag =
        keyword.filter(|_| is_definition).and_then(|at| last_word(until(&head[at + 1..], ":")));
    let alias = match item {
        [Token { text: "using", .. }, name, ..] => Some(*name),
        [Token { text: "typedef", .. }, rest @ ..] => last_word(rest),
        _ => None,
    };
    for (name, is_tag) in [(tag, true), (alias, false)] {
        if let Some(name) = name {
            define_type(i, name, is_tag, Named::from(Err(error.clone())));
        }
    }
    if let Some(name) = tag.or(alias).filter(|_| is_definition) {
        let name_in_full = i.state.c.scopes.qualified(name.short());
        // What follows its `}` may have failed, after the struct itself was read.
        i.state.declared.found.pop_if(|last| last.span == name.span());
        i.state.declared.found.push(Found::record(name_in_full, &name, Err(error.clone())));
    } else if let Some(name) = function_name(head) {
        let is_kernel = head.iter().any(|token| token.is_among("__global__ __kernel"));
        i.state.declared.found.push(Found::function(
            &name,
            is_kernel,
            vec![DeclaredField::new(None, String::new(), Err(error.clone()))],
        ));
    }
}

fn function_name<'a>(head: Tokens<'a>) -> Option<Token<'a>> {
    let is_name = |pair: &&[Token]| {
        pair[0].kind == Kind::Word
            && pair[1].text == "("
            && !pair[0].text.starts_with("__")
            && pair[0].text != "alignas"
            && !pair[0].is_in_capitals()
    };
    Some(head.windows(2).find(is_name)?[0])
}
