//! Structs, unions and enums.

use alloc::{format, string::String};

use super::attributes::Attributes;
use super::declarator::{Declarator, MACRO};
use super::names::{named_type, unknown};
use super::recovery;
use super::scopes::{Entity, Named, define, define_type, look_up};
use super::specifiers::{Specifiers, specifiers};
use crate::model::ty::Scalar;
use crate::types::signature::constant;
use crate::types::signature::declared::Found;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::number::Number;
use crate::types::signature::parser::{
    Input, Parsed, ahead, eat, eat_kind, expect, expected, inside, list, next, peek, since, skip,
    skip_to, until, word,
};
use crate::types::signature::record::Record;
use crate::types::signature::types::{Laid, Type};

/// From the keyword on: a definition, or a use of the tag.
pub fn specifier<'a>(i: &mut Input<'a>, into: &mut Specifiers<'a>) -> Parsed<()> {
    let keyword = next(i);
    let is_enum = keyword.text == "enum";
    let is_scoped = is_enum && eat(i, "class struct");
    let mut attributes = Attributes::default();
    attributes.read_attributes(i)?;
    if ahead(i, 1).is_among(":: <") {
        into.spelling = peek(i).short().into();
        return named_type(i).map(|named| into.named = named);
    }
    let tag = eat_kind(i, Kind::Word);
    eat(i, "final");
    let at = tag.unwrap_or(keyword);
    into.spelling = at.short().into();
    // In a body, `struct S s{};` is a variable.
    let is_known = i.state.c.scopes.find(None, at.text, true).is_some();
    if peek(i).kind == Kind::Word && ahead(i, 1).text == "{" && !is_known {
        return Err(at.error(MACRO));
    }
    if !peek(i).is_among("{ :") {
        let tag = tag.ok_or_else(|| expected(i, "a name or `{`"))?;
        match look_up(i, None, tag.text, true) {
            Some(Entity::Type(named)) => into.named = named,
            _ => (into.undefined_tag, into.named) = (Some(tag.text), Err(unknown(&tag)).into()),
        }
        return Ok(());
    }
    if is_enum {
        into.named = enumeration(i, is_scoped, attributes)?.into();
    } else {
        let name = tag.map_or(String::new(), |tag| i.state.c.scopes.qualified(tag.short()));
        let outer = i.state.c.scopes.current;
        let scope = i.state.c.scopes.open(tag.as_ref().map(Token::short));
        let laid = super::body::after_class(i, |i| record(i, &keyword, &at, attributes));
        i.state.c.scopes.current = outer;
        let laid = laid?;
        let place = super::add(i, Found::record(name, &at, laid.clone()));
        into.named = Named { laid, record: Some((place, scope)) };
        if i.state.c.is_in_instance {
            super::mark_as_part(i, &into.named);
        }
        (into.defines_record, into.is_anonymous_record) = (true, tag.is_none());
    }
    if let Some(tag) = tag {
        define_type(i, tag, true, into.named.clone());
    }
    Ok(())
}

const VIRTUAL: &str = "adds a hidden pointer. Write the data as a plain struct";

fn record(i: &mut Input, keyword: &Token, at: &Token, mut attributes: Attributes) -> Parsed<Laid> {
    let mut record = Record { is_union: keyword.text == "union", ..Record::default() };
    let mut refusal = None;
    while eat(i, ": ,") {
        while peek(i).is_among("public private protected virtual") {
            refusal = refusal
                .or(Some(next(i)).filter(|it| it.text == "virtual").map(|it| it.error(VIRTUAL)));
        }
        let start = i.input;
        let base = named_type(i)?;
        let is_dependent = i.state.c.is_in_instance
            && since(i, start).iter().any(|it| i.state.c.scopes.is_in_parent(it.text));
        base.record.into_iter().for_each(|(_, it)| i.state.c.scopes.use_base(it, is_dependent));
        super::mark_as_part(i, &base);
        record.bases.push(base.laid);
    }
    record.pack = peek(i).pack.into();
    expect(i, "{")?;
    let mut is_private = keyword.text == "class";
    while !eat(i, "}") {
        if peek(i).kind == Kind::End {
            return Err(
                refusal.unwrap_or_else(|| expected(i, &format!("the `}}` of `{}`", at.short())))
            );
        }
        if peek(i).is_among("public private protected") && ahead(i, 1).text == ":" {
            is_private = next(i).text != "public";
            next(i);
            continue;
        }
        let count = record.entries.len();
        refusal = refusal.or(inner_declaration(i, at, &mut record).err());
        record.is_class |= is_private && record.entries.len() > count;
    }
    attributes.read_attributes(i)?;
    (record.is_packed, record.align) = (attributes.is_packed, attributes.align);
    Ok(refusal.map_or_else(|| record.lay_out(i.state.target, at), Err))
}

/// Always passes one declaration. It fails only if the layout of the struct `at` is then unknown.
fn inner_declaration(i: &mut Input, at: &Token, record: &mut Record) -> Parsed<()> {
    let (start, scope, assumed) = (i.input, i.state.c.scopes.current, i.state.assumed.len());
    let head = until(start, "( ; {");
    if eat(i, "template") {
        skip(i);
    }
    let is_special = Attributes::default().read(i).is_ok()
        && (peek(i).is_among("~ operator") || (peek(i).text, ahead(i, 1).text) == (at.text, "("));
    // Of the assignments, only that of a copy changes the layout.
    let parameter = inside(&start[head.len()..]);
    let is_assignment = matches!(head, [.., keyword, sign] if (keyword.text, sign.text) == ("operator", "="))
        && parameter.iter().any(|it| it.text == at.text)
        && parameter.iter().filter(|it| it.text == "&").count() < 2;
    let is_conversion = peek(i).text == "operator";
    i.input = start;
    let is_virtual = head.iter().find(|token| token.text == "virtual");
    let is_function = is_special || is_virtual.is_some() || recovery::is_method(start);
    let read = if is_special || is_virtual.is_some() {
        Err(expected(i, "a member"))
    } else {
        super::declaration(i, &mut Some(record))
    };
    i.state.c.scopes.current = scope;
    if let Err(error) = read {
        i.input = start;
        recovery::pass_item(i);
        let item = since(i, start);
        if !is_function && !start[0].is_among("template typedef using static") {
            return Err(error);
        }
        if !is_function {
            recovery::lose_names(i, item, &error);
        }
    }
    if is_function {
        let is_defaulted =
            matches!(since(i, start), [.., how, _] if how.is_among("default delete"));
        record.is_class |= (is_special && !is_conversion || is_assignment) && !is_defaulted;
        i.state.assumed.truncate(assumed);
    }
    is_virtual.map_or(Ok(()), |token| Err(token.error(VIRTUAL)))
}

/// What follows a member's declarator.
pub fn member(i: &mut Input, record: &mut Record, declarator: Declarator) -> Parsed<()> {
    let Declarator { mut entry, mut attributes, is_reference, .. } = declarator;
    record.is_class |= is_reference;
    let colon = peek(i);
    if eat(i, ":") {
        let bits = u64::try_from(constant::value(i)?).ok();
        attributes.read(i)?;
        let room = entry.laid.as_ref().map_or(128, |it| 8 * u64::from(it.size));
        entry.bits = bits.filter(|&bits| bits <= room && attributes.align == 0);
        if entry.bits.is_none() {
            return Err(colon.error(
                "starts a bit-field that is aligned, or does not fit its \
                type. Write it as a whole integer",
            ));
        }
    }
    if peek(i).is_among("= {") {
        record.is_class = true;
        skip(i);
        skip_to(i, ", ; }");
    }
    (entry.is_packed, entry.align) = (attributes.is_packed, attributes.align);
    record.entries.push(entry);
    Ok(())
}

fn enumeration<'a>(i: &mut Input<'a>, is_scoped: bool, mut attributes: Attributes) -> Parsed<Laid> {
    let fixed = if eat(i, ":") { Some(underlying(i)?) } else { None };
    let (mut value, mut range) = (Ok(-1), Ok((0, 0)));
    if eat(i, "{") {
        list(i, "}", &mut |i| {
            let name = word(i)?;
            Attributes::default().read(i)?;
            let following = value.clone().map(|value: i64| value.saturating_add(1));
            value = if eat(i, "=") { constant::up_to(i, ", }") } else { following };
            range = range.clone().and_then(|(low, high): (i64, i64)| {
                value.clone().map(|value| (low.min(value), high.max(value)))
            });
            if !is_scoped {
                let number = value.clone().map(Number::signed);
                let number = number.map(|it| fixed.as_ref().map_or(it, |of| it.stored_as(of)));
                define(i, name.text, false, Entity::Constant(number));
            }
            Ok(())
        })?;
    }
    attributes.read_attributes(i)?;
    let fixed = fixed.or(is_scoped.then(|| Ok(Type::scalar(4).read_as(Scalar::Signed))));
    let laid = fixed.unwrap_or_else(|| Ok(fitting(range?, attributes.is_packed)));
    Ok(laid.map(|it| Type { align: it.align.max(attributes.align), ..it }))
}

fn underlying(i: &mut Input) -> Parsed<Laid> {
    specifiers(i).map(|specifiers| specifiers.named.laid)
}

fn fitting((low, high): (i64, i64), is_packed: bool) -> Type {
    let fits = |size: &u32| match 1i64 << (8 * size) {
        span if low < 0 => -span / 2 <= low && high < span / 2,
        span => high < span,
    };
    let sizes: &[u32] = if is_packed { &[1, 2, 4] } else { &[4] };
    let scalar = if low < 0 { Scalar::Signed } else { Scalar::Unsigned };
    Type::scalar(sizes.iter().copied().find(fits).unwrap_or(8)).read_as(scalar)
}
