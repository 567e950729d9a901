//! The controls that choose what is compared.

use kernarg_render::plain::{fit_middle, safe};
use yew::prelude::*;

use super::kernel_chooser::KernelChooser;
use crate::state::{Action, CompareAction, Comparing, Pane, State};
use crate::view::controls::{Menu, Picker};
use crate::view::icon::{self, icon};
use crate::view::view_as::view_as;

pub const LETTERS: [&str; 2] = ["A", "B"];

/// For the top bar.
pub fn files(state: &State, comparing: Comparing, act: &Callback<Action>) -> Html {
    let act = act.reform(Action::Compare);
    let files: Vec<_> = state.files.iter().filter(|file| file.has_kernels()).collect();
    let picker = |side: usize| {
        let ids: Vec<_> = files.iter().map(|file| file.id).collect();
        let chosen = ids.iter().position(|&id| id == comparing.panes[side].file)?;
        let options: Vec<_> =
            files.iter().map(|file| (file.id.to_string(), file.name.clone())).collect();
        let on_choose = act.reform(move |index: usize| CompareAction::File(side, ids[index]));
        Some(html! {
            <Picker class={["file-a", "file-b"][side]} name={format!("File {}", LETTERS[side])}
                lead={html!(LETTERS[side])} shown={fit_middle(&files[chosen].name, 26)} {options}
                {chosen} {on_choose} />
        })
    };
    html! {
        <>
            { picker(0) }
            <button type="button" class="plain square swap" aria-label="Swap A and B"
                title="Swap A and B" onclick={act.reform(|_| CompareAction::Swap)}>
                { icon(icon::SWAP) }
            </button>
            { picker(1) }
        </>
    }
}

/// The kernel, target and version of one pane.
pub fn of_pane(state: &State, side: usize, pane: Pane, act: &Callback<CompareAction>) -> Html {
    let Some(file) = state.file(pane.file) else { return Html::default() };
    let (catalog, letter) = (file.catalog.borrow(), LETTERS[side]);
    let subject = pane.kernel.map(|kernel| catalog.subject(kernel));
    let name = pane.kernel.map_or("Choose a kernel".into(), |kernel| catalog.short_name(kernel));
    let face = html! { <span class="choice">{ &name }</span> };

    let target = pane.kernel.map(|kernel| catalog.target_of(kernel));
    let targets = catalog.targets.iter().enumerate().filter(|(_, (_, kernels))| **kernels > 0);
    let (places, names): (Vec<_>, Vec<_>) =
        targets.map(|(place, (name, _))| (place, safe(name).into_owned())).unzip();
    let chosen = places.iter().position(|&place| Some(place) == target);
    let on_choose = act.reform(move |index: usize| CompareAction::Target(side, places[index]));
    let options: Vec<_> = names.iter().map(|name| (name.clone(), name.clone())).collect();
    html! {
        <>
            <Menu class="kernel-chooser" name={format!("Kernel {letter}: {name}")} {face}>
                <KernelChooser file={file.clone()} {target}
                    on_choose={act.reform(move |kernel| CompareAction::Kernel(side, kernel))} />
            </Menu>
            if let Some((chosen, subject)) = chosen.zip(subject) {
                <Picker class="target" name={format!("Target {letter}")}
                    shown={names[chosen].clone()} {options} {chosen} {on_choose} />
                { view_as(&state.subject_in(pane).unwrap_or(subject).layout, pane.projection,
                    &act.reform(move |abi| CompareAction::Project(side, abi))) }
            }
        </>
    }
}
