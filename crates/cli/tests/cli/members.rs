//! Members from debug info against the compiler's own offsets, and what is made of them.

use std::process::Command;

use kernarg_core::Selection;
use kernarg_core::input::Typed;

use crate::compilers::{LANGUAGES, build, device_code, output_of};
use crate::diff::{File, changes};
use crate::generated_structs::{Generated, leaves};
use crate::support::{kernel, module, pipe, run};

const STRUCTS: usize = 60;

#[test]
fn generated_structs_have_the_compilers_offsets_and_survive_saving_and_export() {
    for (seed, (prefix, dwarf)) in (0..).zip(
        testbed::clangs()
            .into_iter()
            .flat_map(|prefix| [(prefix, "-gdwarf-4"), (prefix, "-gdwarf-5")]),
    ) {
        let generated = Generated::new(seed, STRUCTS);
        let kernels: String = (0..STRUCTS)
            .map(|at| format!("extern \"C\" __global__ void k{at}(S{at} s) {{}}\n"))
            .collect();
        let code = device_code(prefix, &format!("{}{kernels}", generated.source), &[dwarf]);
        let saved = File::new(run(&["show", code.path(), "--format", "json"]).ok().stdout);
        let expected =
            generated.measured(Command::new(prefix.join("bin/clang")).arg("--driver-mode=gcc"));
        for file in [&code, &saved] {
            let input = kernarg_native::open(file.path()).unwrap();
            let found: Vec<_> = input
                .objects::<Typed>(&Selection::default())
                .flat_map(|object| object.unwrap().kernels)
                .collect();
            assert_eq!(found.len(), STRUCTS);
            for (kernel, expected) in found.iter().zip(&expected) {
                let arg = &kernel.layout.args[0];
                assert_eq!(
                    &(arg.size.into(), leaves(&arg.members)),
                    expected,
                    "{} of\n{}",
                    kernel.name,
                    generated.source
                );
            }
        }
        assert_eq!(changes(&[saved.path(), code.path(), "--strict"]), (0, vec![]));
        for language in LANGUAGES {
            assert_eq!(
                build(language, &run(&["show", saved.path(), "--format", language]).ok().stdout),
                Ok(())
            );
        }
    }
}

/// The bytes of an exported Python struct after `statements`, as `decode` shows them.
fn set_from_python(file: &str, statements: &str) -> String {
    let source = run(&["show", file, "--format", "python"]).ok().stdout;
    let program =
        File::new(format!("{source}args = KKernarg()\n{statements}\nprint(bytes(args).hex(' '))"));
    pipe(&["decode", file, "--dump", "-"], output_of(Command::new("python3").arg(program.path())))
        .ok()
        .stdout
}

#[track_caller]
fn assert_rows(table: &str, rows: &[[&str; 2]]) {
    for [name, value] in rows {
        assert!(
            table.lines().any(|line| line.contains(&format!("{name} ")) && line.ends_with(value)),
            "{name} in\n{table}"
        );
    }
}

#[test]
fn exported_members_can_be_set_by_name_and_decode_by_their_types() {
    let source = "typedef float real; struct Base { int rows; }; struct Tile { short x, y; };
struct Params : Base { real scale; Tile tiles[2]; unsigned mode : 3; int bias : 5; union { double d; long l; } u; };
extern \"C\" __global__ void k(char flag, Params p) {}";
    let code = device_code(testbed::rocm(), source, &[]);
    let table = set_from_python(
        code.path(),
        "args.p.rows = -7; args.p.scale = 2.5; args.p.tiles[1].y = 9; args.p.bits16 = 5 | 30 << 3; args.p.u.d = 0.25",
    );
    assert_rows(
        &table,
        &[
            [".rows", " -7"],
            [".scale", " 2.5"],
            [".tiles[1].y", " 9"],
            [".mode", " 5"],
            [".bias", " -2"],
            [".u.d", " 0.25"],
        ],
    );
}

#[test]
fn value_types_and_untyped_values_are_numbers() {
    let args = "{.name: num_tokens, .offset: 0, .size: 4, .value_kind: by_value, .value_type: i32},\
{.name: scale, .offset: 4, .size: 4, .value_kind: by_value, .value_type: f32},\
{.name: stride, .offset: 8, .size: 8, .value_kind: by_value}";
    let file = File::new(module("gfx942", &kernel("k", 16, args)));
    let table = set_from_python(
        file.path(),
        "args.num_tokens = -128; args.scale = 0.5; args.stride = 2**63",
    );
    assert_rows(&table, &[["num_tokens", " -128"], ["scale", " 0.5"]]);
    assert!(table.contains("9223372036854775808"), "{table}");
    let retyped = File::new(module("gfx942", &kernel("k", 16, &args.replace("f32", "u32"))));
    assert_eq!(
        changes(&[file.path(), retyped.path()]),
        (1, vec!["breaking: scale changed from f32 to u32".into()])
    );
}
