//! `ctypes` structures with literal `_fields_`. The code is read, and never run.

mod names;

use alloc::{string::String, vec::Vec};

use core::ops::Range;

use hashbrown::HashMap;

use super::c::LAUNCHES;
use super::declared::{Content, Found, Launch, Role, Route};
use super::lexer::{Kind, Token};
use super::parser::{
    Input, Parsed, Tokens, ahead, eat, eat_kind, expect, inside, list, nested, next, peek, since,
    skip, spell, until, word,
};
use super::record::{DeclaredField, Record};
use super::types::{GLOBAL, Laid, Type};
use super::{Error, constant};

const NOT_LITERAL: &str = "is worked out when the program runs. Write it as a literal list";

/// A subclass of `Structure` or `Union`.
struct Class<'a> {
    name: Token<'a>,
    /// Its place among what was found.
    place: usize,
    record: Record,
    has_fields: bool,
    /// Of its first line, and of its body.
    indents: [u16; 2],
}

#[derive(Default)]
struct Reader<'a> {
    classes: HashMap<&'a str, Class<'a>>,
    /// The classes whose bodies are open, with their indents. Other classes have no name here.
    open: Vec<(Option<&'a str>, u16)>,
    /// The class of each variable that was made from one.
    instances: HashMap<&'a str, &'a str>,
    function: &'a str,
}

pub fn file<'a>(i: &mut Input<'a>) {
    let mut reader = Reader::default();
    while peek(i).kind != Kind::End {
        let start = i.input;
        skip(i);
        while !peek(i).starts_line {
            if !eat(i, "<") {
                skip(i);
            }
        }
        let after = i.input;
        let line = since(i, start);
        while reader.open.pop_if(|(_, indent)| *indent >= line[0].indent).is_some() {}
        for Range { start: from, end } in statements(line) {
            i.input = &start[from..];
            reader.statement(i, &line[from..end]);
            names::notice(i, &line[from..end]);
        }
        reader.notice(i, line);
        i.input = after;
    }
}

/// A line may have several: after a `;`, after the `:` of an `if`, and in `a = b = 1`.
fn statements(line: Tokens) -> Vec<Range<usize>> {
    let has_block = line[0].is_among("if elif else for while try except finally with");
    let (mut found, mut start) = (Vec::new(), 0);
    while start < line.len() {
        let stops = if start == 0 && has_block { ": ;" } else { ";" };
        let end = start + until(&line[start..], stops).len();
        found.extend((start < end).then_some(start..end));
        while let [_, first, _, second, next, ..] = &line[start..end]
            && [first.text, second.text] == ["="; 2]
            && next.text != "="
        {
            start += 2;
            found.push(start..end);
        }
        start = end + 1;
    }
    found
}

impl<'a> Reader<'a> {
    fn statement(&mut self, i: &mut Input<'a>, line: Tokens<'a>) {
        let texts: Vec<_> = line.iter().take(4).map(|token| token.text).collect();
        let own_class = self.open.last().and_then(|(name, _)| *name);
        match texts[..] {
            ["class", _, ..] => self.class(i, line),
            ["def", name, ..] => {
                self.function = name;
                self.open.push((None, line[0].indent));
                i.state.declared.has_statements = true;
            }
            ["_fields_" | "_pack_" | "_align_", ..] if let Some(class) = own_class => {
                self.attribute(i, class, &line[0])
            }
            [class, ".", "_fields_" | "_pack_" | "_align_", _] => {
                i.input = &i.input[2..];
                self.attribute(i, class, &line[0])
            }
            [name, "=", class, "(" | "."] if self.classes.contains_key(class) => {
                _ = self.instances.insert(name, class)
            }
            [_, "=", _, ..] => {
                let start = &i.input[2..];
                i.input = start;
                let laid =
                    self.any_type(i).and_then(|laid| laid).ok().filter(|_| peek(i).starts_line);
                i.input = start;
                let value = constant::conditional(i).ok().filter(|_| peek(i).starts_line);
                names::bind(i, &line[0], laid, value);
            }
            _ => {}
        }
    }

    fn class(&mut self, i: &mut Input<'a>, line: Tokens<'a>) {
        let name = line[1];
        let base = inside(&line[2..]).iter().find(|token| {
            token.is_among("Structure LittleEndianStructure Union")
                || self.classes.contains_key(token.text)
        });
        self.open.push((base.map(|_| name.text), line[0].indent));
        let Some(base) = base else { return };
        let mut record = Record { is_union: base.text == "Union", ..Record::default() };
        if let Some(parent) = self.classes.get(base.text) {
            record = Record {
                is_union: parent.record.is_union,
                pack: parent.record.pack,
                bases: parent
                    .has_fields
                    .then(|| self.laid(i, base.text))
                    .into_iter()
                    .flatten()
                    .collect(),
                ..record
            };
        }
        let laid = if record.bases.is_empty() {
            Err(name.error("has no literal `_fields_`"))
        } else {
            record.lay_out(i.state.target, &name)
        };
        let role = Role::Struct { is_part: record.bases.is_empty() };
        i.state
            .declared
            .found
            .push(Found { role, ..Found::record(name.short().into(), &name, laid) });
        let place = i.state.declared.found.len() - 1;
        let indents = [line[0].indent, ahead(i, line.len()).indent];
        self.classes.insert(name.text, Class { name, place, record, has_fields: false, indents });
    }

    /// The layout of a class that another one holds.
    fn laid(&self, i: &mut Input, name: &str) -> Option<Laid> {
        let found = &mut i.state.declared.found[self.classes.get(name)?.place];
        found.role = Role::Struct { is_part: true };
        let Content::Struct(laid) = &found.content else { return None };
        // ctypes never puts a field in the tail of a base class.
        Some(laid.clone().map(|it| Type { data_size: it.size, ..it }))
    }

    /// `first` starts the statement.
    fn attribute(&mut self, i: &mut Input<'a>, class: &'a str, first: &Token) {
        let key = next(i);
        let is_whole =
            |i: &Input| if peek(i).starts_line { Ok(()) } else { Err(key.error(NOT_LITERAL)) };
        if peek(i).text == ":" {
            super::parser::skip_to(i, "=");
        }
        let is_set = if eat(i, "=") { Ok(()) } else { Err(key.error(NOT_LITERAL)) };
        let fields =
            (key.text == "_fields_").then(|| is_set.clone().and_then(|()| self.fields(i, &key)));
        let number = fields.is_none().then(|| is_set.and_then(|()| constant::value(i)));
        let is_in_body = self.open.last().is_some_and(|(name, _)| *name == Some(class));
        let Some(class) = self.classes.get_mut(class) else { return };
        let read = match (fields, number) {
            (Some(_), _) if core::mem::replace(&mut class.has_fields, true) => {
                Err(key.error("is set more than once. Keep the one that applies"))
            }
            (Some(fields), _) => fields.map(|fields| class.record.entries = fields),
            // Once the class and its fields exist, ctypes has laid it out.
            (_, Some(_)) if class.has_fields && !is_in_body => return,
            _ if !first.starts_line || first.indent != class.indents[usize::from(is_in_body)] => {
                Err(key.error("may not be set when the program runs. Set it in the class's body"))
            }
            (_, number) => number.transpose().and_then(|number| {
                let number = number
                    .and_then(|it| u32::try_from(it).ok())
                    .filter(|it| it.count_ones() <= 1)
                    .ok_or_else(|| key.error("must be a power of two"))?;
                *if key.text == "_pack_" {
                    &mut class.record.pack
                } else {
                    &mut class.record.align
                } = number;
                Ok(())
            }),
        };
        if let Err(error) = read.and_then(|()| is_whole(i)) {
            class.record.bases = [Err(error)].into();
        }
        if class.has_fields {
            let found = &mut i.state.declared.found[class.place];
            found.content = Content::Struct(
                bit_fields_agree(&class.record, &key)
                    .and_then(|()| class.record.lay_out(i.state.target, &class.name)),
            );
            found.role = Role::Struct { is_part: false };
        }
    }

    fn fields(&self, i: &mut Input<'a>, key: &Token) -> Parsed<Vec<DeclaredField>> {
        let close = match next(i).text {
            "[" => "]",
            "(" => ")",
            _ => return Err(key.error(NOT_LITERAL)),
        };
        let mut fields = Vec::new();
        let read = list(i, close, &mut |i| {
            expect(i, "(")?;
            let name = eat_kind(i, Kind::Quoted).ok_or_else(|| key.error(NOT_LITERAL))?;
            expect(i, ",")?;
            let start = i.input;
            let laid = self.any_type(i)?;
            let type_name = spell(since(i, start)).replace("ctypes.", "");
            let bits =
                (eat(i, ",") && peek(i).text != ")").then(|| constant::value(i)).transpose()?;
            let room = laid.as_ref().map_or(64, |it| 8 * u64::from(it.size));
            let bits = bits
                .map(|bits| {
                    u64::try_from(bits)
                        .ok()
                        .filter(|&bits| bits <= room)
                        .ok_or_else(|| name.error("does not fit its type"))
                })
                .transpose()?;
            fields.push(DeclaredField {
                name: Some(name.short().trim_matches(['"', '\'', '“', '”']).into()),
                bits,
                ..DeclaredField::new(None, type_name, laid)
            });
            expect(i, ")")
        });
        read.map(|()| fields).map_err(|error| {
            Error::new(
                alloc::format!("`_fields_` must be a literal list of names and types: {error}"),
                error.span,
            )
        })
    }

    fn any_type(&self, i: &mut Input<'a>) -> Parsed<Laid> {
        nested(i, |i| {
            let mut laid = if eat(i, "(") {
                let inner = self.any_type(i)?;
                expect(i, ")").map(|()| inner)?
            } else {
                self.named_type(i)?
            };
            while peek(i).text == "*" {
                let sign = next(i);
                let length = constant::term(i)?;
                laid = laid.and_then(|element| element.array(length, &sign));
            }
            Ok(laid)
        })
    }

    fn named_type(&self, i: &mut Input<'a>) -> Parsed<Laid> {
        let mut name = word(i)?;
        while eat(i, ".") {
            name = word(i)?;
        }
        if name.is_among("POINTER CFUNCTYPE") && peek(i).text == "(" {
            let pointee = inside(i.input)
                .last()
                .and_then(|last| scalar(last.text))
                .map_or(crate::model::Type::opaque(0), |it| it.meaning);
            skip(i);
            return Ok(Ok(Type::pointer(GLOBAL).to(Some(pointee))));
        }
        let known = self
            .laid(i, name.text)
            .or_else(|| i.state.types.get(name.text).cloned())
            .or_else(|| scalar(name.text).map(Ok));
        Ok(known.unwrap_or_else(|| {
            Err(name.error("is no type of ctypes, and no class or alias in this file"))
        }))
    }

    /// Finds an instance that is given to a launch, or to `sizeof` and its kin.
    fn notice(&self, i: &mut Input<'a>, line: Tokens<'a>) {
        let mut send = |at: &Token, name: &str, route| {
            let class = self
                .classes
                .get(self.instances.get(name).unwrap_or(&name))
                .filter(|it| !it.name.mentions("dim3"))?;
            let launch = Launch {
                route,
                span: at.span(),
                kernels: Vec::new(),
                function: self.function.into(),
            };
            let content = i.state.declared.found[class.place].content.clone();
            i.state.declared.found.push(Found::new(
                class.name.short().into(),
                class.name.span(),
                Role::Sent(launch),
                content,
            ));
            Some(())
        };
        let launch = line
            .windows(2)
            .position(|two| two[0].mentions(LAUNCHES) && two[1].text == "(")
            .filter(|_| line[0].text != "def");
        if let Some(at) = launch {
            inside(&line[at + 1..])
                .iter()
                .for_each(|token| _ = send(&line[at], token.text, Route::Wrapper));
        }
        for four in line.windows(4).filter(|four| {
            four[0].is_among("sizeof byref addressof pointer")
                && self.instances.contains_key(four[2].text)
        }) {
            send(&four[0], four[2].text, Route::Call);
        }
        i.state.declared.has_statements |= launch.is_some();
    }
}

/// Versions of ctypes place bit-fields as C does only in the plainest case.
fn bit_fields_agree(record: &Record, at: &Token) -> Parsed<()> {
    let size = |field: &DeclaredField| field.laid.as_ref().ok().map(|it| it.size);
    let differs = |pair: &[DeclaredField]| {
        pair.iter().any(|it| it.bits.is_some()) && size(&pair[0]) != size(&pair[1])
    };
    let is_packed = record.pack > 0 && record.entries.iter().any(|field| field.bits.is_some());
    if is_packed || record.entries.windows(2).any(differs) {
        return Err(at.error("has bit-fields that versions of Python place differently. Write them as a whole integer"));
    }
    Ok(())
}

fn scalar(name: &str) -> Option<Type> {
    let name = name.strip_prefix("c_")?;
    if name.ends_with("_p") || name == "voidp" {
        return Some(Type::pointer(GLOBAL));
    }
    let in_c = match name {
        "byte" => "char".into(),
        "ubyte" => "uchar".into(),
        "wchar" => "int".into(),
        "longdouble" => return Some(Type::scalar(16)),
        _ if name.ends_with(|c: char| c.is_ascii_digit()) => [name, "_t"].concat(),
        _ => String::from(name),
    };
    let meaning = crate::model::Type::of_word(&in_c)?;
    Some(Type { meaning: meaning.clone(), ..Type::scalar(meaning.size()) })
}
