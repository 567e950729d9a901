//! A buffer's element type and shape, and NumPy's files, which state them.

use std::path::Path;

use kernarg_core::Type;
use kernarg_core::arguments::Slot;
use kernarg_core::text::integer::unsigned;
use kernarg_core::ty::{Scalar, Shape};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

/// A scalar, and its size.
pub type Lane = (Scalar, u32);

#[derive(Clone)]
pub struct Array {
    dtype: DType,
    /// What the numbers are, unless an element is a record or plain bytes.
    pub lane: Option<Lane>,
    pub shape: Vec<u64>,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

pub fn is_npy(path: &Path) -> bool {
    has_extension(path, "npy")
}

/// The scalar that a type holds, if it holds one kind alone, as a vector does.
pub fn lane_of(of_type: &Type) -> Option<Lane> {
    match of_type.shape() {
        &Shape::Scalar(scalar) => Some((scalar, of_type.size())),
        Shape::Array(element, _) => lane_of(element),
        _ => {
            let fields = of_type.fields()?.iter().filter(|it| it.of_type.fields() != Some(&[]));
            let mut lanes = fields.map(|it| lane_of(&it.of_type).filter(|_| it.bits.is_none()));
            let first = lanes.next()??;
            lanes.all(|lane| lane == Some(first)).then_some(first)
        }
    }
}

/// Signs aside. NumPy has no bfloat16 and no 8-bit float, so those come as unsigned integers.
pub fn are_alike(one: Lane, other: Lane) -> bool {
    let stored = |(scalar, size): Lane| match scalar {
        Scalar::Float => (scalar, size),
        Scalar::Signed | Scalar::Bool => (Scalar::Integer, size),
        _ => (Scalar::Unsigned, size),
    };
    stored(one) == stored(other)
        || (one.0.representation(), one.1) == (other.0.representation(), other.1)
}

/// The type and shape that a file states, and its data.
pub fn unpack(path: &Path, mut bytes: Vec<u8>) -> Result<(Option<Array>, Vec<u8>), String> {
    if has_extension(path, "npz") {
        return Err("it is an archive of arrays. Save the one array with numpy.save".into());
    }
    if !is_npy(path) {
        return match bytes.starts_with(b"\x93NUMPY") {
            true => Err(
                "it starts as NumPy's files do, and that header is no data. End its name in .npy"
                    .into(),
            ),
            false => Ok((None, bytes)),
        };
    }
    let mut data = &bytes[..];
    let header = NpyHeader::from_reader(&mut data)
        .map_err(|error| format!("it is no NumPy file: {error}. Raw bytes take another name"))?;
    if header.uses_pickled_array() {
        return Err("it holds Python objects. Save an array of numbers".into());
    }
    if header.order() == Order::Fortran
        && header.shape().iter().filter(|&&extent| extent > 1).count() > 1
    {
        return Err("it is in Fortran's order, and the kernel may want either. Save numpy.ascontiguousarray(a) for rows, or a.T for columns".into());
    }
    let array = Array::new(header.dtype(), header.shape().into());
    let (size, found) = (array.size()?, data.len());
    if size != found {
        return Err(format!(
            "its header states {size} bytes of data, and it has {found}. Save it again"
        ));
    }
    bytes.drain(..bytes.len() - size);
    array.into_little_endian(&mut bytes).map(|array| (Some(array), bytes))
}

impl Array {
    fn new(dtype: DType, shape: Vec<u64>) -> Self {
        let lane = match &dtype {
            DType::Plain(plain) => {
                let size = plain.size_field() as u32;
                match plain.type_char() {
                    TypeChar::Bool => Some((Scalar::Bool, size)),
                    TypeChar::Int => Some((Scalar::Signed, size)),
                    TypeChar::Uint => Some((Scalar::Unsigned, size)),
                    TypeChar::Float => Some((Scalar::Float, size)),
                    TypeChar::Complex => Some((Scalar::Float, size / 2)),
                    _ => None,
                }
            }
            _ => None,
        };
        Self { dtype, lane, shape }
    }

    fn of_lane(lane @ (scalar, size): Lane, shape: Vec<u64>) -> Option<Self> {
        let letter = match scalar {
            Scalar::Bool => 'b',
            Scalar::Signed | Scalar::Integer => 'i',
            Scalar::Float => 'f',
            _ => 'u',
        };
        let order = if size == 1 { '|' } else { '<' };
        Some(Self {
            dtype: DType::Plain(format!("{order}{letter}{size}").parse().ok()?),
            lane: Some(lane),
            shape,
        })
    }

    /// Elements of the type that NumPy spells as `dtype`, such as `<f4`.
    pub fn of_dtype(dtype: &str) -> Result<Self, String> {
        let plain =
            dtype.parse().map_err(|error| format!("its elements are no numbers: {error}"))?;
        Ok(Self::new(DType::Plain(plain), Vec::new()))
    }

    /// `f32[4,8]`.
    pub fn parse(text: &str) -> Result<Self, String> {
        const FORM: &str = "write a type and a shape, as in f32[4,8]";
        let (word, shape) =
            text.trim().strip_suffix(']').and_then(|it| it.split_once('[')).ok_or(FORM)?;
        let shape = shape.split(',').map(unsigned).collect::<Result<_, _>>()?;
        let lane = super::argument::scalar(&word.trim().to_ascii_lowercase());
        Ok(lane.and_then(|lane| Self::of_lane(lane, shape)).ok_or(FORM)?)
    }

    /// So many bytes of what `pointer` points to, in a row.
    pub fn behind(pointer: &Slot, size: usize) -> Option<Self> {
        let lane =
            lane_of(pointer.pointee()?).filter(|lane| size.is_multiple_of(lane.1 as usize))?;
        Self::of_lane(lane, vec![size as u64 / u64::from(lane.1)])
    }

    /// In bytes.
    pub fn size(&self) -> Result<usize, String> {
        let times = |size: usize, &extent: &u64| size.checked_mul(extent.try_into().ok()?);
        let size =
            self.dtype.num_bytes().and_then(|element| self.shape.iter().try_fold(element, times));
        size.ok_or_else(|| "its shape is too large".into())
    }

    fn into_little_endian(self, bytes: &mut [u8]) -> Result<Self, String> {
        match (&self.dtype, self.lane) {
            (DType::Plain(plain), Some((_, size))) if plain.endianness() == Endianness::Big => {
                bytes.chunks_mut(size as usize).for_each(<[u8]>::reverse);
                let little = plain.to_string().replace('>', "<").parse();
                little
                    .map(|it| Self { dtype: DType::Plain(it), ..self })
                    .map_err(|error| error.to_string())
            }
            _ if self.dtype.descr().contains("'>") => {
                Err("its elements are big-endian. Save them as little-endian".into())
            }
            _ => Ok(self),
        }
    }

    pub fn element(&self) -> String {
        self.lane.map_or_else(
            || self.dtype.descr(),
            |(scalar, size)| Type::scalar(size, scalar).to_string(),
        )
    }

    /// Refuses elements that `pointer` would read as something else.
    pub fn check(&self, pointer: &Slot) -> Result<(), String> {
        let Some(pointee) = pointer.pointee().filter(|it| !it.is_opaque()) else { return Ok(()) };
        let fits = match (self.lane, lane_of(pointee)) {
            (Some(own), Some(wanted)) => are_alike(own, wanted),
            (Some(own), None) => {
                own == (Scalar::Unsigned, 1)
                    || pointee.fields().is_none() && own.1 == pointee.size()
            }
            (None, _) => self.dtype.num_bytes() == Some(pointee.size() as usize),
        };
        let wanted = lane_of(pointee).map_or_else(
            || format!("a {pointee} of {} bytes", pointee.size()),
            |(scalar, size)| Type::scalar(size, scalar).to_string(),
        );
        fits.then_some(()).ok_or_else(|| {
            format!(
                "the elements are {}, and it points to {wanted}. Convert them, or give raw bytes",
                self.element()
            )
        })
    }

    /// NumPy's file of `data`.
    pub fn file(&self, data: &[u8]) -> std::io::Result<Vec<u8>> {
        let header = WriteOptions::new_header_only().dtype(self.dtype.clone()).shape(&self.shape);
        let mut file = header.writer(Vec::new()).write_header_only()?;
        file.extend_from_slice(data);
        Ok(file)
    }
}
