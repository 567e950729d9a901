use kernarg_render::plain::{count, fit_middle, safe};
use yew::prelude::*;

use super::controls::Picker;
use super::icon::{self, icon, logo};
use super::theme;
use crate::state::{Action, FileRef, Screen, State};

pub fn top_bar(state: &State, act: &Callback<Action>, choose_files: &Callback<()>) -> Html {
    let go = |screen| act.reform(move |_| Action::Go(screen));
    let file = state.file_in_view();
    let in_reference = state.screen == Screen::Reference;
    html! {
        <header class="top-bar">
            <div class="brand">
                <button type="button" class="home" title="Start page" onclick={go(Screen::Start)}>{ logo() }{ "Kernarg" }</button>
                if state.screen != Screen::Inspect && (file.is_some() || in_reference) {
                    <button type="button" class="button back" onclick={go(Screen::Inspect)}>{ if file.is_some() { "Back to kernels" } else { "Back" } }</button>
                }
            </div>
            if let Some(file) = file.filter(|_| state.screen == Screen::Inspect) {
                <div class="sources">
                    <button type="button" class="button square list-toggle" aria-label="Kernel list" aria-expanded={state.list_is_open.to_string()}
                        onclick={act.reform(|_| Action::ToggleList)}>{ icon(icon::LIST) }</button>
                    { file_picker(state, file, act) }
                    { target_picker(file, act) }
                    <button type="button" class="button square" aria-label="Open more files" title="Open more files"
                        onclick={choose_files.reform(|_| ())}>{ icon(icon::PLUS) }</button>
                    <button type="button" class="button square close-file" aria-label="Close this file" title="Close this file"
                        onclick={let id = file.id; act.reform(move |_| Action::Close(id))}>{ icon(icon::CLOSE) }</button>
                </div>
            }
            <div class="actions">
                <span class="privacy" title="A content security policy forbids this page all use of the network.">
                    { icon(icon::LOCK) }{ "Nothing leaves this browser" }
                </span>
                if !in_reference {
                    <button type="button" class="button reference-link" onclick={go(Screen::Reference)}>{ "ABI reference" }</button>
                }
                <button type="button" class="button square theme" aria-label="Switch between light and dark" title="Light or dark"
                    onclick={|_| theme::toggle()}>{ icon(icon::MOON) }</button>
            </div>
        </header>
    }
}

fn file_picker(state: &State, file: &FileRef, act: &Callback<Action>) -> Html {
    let ids: Vec<_> = state.files.iter().map(|file| file.id).collect();
    let options: Vec<_> =
        state.files.iter().map(|file| (file.id.to_string(), file.name.clone())).collect();
    let chosen = ids.iter().position(|&id| id == file.id).unwrap_or_default();
    let others =
        if ids.len() > 1 { format!(" +{}", count(ids.len() - 1, "file")) } else { String::new() };
    let shown = format!("{}{others}", fit_middle(&file.name, 32));
    let on_choose = act.reform(move |index: usize| Action::ShowFile(ids[index]));
    html! { <Picker class="file" name="File" lead={icon(icon::FILE)} {shown} {options} {chosen} {on_choose} /> }
}

fn target_picker(file: &FileRef, act: &Callback<Action>) -> Html {
    let catalog = file.catalog.borrow();
    let with_kernels = catalog.targets.iter().filter(|&(_, &kernels)| kernels > 0);
    let mut choices: Vec<_> =
        with_kernels.map(|(target, &kernels)| (Some(target.clone()), kernels)).collect();
    let current = file
        .target
        .get()
        .and_then(|place| catalog.targets.get_index(place))
        .map(|(target, _)| target.clone());
    if choices.is_empty() {
        return Html::default();
    }
    if choices.len() > 1 || current.is_none() {
        choices.push((None, catalog.kernels.len()));
    }
    let name = |target: &Option<String>| safe(target.as_deref().unwrap_or("all")).into_owned();
    let options: Vec<_> = choices
        .iter()
        .map(|(target, kernels)| {
            (name(target), format!("{} · {}", name(target), count(*kernels, "kernel")))
        })
        .collect();
    let chosen = choices.iter().position(|(target, _)| *target == current).unwrap_or_default();
    let on_choose = act.reform(move |index: usize| Action::ChooseTarget(choices[index].0.clone()));
    html! { <Picker class="target" name="Target" lead={html!("Target")} shown={name(&current)} {options} {chosen} {on_choose} /> }
}
