//! Every shipped kernel survives a link and saved JSON, and can be packed.

use std::collections::HashSet;

use kernarg_core::input::{Examined, Object};
use kernarg_core::link::{Link, Side};
use kernarg_core::{Selection, json, launch};

use crate::corpus::each_file;
use crate::support::run;

#[test]
#[ignore = "needs KERNARG_CORPUS"]
fn every_corpus_layout_survives_a_link_within_its_budget_and_saved_json() {
    let (mut seen, mut most_args) = (HashSet::new(), 0);
    each_file(|name, path, _| {
        let sides = sides(&std::fs::read(path).unwrap());
        if !sides.is_empty() {
            check_saved(name, path, &sides);
        }
        for side in sides {
            most_args = most_args.max(side.kernel.layout.args.len());
            if seen.insert((side.kernel.name.clone(), side.kernel.layout.clone())) {
                assert_eq!(launch::check_fields(&side.kernel.layout), Ok(()), "{name}");
                check_link(name, side);
            }
        }
    });
    assert!(most_args >= 158, "the corpus lacks its largest kernel");
}

fn sides(file: &[u8]) -> Vec<Side> {
    let of_object = |Object { kernels, info, .. }: Object<Examined>| {
        kernels.into_iter().map(move |kernel| Side::new(kernel.into(), info.target.clone()))
    };
    harness::read::objects(file, &Selection::default()).into_iter().flat_map(of_object).collect()
}

fn check_link(file: &str, side: Side) {
    let (name, args) = (side.kernel.name.clone(), side.kernel.layout.explicit_args().count());
    let link = Link::new(side);
    let fragment = link.fragment().unwrap();
    assert_eq!(Link::parse(&fragment), Ok(link), "{file}: {name}");
    let budget = if args <= 30 && name.len() <= 200 { 600 } else { 2000 };
    let length = fragment.len() - "k1.".len();
    assert!(length <= budget, "{file}: {name} takes {length} characters");
}

fn check_saved(file: &str, path: &str, sides: &[Side]) {
    let shown = run(&["show", path, "--format", "json"]).ok().stdout;
    let objects = json::read(shown.as_bytes()).unwrap();
    let saved = objects.iter().flat_map(|object| {
        object.kernels.iter().map(|kernel| (&object.info.target, &kernel.name, &kernel.layout))
    });
    let read = sides.iter().map(|side| (&side.target, &side.kernel.name, &side.kernel.layout));
    assert!(saved.eq(read), "{file}");
}
