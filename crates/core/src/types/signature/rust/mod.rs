//! Rust: `fn` signatures, and the types with a fixed layout that they use.

mod launches;
mod pointers;

use alloc::{format, vec::Vec};

use super::declared::{Found, Role};
use super::lexer::{Kind, Token};
use super::parser::{
    Input, Parsed, Tokens, ahead, defined, eat, eat_kind, expect, expected, list, nested, next,
    peek, since, skip, skip_to, spell, until, word,
};
use super::record::{DeclaredField, Record};
use super::types::{Laid, Type};
use super::{Error, builtin, constant};
use pointers::pointer;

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
    conditional_repr: Option<Error>,
}

const DEFINED_TWICE: &str = "is defined twice. Keep the one that applies";

/// Finds every item first, in bodies too, since a use may come before the definition.
pub fn file<'a>(i: &mut Input<'a>) {
    let tokens = i.input;
    let (mut functions, mut structs) = (Vec::<(bool, Tokens)>::new(), Vec::new());
    let mut renamed = Vec::<&[Token; 3]>::new();
    // How many tokens are left at the end of the outermost `impl` or body that is open.
    let mut inner_end = usize::MAX;
    while peek(i).kind != Kind::End {
        let start = i.input;
        let is_kernel = prelude(i).is_ok_and(|it| it.is_kernel);
        let (keyword, name) = (peek(i), ahead(i, 1));
        let is_inner = i.input.len() > inner_end;
        match keyword.text {
            "fn" if !is_inner && name.kind == Kind::Word => {
                functions.push((is_kernel, &i.input[1..]))
            }
            "struct" | "union" | "enum" | "type" if name.kind == Kind::Word => {
                if i.state.definitions.insert(name.text, start).is_some() {
                    i.state.types.insert(name.text, Err(name.error(DEFINED_TWICE)));
                }
                structs.extend(keyword.is_among("struct union").then_some(name));
            }
            "use" if name.text != "<" => {
                let path = until(i.input, ";");
                renamed.extend(path.array_windows().filter(|[_, it, _]| it.text == "as"));
                i.input = &i.input[path.len() - 1..];
            }
            "const" if ahead(i, 2).text == ":" => {
                skip_to(i, "= ;");
                next(i);
                let mut value = constant::typed_up_to(i, ";");
                if i.state.constants.get(name.text).is_some_and(|old| *old != value) {
                    value = Err(name.error(DEFINED_TWICE));
                }
                i.state.constants.insert(name.text, value);
            }
            _ => {}
        }
        if !is_inner && keyword.is_among("fn impl trait macro_rules") {
            skip_to(i, "{ ;");
            inner_end = i.input.len().saturating_sub(peek(i).extent as usize);
            i.state.declared.has_statements |= keyword.text == "fn" && peek(i).extent > 1;
        }
        if matches!(keyword.text, "struct" | "union" | "enum") && name.kind == Kind::Word {
            skip_to(i, "{ ;");
            skip(i);
        } else {
            next(i);
        }
    }
    for [old, _, new] in renamed {
        let laid = match i.state.definitions.contains_key(new.text) {
            true => Err(new.error(DEFINED_TWICE)),
            false => builtin::rust(old.text, i.state.target).ok_or_else(|| unknown(new)),
        };
        i.state.types.insert(new.text, laid);
    }
    let mut parts = hashbrown::HashSet::new();
    let mut note_parts = |fields: &mut dyn Iterator<Item = &str>| {
        parts.extend(
            fields.flat_map(|it| it.split(['[', ';', ':'])).map(alloc::string::String::from),
        )
    };
    for name in structs {
        let laid = defined(i, name, definition).unwrap_or_else(|| Err(unknown(&name)));
        note_parts(
            &mut laid
                .iter()
                .flat_map(|it| it.fields.as_deref().unwrap_or_default())
                .map(|it| &*it.type_name),
        );
        i.state.declared.found.push(Found::record(name.short().into(), &name, laid));
    }
    for (is_kernel, tokens) in functions {
        i.input = &tokens[1..];
        let params = parameters(i).unwrap_or_else(|error| {
            i.state.declared.skipped.get_or_insert(error.clone());
            [DeclaredField::new(None, "".into(), Err(error))].into()
        });
        note_parts(&mut params.iter().map(|it| &*it.type_name));
        i.state.declared.found.push(Found::function(&tokens[0], is_kernel, params));
    }
    for found in &mut i.state.declared.found {
        if let Role::Struct { is_part } = &mut found.role {
            *is_part = parts.contains(&found.name);
        }
    }
    launches::find(i, tokens);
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
                if until(i.input, "]").iter().any(|it| it.text == "repr") {
                    it.conditional_repr.get_or_insert_with(|| name.error(advice));
                }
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

fn parameters(i: &mut Input) -> Parsed<Vec<DeclaredField>> {
    if peek(i).text == "<" {
        skip(i);
    }
    expect(i, "(")?;
    let mut params = Vec::new();
    list(i, ")", &mut |i| field(i, true).map(|param| params.push(param)))?;
    Ok(params)
}

fn field(i: &mut Input, is_named: bool) -> Parsed<DeclaredField> {
    let (condition, mut name) = (prelude(i)?.condition, None);
    if is_named {
        eat(i, "mut");
        name = Some(word(i)?).filter(|name| name.text != "_");
        expect(i, ":")?;
    }
    let start = i.input;
    let laid = any_type(i)?;
    Ok(DeclaredField::new(name, spell(since(i, start)), condition.map_or(laid, Err)))
}

fn definition(i: &mut Input) -> Laid {
    let Prelude { mut record, is_fixed, integer, conditional_repr, .. } = prelude(i)?;
    if let Some(error) = conditional_repr {
        return Err(error);
    }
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
        variants(i, integer.is_some())?;
        if record.align > 0 {
            return Err(name.error("is an enum with `align`. Put it in a struct that has that"));
        }
        return Ok(integer.unwrap_or(Type::scalar(4).called("int")));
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

fn variants(i: &mut Input, has_size: bool) -> Parsed<()> {
    expect(i, "{")?;
    list(i, "}", &mut |i| {
        prelude(i)?;
        let variant = word(i)?;
        if peek(i).is_among("( {") {
            return Err(variant.error("holds data. Write the enum as a tag and a union"));
        }
        let value = eat(i, "=").then(|| constant::up_to(i, ", }").ok()).flatten();
        if !has_size && value.is_some_and(|it| !(i32::MIN.into()..=u32::MAX.into()).contains(&it)) {
            return Err(variant.error("does not fit an int. Give the enum a size, as #[repr(u64)]"));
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
    Error::new(message, token.span()).of_undefined_name()
}
