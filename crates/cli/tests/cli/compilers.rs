//! Holds generated source against real compilers, with every warning an error.

use std::process::Command;

pub const LANGUAGES: [&str; 3] = ["c", "rust", "python"];

const HEADERS: &str = "-include stdio.h -include errno.h -include complex.h";
const C_FLAGS: &str = "-fsyntax-only -Wall -Wextra -Wpadded -pedantic -Werror";

/// Compiles or imports `source`, and gives the first complaint.
pub fn build(language: &str, source: &str) -> Result<(), String> {
    let commands = match language {
        "c" => vec![
            format!("cc -x c -std=c11 {C_FLAGS}"),
            format!("cc -x c++ -std=c++11 {C_FLAGS}"),
            // GNU dialects define more macros, and so do the headers that a launcher includes.
            format!("cc -x c -std=gnu2x {HEADERS} {C_FLAGS}"),
            format!("cc -x c++ -std=gnu++20 -include cmath {C_FLAGS}"),
        ],
        "rust" => vec!["rustc --edition 2024 --crate-type lib --emit metadata -D warnings".into()],
        _ => vec!["python3 -E -W error".into()],
    };
    let scratch = tempfile::tempdir().unwrap();
    std::fs::write(scratch.path().join("generated"), source).unwrap();
    for line in commands {
        let words: Vec<_> = line.split(' ').collect();
        let mut command = Command::new(words[0]);
        let output = command.args(&words[1..]).arg("generated").current_dir(&scratch).output();
        let output = output.unwrap_or_else(|error| panic!("cannot run {line}: {error}"));
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(format!("{line}: {}", complaint.chars().take(4000).collect::<String>()));
        }
    }
    Ok(())
}

/// HIP source as a gfx1100 code object with debug info, by the clang in `prefix`.
pub fn device_code(prefix: &std::path::Path, source: &str, flags: &[&str]) -> crate::diff::File {
    const HIP: &str = "-x hip --offload-arch=gfx1100 --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib -w -O2 -g -c";
    let source =
        crate::diff::File::new(format!("#define __global__ __attribute__((global))\n{source}"));
    let code = crate::diff::File::new("");
    output_of(Command::new(prefix.join("bin/clang")).args(HIP.split(' ')).args(flags).args([
        source.path(),
        "-o",
        code.path(),
    ]));
    code
}

#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
