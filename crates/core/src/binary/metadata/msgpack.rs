//! A cursor over MessagePack that borrows strings, and builds a tree only when asked to.

use alloc::{borrow::Cow, format};

use bstr::ByteSlice;
use rmp::Marker;

use super::tree::Node;
use crate::model::{Cause, Problem, limits};
use crate::text::integer::c_literal;

const FIXMAP: u8 = Marker::FixMap(0).to_u8();
const FIXARRAY: u8 = Marker::FixArray(0).to_u8();
const FIXSTR: u8 = Marker::FixStr(0).to_u8();
const NIL: u8 = Marker::Null.to_u8();

#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    position: usize,
    /// Where `bytes` starts in the file.
    base: u64,
}

enum Token<'a> {
    Boolean(bool),
    Number(u64),
    Text(&'a [u8]),
    Array(u64),
    Map(u64),
    Nil,
    Other,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], base: u64) -> Self {
        Self { bytes, position: 0, base }
    }

    pub fn offset(&self) -> u64 {
        self.base + self.position as u64
    }

    /// All that is still to be read.
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    /// Steps over `value`, which is the bytes of one whole value, if that comes next.
    pub fn skip_if(&mut self, value: &[u8]) -> bool {
        let is_next = self.rest().starts_with(value);
        self.position += if is_next { value.len() } else { 0 };
        is_next
    }

    #[cold]
    fn unexpected(&self, position: usize, wanted: &str) -> Problem {
        Cause::malformed(format!("the metadata should have {wanted} here"))
            .at(self.base + position as u64)
    }

    fn take(&mut self, len: u64) -> Result<&'a [u8], Problem> {
        let taken =
            usize::try_from(len).ok().and_then(|len| self.bytes[self.position..].get(..len));
        let taken = taken.ok_or_else(|| {
            Cause::malformed("the metadata ends in the middle of a value").at(self.offset())
        })?;
        self.position += taken.len();
        Ok(taken)
    }

    fn big_endian(&mut self, size: u64) -> Result<u64, Problem> {
        Ok(self.take(size)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    fn sized(&mut self, size_of_len: u64) -> Result<&'a [u8], Problem> {
        let len = self.big_endian(size_of_len)?;
        self.take(len)
    }

    fn signed(&mut self, size: u64) -> Result<Token<'a>, Problem> {
        let value = self.big_endian(size)?;
        Ok(if value >> (8 * size - 1) == 0 { Token::Number(value) } else { Token::Other })
    }

    fn other(&mut self, size: u64) -> Result<Token<'a>, Problem> {
        self.take(size).map(|_| Token::Other)
    }

    fn extension(&mut self, size_of_len: u64) -> Result<Token<'a>, Problem> {
        let len = self.big_endian(size_of_len)?;
        self.other(len + 1)
    }

    /// Nearly every token is a short string, a small number or a small map.
    #[inline(always)]
    fn token(&mut self) -> Result<Token<'a>, Problem> {
        let (token, size) = match self.bytes[self.position..] {
            [marker @ FIXSTR..NIL, ref rest @ ..] if usize::from(marker - FIXSTR) <= rest.len() => {
                let length = usize::from(marker - FIXSTR);
                (Token::Text(&rest[..length]), 1 + length)
            }
            [number @ ..FIXMAP, ..] => (Token::Number(number.into()), 1),
            [marker @ FIXMAP..FIXARRAY, ..] => (Token::Map((marker - FIXMAP).into()), 1),
            _ => return self.any_token(),
        };
        self.position += size;
        Ok(token)
    }

    #[inline(never)]
    fn any_token(&mut self) -> Result<Token<'a>, Problem> {
        Ok(match Marker::from_u8(self.take(1)?[0]) {
            Marker::FixStr(len) => Token::Text(self.take(len.into())?),
            Marker::Str8 | Marker::Bin8 => Token::Text(self.sized(1)?),
            Marker::Str16 | Marker::Bin16 => Token::Text(self.sized(2)?),
            Marker::Str32 | Marker::Bin32 => Token::Text(self.sized(4)?),
            Marker::FixPos(value) => Token::Number(value.into()),
            Marker::U8 => Token::Number(self.big_endian(1)?),
            Marker::U16 => Token::Number(self.big_endian(2)?),
            Marker::U32 => Token::Number(self.big_endian(4)?),
            Marker::U64 => Token::Number(self.big_endian(8)?),
            Marker::I8 => self.signed(1)?,
            Marker::I16 => self.signed(2)?,
            Marker::I32 => self.signed(4)?,
            Marker::I64 => self.signed(8)?,
            Marker::FixArray(len) => Token::Array(len.into()),
            Marker::Array16 => Token::Array(self.big_endian(2)?),
            Marker::Array32 => Token::Array(self.big_endian(4)?),
            Marker::FixMap(len) => Token::Map(len.into()),
            Marker::Map16 => Token::Map(self.big_endian(2)?),
            Marker::Map32 => Token::Map(self.big_endian(4)?),
            Marker::Null => Token::Nil,
            Marker::True => Token::Boolean(true),
            Marker::False => Token::Boolean(false),
            Marker::FixNeg(_) => Token::Other,
            Marker::F32 => self.other(4)?,
            Marker::F64 => self.other(8)?,
            Marker::FixExt1 => self.other(2)?,
            Marker::FixExt2 => self.other(3)?,
            Marker::FixExt4 => self.other(5)?,
            Marker::FixExt8 => self.other(9)?,
            Marker::FixExt16 => self.other(17)?,
            Marker::Ext8 => self.extension(1)?,
            Marker::Ext16 => self.extension(2)?,
            Marker::Ext32 => self.extension(4)?,
            Marker::Reserved => {
                return Err(self.unexpected(self.position - 1, "a MessagePack value"));
            }
        })
    }

    /// Steps over one value, however deep, without recursion.
    pub fn skip(&mut self) -> Result<(), Problem> {
        let mut pending = 1u64;
        while pending > 0 {
            pending = (pending - 1).saturating_add(match self.token()? {
                Token::Array(len) => len,
                Token::Map(len) => 2 * len,
                _ => 0,
            });
        }
        Ok(())
    }

    /// The length of the map that comes next. Its keys and values follow in turn.
    pub fn open_map(&mut self) -> Option<u64> {
        if let Token::Map(length) = self.token().ok()? { Some(length) } else { None }
    }

    /// One value as a tree. `depth` is how many maps and lists it lies in.
    pub fn node(&mut self, depth: u64) -> Result<Node, Problem> {
        let start = self.position;
        limits::METADATA_NESTING.check(depth).map_err(|cause| cause.at(self.offset()))?;
        Ok(match self.token()? {
            Token::Nil => Node::Nil,
            Token::Boolean(flag) => Node::Boolean(flag),
            Token::Number(number) => Node::Integer(number.into()),
            Token::Array(len) => {
                Node::List((0..len).map(|_| self.node(depth + 1)).collect::<Result<_, _>>()?)
            }
            Token::Map(len) => {
                let pair = |_| Ok((self.node(depth + 1)?, self.node(depth + 1)?));
                Node::Map((0..len).map(pair).collect::<Result<_, _>>()?)
            }
            Token::Text(bytes) => match Marker::from_u8(self.bytes[start]) {
                Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => Node::Bytes(bytes.into()),
                _ => Node::Text(bytes.to_str_lossy().into()),
            },
            Token::Other => {
                let encoded = &self.bytes[start..self.position];
                let integer = rmp::decode::read_int(&mut { encoded })
                    .ok()
                    .map(|it: i64| Node::Integer(it.into()));
                let single = || rmp::decode::read_f32(&mut { encoded }).ok().map(f64::from);
                let float = || {
                    rmp::decode::read_f64(&mut { encoded }).ok().or_else(single).map(Node::Float)
                };
                integer.or_else(float).unwrap_or_else(|| Node::Bytes(encoded.into()))
            }
        })
    }

    /// Calls `entry` with each key, to read or skip its value.
    pub fn map(
        &mut self,
        mut entry: impl FnMut(&'a [u8], &mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let start = self.position;
        let Token::Map(len) = self.token()? else { return Err(self.unexpected(start, "a map")) };
        (0..len).try_for_each(|_| {
            let start = self.position;
            match self.token()? {
                Token::Text(key) => entry(key, self),
                Token::Number(_) => self.skip(),
                _ => Err(self.unexpected(start, "a key")),
            }
        })
    }

    /// How many items the list that comes next says it has.
    pub fn stated_length(&self) -> u64 {
        if let Ok(Token::Array(length)) = self.clone().token() { length } else { 0 }
    }

    /// Calls `item` once for each item, to read or skip it. A key with no value has no items.
    pub fn array(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let start = self.position;
        match self.token()? {
            Token::Array(len) => (0..len).try_for_each(|_| item(self)),
            Token::Nil => Ok(()),
            _ => Err(self.unexpected(start, "a list")),
        }
    }

    pub fn text(&mut self) -> Result<Cow<'a, str>, Problem> {
        self.bytes().map(ByteSlice::to_str_lossy)
    }

    /// A string as it is stored, which need not be UTF-8.
    #[inline]
    pub fn bytes(&mut self) -> Result<&'a [u8], Problem> {
        let start = self.position;
        match self.token()? {
            Token::Text(text) => {
                limits::NAME_LENGTH
                    .check(text.len() as u64)
                    .map_err(|cause| cause.at(self.base + start as u64))?;
                Ok(text)
            }
            Token::Nil => Ok(&[]),
            _ => Err(self.unexpected(start, "a string")),
        }
    }

    /// LLVM writes some flags as booleans and others as numbers. From YAML either is a string.
    pub fn flag(&mut self) -> Result<bool, Problem> {
        let start = self.position;
        let flag = match self.token()? {
            Token::Boolean(flag) => Some(flag),
            Token::Number(number) => Some(number != 0),
            Token::Text(text) => match &text.to_ascii_lowercase()[..] {
                b"true" | b"yes" | b"y" | b"on" | b"1" => Some(true),
                b"false" | b"no" | b"n" | b"off" | b"0" => Some(false),
                _ => None,
            },
            _ => None,
        };
        flag.ok_or_else(|| self.unexpected(start, "true or false"))
    }

    /// A size or offset. Too large a one saturates, to be refused by a limit.
    #[inline]
    pub fn number(&mut self) -> Result<u32, Problem> {
        Ok(u32::try_from(self.wide_number()?).unwrap_or(u32::MAX))
    }

    #[inline]
    pub fn wide_number(&mut self) -> Result<u64, Problem> {
        let start = self.position;
        let number = match self.token()? {
            Token::Number(number) => Some(number),
            Token::Text(text) => str::from_utf8(text).ok().and_then(c_literal),
            _ => None,
        };
        number.ok_or_else(|| self.unexpected(start, "a whole number"))
    }
}
