//! Python's values as a launch's arguments. One that does not fit is refused, never cut.

use kernarg::launch::{Array, Buffer, Contents};
use kernarg_core::abi::ValueKind;
use kernarg_core::arguments::{Arguments, Slot, Slots, scalar_bytes};
use kernarg_core::launch::{Error, Value};
use kernarg_core::text::integer::unsigned;
use kernarg_core::ty::{Scalar, Shape};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

/// As `_values.py` makes them. Integers are decimal text, since they have any size.
pub enum Given {
    Integer(String),
    /// With its size, if its type states one.
    Float(f64, Option<u32>),
    Address(String),
    Bytes(Vec<u8>),
    Array(Place),
    Items(Vec<Given>),
    Members(Vec<(String, Given)>),
}

/// Where a NumPy array lies among a launch's buffers.
#[derive(FromPyObject)]
pub struct Place {
    buffer: usize,
    offset: usize,
    /// NumPy's name for its elements.
    dtype: String,
}

impl FromPyObject<'_, '_> for Given {
    type Error = PyErr;

    fn extract(pair: Borrowed<PyAny>) -> PyResult<Self> {
        let (kind, content): (String, Bound<PyAny>) = pair.extract()?;
        match &*kind {
            "integer" => content.extract().map(Self::Integer),
            "float" => content.extract().map(|(number, size)| Self::Float(number, size)),
            "address" => content.extract().map(Self::Address),
            "bytes" => content.extract().map(Self::Bytes),
            "array" => content.extract().map(Self::Array),
            "items" => content.extract().map(Self::Items),
            "members" => content.extract().map(Self::Members),
            _ => Err(PyTypeError::new_err(format!("{kind} is no kind of value"))),
        }
    }
}

/// One value for each explicit argument, and the buffers that some of them point into.
pub fn bind(
    slots: &Slots,
    by_place: &[Given],
    by_name: &[(String, Given)],
) -> Result<(Vec<Value>, Vec<Buffer>), String> {
    let (expected, given) = (slots.wholes().len(), by_place.len());
    if given > expected || given < expected && by_name.is_empty() {
        return Err(Error::ArgumentCount { expected, given }.to_string());
    }
    let mut binder = Binder { slots, arguments: Arguments::new(slots), buffers: Vec::new() };
    for (slot, value) in slots.wholes().iter().zip(by_place) {
        binder.give(&slot.name, value)?;
    }
    for (name, value) in by_name {
        binder.give(name, value)?;
    }
    Ok((binder.arguments.values()?, binder.buffers))
}

struct Binder<'a> {
    slots: &'a Slots,
    arguments: Arguments<'a>,
    buffers: Vec<Buffer>,
}

impl Binder<'_> {
    /// `path` may be that of a nested struct, which is no slot itself.
    fn give(&mut self, path: &str, given: &Given) -> Result<(), String> {
        let about = |cause| format!("{path}: {cause}");
        match given {
            Given::Members(members) => {
                members.iter().try_for_each(|(name, it)| self.give(&format!("{path}.{name}"), it))
            }
            Given::Items(items) => {
                let parts = self.parts(path, items.len()).map_err(about)?;
                parts.iter().zip(items).try_for_each(|(part, item)| self.give(part, item))
            }
            _ => {
                let slot = self.slots.named(path).map_err(about)?;
                let value = self.value(&slot, given).map_err(about)?;
                self.arguments.set(&slot, value).map_err(about)
            }
        }
    }

    /// The paths of an array's elements, or else of a struct's members.
    fn parts(&self, path: &str, given: usize) -> Result<Vec<String>, String> {
        let slot = self.slots.named(path).ok();
        let parts: Vec<_> = match slot.as_ref().and_then(shape) {
            Some(&Shape::Array(_, count)) => (0..count).map(|at| format!("{path}[{at}]")).collect(),
            _ => {
                let start = format!("{path}.");
                let names = self.slots.leaves().map(|leaf| leaf.name.clone());
                names.filter(|name| name.starts_with(&start)).collect()
            }
        };
        match parts.len() {
            0 => Err("it is not known to be an array or a struct. Give one value, or bytes".into()),
            count if count != given => Err(format!("it takes {count} values, and got {given}")),
            _ => Ok(parts),
        }
    }

    fn value(&mut self, slot: &Slot, given: &Given) -> Result<Value, String> {
        match given {
            Given::Integer(text) if slot.kind == ValueKind::DynamicSharedPointer => {
                unsigned(text).map(Value::Lds)
            }
            Given::Integer(text) => integer(slot, text).map(Value::Bytes),
            &Given::Float(number, size) => float(slot, number, size).map(Value::Bytes),
            Given::Address(text) => check_address(slot).and(unsigned(text)).map(Value::Pointer),
            Given::Bytes(bytes) if slot.bits.is_none() => Ok(Value::Bytes(bytes.clone())),
            Given::Array(Place { buffer: place, offset, dtype }) => {
                check_address(slot)?;
                Array::of_dtype(dtype)?.check(slot)?;
                let contents = || Contents::Zeros(0, None);
                let unused = || Buffer { contents: contents(), output: None, pointers: Vec::new() };
                self.buffers.resize_with(self.buffers.len().max(place + 1), unused);
                self.buffers[*place].pointers.push((slot.clone(), *offset..usize::MAX));
                Ok(Value::Pointer(0))
            }
            _ => Err("it is a bit-field. Give an integer".into()),
        }
    }
}

/// `None` if its type is not known.
fn shape(slot: &Slot) -> Option<&Shape> {
    slot.of_type.as_ref().filter(|it| !it.is_opaque()).map(|it| it.shape())
}

fn check_address(slot: &Slot) -> Result<(), String> {
    let is_one =
        slot.bytes.len() == 8 && slot.bits.is_none() && slot.admit(Scalar::Unsigned).is_ok();
    is_one.then_some(()).ok_or_else(|| "it is no pointer".into())
}

fn integer(slot: &Slot, text: &str) -> Result<Vec<u8>, String> {
    match (shape(slot), slot.bytes.len() as u32) {
        (_, size) if slot.is_pointer() => scalar_bytes(text, Scalar::Unsigned, size),
        (None, size @ (1 | 2 | 4 | 8)) => scalar_bytes(text, Scalar::Integer, size),
        (None, size) => Err(untyped(size)),
        _ => number(slot, text),
    }
}

fn float(slot: &Slot, value: f64, own_size: Option<u32>) -> Result<Vec<u8>, String> {
    let size = slot.bytes.len() as u32;
    // The shortest text that reads back as this double can lie across a tie between two floats.
    let text = if size == 8 { format!("{value:e}") } else { format!("{value:.120e}") };
    match (shape(slot), own_size) {
        _ if slot.is_pointer() => Err("it is a pointer, not a floating-point number".into()),
        (Some(Shape::Scalar(scalar)), _) if scalar.is_integer() => {
            Err(format!("it is an integer, and {value:?} is a floating-point number"))
        }
        (Some(_), _) => number(slot, &text),
        (None, Some(own)) if own != size => {
            Err(format!("it has size {size} and no known type, and its value has size {own}"))
        }
        (None, None) if size == 2 => Err(
            "its type is not known, and may be either 16-bit float. Give a numpy.float16, or bytes"
                .into(),
        ),
        (None, _) if matches!(size, 2 | 4 | 8) => scalar_bytes(&text, Scalar::Float, size),
        (None, _) => Err(untyped(size)),
    }
}

fn number(slot: &Slot, text: &str) -> Result<Vec<u8>, String> {
    match shape(slot) {
        Some(&Shape::Array(_, count)) if count != 1 => {
            Err(format!("it takes {count} values, and got 1"))
        }
        _ => slot.number(text),
    }
}

fn untyped(size: u32) -> String {
    format!("it has size {size} and no known type. Give its bytes, or name its members with host=")
}
