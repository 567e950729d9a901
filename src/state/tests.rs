//! Random actions, after each of which all that is drawn from the view must agree with it.

use fastrand::Rng;
use kernarg_core::abi::Abi;
use kernarg_core::link::{Link, Side};
use kernarg_core::plan::{self, Implicit, Options};
use kernarg_core::signature::Lang;
use kernarg_core::{Kernel, decode};

use super::*;
use crate::worker::Batcher;
use crate::worker::protocol::{Object, Report};

const TARGETS: [&str; 3] = ["gfx90a", "gfx942", "gfx1100"];
const NAMES: [&str; 3] = ["scan", "scale", "sum"];
const PANELS: [Panel; 5] =
    [Panel::Fields, Panel::Launch, Panel::Host, Panel::Dump, Panel::Metadata];

fn kernel(name: &str) -> Kernel {
    plan::plan(
        &format!("void {name}(int a, float *b)"),
        Options::new(Lang::Hip, 5, Some(Implicit::Full)),
    )
    .unwrap()
    .kernel
}

fn open_library(state: &mut State, rng: &mut Rng) {
    let id = state.add_files([("lib.so".into(), 1)].into_iter())[0].id;
    let mut batcher = Batcher::default();
    for target in &TARGETS[rng.usize(..3)..] {
        batcher.add_object(Object {
            info: Side::new(kernel("k"), Some((*target).into())).info(),
            problem: None,
        });
        for mut kernel in NAMES[rng.usize(..3)..].iter().map(|name| kernel(name)) {
            let layout = std::mem::take(&mut kernel.layout).into();
            batcher.add_kernel(kernel, layout);
        }
        state.apply(Action::Report(id, Report::Batch(batcher.take_batch())));
    }
    state.apply(Action::Report(id, Report::Done(Ok(Vec::new()))));
}

/// Each dump is one byte that no other has. This holds whose it is.
#[derive(Default)]
struct Owners(Vec<(Option<FileId>, String)>);

impl Owners {
    fn next(&mut self, file: Option<FileId>, name: &str) -> u8 {
        self.0.push((file, name.into()));
        (self.0.len() - 1) as u8
    }
}

fn random_action(state: &State, rng: &mut Rng, owners: &mut Owners) -> Option<Action> {
    let file = rng.choice(&state.files).map(|file| file.id);
    let side = rng.usize(..2);
    let compared = state.view.comparing.and_then(|it| state.file(it.panes[side].file));
    let subject = state.subject().filter(|_| state.view.screen == Screen::Inspect);
    Some(match rng.u8(..20) {
        0 => Action::Close(file?),
        1 | 2 => Action::ShowFile(file?),
        3 => {
            Action::ChooseTarget(rng.choice(TARGETS).filter(|_| rng.u8(..4) > 0).map(String::from))
        }
        4 => Action::Filter(rng.choice(["", "sc", "sum", "absent"])?.into()),
        5 => Action::ShowKernel(rng.choice(state.listed.ids().collect::<Vec<_>>())?),
        6 => Action::StepKernel(rng.isize(-2..3)),
        7 => Action::SelectPart(Some(rng.usize(..subject?.layout.parts().len()))),
        8 => Action::Project(rng.choice([None, Some(Abi::V4)])?),
        9 => Action::ShowPanel(rng.choice(PANELS)?),
        10 | 11 => Action::Go(rng.choice([
            Screen::Start,
            Screen::Inspect,
            Screen::Inspect,
            Screen::Compare,
        ])?),
        12 | 13 => Action::Values(ValuesAction::Text(format!(
            "{:02x} 00 00 00",
            owners.next(state.view.file, &subject?.name.mangled)
        ))),
        14 | 15 => Action::Values(ValuesAction::ToggleInLink),
        16 => {
            let mut side = Side::new(kernel(rng.choice(NAMES)?), None);
            side.capture = rng
                .bool()
                .then(|| decode::read_raw(&[owners.next(None, &side.kernel.name)]).unwrap());
            Action::OpenLink(format!("#{}", Link::new(side).fragment().unwrap()))
        }
        17 => Action::Compare(CompareAction::Target(
            side,
            rng.usize(..compared?.catalog.borrow().targets.len()),
        )),
        18 => Action::Compare(CompareAction::File(side, file?)),
        _ => Action::Compare(CompareAction::Swap),
    })
}

fn assert_agrees(state: &State, owners: &Owners) {
    let mut names: Vec<_> = state.files.iter().map(|file| &file.name).collect();
    names.sort();
    assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "two files read the same");
    assert_eq!(state.listed.sections.len(), state.files.len());
    for id in state.listed.ids() {
        let file = state.file(id.file).unwrap();
        assert!(
            state
                .target_of(file)
                .is_none_or(|target| target == file.catalog.borrow().target_of(id.kernel))
        );
    }
    // As the address bar has it.
    let link =
        state.link().map(|link| Link::parse(&format!("#{}", link.fragment().unwrap())).unwrap());
    match state.view.screen {
        Screen::Start | Screen::Reference => assert_eq!(link, None),
        Screen::Compare => {
            let drawn = state
                .view
                .comparing
                .unwrap()
                .panes
                .map(|pane| state.subject_in(pane).unwrap().side());
            assert!(
                link.unwrap().sides().eq(&drawn),
                "a comparison holds other kernels, or values"
            );
        }
        Screen::Inspect => {
            let (link, subject, file) =
                (link.unwrap(), state.subject().unwrap(), state.file_in_view().unwrap());
            let in_bar = state
                .target_of(file)
                .map(|target| file.catalog.borrow().targets.keys()[target].clone());
            assert!(
                in_bar.is_none_or(|name| subject.target.as_ref().is_none_or(|own| *own == name))
            );
            assert_eq!(
                (&link.first.kernel, &link.first.target),
                (&subject.kernel(), &subject.target)
            );
            assert_eq!(link.selected.map(|selected| selected.part), state.view.of_file.part);
            assert!(state.title().starts_with(&subject.name.mangled));
            let reading = state.reading().map(Result::unwrap);
            assert_eq!(
                link.first.capture,
                reading.as_ref().filter(|_| state.links_values()).map(|it| it.capture.clone())
            );
            if let Some(reading) = reading {
                let (owner, name) = &owners.0[usize::from(reading.capture.get(0..1).unwrap()[0])];
                assert_eq!(*name, subject.name.mangled, "values are under another kernel's name");
                assert!(
                    owner.map_or(file.origin == Origin::Link, |owner| owner == file.id),
                    "values are in another file"
                );
            }
        }
    }
}

#[test]
fn the_bar_the_list_the_diagram_the_link_and_back_agree() {
    let mut with_values = 0;
    for seed in 0..40 {
        let (mut rng, mut state, mut owners) =
            (Rng::with_seed(seed), State::default(), Owners::default());
        let mut history = Vec::new();
        for _ in 0..250 {
            match rng.u8(..12) {
                0 if state.files.len() < 4 => open_library(&mut state, &mut rng),
                1 if let Some((view, link)) = rng.choice(&history).cloned() => {
                    if state.return_to(view) {
                        assert_eq!(state.link(), link, "Back shows another view, with seed {seed}");
                    }
                }
                _ => random_action(&state, &mut rng, &mut owners)
                    .into_iter()
                    .for_each(|action| state.apply(action)),
            }
            assert_agrees(&state, &owners);
            with_values +=
                usize::from(state.link().is_some_and(|link| link.first.capture.is_some()));
            history.push((state.view.clone(), state.link()));
        }
    }
    assert!(with_values > 100, "the actions seldom reach a link with values");
}
