//! Rust: `fn` signatures, and the types with a fixed layout that they use.

use alloc::{format, vec::Vec};

use super::declared::Function;
use super::lexer::{Kind, Token};
use super::parser::{
    Input, Parsed, Tokens, ahead, defined, eat, eat_kind, expect, expected, list, nested, next,
    peek, since, skip, skip_item, skip_to, spell, word,
};
use super::record::{Entry, Record};
use super::types::{GLOBAL, Laid, Type};
use super::{Error, builtin, constant};

const GENERIC: &str = "is generic, and its layout depends on its arguments. \
    Write it out with real types";

/// What attributes and modifiers say of the item that follows.
#[derive(Default)]
struct Prelude {
    record: Record,
    is_fixed: bool,
    is_kernel: bool,
    integer: Option<Type>,
    condition: Option<Error>,
}

/// Finds every item first, since a use may come before the definition.
pub fn file<'a>(i: &mut Input<'a>) -> Parsed<()> {
    let (mut functions, mut last_struct) = (Vec::<(bool, Tokens)>::new(), None);
    while peek(i).kind != Kind::End {
        let start = i.input;
        let is_kernel = prelude(i)?.is_kernel;
        let (keyword, name) = (peek(i), ahead(i, 1));
        match keyword.text {
            "mod" | "{" | "}" | ";" => {
                skip_to(i, "{ } ;");
                next(i);
                continue;
            }
            "fn" => functions.push((is_kernel, &i.input[1..])),
            "struct" | "union" | "enum" | "type" => {
                if i.state.definitions.insert(name.text, start).is_some() {
                    let twice = name.error("is defined twice. Keep the one that applies");
                    i.state.types.insert(name.text, Err(twice));
                }
                last_struct =
                    if keyword.is_among("struct union") { Some(name) } else { last_struct };
            }
            "const" => {
                skip_to(i, "= ;");
                next(i);
                let value = constant::up_to(i, ";");
                i.state.constants.insert(name.text, value);
            }
            _ => {}
        }
        skip_item(i);
    }
    for (is_kernel, tokens) in functions {
        i.input = tokens;
        let function = function(i, is_kernel)?;
        i.state.declared.functions.push(function);
    }
    i.state.declared.last_struct =
        last_struct.and_then(|name| Some((name.text.into(), defined(i, name, definition)?)));
    Ok(())
}

fn prelude(i: &mut Input) -> Parsed<Prelude> {
    let mut it = Prelude::default();
    loop {
        if eat(i, "#") {
            eat(i, "!");
            expect(i, "[")?;
            let name = peek(i);
            it.is_kernel |= name.text == "kernel";
            if name.is_among("cfg cfg_attr") && ahead(i, 1).text == "(" {
                let advice = "depends on how the crate is built. Keep only what applies";
                it.condition = Some(name.error(advice));
            }
            if eat(i, "repr") {
                expect(i, "(")?;
                list(i, ")", &mut |i| representation(i, &mut it))?;
            }
            skip_to(i, "]");
            expect(i, "]")?;
        } else if eat(i, "pub") {
            if peek(i).text == "(" && ahead(i, 1).is_among("crate super self in") {
                skip(i);
            }
        } else if let Some(abi) = eat_kind(i, Kind::Quoted) {
            it.is_kernel |= abi.text.contains("-kernel");
        } else if ahead(i, 1).is_among("fn unsafe extern") && eat(i, "const") {
        } else if !eat(i, "unsafe extern safe async") {
            return Ok(it);
        }
    }
}

fn representation(i: &mut Input, into: &mut Prelude) -> Parsed<()> {
    let name = word(i)?;
    let value = if eat(i, "(") { constant::alignment(i)? } else { 1 };
    match name.text {
        "C" | "transparent" => into.is_fixed = true,
        "packed" => into.record.pack = value,
        "align" => into.record.align = into.record.align.max(value),
        _ => into.integer = builtin::rust(name.text, i.state.target),
    }
    Ok(())
}

fn function(i: &mut Input, is_kernel: bool) -> Parsed<Function> {
    let name = word(i)?;
    if peek(i).text == "<" {
        skip(i);
    }
    expect(i, "(")?;
    let mut params = Vec::new();
    list(i, ")", &mut |i| field(i, true).map(|param| params.push(param)))?;
    Ok(Function::new(&name, is_kernel, params))
}

fn field(i: &mut Input, is_named: bool) -> Parsed<Entry> {
    let (condition, mut name) = (prelude(i)?.condition, None);
    if is_named {
        eat(i, "mut");
        name = Some(word(i)?).filter(|name| name.text != "_");
        expect(i, ":")?;
    }
    let start = i.input;
    let laid = any_type(i)?;
    Ok(Entry::new(name, spell(since(i, start)), condition.map_or(laid, Err)))
}

fn definition(i: &mut Input) -> Laid {
    let Prelude { mut record, is_fixed, integer, .. } = prelude(i)?;
    let (keyword, name) = (next(i), word(i)?);
    if peek(i).text == "<" {
        skip(i);
    }
    if keyword.text == "type" {
        return expect(i, "=").and_then(|()| any_type(i)?);
    }
    if !is_fixed && integer.is_none() {
        return Err(name.error(
            "has no fixed layout, since Rust may arrange it freely. \
            Add #[repr(C)]",
        ));
    }
    if keyword.text == "enum" {
        return variants(i).map(|()| integer.unwrap_or(Type::scalar(4)));
    }
    record.is_union = keyword.text == "union";
    if peek(i).is_among("{ (") {
        let is_named = next(i).text == "{";
        list(i, if is_named { "}" } else { ")" }, &mut |i| {
            let mut entry = field(i, is_named)?;
            entry.name.get_or_insert(format!("{}", record.entries.len()));
            record.entries.push(entry);
            Ok(())
        })?;
    } else {
        expect(i, ";")?;
    }
    record.lay_out(i.state.target, &name)
}

fn variants(i: &mut Input) -> Parsed<()> {
    expect(i, "{")?;
    list(i, "}", &mut |i| {
        prelude(i)?;
        let variant = word(i)?;
        if peek(i).is_among("( {") {
            return Err(variant.error("holds data. Write the enum as a tag and a union"));
        }
        skip_to(i, ", }");
        Ok(())
    })
}

fn any_type(i: &mut Input) -> Parsed<Laid> {
    nested(i, |i| {
        let token = peek(i);
        if eat(i, "* &") {
            return pointer(i);
        }
        if eat(i, "[") {
            let element = any_type(i)?;
            expect(i, ";")?;
            let length = constant::up_to(i, "]");
            expect(i, "]")?;
            return Ok(element.and_then(|element| element.array(length?, &token)));
        }
        if token.is_among("( fn unsafe extern impl") {
            pass_type(i);
            let advice = "starts a type that a kernel cannot take. Use a #[repr(C)] struct";
            return Ok(Err(token.error(advice)));
        }
        path(i)
    })
}

/// What it points to is not laid out, so it may be unknown or the struct itself.
fn pointer(i: &mut Input) -> Parsed<Laid> {
    if eat(i, "'") {
        next(i);
    }
    eat(i, "const mut");
    let start = i.input;
    pass_type(i);
    let pointee = since(i, start);
    let first = pointee.first().ok_or_else(|| expected(i, "a type"))?;
    let is_slice = first.text == "[" && !pointee.iter().any(|token| token.text == ";");
    Ok(if is_slice || first.is_among("str dyn") {
        Err(first.error(
            "makes a wide pointer, which has no fixed layout. \
            Pass a pointer and a length",
        ))
    } else {
        Ok(Type::pointer(GLOBAL))
    })
}

fn pass_type(i: &mut Input) {
    while !peek(i).is_among(", ; : ) ] } >") && peek(i).kind != Kind::End {
        skip(i);
    }
}

fn path(i: &mut Input) -> Parsed<Laid> {
    eat(i, "::");
    let mut name = eat_kind(i, Kind::Word).ok_or_else(|| expected(i, "a type"))?;
    while eat(i, "::") {
        name = word(i)?;
    }
    let has_arguments = peek(i).text == "<";
    if has_arguments && ahead(i, 1).text != "'" {
        return generic(i, &name);
    } else if has_arguments {
        skip(i);
    }
    let known = defined(i, name, definition).or(builtin::rust(name.text, i.state.target).map(Ok));
    Ok(known.unwrap_or_else(|| Err(unknown(&name))))
}

/// The wrappers whose layout the standard library promises.
fn generic(i: &mut Input, name: &Token) -> Parsed<Laid> {
    let is_never_null = ahead(i, 1).is_among("& NonNull");
    let rule: fn(&mut Input) -> Parsed<Laid> = match name.text {
        "NonNull" | "AtomicPtr" => pointer,
        "MaybeUninit" | "ManuallyDrop" | "Wrapping" | "Cell" | "UnsafeCell" => any_type,
        "Option" if is_never_null => any_type,
        other => {
            skip(i);
            let is_empty = other == "PhantomData";
            return Ok(if is_empty { Ok(Type::block(0, 1)) } else { Err(name.error(GENERIC)) });
        }
    };
    next(i);
    let laid = rule(i)?;
    expect(i, ">").map(|()| laid)
}

fn unknown(token: &Token) -> Error {
    let name = token.short();
    let message = format!(
        "unknown type `{name}`. Define it too, as in `#[repr(C)] struct {name} {{ a: u32 }}` \
         or `type {name} = u32;`"
    );
    Error::new(message, token.span())
}
