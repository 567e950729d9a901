//! The start of a declaration: the type that its declarators build on.

use alloc::{format, string::String, vec::Vec};

use super::attributes::Attributes;
use super::declarator::MACRO;
use super::{TEMPLATE, tagged};
use crate::abi::ValueKind;
use crate::signature::lexer::{Kind, Token};
use crate::signature::parser::{
    Input, Parsed, ahead, eat, expected, nested, next, peek, since, skip, spell, word,
};
use crate::signature::types::{GLOBAL, Laid, Target, Type};
use crate::signature::{Error, Side, builtin};

const KEYWORDS: &str = "void char short int long signed unsigned float double __int128 _Complex";
const TAGS: &str = "struct class union enum";

pub struct Specifiers<'a> {
    pub laid: Laid,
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
    token.is_among(KEYWORDS) || token.is_among(TAGS) || lookup(i, token.text, true).is_some()
}

pub fn specifiers<'a>(i: &mut Input<'a>) -> Parsed<Specifiers<'a>> {
    let mut it = Specifiers {
        laid: Err(expected(i, "a type")),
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
                it.laid = named(i)?;
                it.spelling = spell(since(i, start));
            }
            _ => break,
        }
    }
    if it.spelling.is_empty() {
        let first = keywords.first().ok_or_else(|| expected(i, "a type"))?;
        (it.laid, it.spelling) = (basic(&keywords, first, i.state.target), spell(&keywords));
    } else if let (Some(first), Ok(_)) = (keywords.first(), &it.laid) {
        return Err(first.error("is a second type. Is a comma or a `;` missing before it?"));
    }
    if is_pipe {
        it.laid = Ok(Type { kind: ValueKind::Pipe, ..Type::pointer(GLOBAL) });
    }
    it.laid = it.attributes.vectorise(it.laid, &peek(i));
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
    Ok(if count("_Complex") > 0 { Type::block(2 * real.size, real.align) } else { real })
}

/// A name, with any namespaces and template arguments.
fn named(i: &mut Input) -> Parsed<Laid> {
    eat(i, "::");
    let (mut name, mut may_be_builtin, mut template) = (word(i)?, true, None);
    loop {
        if peek(i).text == "<" {
            template = Some(name);
            skip(i);
        }
        if !eat(i, "::") {
            break;
        }
        may_be_builtin = name.text == "std";
        name = word(i)?;
    }
    Ok(match template {
        Some(template) => Err(template.error(TEMPLATE)),
        None => lookup(i, name.text, may_be_builtin).unwrap_or_else(|| Err(unknown(&name))),
    })
}

fn lookup(i: &Input, name: &str, may_be_builtin: bool) -> Option<Laid> {
    let scope = &i.state;
    let tag = scope.aliases.get(name).unwrap_or(&name);
    let defined = scope.types.get(name).or_else(|| scope.tags.get(tag)).cloned();
    defined.or_else(|| builtin::c(name, scope.target).filter(|_| may_be_builtin).map(Ok))
}

pub fn unknown(token: &Token) -> Error {
    let name = token.short();
    let message = format!(
        "unknown type `{name}`. Define it first, as in `struct {name} {{ int a; float b; }};` \
         or `typedef int {name};`"
    );
    Error::new(message, token.span())
}
