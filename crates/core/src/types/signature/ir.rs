//! LLVM IR: `define` lines, with the named types and attribute groups that they use.

use alloc::{format, string::String, vec::Vec};

use super::declared::Found;
use super::lexer::{Kind, Token};
use super::parser::{
    Input, Parsed, ahead, defined, eat, eat_kind, expect, expected, list, nested, next, peek,
    since, skip, spell,
};
use super::record::{DeclaredField, Record};
use super::types::{GENERIC, Laid, Type, pointee};
use super::{Error, constant};
use crate::model::limits;
use crate::model::ty::Scalar;

/// All else is passed over, so a whole module or a patch can be pasted.
pub fn file(i: &mut Input) -> Parsed<()> {
    let mut groups = hashbrown::HashMap::new();
    let tokens = i.input;
    for (at, four) in tokens.windows(4).enumerate() {
        match [four[0].text, four[1].text, four[2].text, four[3].text] {
            ["%", name, "=", "type"] => drop(i.state.definitions.insert(name, &tokens[at + 4..])),
            ["attributes", "#", group, "="] => {
                i.input = &tokens[at + 4..];
                let inside = i.input.iter().take_while(|token| !token.is_among("} attributes"));
                groups.insert(group, implicit_size(&i.input[..inside.count()])?);
            }
            _ => {}
        }
    }
    i.input = tokens;
    let (mut is_kernel, mut is_header) = (false, true);
    while peek(i).kind != Kind::End {
        let token = next(i);
        is_kernel |= token.is_among("amdgpu_kernel spir_kernel");
        is_header |= token.is_among("define amdgpu_kernel");
        is_header &= !token.is_among("declare call =");
        if token.text == "@" && ahead(i, 1).text == "(" && is_header {
            let mut function = function(i, is_kernel)?;
            let length = i.input.iter().take_while(|it| it.text != "{" && !it.starts_line).count();
            let attributes = &i.input[..length];
            i.input = &i.input[length..];
            let mut used = attributes.windows(2).filter(|pair| pair[0].text == "#");
            let of_group = used.find_map(|pair| *groups.get(pair[1].text)?);
            function.implicit_size = implicit_size(attributes)?.or(of_group);
            i.state.declared.found.push(function);
            (is_kernel, is_header) = (false, false);
        }
    }
    Ok(())
}

fn implicit_size(attributes: &[Token]) -> Parsed<Option<u32>> {
    let find = |key: &str| attributes.iter().position(|it| it.text.trim_matches('"') == key);
    if find("amdgpu-no-implicitarg-ptr").is_some() {
        return Ok(Some(0));
    }
    let value = find("amdgpu-implicitarg-num-bytes").and_then(|at| attributes.get(at + 2));
    let size = |value: &Token| {
        let size = constant::literal(value.text.trim_matches('"'), false);
        size.and_then(|size| size.try_into().ok()).ok_or_else(|| value.error("is not a size"))
    };
    value.map(size).transpose()
}

fn function(i: &mut Input, is_kernel: bool) -> Parsed<Found> {
    let name = next(i);
    next(i);
    let mut params = Vec::new();
    list(i, ")", &mut |i| parameter(i).map(|param| params.push(param)))?;
    Ok(Found::function(&name, is_kernel, params))
}

fn parameter(i: &mut Input) -> Parsed<DeclaredField> {
    let (mut entry, mut is_byref, mut align) = (entry(i)?, false, None);
    while !peek(i).is_among(", )") && peek(i).kind != Kind::End {
        if peek(i).text == "byref" && ahead(i, 1).text == "(" {
            i.input = &i.input[2..];
            (entry, is_byref) = (self::entry(i)?, true);
            expect(i, ")")?;
        } else if eat(i, "align") {
            let is_bracketed = eat(i, "(");
            let token = peek(i);
            align = u32::try_from(number(i)?).ok().filter(|align| align.is_power_of_two());
            align.ok_or_else(|| token.error("is not a power of two"))?;
            if is_bracketed {
                expect(i, ")")?;
            }
        } else if eat(i, "%") {
            let name = Some(next(i)).filter(|name| name.kind != Kind::Number);
            entry = DeclaredField::new(name, entry.type_name, entry.laid);
            break;
        } else {
            skip(i);
        }
    }
    // On any other pointer, `align` is about what it points to.
    if let (Ok(laid), Some(align), true) = (&mut entry.laid, align, is_byref) {
        (laid.align, laid.arg_align) = (align, align);
    }
    Ok(entry)
}

fn entry(i: &mut Input) -> Parsed<DeclaredField> {
    let start = i.input;
    let laid = nested(i, any_type)?;
    Ok(DeclaredField::new(None, spell(since(i, start)), laid))
}

fn any_type(i: &mut Input) -> Parsed<Laid> {
    let mut laid = base_type(i)?;
    loop {
        if peek(i).text == "(" {
            skip(i);
        }
        let space = address_space(i)?;
        if !eat(i, "*") {
            return Ok(laid);
        }
        laid = Ok(Type::pointer(space).to(pointee(&laid)));
    }
}

fn address_space(i: &mut Input) -> Parsed<u32> {
    if !eat(i, "addrspace") {
        return Ok(GENERIC);
    }
    expect(i, "(")?;
    let space = number(i)?.try_into().unwrap_or(u32::MAX);
    expect(i, ")").map(|()| space)
}

fn number(i: &mut Input) -> Parsed<i64> {
    let value = eat_kind(i, Kind::Number).and_then(|token| constant::literal(token.text, false));
    value.ok_or_else(|| expected(i, "a number"))
}

fn base_type(i: &mut Input) -> Parsed<Laid> {
    let no_type = expected(i, "a type");
    let token = next(i);
    Ok(match token.text {
        "ptr" => Ok(Type::pointer(address_space(i)?)),
        "{" => structure(i, &token, false)?,
        "<" if eat(i, "{") => {
            let packed = structure(i, &token, true)?;
            expect(i, ">").map(|()| packed)?
        }
        "[" | "<" => sequence(i, &token)?,
        "%" => {
            let name = next(i);
            defined(i, name, |i| any_type(i)?).unwrap_or_else(|| Err(unknown(&name)))
        }
        "half" | "bfloat" => Ok(Type::scalar(2).called(token.text)),
        "float" => Ok(Type::scalar(4).called(token.text)),
        "double" => Ok(Type::scalar(8).called(token.text)),
        "fp128" => Ok(Type::scalar(16)),
        _ if token.kind != Kind::Word => return Err(no_type),
        _ => integer(i, &token),
    })
}

fn bits(token: &Token) -> Option<u32> {
    token.text.strip_prefix('i')?.parse().ok().filter(|&bits| bits > 0)
}

fn integer(i: &Input, token: &Token) -> Laid {
    let unknown = || token.error("is not an IR type with a size, such as i32, float or ptr");
    let bytes = bits(token).ok_or_else(unknown)?.div_ceil(8);
    token.within(limits::SEGMENT_SIZE, bytes.into())?;
    let word = Type::integer(bytes.next_power_of_two().min(16), i.state.target);
    let scalar = if token.text == "i1" { Scalar::Bool } else { Scalar::Integer };
    Ok(Type { size: bytes.next_multiple_of(word.align), ..word }.read_as(scalar))
}

/// An array or a vector, after its bracket.
fn sequence(i: &mut Input, open: &Token) -> Parsed<Laid> {
    let length = number(i)?;
    expect(i, "x")?;
    let (start, element) = (i.input, nested(i, any_type)?);
    // Lanes are packed bit by bit.
    let lane_bits = if let [only] = since(i, start) { bits(only) } else { None };
    expect(i, if open.text == "[" { "]" } else { ">" })?;
    Ok(element.and_then(|element| {
        if open.text == "[" {
            let array = element.array(length, open)?;
            return Ok(Type {
                shape: array.shape,
                meaning: array.meaning,
                ..Type::block(array.size, array.align)
            });
        }
        let bits = length.saturating_mul(lane_bits.unwrap_or(8 * element.size).into());
        Type::vector(
            bits.saturating_add(7) / 8,
            Some(&element).filter(|it| lane_bits.is_none_or(|bits| bits == 8 * it.size)),
            open,
        )
    }))
}

fn structure(i: &mut Input, open: &Token, is_packed: bool) -> Parsed<Laid> {
    let mut record = Record { is_packed, ..Record::default() };
    list(i, "}", &mut |i| {
        let name: Option<String> = Some(format!("{}", record.entries.len()));
        entry(i).map(|entry| record.entries.push(DeclaredField { name, ..entry }))
    })?;
    Ok(record.lay_out(i.state.target, open))
}

fn unknown(token: &Token) -> Error {
    let name = token.short();
    let message = format!(
        "unknown type `%{name}`. Paste its line too, as in `%{name} = type {{ i32, ptr }}`"
    );
    Error::new(message, token.span())
}
