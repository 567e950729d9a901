//! A name as GNU's or LLVM's demangler prints it, in the spelling of ours.

use alloc::{format, string::String, vec::Vec};

/// A logged name in our spelling. It is empty if the name is not demangled C++.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Respelled {
    /// Without the return type.
    pub text: String,
    /// Whether it ends before the parameters. LLVM's demangler misprints those of a constrained
    /// template, and of one that takes a lambda, which no two kernels share anyway.
    pub lacks_parameters: bool,
    /// Whether a template argument is an address.
    pub takes_an_address: bool,
}

impl Respelled {
    pub fn new(logged: &str) -> Self {
        if !logged.contains(['(', '<', ':']) {
            return Self::default();
        }
        let mut text = respelled(logged);
        let is_placeholder = |word: &str| {
            word.strip_prefix('T').is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit()))
        };
        let is_misprinted = |&at: &usize| {
            text[..at].ends_with('>')
                && (logged.contains("'lambda")
                    || text[at..]
                        .split(|c: char| !c.is_alphanumeric() && c != '_')
                        .any(is_placeholder))
        };
        let end = parameters(&text).filter(is_misprinted);
        text.truncate(end.unwrap_or(text.len()));
        Self {
            lacks_parameters: end.is_some(),
            takes_an_address: text.contains("<&") || text.contains(", &"),
            text,
        }
    }
}

fn parameters(function: &str) -> Option<usize> {
    depths(function)
        .find(|&(at, c, depth)| depth == 0 && c == '(' && starts_parameters(function, at))
        .map(|(at, ..)| at)
}

fn respelled(logged: &str) -> String {
    let mut name = String::from(without_return_type(logged));
    for (theirs, ours) in [
        ("decltype(nullptr)", "std::nullptr_t"),
        ("__bf16", "std::bfloat16_t"),
        (" vector[", " __vector["),
        ("'unnamed'", "{unnamed type#1}"),
    ] {
        if name.contains(theirs) {
            name = name.replace(theirs, ours);
        }
    }
    if name.contains("'lambda") { with_numbered_lambdas(&name) } else { name }
}

/// Each character with the depth of the brackets around it.
fn depths(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let (mut round, mut angle) = (0usize, 0usize);
    text.char_indices().map(move |(at, c)| {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        // LLVM sets an operator off by blanks, and GNU by round brackets.
        let is_operator = || {
            let rest = after.trim_start_matches(['<', '>', '=']);
            let start = before.trim_end_matches(['<', '>']);
            c == '<' && start.ends_with(' ')
                || start.ends_with(')')
                    && rest.starts_with('(')
                    && (c == '<' || after.starts_with('='))
                || start.ends_with(' ') && after.starts_with('=')
        };
        let outer = round + angle;
        match c {
            '(' | '{' => round += 1,
            ')' | '}' => round = round.saturating_sub(1),
            '<' if round == 0 && !is_operator() => angle += 1,
            '>' if round == 0 && !is_operator() => angle = angle.saturating_sub(1),
            _ => {}
        }
        (at, c, outer.min(round + angle))
    })
}

fn starts_parameters(text: &str, at: usize) -> bool {
    !text[at..].starts_with("(anonymous") && !text[..at].trim_end().ends_with("decltype")
}

fn without_return_type(text: &str) -> &str {
    let outside = depths(text).filter(|&(_, _, depth)| depth == 0);
    let head = outside.take_while(|&(at, c, _)| c != '(' || !starts_parameters(text, at));
    head.filter(|&(_, c, _)| c == ' ').last().map_or(text, |(at, ..)| &text[at + 1..])
}

/// LLVM's `'lambda0'(int)` is `{lambda(int)#2}`, and it prints the return type of the function that
/// the lambda is in.
fn with_numbered_lambdas(name: &str) -> String {
    let mut text = String::with_capacity(name.len());
    // For each open bracket, the number and the count of `auto` of the lambda that it belongs to.
    let mut open: Vec<Option<(usize, usize)>> = Vec::new();
    let mut rest = name;
    while let Some(c) = rest.chars().next() {
        let lambda = rest
            .strip_prefix("'lambda")
            .and_then(|it| it.split_once('\''))
            .and_then(|(number, it)| Some((number, it.strip_prefix('(')?)));
        let starts_argument = text.ends_with(['<', '(', ' ']);
        let is_return_type = |word| {
            rest.strip_prefix(word).filter(|it| {
                starts_argument
                    && !it.starts_with(['(', '*'])
                    && !it.starts_with("const")
                    && !it.starts_with("volatile")
            })
        };
        if let Some((number, after)) = lambda {
            open.push(Some((
                number.parse().map_or(1, |number: usize| number.saturating_add(2)),
                0,
            )));
            text += "{lambda(";
            rest = after;
        } else if let (Some(after), Some(Some((_, autos)))) =
            (rest.strip_prefix("auto").filter(|_| starts_argument), open.last_mut())
        {
            *autos += 1;
            text += &format!("auto:{autos}");
            rest = after;
        } else if let Some(after) = is_return_type("void ").or_else(|| is_return_type("auto ")) {
            rest = after;
        } else {
            text.push(c);
            rest = &rest[c.len_utf8()..];
            match c {
                '(' => open.push(None),
                ')' => text.extend(open.pop().flatten().map(|(number, _)| format!("#{number}}}"))),
                _ => {}
            }
        }
    }
    text
}

/// With each template argument that is an address as `&` and a name. Demanglers differ on whether
/// a function's address shows its parameters, its return type, and brackets around all.
pub fn with_bare_addresses(name: &str) -> String {
    let mut text = String::with_capacity(name.len());
    let mut rest = name;
    while let Some((at, _)) = rest
        .match_indices('&')
        .find(|(at, _)| rest[..*at].ends_with('<') || rest[..*at].ends_with(", "))
    {
        text += &rest[..=at];
        rest = &rest[at + 1..];
        let mut open = 0usize;
        let end = rest.find(|c| {
            let ends = open == 0 && matches!(c, ',' | '>');
            open = (open + usize::from(matches!(c, '<' | '(')))
                .saturating_sub(usize::from(matches!(c, '>' | ')')));
            ends
        });
        let (argument, after) = rest.split_at(end.unwrap_or(rest.len()));
        let is_enclosed = argument.starts_with('(') && starts_parameters(argument, 0);
        let function = without_return_type(if is_enclosed { &argument[1..] } else { argument });
        text += &function[..parameters(function).unwrap_or(function.len())];
        rest = after;
    }
    text + rest
}
