//! The kernel list. Only the rows in view exist.

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use kernarg_render::plain::{count, fit_middle, thousands};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::controls::choice;
use super::icon::{self, icon};
use super::kernel_row::kernel_row;
use crate::browser;
use crate::state::{Action, KernelId, Listed, Only, Section, Sort};

const ROW: f64 = 44.0;
const HEADER: f64 = 30.0;
const SPARE_ROWS: f64 = 8.0;
/// Browsers cap an element's height (Firefox at about 17 million), so a longer list scrolls faster.
const TALLEST: f64 = 8_000_000.0;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub listed: Rc<Listed>,
    pub filter: AttrValue,
    pub only: Only,
    pub sort: Sort,
    pub selected: Option<KernelId>,
    /// While the list may still grow, how many kernels have been looked at, and of how many.
    pub progress: Option<(usize, usize)>,
    pub act: Callback<Action>,
}

/// Each section with the height at which it starts, and the height of all.
fn stack(listed: &Listed) -> (Vec<(&Section, f64)>, f64) {
    let mut height = 0.0;
    let place = |section| {
        let top = height;
        height += HEADER + ROW * Section::shown(section).len() as f64;
        (section, top)
    };
    (listed.sections.iter().map(place).collect(), height)
}

/// List pixels for each pixel scrolled.
fn gearing(height: f64, viewport: f64) -> f64 {
    if height > TALLEST { (height - viewport) / (TALLEST - viewport) } else { 1.0 }
}

fn row_id(id: KernelId) -> String {
    format!("kernel-{}-{}", id.file, id.kernel)
}

#[component]
pub fn KernelList(props: &Props) -> Html {
    let Props { listed, act, selected, .. } = props;
    let (scroller, filter) = (use_node_ref(), use_node_ref());
    let redraw = use_force_update();
    use_effect_with(filter.clone(), |filter| {
        let listener = focus_on_slash(filter.clone());
        move || drop(listener)
    });

    let (sections, height) = stack(listed);
    let selected_top = sections
        .iter()
        .find(|(section, _)| Some(section.file.id) == selected.map(|id| id.file))
        .and_then(|(section, top)| {
            let row = section
                .shown()
                .iter()
                .position(|&kernel| Some(kernel) == selected.map(|id| id.kernel))?;
            Some(top + HEADER + ROW * row as f64)
        });
    let element = scroller.clone();
    use_effect_with((*selected, selected_top), move |_| scroll_to(&element, selected_top, height));

    let element = scroller.cast::<Element>();
    let window_height =
        window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(1000.0);
    let viewport = element.as_ref().map_or(0.0, |element| f64::from(element.client_height()));
    let scrolled = element
        .map_or(0.0, |element| f64::from(element.scroll_top()))
        .min((height - viewport).max(0.0));
    let first_pixel = scrolled * gearing(height, viewport);
    let wanted = first_pixel - SPARE_ROWS * ROW..first_pixel + window_height + SPARE_ROWS * ROW;
    let at = |top: f64| format!("top: {}px", top - first_pixel + scrolled);

    let group = |&(section, top): &(&Section, f64)| {
        let (file, kernels) = (&section.file, section.shown());
        let row_at =
            |pixel: f64| (((pixel - top - HEADER) / ROW).max(0.0) as usize).min(kernels.len());
        let row = |row: usize| {
            let id = KernelId { file: file.id, kernel: kernels[row] };
            html! {
                <div key={id.kernel} id={row_id(id)} class="kernel" role="option"
                    style={at(top + HEADER + ROW * row as f64)}
                    aria-selected={(*selected == Some(id)).to_string()}
                    aria-setsize={kernels.len().to_string()} aria-posinset={(row + 1).to_string()}
                    onclick={act.reform(move |_| Action::ShowKernel(id))}>
                    { kernel_row(&file.catalog.borrow(), id.kernel, section.target.is_none()) }
                </div>
            }
        };
        let id = file.id;
        html! {
            <div key={id} role="group" aria-label={file.name.clone()}>
                <div class={classes!("file-header", file.collapsed.get().then_some("collapsed"))}
                    style={at(top)} aria-hidden="true"
                    onclick={act.reform(move |_| Action::ToggleCollapsed(id))}>
                    { icon(icon::CHEVRON) }
                    <b>{ fit_middle(&file.name, 30) }</b>
                    { thousands(section.kernels.len()) }
                </div>
                <div role="none">{ for (row_at(wanted.start)..row_at(wanted.end)).map(row) }</div>
            </div>
        }
    };

    let active = selected
        .filter(|_| selected_top.is_some_and(|top| wanted.contains(&top) && top + ROW < wanted.end))
        .map(row_id);
    let elsewhere = listed.in_other_targets();
    let has_matches = listed.sections.iter().any(|section| !section.kernels.is_empty());
    html! {
        <nav class="kernel-list" aria-label="Kernels">
            <label class="search">
                { icon(icon::SEARCH) }
                <input ref={filter} class="filter" type="text" aria-label="Filter kernels"
                    spellcheck="false" autocomplete="off"
                    placeholder={format!("Filter {}", count(listed.unfiltered(), "kernel"))}
                    value={&props.filter}
                    oninput={act.reform(|event| Action::Filter(browser::typed(event)))}
                    onkeydown={on_key(act, *selected, false)} />
                <kbd>{ "/" }</kbd>
            </label>
            if !has_matches && listed.unfiltered() > 0 {
                <p class="no-match" role="status">
                    if let Some((done, all)) = props.progress {
                        { format!("Searching: {} of {} so far. ", thousands(done), count(all, "kernel")) }
                    } else {
                        { "No kernel matches. " }
                    }
                    if elsewhere > 0 {
                        <button type="button" class="link"
                            onclick={act.reform(|_| Action::ChooseTarget(None))}>
                            { format!("Show {} in other targets", thousands(elsewhere)) }
                        </button>
                    }
                </p>
            }
            <div ref={scroller} class="kernel-scroll" onscroll={move |_| redraw.force_update()}>
                <div role="listbox" aria-label="Kernels" tabindex="0" aria-activedescendant={active}
                    style={format!("height: {}px", height.min(TALLEST))}
                    onkeydown={on_key(act, *selected, true)}>
                    { for sections.iter().map(group) }
                </div>
            </div>
            <div class="list-foot">
                { choice("only", "Show", &Only::ALL, props.only, &act.reform(Action::Only)) }
                { choice("sort", "Sort by", &Sort::ALL, props.sort, &act.reform(Action::Sort)) }
            </div>
        </nav>
    }
}

fn on_key(
    act: &Callback<Action>,
    selected: Option<KernelId>,
    takes_home_and_end: bool,
) -> Callback<KeyboardEvent> {
    let act = act.clone();
    Callback::from(move |event: KeyboardEvent| {
        let action = match event.key().as_str() {
            "ArrowDown" => Action::StepKernel(1),
            "ArrowUp" => Action::StepKernel(-1),
            "PageDown" => Action::StepKernel(15),
            "PageUp" => Action::StepKernel(-15),
            "End" if takes_home_and_end => Action::StepKernel(isize::MAX),
            "Home" if takes_home_and_end => Action::StepKernel(isize::MIN),
            "Enter" if let Some(id) = selected => Action::ShowKernel(id),
            "Escape" => Action::Filter(String::new()),
            _ => return,
        };
        event.prevent_default();
        act.emit(action);
    })
}

fn focus_on_slash(filter: NodeRef) -> EventListener {
    EventListener::new_with_options(
        &window(),
        "keydown",
        EventListenerOptions::enable_prevent_default(),
        move |event| {
            let is_typing = browser::is_typing(event);
            if let Some(filter) = filter
                .cast::<HtmlInputElement>()
                .filter(|_| !is_typing && event.unchecked_ref::<KeyboardEvent>().key() == "/")
            {
                event.prevent_default();
                let _ = filter.focus();
                filter.select();
            }
        },
    )
}

fn scroll_to(scroller: &NodeRef, row_top: Option<f64>, height: f64) {
    let Some((scroller, top)) = scroller.cast::<Element>().zip(row_top) else { return };
    let viewport = f64::from(scroller.client_height());
    let gearing = gearing(height, viewport);
    let first_pixel = f64::from(scroller.scroll_top()) * gearing;
    let wanted = first_pixel.max(top + ROW - viewport).min(top - HEADER);
    if wanted != first_pixel {
        scroller.set_scroll_top((wanted / gearing).ceil() as i32);
    }
}
