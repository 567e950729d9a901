//! One conversion specification: `%[flags][width][.precision][vN][length]conversion`.

pub const FLAGS: &[u8; 5] = b"-+ #0";

/// Each length modifier, with the bytes of an integer that it takes. `hl` is OpenCL's.
const LENGTHS: [(&[u8], usize); 10] = [
    (b"hh", 1),
    (b"hl", 4),
    (b"h", 2),
    (b"ll", 8),
    (b"l", 8),
    (b"j", 8),
    (b"z", 8),
    (b"t", 8),
    (b"L", 8),
    (b"q", 8),
];
pub const INT_SIZE: usize = 4;

#[derive(Clone, Copy)]
pub enum Count {
    Given(usize),
    /// `*`
    FromArgument,
}

pub struct Spec<'a> {
    pub flags: &'a [u8],
    pub width: Count,
    pub precision: Option<Count>,
    /// The elements of an OpenCL vector, else 1.
    pub lanes: usize,
    pub integer_size: usize,
    /// 0 if the format ends first.
    pub conversion: u8,
}

pub enum Piece<'a> {
    Text(&'a [u8]),
    /// A specification, and how it was written.
    Spec(Spec<'a>, &'a [u8]),
}

pub fn pieces(mut format: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    core::iter::from_fn(move || {
        let start = format;
        if *format.first()? != b'%' {
            return Some(Piece::Text(take_while(&mut format, |byte| byte != b'%')));
        }
        format = &format[1..];
        let spec = parse(&mut format);
        Some(Piece::Spec(spec, &start[..start.len() - format.len()]))
    })
}

fn parse<'a>(rest: &mut &'a [u8]) -> Spec<'a> {
    // POSIX's `'` groups digits, which in the C locale changes nothing.
    let flags = take_while(rest, |byte| FLAGS.contains(&byte) || byte == b'\'');
    let width = count(rest);
    let precision = skip(rest, b".").then(|| count(rest));
    let lanes = if skip(rest, b"v") { decimal(rest) } else { 1 };
    let length = LENGTHS.iter().find(|(letters, _)| skip(rest, letters));
    let integer_size = length.map_or(INT_SIZE, |&(_, size)| size);
    let conversion = rest.split_off_first().copied().unwrap_or(0);
    Spec { flags, width, precision, lanes, integer_size, conversion }
}

fn count(rest: &mut &[u8]) -> Count {
    if skip(rest, b"*") { Count::FromArgument } else { Count::Given(decimal(rest)) }
}

fn decimal(rest: &mut &[u8]) -> usize {
    let digits = take_while(rest, |byte| byte.is_ascii_digit()).iter();
    digits.fold(0, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()))
}

fn skip(rest: &mut &[u8], prefix: &[u8]) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take_while<'a>(rest: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, after) = rest.split_at(rest.iter().take_while(|&&byte| wanted(byte)).count());
    *rest = after;
    taken
}
