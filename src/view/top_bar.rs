//! The bar with the screens, the pickers, and the ways to share.

use kernarg_render::plain::{count, fit_middle, safe};
use yew::prelude::*;

use super::controls::Picker;
use super::icon::{self, icon, logo};
use super::{compare, share, theme};
use crate::state::{Action, FileRef, Screen, State};

pub fn top_bar(state: &State, act: &Callback<Action>, choose_files: &Callback<()>) -> Html {
    let go = |screen| act.reform(move |_| Action::Go(screen));
    let file = state.file_in_view();
    let in_reference = state.view.screen == Screen::Reference;
    let tab = |name: &'static str, screen| {
        html! {
            <button type="button" class={format!("{}-tab", name.to_lowercase())}
                aria-pressed={(state.view.screen == screen).to_string()} onclick={go(screen)}>
                { name }
            </button>
        }
    };
    let toggle_theme = Callback::from(|_| theme::toggle());
    let privacy = "A content security policy forbids this page all use of the network.";
    html! {
        <header class="top-bar">
            <div class="brand">
                <button type="button" class="home" aria-label="Kernarg: start page"
                    onclick={go(Screen::Start)}>
                    { logo() }<span>{ "Kernarg" }</span>
                </button>
                if file.is_some() {
                    <span class="segments">
                        { tab("Inspect", Screen::Inspect) }
                        if state.view.kernel().is_some() { { tab("Compare", Screen::Compare) } }
                    </span>
                } else if in_reference {
                    <button type="button" class="button" onclick={go(Screen::Start)}>
                        { "Back" }
                    </button>
                }
            </div>
            { sources(state, act, choose_files) }
            <div class="actions">
                <span class="privacy" title={privacy}>
                    { icon(icon::LOCK) }{ "Nothing leaves this browser" }
                </span>
                { state.link().map(share::share) }
                if !in_reference {
                    <button type="button" class="button reference-link" aria-label="ABI reference"
                        onclick={go(Screen::Reference)}>
                        { "ABI " }<span class="label">{ "reference" }</span>
                    </button>
                }
                { tool("theme", "Switch between light and dark", icon::MOON, toggle_theme) }
            </div>
        </header>
    }
}

fn tool(
    class: &'static str,
    name: &'static str,
    path: &'static str,
    onclick: Callback<MouseEvent>,
) -> Html {
    html! {
        <button type="button" class={classes!("button", "square", class)} aria-label={name}
            title={name} {onclick}>
            { icon(path) }
        </button>
    }
}

fn sources(state: &State, act: &Callback<Action>, choose_files: &Callback<()>) -> Option<Html> {
    let (pickers, close) = match state.view.screen {
        Screen::Inspect => {
            let file = state.file_in_view()?;
            let id = file.id;
            let close = act.reform(move |_| Action::Close(id));
            let pickers =
                html! { <>{ file_picker(state, file, act) }{ target_picker(state, file, act) }</> };
            (pickers, Some(tool("close-file", "Close this file", icon::CLOSE, close)))
        }
        Screen::Compare => (compare::files(state, state.view.comparing?, act), None),
        Screen::Start | Screen::Reference => return None,
    };
    Some(html! {
        <div class="sources">
            if state.view.screen == Screen::Inspect || state.lists_changes() {
                <button type="button" class="button square list-toggle" aria-label="Kernel list"
                    aria-expanded={state.list_is_open.to_string()}
                    onclick={act.reform(|_| Action::ToggleList)}>
                    { icon(icon::LIST) }
                </button>
            }
            { pickers }
            { tool("add-files", "Open more files", icon::PLUS, choose_files.reform(|_| ())) }
            { close }
        </div>
    })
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
    html! {
        <Picker class="file" name="File" lead={icon(icon::FILE)} {shown} {options} {chosen}
            {on_choose} />
    }
}

fn target_picker(state: &State, file: &FileRef, act: &Callback<Action>) -> Html {
    let catalog = file.catalog.borrow();
    let with_kernels = catalog.targets.iter().filter(|&(_, &kernels)| kernels > 0);
    let mut choices: Vec<_> =
        with_kernels.map(|(target, &kernels)| (Some(target.clone()), kernels)).collect();
    let current = state
        .target_of(file)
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
    html! {
        <Picker class="target" name="Target" lead={html!("Target")} shown={name(&current)}
            {options} {chosen} {on_choose} />
    }
}
