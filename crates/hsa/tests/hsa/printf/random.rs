//! Seeded calls to printf, as source code and as the words that a device would send.

use std::{fs, path::Path, process::Command};

use fastrand::Rng;

/// Which formats a path can carry.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    C,
    /// AMD's runtime loses its place after a string with a width or a precision.
    WhereHipIsRight,
    /// No `*`, fewer lengths and conversions, and the compiler narrows a constant to a float.
    OpenCl,
}

#[derive(Debug)]
enum Argument {
    Int(u32),
    Long(u64),
    Double(f64),
    Pointer(u64),
    Text(Vec<u8>),
}

#[derive(Debug)]
pub struct Call {
    format: Vec<u8>,
    arguments: Vec<Argument>,
}

/// Ends each call's output. No random text or character has it.
pub const END: &[u8] = b"<end>\n";

pub fn calls(seed: u64, count: usize, dialect: Dialect) -> Vec<Call> {
    let rng = &mut Rng::with_seed(seed);
    let call = |_| {
        let mut call = Call { format: text(rng), arguments: Vec::new() };
        for _ in 0..rng.usize(..6) {
            call.add_conversion(rng, dialect);
            call.format.extend(text(rng));
            call.format.extend(pick(rng, &["", "", "", "%% "]).bytes());
        }
        call.format.extend(END);
        call
    };
    (0..count).map(call).collect()
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn text(rng: &mut Rng) -> Vec<u8> {
    let most = pick(rng, &[4, 9, 70]);
    (0..rng.usize(..=most)).map(|_| pick(rng, b"abds019 :,.*\t\n\x07\xc3\xa9\xff")).collect()
}

fn integer(rng: &mut Rng) -> u64 {
    let bit = 1 << pick(rng, &[0, 7, 8, 15, 16, 31, 32, 63]);
    let any = rng.u64(..) >> rng.u32(..64);
    pick(rng, &[0, bit, bit - 1, any, any.wrapping_neg()])
}

fn double(rng: &mut Rng) -> f64 {
    let edges = [0.0, 0.5, 2.5, 999_999.5, 1e-5, 5e-324, f64::MAX, f64::INFINITY, f64::NAN];
    let choices = [pick(rng, &edges), f64::from_bits(rng.u64(..)), rng.f64() * 1e3];
    pick(rng, &choices).copysign(pick(rng, &[1.0, -1.0]))
}

impl Call {
    fn add_conversion(&mut self, rng: &mut Rng, dialect: Dialect) {
        let is_opencl = dialect == Dialect::OpenCl;
        let conversion = pick(rng, if is_opencl { b"diouxXcsssaeEfgG" } else { ALL_CONVERSIONS });
        self.format.push(b'%');
        if conversion != b's' || dialect != Dialect::WhereHipIsRight {
            self.format.extend((0..rng.usize(..4)).map(|_| pick(rng, b"-+ #0")));
            self.add_count(rng, "", is_opencl);
            self.add_count(rng, ".", is_opencl);
        }
        let argument = match conversion {
            b's' => Argument::Text(text(rng)),
            b'c' => Argument::Int(pick(rng, &[0x41, 0x7e, 0xff, 0x142, 0])),
            b'p' => Argument::Pointer(integer(rng)),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => self.add_length(rng, is_opencl),
            _ if is_opencl => Argument::Double((double(rng) as f32).into()),
            _ => Argument::Double(double(rng)),
        };
        self.arguments.push(argument);
        self.format.push(conversion);
    }

    fn add_count(&mut self, rng: &mut Rng, prefix: &str, is_opencl: bool) {
        let written = match rng.u8(..6) {
            0 | 1 => format!("{prefix}{}", rng.u8(..25)),
            2 if !is_opencl => {
                self.arguments.push(Argument::Int(rng.i32(-20..90) as u32));
                format!("{prefix}*")
            }
            3 => prefix.into(),
            _ => String::new(),
        };
        self.format.extend(written.bytes());
    }

    fn add_length(&mut self, rng: &mut Rng, is_opencl: bool) -> Argument {
        let lengths = ["", "hh", "h", "l", "ll", "j", "z", "t"];
        let length = pick(rng, if is_opencl { &lengths[..4] } else { &lengths });
        self.format.extend(length.bytes());
        match length {
            "" | "hh" | "h" => Argument::Int(integer(rng) as u32),
            _ => Argument::Long(integer(rng)),
        }
    }

    /// The hostcall message.
    pub fn words(&self) -> Vec<u64> {
        let arguments = self.arguments.iter().flat_map(|argument| match *argument {
            Argument::Int(value) => vec![value.into()],
            Argument::Long(value) | Argument::Pointer(value) => vec![value],
            Argument::Double(value) => vec![value.to_bits()],
            Argument::Text(ref text) => inline(text),
        });
        [0].into_iter().chain(inline(&self.format)).chain(arguments).collect()
    }

    fn statement(&self) -> String {
        let literal = |text: &[u8]| {
            format!("\"{}\"", text.iter().map(|byte| format!("\\{byte:o}")).collect::<String>())
        };
        let arguments = self.arguments.iter().map(|argument| match argument {
            Argument::Int(value) => format!(", (int){value}u"),
            Argument::Long(value) => format!(", {value}ul"),
            Argument::Double(value) => format!(", ((Bits){{{}ul}}).value", value.to_bits()),
            Argument::Pointer(value) => format!(", (void *){value}ul"),
            Argument::Text(text) => format!(", {}", literal(text)),
        });
        format!("printf({}{});\n", literal(&self.format), arguments.collect::<String>())
    }
}

const ALL_CONVERSIONS: &[u8] = b"diouxXcsspaAeEfFgG";

/// A string with its NUL, padded to whole words.
pub fn inline(text: &[u8]) -> Vec<u64> {
    let mut bytes = text.to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(8), 0);
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

/// Writes a function that makes the calls, in the language of `name`, and gives its path.
pub fn write_source(folder: &Path, name: &str, calls: &[Call]) -> String {
    let head = match name.rsplit_once('.').unwrap().1 {
        "c" => "int printf(const char *, ...);\nint main(void)",
        "cl" => "kernel void calls(void)",
        _ => {
            "extern \"C\" __attribute__((device)) int printf(const char *, ...);\n\
             extern \"C\" __attribute__((global)) void calls()"
        }
    };
    let bits = "typedef union { unsigned long bits; double value; } Bits;";
    let body: String = calls.iter().map(Call::statement).collect();
    fs::write(folder.join(name), format!("{bits}\n{head} {{\n{body}}}\n")).unwrap();
    folder.join(name).to_str().unwrap().into()
}

/// What a C program that makes the calls prints.
pub fn printed_by_c(calls: &[Call]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let source = write_source(folder.path(), "calls.c", calls);
    let program = testbed::host_program(&source, &["-w", "-fno-builtin"]);
    Command::new(program).env_remove("LD_PRELOAD").output().unwrap().stdout
}

/// Compares call by call, so that a failure names its format.
#[track_caller]
pub fn assert_same(calls: &[Call], actual: &[u8], expected: &[u8]) {
    let split = |bytes: &[u8]| -> Vec<String> {
        let text = bytes.escape_ascii().to_string();
        text.split_inclusive(&END.escape_ascii().to_string()).map(Into::into).collect()
    };
    let (actual, expected) = (split(actual), split(expected));
    for ((call, actual), expected) in calls.iter().zip(&actual).zip(&expected) {
        assert_eq!(actual, expected, "{} {:?}", call.format.escape_ascii(), call.arguments);
    }
    assert_eq!((actual.len(), expected.len()), (calls.len(), calls.len()));
}
