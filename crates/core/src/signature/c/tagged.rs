//! Structs, unions and enums.

use alloc::format;

use hashbrown::HashMap;

use super::attributes::Attributes;
use super::declarator::{Declarator, MACRO};
use super::specifiers::{Specifiers, specifiers, unknown};
use crate::signature::constant;
use crate::signature::lexer::{Kind, Token};
use crate::signature::parser::{
    Input, Parsed, ahead, eat, eat_kind, expected, list, next, peek, skip, skip_item, skip_to, word,
};
use crate::signature::record::Record;
use crate::signature::types::{Laid, Type};

/// From the keyword on: a definition, or a use of the tag.
pub fn specifier<'a>(i: &mut Input<'a>, into: &mut Specifiers<'a>) -> Parsed<()> {
    let keyword = next(i);
    let is_enum = keyword.text == "enum";
    let is_scoped = is_enum && eat(i, "class struct");
    let mut attributes = Attributes::default();
    attributes.read_attributes(i)?;
    let tag = eat_kind(i, Kind::Word);
    eat(i, "final");
    let at = tag.unwrap_or(keyword);
    into.spelling = at.short().into();
    if peek(i).kind == Kind::Word && ahead(i, 1).text == "{" {
        return Err(at.error(MACRO));
    }
    if !peek(i).is_among("{ :") {
        let tag = tag.ok_or_else(|| expected(i, "a name or `{`"))?;
        let known = i.state.tags.get(tag.text).cloned();
        into.undefined_tag = known.is_none().then_some(tag.text);
        into.laid = known.unwrap_or_else(|| Err(unknown(&tag)));
        return Ok(());
    }
    if is_enum {
        into.laid = enumeration(i, &at, is_scoped, attributes)?;
    } else {
        into.laid = record(i, &keyword, &at, attributes)?;
        (into.defines_record, into.is_anonymous_record) = (true, tag.is_none());
        let name = tag.map_or("", |tag| tag.text);
        i.state.declared.last_struct = Some((name.into(), into.laid.clone()));
    }
    if let Some(tag) = tag {
        define(&mut i.state.tags, tag, into.laid.clone());
    }
    Ok(())
}

/// Scopes are not followed, so a name with two layouts has none.
pub fn define<'a>(names: &mut HashMap<&'a str, Laid>, name: Token<'a>, laid: Laid) {
    let measure = |laid: &Laid| laid.as_ref().ok().map(|it| (it.size, it.align, it.arg_align));
    let differs = names.get(name.text).is_some_and(|old| measure(old) != measure(&laid));
    let twice = || Err(name.error("is defined twice, differently. Keep the one that applies"));
    names.insert(name.text, if differs { twice() } else { laid });
}

fn record(i: &mut Input, keyword: &Token, at: &Token, mut attributes: Attributes) -> Parsed<Laid> {
    let mut refusal = (peek(i).text == ":")
        .then(|| at.error("has a base class. Write the base as its first member"));
    skip_to(i, "{ ;");
    let pack = next(i).pack.into();
    let mut record = Record { is_union: keyword.text == "union", pack, ..Record::default() };
    let mut is_private = keyword.text == "class";
    while !eat(i, "}") {
        let (start, count) = (i.input, record.entries.len());
        if peek(i).is_among("public private protected") && ahead(i, 1).text == ":" {
            is_private = next(i).text != "public";
            next(i);
            continue;
        }
        Attributes::default().read(i)?;
        let token = peek(i);
        if token.kind == Kind::End {
            return Err(expected(i, &format!("the `}}` of `{}`", at.short())));
        } else if token.text == "virtual" {
            refusal = Some(token.error("adds a hidden pointer. Write the data as a plain struct"));
            skip_item(i);
        } else if token.is_among("~ operator") || (token.text, ahead(i, 1).text) == (at.text, "(") {
            record.is_class |= special_member(i) && token.text != "operator";
        } else {
            i.input = start;
            super::declaration(i, Some(&mut record))?;
            record.is_class |= is_private && record.entries.len() > count;
        }
    }
    attributes.read_attributes(i)?;
    (record.is_packed, record.align) = (attributes.is_packed, attributes.align);
    Ok(refusal.map_or_else(|| record.lay_out(i.state.target, at), Err))
}

/// Passes a constructor, destructor or conversion, and says whether it has a body.
fn special_member(i: &mut Input) -> bool {
    loop {
        skip_to(i, "; { =");
        let has_body = peek(i).text != "=";
        skip_item(i);
        // The braces may have been a member's initialiser.
        if !peek(i).is_among(", {") {
            return has_body;
        }
    }
}

/// What follows a member's declarator.
pub fn member(i: &mut Input, record: &mut Record, declarator: Declarator) -> Parsed<()> {
    let Declarator { mut entry, mut attributes, .. } = declarator;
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

fn enumeration(
    i: &mut Input,
    at: &Token,
    is_scoped: bool,
    mut attributes: Attributes,
) -> Parsed<Laid> {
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
                i.state.constants.insert(name.text, value.clone());
            }
            Ok(())
        })?;
    }
    attributes.read_attributes(i)?;
    let fixed = fixed.or(is_scoped.then(|| Ok(Type::scalar(4))));
    let laid = fixed.unwrap_or_else(|| fitting(range?, attributes.is_packed, at));
    Ok(laid.map(|it| Type { align: it.align.max(attributes.align), ..it }))
}

fn underlying(i: &mut Input) -> Parsed<Laid> {
    specifiers(i).map(|specifiers| specifiers.laid)
}

fn fitting((low, high): (i64, i64), is_packed: bool, at: &Token) -> Laid {
    // `1 << 31` is negative in C and positive here.
    if low < 0 && high >> 31 == 1 {
        return Err(at.error("may have 4 bytes or 8. Give it a type, as in `enum E : int`"));
    }
    let fits = |size: &u32| match 1i64 << (8 * size) {
        span if low < 0 => -span / 2 <= low && high < span / 2,
        span => high < span,
    };
    let sizes: &[u32] = if is_packed { &[1, 2, 4] } else { &[4] };
    Ok(Type::scalar(sizes.iter().copied().find(fits).unwrap_or(8)))
}
