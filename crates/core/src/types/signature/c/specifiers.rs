//! The start of a declaration: the type that its declarators build on.

use alloc::{format, string::String, vec::Vec};

use super::attributes::Attributes;
use super::declarator::MACRO;
use super::scopes::{Entity, Named};
use super::{names, tagged};
use crate::model::abi::ValueKind;
use crate::model::ty::{Scalar, Shape};
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::{
    Input, Parsed, ahead, eat, expected, nested, next, peek, since, spell,
};
use crate::types::signature::types::{GLOBAL, Laid, Target, Type};
use crate::types::signature::{Error, Side, builtin};

const KEYWORDS: &str = "void char short int long signed unsigned float double __int128 _Complex";
const TAGS: &str = "struct class union enum";

pub struct Specifiers<'a> {
    pub named: Named,
    pub spelling: String,
    pub attributes: Attributes,
    pub is_typedef: bool,
    pub is_static: bool,
    pub defines_record: bool,
    pub is_anonymous_record: bool,
    pub undefined_tag: Option<&'a str>,
}

pub fn starts_type(i: &Input) -> bool {
    let token = peek(i);
    token.is_among(KEYWORDS)
        || token.is_among(TAGS)
        || builtin::c(token.text, i.state.target).is_some()
        || matches!(i.state.c.scopes.find(None, token.text, false), Some((Entity::Type(_), _)))
}

pub fn specifiers<'a>(i: &mut Input<'a>) -> Parsed<Specifiers<'a>> {
    let mut it = Specifiers {
        named: Err(expected(i, "a type")).into(),
        spelling: String::new(),
        attributes: Attributes::default(),
        is_typedef: false,
        is_static: false,
        defines_record: false,
        is_anonymous_record: false,
        undefined_tag: None,
    };
    let (mut keywords, mut is_pipe) = (Vec::new(), false);
    loop {
        it.attributes.read(i)?;
        let (token, start) = (peek(i), i.input);
        let has_name = !it.spelling.is_empty();
        match token.text {
            "typedef" => it.is_typedef = eat(i, "typedef"),
            "static" => it.is_static = eat(i, "static"),
            "pipe" if !has_name && keywords.is_empty() && ahead(i, 2).kind == Kind::Word => {
                is_pipe = eat(i, "pipe")
            }
            _ if token.is_among(KEYWORDS) || token.is_among(TAGS) => {
                if it.defines_record {
                    return Err(expected(i, "`;` after the struct"));
                } else if token.is_among(KEYWORDS) {
                    keywords.push(next(i));
                } else if has_name {
                    return Err(Error::new(format!("`{}` {MACRO}", it.spelling), token.span()));
                } else {
                    nested(i, |i| tagged::specifier(i, &mut it))?;
                }
            }
            _ if !has_name
                && keywords.is_empty()
                && (token.kind == Kind::Word || token.text == "::") =>
            {
                it.named = names::named_type(i)?;
                it.spelling = spell(since(i, start));
            }
            _ => break,
        }
    }
    if it.spelling.is_empty() {
        let first = keywords.first().ok_or_else(|| expected(i, "a type"))?;
        (it.named.laid, it.spelling) = (basic(&keywords, first, i.state.target), spell(&keywords));
    } else if let (Some(first), Ok(_)) = (keywords.first(), &it.named.laid) {
        return Err(first.error("is a second type. Is a comma or a `;` missing before it?"));
    }
    if is_pipe {
        it.named.laid = Ok(Type { kind: ValueKind::Pipe, ..Type::pointer(GLOBAL) });
    }
    it.named.laid = it.attributes.vectorise(it.named.laid, &peek(i));
    Ok(it)
}

fn basic(keywords: &[Token], first: &Token, target: Target) -> Laid {
    let count = |word| keywords.iter().filter(|token| token.text == word).count();
    if count("void") > 0 {
        return Err(first.error("has no size. Is a `*` missing?"));
    }
    let kinds: usize = ["char", "int", "float", "double", "__int128"].map(count).iter().sum();
    if kinds > 1 || count("long") > 2 {
        let last = keywords.last().unwrap_or(first);
        return Err(last.error("is a second type. Is a comma or a `;` missing before it?"));
    }
    let is_opencl = target.is_opencl_device();
    let real = match count("long") {
        1 if count("double") > 0 && (target.side == Side::Host || is_opencl) => Type::scalar(16),
        _ if count("double") > 0 => Type::scalar(8),
        2 if is_opencl => Type::integer(16, target),
        1.. => Type::scalar(8),
        _ if count("__int128") > 0 => Type::integer(16, target),
        _ if count("char") > 0 => Type::scalar(1),
        _ if count("short") > 0 => Type::scalar(2),
        _ => Type::scalar(4),
    };
    let real = real.read_as(if count("float") + count("double") > 0 {
        Scalar::Float
    } else if count("unsigned") > 0 {
        Scalar::Unsigned
    } else {
        Scalar::Signed
    });
    Ok(if count("_Complex") > 0 {
        Type::block(2 * real.size, real.align).meaning(Shape::Array(real.meaning, 2))
    } else {
        real
    })
}
