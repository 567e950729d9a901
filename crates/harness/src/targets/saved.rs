//! Links and saved JSON.

use kernarg_core::decode;
use kernarg_core::link::{Link, Side};
use kernarg_render::export::{self, Format};

use super::{Target, written};
use crate::{fixtures, invariants, read};

/// As text, an input is a link or saved JSON. It is also taken as the sections inside a link,
/// since no mutation gets past the checksum.
pub const LINK: Target =
    Target { run: |input| sections(input) | written::layout_file(input), seeds };

fn sections(input: &[u8]) -> bool {
    let Ok(link) = Link::from_sections(input) else { return false };
    for side in link.sides() {
        invariants::covers_each_byte_once(&side.kernel.layout);
        invariants::of_side(side, input);
    }
    if let Some(selected) = link.selected {
        let side = link.sides().nth(selected.side).unwrap();
        assert!(selected.part < side.kernel.layout.parts().len());
    }
    let written = link.sections().unwrap();
    assert_eq!(Link::from_sections(&written).unwrap().sections().unwrap(), written);
    true
}

fn seeds() -> Vec<Vec<u8>> {
    let frozen = String::from_utf8(fixtures::file("crates/cli/tests/frozen/k1-links.txt")).unwrap();
    let mut links: Vec<_> = frozen.lines().map(|line| Link::parse(line).unwrap()).collect();
    let kernels = fixtures::binaries().into_iter().flat_map(|file| read::kernels(&file).pop());
    links.extend(kernels.map(|kernel| Link::new(Side::new(kernel, Some("gfx942".into())))));
    let mut captured = Side::new(fixtures::KERNELS.last().unwrap().clone(), None);
    captured.capture = decode::read_raw(&[1; 40]).ok();
    links.push(Link::comparison(captured.clone(), captured));

    let mut seeds: Vec<_> = links.iter().map(|link| link.sections().unwrap()).collect();
    seeds.extend(frozen.lines().map(Vec::from));
    let saved = |link: &Link| export::of_kernel(Format::Json, &link.first, None).into_bytes();
    seeds.extend(links.iter().rev().step_by(6).map(saved));
    seeds
}
