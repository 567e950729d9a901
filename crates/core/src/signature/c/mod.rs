//! Declarations in C, HIP and OpenCL.

mod attributes;
mod declarator;
mod specifiers;
mod tagged;

use alloc::{string::String, vec};

use super::constant;
use super::declared::Function;
use super::lexer::{Kind, Token};
use super::parser::{
    Input, Parsed, ahead, eat, eat_kind, expect, expected, next, peek, skip, skip_item, skip_to,
    word,
};
use super::record::{Entry, Record};
use super::types::Laid;
use declarator::{Declarator, declarator};
use specifiers::{Specifiers, specifiers};

const TEMPLATE: &str = "is a template, and its layout depends on its arguments. \
    Write the declaration out with real types";

/// Namespaces and `extern "C"` blocks are read as if their braces were not there.
pub fn file(i: &mut Input) -> Parsed<()> {
    while peek(i).kind != Kind::End {
        if peek(i).text == "extern" && ahead(i, 1).kind == Kind::Quoted {
            i.input = &i.input[2..];
            eat(i, "{");
        } else if eat(i, "namespace") {
            skip_to(i, "{ ;");
            next(i);
        } else if !eat(i, "}") && !bare_function(i)? {
            declaration(i, None)?;
        }
    }
    Ok(())
}

/// `k(int*, float)` as a demangler prints it, or only the parentheses, at the end of the text.
fn bare_function(i: &mut Input) -> Parsed<bool> {
    let start = i.input;
    let name = eat_kind(i, Kind::Word).unwrap_or(Token { text: "kernel", ..peek(i) });
    let parameters = i.input;
    if peek(i).text == "(" {
        skip(i);
    }
    let is_bare = i.input.len() == 1 && parameters[0].text == "(";
    i.input = if is_bare { &parameters[1..] } else { start };
    if is_bare {
        let params = declarator::parameters(i)?;
        i.state.declared.functions.push(Function::new(&name, false, params));
    }
    Ok(is_bare)
}

/// A type with no name after it, as in `sizeof`.
pub fn type_name(i: &mut Input) -> Laid {
    let specifiers = specifiers(i)?;
    declarator(i, &specifiers)?.entry.laid
}

/// One declaration, in the file or in `record`.
fn declaration(i: &mut Input, mut record: Option<&mut Record>) -> Parsed<()> {
    match peek(i).text {
        ";" => return expect(i, ";"),
        "static_assert" | "_Static_assert" | "friend" => {
            skip_item(i);
            return Ok(());
        }
        "template" => return template(i, record.is_some()),
        "using" => return alias(i),
        _ => {}
    }
    let specifiers = specifiers(i)?;
    if peek(i).text == ";" || peek(i).kind == Kind::End {
        if let Some(record) = record.filter(|_| specifiers.is_anonymous_record) {
            record.entries.push(Entry::new(None, specifiers.spelling, specifiers.laid));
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
        } else if let Some(params) = declarator.params.take() {
            if record.is_none() {
                let is_kernel = declarator.attributes.is_kernel;
                i.state.declared.functions.push(Function::new(&name, is_kernel, params));
            }
            return function_end(i);
        } else if let Some(record) = record.as_deref_mut().filter(|_| !specifiers.is_static) {
            tagged::member(i, record, declarator)?;
        } else {
            variable(i, name, &specifiers)?;
        }
        if !eat(i, ",") {
            let is_last = record.is_none() && peek(i).kind == Kind::End;
            return if is_last { Ok(()) } else { expect(i, ";") };
        }
    }
}

/// Passes what follows the parameters. A prototype that lacks its `;` must not hide the next.
fn function_end(i: &mut Input) -> Parsed<()> {
    while !peek(i).is_among("; { }") && !peek(i).starts_line {
        skip(i);
    }
    if peek(i).is_among("; { :") {
        skip_item(i);
    }
    Ok(())
}

fn variable<'a>(i: &mut Input<'a>, name: Token<'a>, specifiers: &Specifiers) -> Parsed<()> {
    let is_like_a_macro = name.text.starts_with("__") || !name.text.contains(char::is_lowercase);
    if specifiers.defines_record && is_like_a_macro && name.text.len() > 2 {
        return Err(name.error(declarator::MACRO));
    }
    if eat(i, "=") {
        let value = constant::up_to(i, ", ;");
        i.state.constants.insert(name.text, value);
    } else if peek(i).text == "{" {
        skip(i);
    }
    Ok(())
}

fn typedef<'a>(i: &mut Input<'a>, name: Token<'a>, of: &Specifiers<'a>, declarator: Declarator) {
    let mut laid = declarator.entry.laid;
    if let (Ok(laid), align @ 1..) = (&mut laid, declarator.attributes.align) {
        laid.align = align;
    }
    if let (Some(last), true) = (&mut i.state.declared.last_struct, of.is_anonymous_record)
        && last.0.is_empty()
    {
        last.0 = name.text.into();
    }
    // `typedef struct S S;` may come before the struct.
    if let (Some(tag), true) = (of.undefined_tag, declarator.is_plain) {
        i.state.aliases.insert(name.text, tag);
    } else {
        tagged::define(&mut i.state.types, name, laid);
    }
}

/// `using Name = Type;`
fn alias(i: &mut Input) -> Parsed<()> {
    if ahead(i, 2).text == "=" {
        next(i);
        let name = word(i)?;
        next(i);
        let specifiers = specifiers(i)?;
        let declarator = declarator(i, &specifiers)?;
        typedef(i, name, &specifiers, declarator);
    }
    skip_item(i);
    Ok(())
}

/// Records a template as an error for whoever asks for it.
fn template(i: &mut Input, is_member: bool) -> Parsed<()> {
    next(i);
    if peek(i).text == "<" {
        skip(i);
    }
    let is_struct = eat(i, "struct class union");
    let (mut name, mut is_kernel) = (peek(i), false);
    while !is_struct && !peek(i).is_among("; {") && peek(i).kind != Kind::End {
        is_kernel |= peek(i).text == "__global__";
        if peek(i).kind == Kind::Word && ahead(i, 1).is_among("( <") {
            name = peek(i);
        }
        skip(i);
    }
    let refusal = Err(name.error(TEMPLATE));
    if is_struct && !is_member {
        i.state.declared.last_struct = Some((name.text.into(), refusal));
    } else if !is_member {
        let params = vec![Entry::new(None, String::new(), refusal)];
        i.state.declared.functions.push(Function::new(&name, is_kernel, params));
    }
    skip_item(i);
    Ok(())
}
