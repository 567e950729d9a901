//! `--expect`: a buffer after the launch, beside what it should hold.

use kernarg_core::arguments::Slot;
use kernarg_core::ty::Scalar;

use super::array::{Array, Lane, are_alike, lane_of};

const MOST_SHOWN: usize = 8;
const BYTE: Lane = (Scalar::Unsigned, 1);

#[derive(Clone, Copy, clap::Args)]
pub struct Tolerance {
    /// A number may be off by this share of the expected one, plus --atol
    #[arg(long, value_name = "X", default_value_t = 0.0, value_parser = margin, requires = "expect", allow_negative_numbers = true)]
    rtol: f64,

    /// A number may be off by this much, plus --rtol's share
    #[arg(long, value_name = "X", default_value_t = 0.0, value_parser = margin, requires = "expect", allow_negative_numbers = true)]
    atol: f64,
}

fn margin(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse::<f64>().ok();
    number.filter(|it| it.is_finite() && *it >= 0.0).ok_or("write a number from 0, such as 1e-5")
}

pub struct Expectation {
    name: String,
    file: String,
    bytes: Vec<u8>,
    lane: Lane,
    /// In lanes.
    shape: Vec<u64>,
    tolerance: Tolerance,
}

#[derive(Clone, Copy, PartialEq)]
enum Number {
    Integer(i128),
    Single(f32),
    Double(f64),
}

impl Number {
    fn read((scalar, size): Lane, bytes: &[u8]) -> Self {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let unused = 128 - 8 * size;
        match (scalar, size) {
            (Scalar::Float, 2) => Self::Single(half::f16::from_bits(bits as u16).into()),
            (Scalar::BrainFloat, _) => Self::Single(half::bf16::from_bits(bits as u16).into()),
            (Scalar::Float, 4) => Self::Single(f32::from_bits(bits as u32)),
            (Scalar::Float, 8) => Self::Double(f64::from_bits(bits as u64)),
            (Scalar::Signed | Scalar::Integer, _) => {
                Self::Integer((bits << unused) as i128 >> unused)
            }
            _ => Self::Integer(bits as i128),
        }
    }

    fn real(self) -> f64 {
        match self {
            Self::Integer(it) => it as f64,
            Self::Single(it) => it.into(),
            Self::Double(it) => it,
        }
    }

    /// 0 between two NaNs, and infinite from a NaN to a number.
    fn distance(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Integer(one), Self::Integer(other)) => one.abs_diff(other) as f64,
            _ if self == other || self.real().is_nan() && other.real().is_nan() => 0.0,
            _ => (self.real() - other.real()).abs().min(f64::INFINITY),
        }
    }

    fn spelled(self) -> String {
        match self {
            Self::Integer(it) => it.to_string(),
            Self::Single(it) => format!("{it:?}"),
            Self::Double(it) => format!("{it:?}"),
        }
    }
}

impl Expectation {
    /// `own` is the buffer's type and shape, and `stated` the file's.
    pub fn new(
        pointer: &Slot,
        own: Option<&Array>,
        file: String,
        (stated, bytes): (Option<Array>, Vec<u8>),
        tolerance: Tolerance,
    ) -> Result<Self, String> {
        if bytes.is_empty() {
            return Err("it has no data, so nothing would be compared".into());
        }
        if let Some(stated) = &stated {
            stated.check(pointer)?;
        }
        if let Some((own, stated)) = own.zip(stated.as_ref()) {
            if own.lane.zip(stated.lane).is_some_and(|(own, stated)| !are_alike(own, stated)) {
                return Err(format!(
                    "its elements are {}, and the buffer's are {}",
                    stated.element(),
                    own.element()
                ));
            }
            if own.shape != stated.shape && own.shape.len().min(stated.shape.len()) > 1 {
                return Err(format!(
                    "its shape is {:?}, and the buffer's is {:?}",
                    stated.shape, own.shape
                ));
            }
        }
        let arrays = [stated.as_ref(), own].into_iter().flatten();
        let lanes = Vec::from_iter(
            arrays.clone().filter_map(|it| it.lane).chain(pointer.pointee().and_then(lane_of)),
        );
        // Where NumPy lacks the type, the file has only its bits.
        let lane = lanes.iter().find(|lane| !lane.0.is_integer()).or(lanes.first()).copied();
        let is_readable = |&(scalar, size): &Lane| {
            (scalar.is_integer() || matches!(size, 2 | 4 | 8))
                && bytes.len().is_multiple_of(size as usize)
        };
        let lane = lane.filter(is_readable);
        if lane.is_none() && tolerance.rtol + tolerance.atol > 0.0 {
            return Err(
                "a tolerance needs numbers, and only bytes are known. Give a .npy file of numbers"
                    .into(),
            );
        }
        let lane = lane.unwrap_or(BYTE);
        let count = (bytes.len() / lane.1 as usize) as u64;
        let shape =
            arrays.map(|it| it.shape.clone()).find(|shape| shape.iter().product::<u64>() == count);
        Ok(Self {
            name: pointer.name.clone(),
            file,
            bytes,
            lane,
            shape: shape.unwrap_or(vec![count]),
            tolerance,
        })
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    fn index(&self, mut place: u64) -> String {
        let mut axes = Vec::new();
        for extent in self.shape.iter().rev() {
            axes.insert(0, (place % extent).to_string());
            place /= extent;
        }
        format!("{}[{}]", self.name, axes.join(","))
    }

    /// A sentence if `found` is as expected. Else one, and the first differences.
    pub fn compare(&self, found: &[u8]) -> Result<String, (String, Vec<String>)> {
        let (Self { name, file, lane, .. }, size) = (self, self.lane.1 as usize);
        let (mut lines, mut count, mut largest) = (Vec::new(), 0, 0f64);
        for (place, (found, wanted)) in found.chunks(size).zip(self.bytes.chunks(size)).enumerate()
        {
            let (found, wanted) = (Number::read(*lane, found), Number::read(*lane, wanted));
            let (distance, Tolerance { rtol, atol }) = (found.distance(wanted), self.tolerance);
            if distance == 0.0
                || distance.is_finite() && distance <= atol + rtol * wanted.real().abs()
            {
                continue;
            }
            count += 1;
            largest = largest.max(distance);
            if count <= MOST_SHOWN {
                lines.push(format!(
                    "{} is {}, not {}",
                    self.index(place as u64),
                    found.spelled(),
                    wanted.spelled()
                ));
            }
        }
        let total = kernarg_render::plain::count(
            self.bytes.len() / size,
            if *lane == BYTE { "byte" } else { "element" },
        );
        if count == 0 {
            return Ok(format!("{name} matches {file}, in {total}"));
        }
        let hint = if lane.0.is_integer() { "" } else { ". --rtol and --atol set a tolerance" };
        lines.push(format!("The largest difference is {:?}{hint}.", largest as f32));
        Err((format!("{name} differs from {file} in {count} of {total}"), lines))
    }
}
