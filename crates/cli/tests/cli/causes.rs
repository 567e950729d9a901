//! A file with no layout in it is called what it is.

use crate::support::{fixture, fixtures, folder_of, pipe, run, shell};

fn output_of(tool: &str, args: &[&str]) -> Vec<u8> {
    let output = testbed::tool(tool).args(args).current_dir(fixtures()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn a_split_debug_file_is_named_and_fails_no_gate() {
    for name in ["padded.co", "host.so"] {
        let debug = output_of("llvm-objcopy", &["--only-keep-debug", name, "-"]);
        pipe(&["check", "-"], &debug).refuses(&["split debug file"]);
        let folder = folder_of(&[("k.co", &fixture("before.co")), ("k.debug", &debug)]);
        shell(&folder, "kernarg check . && kernarg diff . k.co --strict").ok();
    }
}

#[test]
fn split_dwarf_is_named() {
    let folder = folder_of(&[("k.c", b"int f(int x) { return x; }")]);
    for target in ["--target=amdgcn-amd-amdhsa", "--target=x86_64-linux-gnu"] {
        let flags = [target, "-nogpulib", "-g", "-gsplit-dwarf", "-c", "k.c"];
        assert!(
            testbed::tool("clang").args(flags).current_dir(&folder).status().unwrap().success()
        );
        shell(&folder, "kernarg list k.dwo").refuses(&["split debug file"]);
    }
}

#[test]
fn disassembly_is_named() {
    let listing = String::from_utf8(output_of("llvm-objdump", &["-d", "before.co"])).unwrap();
    let instructions = &listing[listing.find("\ts_").unwrap()..];
    for text in [&listing, instructions] {
        pipe(&["list", "-"], text).refuses(&["disassembly", "llvm-readelf --notes"]);
    }
}

#[test]
fn assembly_that_needs_another_file_names_it() {
    let texts = [
        ".set UNROLL, 4\n.include \"body.inc\"\n",
        "#include \"body.inc\"\nk:\n  s_endpgm\n",
        ".amdgpu_metadata\namdhsa.kernels:\n.include \"body.inc\"\n.end_amdgpu_metadata\n",
    ];
    for text in texts {
        pipe(&["list", "-"], text).refuses(&["includes body.inc", "Assemble"]);
    }
    pipe(&["list", "-"], "#include \"body.h\"\nint main() {}\n").refuses(&["no AMDGPU code found"]);
}

#[test]
fn assembly_with_only_the_old_descriptor_is_named() {
    let whole = String::from_utf8(fixture("mixed-v2.s")).unwrap();
    let (code, _) = whole.split_once(".amd_amdgpu_hsa_metadata").unwrap();
    pipe(&["list", "-"], code).refuses(&["amd_kernel_code_t"]);
}

#[test]
fn a_git_lfs_pointer_is_named() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n";
    let folder = folder_of(&[("k.co", pointer)]);
    let path = folder.path().join("k.co");
    run(&["list", path.to_str().unwrap()]).refuses(&["Git LFS", "git lfs pull"]);
}
