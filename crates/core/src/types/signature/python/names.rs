//! The numbers and types that a file gives names to. A name with two meanings has none.

use super::scalar;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::number::Number;
use crate::types::signature::parser::{Input, Tokens, inside, items, until};
use crate::types::signature::types::{Laid, Type};

const UNCLEAR: &str = "is worked out when the program runs, or is set more than once";
/// What may stand between a name and the `=` that sets it.
const BEFORE_EQUALS: &str = ": + - * / % & | ^ < >";

/// For `name = …`, which is a type, a number, or neither.
pub fn bind<'a>(i: &mut Input<'a>, name: &Token<'a>, laid: Option<Type>, value: Option<Number>) {
    let is_other =
        |old: &Laid| old.as_ref().ok().map(|it| &it.meaning) != laid.as_ref().map(|it| &it.meaning);
    let laid = laid.clone().filter(|_| !i.state.types.get(name.text).is_some_and(is_other));
    let value = value.filter(|value| {
        i.state.constants.get(name.text).is_none_or(|old| old.as_ref() == Ok(value))
    });
    i.state.types.insert(name.text, laid.ok_or_else(|| name.error(UNCLEAR)));
    i.state.constants.insert(name.text, value.ok_or_else(|| name.error(UNCLEAR)));
}

/// Follows each other way in which a statement sets names.
pub fn notice<'a>(i: &mut Input<'a>, statement: Tokens<'a>) {
    let set = match statement {
        [Token { text: "from" | "import", .. }, ..] => {
            for [old, _, new] in statement.array_windows().filter(|[_, it, _]| it.text == "as") {
                bind(i, new, scalar(old.text), None);
            }
            return;
        }
        [Token { text: "def", .. }, _, rest @ ..] => {
            let parameters = items(inside(rest));
            return parameters.iter().filter_map(|it| it.first()).for_each(|name| forget(i, name));
        }
        [Token { text: "for", .. }, rest @ ..] => until(rest, "in"),
        [_, sign, ..]
            if (sign.text == "," || sign.is_among(BEFORE_EQUALS))
                && until(statement, "=").len() < statement.len() =>
        {
            until(until(statement, "="), BEFORE_EQUALS)
        }
        _ => return,
    };
    set.iter().filter(|it| it.kind == Kind::Word).for_each(|name| forget(i, name));
}

fn forget<'a>(i: &mut Input<'a>, name: &Token<'a>) {
    if i.state.constants.contains_key(name.text) {
        bind(i, name, None, None);
    }
}
