//! Arguments by name, NumPy's files and `--expect`. Expected bytes come from the host's compiler,
//! and arrays from NumPy.

use std::fs;
use std::process::Command;

use testbed::{Device, compile};

use super::Bench;
use crate::support::{Run, finish};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/kernels/named.hip");
const HOST: &str = "struct Shape { int rows, strides[2]; };
struct Params { char flag; const float *in; Shape shape; unsigned mode : 3; int shift : 5;
  union { unsigned bits; float scale; }; float *out; };
void scale(Params p, double offset, bool negates);";
const NUMBERS: &str = "-k scale --grid 6 --group 6 --arg negates=true --arg p.shape.strides=0,1 \
    --arg p.scale=2 --arg offset=0.5 --arg p.shift=-3 --arg p.mode=5 --arg p.flag=65 --arg p.shape.rows=6";

impl Bench {
    fn named(flags: &[&str]) -> Self {
        let bench = Self::new(Device::emulated("gfx942"), SOURCE, 5);
        Self { code: compile(SOURCE, "gfx942", 5, flags), ..bench }
    }

    fn pack(&self, options: &str) -> Run {
        finish(
            self.kernarg("pack")
                .arg(&self.code)
                .args(["-o", "segment"])
                .args(options.split_whitespace()),
            &[],
        )
    }

    fn numpy(&self, script: &str) {
        let script =
            format!("import numpy as np\nx = np.arange(6, dtype='f4').reshape(2, 3)\n{script}");
        let output = Command::new("python3")
            .args(["-c", &script])
            .current_dir(&self.folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn members_have_the_bytes_that_a_compiler_gives_them() {
    let bench = Bench::named(&["-g"]);
    let program = format!(
        "#include <stdio.h>\n{HOST}\nstatic struct {{ Params p; double offset; bool negates; }} sent = \
         {{{{65, (float *)0x1000, {{6, {{0, 1}}}}, 5, -3, {{}}, nullptr}}, 0.5, true}};\n\
         int main() {{ sent.p.scale = 2; fwrite(&sent, 1, sizeof sent, stdout); }}"
    );
    fs::write(bench.path("sent.cpp"), program).unwrap();
    assert!(
        Command::new("cc")
            .args(["sent.cpp", "-o", "sent"])
            .current_dir(&bench.folder)
            .status()
            .unwrap()
            .success()
    );
    let sent = Command::new(bench.path("sent")).output().unwrap().stdout;

    let all = format!("{NUMBERS} --arg p.out=null --arg p.in=ptr:0x1000");
    let (plain, host) = (Bench::named(&[]), "--host @host.h");
    fs::write(plain.path("host.h"), HOST).unwrap();
    let whole = format!("hex:{}", hex::encode(&sent[..48]));
    let spoilt = whole.replacen("hex:41", "hex:ff", 1);
    for (bench, options) in [
        (&bench, all.clone()),
        (&bench, all.replace("strides=0,1", "strides[1]=u32:1 --arg p.shape.strides[0]=0")),
        (&bench, all.replace("p.scale=2", "p.bits=0x40000000")),
        (
            &bench,
            format!("-k scale --grid 1 --group 1 --arg p.flag=65 --arg {spoilt} --arg 0.5 --arg 1"),
        ),
        (&plain, format!("{all} {host}")),
        (
            &plain,
            format!(
                "-k scale --grid 1 --group 1 --arg arg2=u8:1 --arg arg0+0=u8:65 --arg arg1=f64:0.5 --arg arg0={spoilt}"
            ),
        ),
    ] {
        bench.pack(&options).ok();
        assert_eq!(fs::read(bench.path("segment")).unwrap()[..sent.len()], sent, "{options}");
    }
    plain.pack(&all).refuses(&["no argument or member has this name", "arg0+OFFSET"]);
    fs::write(plain.path("host.h"), HOST.replace("double", "float")).unwrap();
    plain.pack(&format!("{all} {host}")).refuses(&["does not agree"]);
}

#[test]
fn what_is_missing_or_would_be_misread_is_refused() {
    let bench = Bench::named(&["-g"]);
    let all = format!("{NUMBERS} --arg p.out=null --arg p.in=null");
    bench.pack("-k scale --grid 1 --group 1 --arg p.bits=1 --arg p.mode=1 --arg p.shape.strides[0]=1 --arg negates=0")
        .refuses(&["no value is given for p.flag, p.in, p.shape.rows, p.shape.strides+4, p.shift, p.out, offset\n"]);
    for (from, to, cause) in [
        ("scale=2", "scale=i32:2", "declared as f32"),
        ("rows=6", "rows=f32:6", "declared as i32"),
        ("rows=6", "rows=6.5", "whole number"),
        ("rows=6", "rows=2147483648", "out of range"),
        ("rows=6", "rows=i64:6", "has size 4, and its value has size 8"),
        ("offset=0.5", "offset=null", "not a pointer"),
        ("mode=5", "mode=8", "0 to 7"),
        ("shift=-3", "shift=i32:-17", "-16 to 15"),
        ("negates=true", "negates=2", "0 to 1"),
        ("strides=0,1", "strides=0", "takes 2 numbers"),
        ("strides=0,1", "strides[2]=0", "no element 2"),
        ("p.out=null", "p.out=4096", "is a pointer"),
        ("p.out=null", "p.out=out:4:y", "Write ptr:ADDRESS or null"),
        ("p.out=null", "p=7", "Give each of its members"),
        ("scale=2", "scale=2 --arg p.bits=1", "one alternative of a union"),
        ("offset=0.5", "offset=0.5 --arg arg1=1", "given twice"),
    ] {
        bench.pack(&all.replace(from, to)).refuses(&[cause, "p.shape.rows"]);
    }
    assert!(bench.files().is_empty());
}

#[test]
fn hand_written_pads_need_no_value() {
    use crate::support::{kernel, module, pipe};
    let arg = |name, offset| {
        format!("{{.name: {name}, .offset: {offset}, .size: 8, .value_kind: by_value}},")
    };
    let source = module(
        "gfx900",
        &kernel("k", 32, &[arg("a", 0), arg("pad", 8), arg("b", 16), arg("pad", 24)].concat()),
    );
    let host = "struct P { int x, y; }; struct Args { long a; P _p0; double b; P _p1; };";
    let pack = |last| {
        pipe(
            &[
                "pack",
                "-",
                "-o",
                "-",
                "--grid=1",
                "--group=1",
                "--host",
                host,
                "--host-type=Args",
                "--arg=b=2",
                last,
            ],
            &source,
        )
    };
    let segment = [65u64, 0, 2f64.to_bits(), 0].map(u64::to_le_bytes).concat();
    assert_eq!(pack("--arg=a=65").ok().stdout.as_bytes(), segment);
    pack("--arg=pad=u64:1").refuses(&["Write one of arg1, arg3"]);
}

/// Hand-written metadata calls floats `i32` too.
#[test]
fn a_value_type_that_every_value_has_is_not_believed() {
    use crate::support::{kernel, module, pipe};
    let arg = "{.name: alpha, .offset: 0, .size: 4, .value_kind: by_value, .value_type: i32}";
    let pack = |more: &[&str]| {
        pipe(
            &[&["pack", "-", "-o", "-", "--grid=1", "--group=1"], more].concat(),
            module("gfx900", &kernel("k", 4, arg)),
        )
    };
    pack(&["--arg=alpha=2"]).refuses(&["type is not known"]);
    for options in [&["--arg=alpha=f32:2"][..], &["--arg=alpha=2", "--host=void k(float alpha)"]] {
        assert_eq!(pack(options).ok().stdout.as_bytes(), 2f32.to_le_bytes());
    }
}

#[test]
fn arrays_go_in_and_out_as_numpy_saves_them() {
    let bench = Bench::named(&["-g"]);
    bench.numpy("np.save('x', x); np.save('big', x.astype('>f4')); x.tofile('x.bin'); np.save('half', x.astype('f2'))");
    for (input, output, shape) in [
        ("x.npy", "out:f32[3,2]:y.npy", "3, 2"),
        ("big.npy", "out:24:y.npy", "6"),
        ("x.bin", "inout:x.npy:y.npy", "2, 3"),
    ] {
        bench.run(&format!("{NUMBERS} --arg p.in=in:{input} --arg p.out={output}")).ok();
        bench.numpy(&format!("np.testing.assert_array_equal(np.load('y.npy'), (0.5 - 2 * x).reshape({shape}), strict=True)"));
    }
    bench
        .run("-k count --grid 6 --group 6 --arg halves=in:half.npy --arg out=out:i32[6] --save all")
        .ok();
    bench.numpy("np.testing.assert_array_equal(np.load('all/out.npy'), np.arange(6, dtype='i4'), strict=True)");
}

#[test]
fn an_array_that_would_be_misread_is_refused() {
    let bench = Bench::named(&["-g"]);
    bench.numpy(
        "import shutil\nnp.save('x', x); np.save('wide', x.astype('f8')); np.save('ints', x.astype('i4')); np.save('columns', x.T)
np.save('objects', x.astype(object)); np.savez('all', x); x.tofile('raw.npy'); shutil.copy('x.npy', 'x.bin')
open('cut.npy', 'wb').write(open('x.npy', 'rb').read()[:-1])",
    );
    for (file, cause) in [
        ("wide.npy", "the elements are f64, and it points to f32"),
        ("ints.npy", "the elements are i32"),
        ("columns.npy", "Fortran"),
        ("objects.npy", "Python objects"),
        ("all.npz", "archive"),
        ("raw.npy", "no NumPy file"),
        ("x.bin", "End its name in .npy"),
        ("cut.npy", "24 bytes of data, and it has 23"),
    ] {
        bench
            .run(&format!("{NUMBERS} --arg p.out=out:24:y --arg p.in=in:{file}"))
            .refuses(&[cause]);
    }
    bench
        .run(&format!("{NUMBERS} --arg p.out=out:i32[6]:y --arg p.in=null"))
        .refuses(&["points to f32"]);
    Bench::named(&[])
        .run("-k count --grid 1 --group 1 --arg out:4:y.npy --arg null")
        .refuses(&["not known"]);
}

#[test]
fn one_command_is_a_unit_test() {
    let bench = Bench::named(&["-g"]);
    bench.numpy(
        "y = 0.5 - 2 * x; np.save('x', x); np.save('y', y); y.tofile('y.bin'); np.save('tall', y.reshape(3, 2)); np.save('short', y[0])
y[1, 2] += 0.25; np.save('near', y); y[0, 1] = np.nan; np.save('nan', y); x[0, 1] = np.nan; np.save('x-nan', x)",
    );
    let run = |options: &str| {
        bench.run(&format!(
            "{NUMBERS} --arg p.in=in:x.npy --arg p.out=out:f32[2,3] --expect p.out={options}"
        ))
    };
    for options in ["y.npy", "y.bin", "near.npy --atol 0.25", "near.npy --rtol 0.03"] {
        assert!(run(options).ok().stderr.contains("p.out matches"), "{options}");
    }
    for (options, words) in [
        ("near.npy", "in 1 of 6 elements\n  p.out[1,2] is -9.5, not -9.25\n"),
        ("near.npy --atol 0.24", "largest difference is 0.25"),
        ("near.npy --rtol 0.027", "in 1 of 6"),
        ("nan.npy --atol 1e30", "p.out[0,1] is -1.5, not NaN"),
    ] {
        let run = run(options);
        assert!(run.code == 1 && run.stderr.contains(words), "{options}: {}", run.stderr);
    }
    let with_nan = format!(
        "{NUMBERS} --arg p.in=in:x-nan.npy --arg p.out=out:24:got.npy --expect p.out=nan.npy"
    );
    assert_eq!((bench.run(&with_nan).code, bench.path("got.npy").exists()), (1, true));
    bench.run(&format!("{with_nan} --atol 1")).ok();
    bench.run(&with_nan.replace("got.npy", "nan.npy")).refuses(&["--expect reads it"]);
    run("tall.npy").refuses(&["its shape is [3, 2]"]);
    run("short.npy").refuses(&["12 bytes of data, and the buffer has 24"]);
    run("y.npy --expect offset=y.npy").refuses(&["no buffer"]);
}
