//! Input that nests deeply, or refers to itself.

use harness::build::{self, Elf, Member};
use kernarg_core::limits;

use super::{capped, list, names};
use crate::support::{fixture, module};

const DEEP: usize = 1_000_000;

fn archive(member: &[u8]) -> Vec<u8> {
    [format!("!<arch>\n{:<48}{:<10}`\n", "a/", member.len()).as_bytes(), member].concat()
}

#[test]
fn containers_nest_up_to_the_limit() {
    type Wrap = fn(&[u8]) -> Vec<u8>;
    let wrappers: [Wrap; 3] =
        [archive, |inner| build::bundle(inner, 1), |inner| build::zip(&[Member::new("a", inner)])];
    for wrap in wrappers {
        let nested = |depth| (0..depth).fold(fixture("before.co"), |inner, _| wrap(&inner));
        assert!(list(nested(8)).ok().stdout.contains(" k"));
        names(list(nested(9)), limits::CONTAINER_NESTING);
    }
}

#[test]
fn deep_messagepack_takes_no_stack() {
    let mut metadata = build::metadata(1);
    metadata[0] += 1;
    metadata.extend([b"\xa1x", &b"\x91".repeat(DEEP)[..], b"\0"].concat());
    let file = Elf::with_metadata(&metadata).finish();
    assert!(list(&file).ok().stdout.ends_with(" k\n"));
    names(capped(file, &["show", "FILE", "--format", "metadata"]), limits::METADATA_NESTING);
}

#[test]
fn deep_yaml_is_refused() {
    for opening in ["[", "{a: ", "- ", "? "] {
        let text = module("gfx942", &format!("  - {}\n", opening.repeat(DEEP)));
        names(list(text), limits::METADATA_NESTING);
    }
    let pasted = format!(".kernarg_segment_size: {}x\n", "[ ".repeat(DEEP));
    names(list(pasted), limits::METADATA_NESTING);
}

#[test]
fn yaml_never_stands_for_more_than_it_spells() {
    let level = |n| format!("  - &a{} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    let laughs = format!("  - &a0 [x]\n{}", (0..30).map(level).collect::<String>());
    list(module("gfx942", &laughs)).refuses(&["line 6", "aliases"]);

    let (prefix, uses) = ("x".repeat(DEEP), "- !e!a b\n".repeat(DEEP / 2));
    let tagged = format!("%TAG !e! tag:{prefix}\n---\n{uses}");
    names(list(format!(".amdgpu_metadata\n{tagged}.end_amdgpu_metadata\n")), limits::YAML_TAG);
}

#[test]
fn deep_declarations_and_json_are_refused() {
    let shapes = [
        ["", "struct {", "int a;", "} a;", ""],
        ["struct S { int a[", "(", "1", ")", "]; };"],
        ["struct S { int a[", "sizeof(int[", "1", "])", "]; };"],
        ["void k(int a", "(int b", "", ")", ");"],
        ["fn k(a: ", "[", "u8", "; 1]", ") {}"],
        ["define amdgpu_kernel void @k(", "[1 x ", "i8", "]", " %a) {}"],
    ];
    for [start, opening, middle, closing, end] in shapes {
        let text = [start, &opening.repeat(20_000), middle, &closing.repeat(20_000), end].concat();
        names(capped(text, &["plan", "@FILE"]), limits::SIGNATURE_NESTING);
    }
    list(format!("{{\"schema\": 1, \"code_objects\": [{{\"x\": {}", "[".repeat(DEEP)))
        .refuses(&["JSON"]);
}
