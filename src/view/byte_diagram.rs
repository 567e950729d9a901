//! The byte diagram as a control: it fits its room, selects by click or key, and unfolds.

use std::rc::Rc;

use kernarg_core::launch::confirm::Report;
use kernarg_core::{Layout, Loads};
use kernarg_render::diagram::{Diagram, ROW_BYTES};
use kernarg_render::svg::{self, Marks, View};
use yew::prelude::*;

use super::drawing::mount;
use crate::browser;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub name: AttrValue,
    pub layout: Rc<Layout>,
    pub selected: Option<usize>,
    pub on_select: Callback<Option<usize>>,
    #[prop_or_default]
    pub shows_overview: bool,
    /// What changed, in a comparison.
    #[prop_or_default]
    pub marks: Option<Marks>,
    #[prop_or_default]
    pub report: Option<Report>,
    #[prop_or_default]
    pub loads: Option<Loads>,
    #[prop_or_default]
    pub values: Option<Vec<Option<String>>>,
    /// An example has no `data-kernel`, which scripts wait for after they give a file.
    #[prop_or_default]
    pub is_example: bool,
}

#[component]
pub fn ByteDiagram(props: &Props) -> Html {
    let element = use_node_ref();
    let mut view = View::default();
    (view.width, view.selected, view.interactive) =
        (browser::use_width(&element, view.width), props.selected, true);
    (view.report, view.loads) = (props.report.clone(), props.loads.clone());
    view.values = props.values.clone();
    if props.marks.is_some() {
        (view.marks, view.row_height) = (props.marks.clone(), 30.0);
    }

    // Folds opened in another layout do not count.
    let opened = use_state(|| (props.layout.clone(), Vec::new()));
    let unfolded: Vec<u32> = if opened.0 == props.layout { opened.1.clone() } else { Vec::new() };
    let diagram = Diagram::unfolding(&props.layout, &unfolded);
    let unfold = {
        let (opened, layout) = (opened.setter(), props.layout.clone());
        Callback::from(move |offset| {
            opened.set((layout.clone(), [&unfolded[..], &[offset]].concat()))
        })
    };

    let (on_select, on_unfold) = (props.on_select.clone(), unfold.clone());
    let onclick = move |event: MouseEvent| {
        let shape = browser::target_with(&event, "data-part");
        on_select.emit(shape.as_ref().and_then(|shape| browser::attribute(shape, "data-part")));
        if let Some(offset) = shape
            .filter(|shape| shape.has_attribute("data-folded"))
            .and_then(|shape| browser::attribute(&shape, "data-offset"))
        {
            on_unfold.emit(offset);
        }
    };

    let (on_select, moves) = (props.on_select.clone(), Moves::of(&diagram, props.selected));
    let onkeydown = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowLeft" => on_select.emit(moves.previous),
            "ArrowRight" => on_select.emit(moves.next),
            "ArrowUp" => on_select.emit(moves.above),
            "ArrowDown" => on_select.emit(moves.below),
            "Home" => on_select.emit(moves.last.map(|_| 0)),
            "End" => on_select.emit(moves.last),
            "Escape" => on_select.emit(None),
            "Enter" | " " if let Some(offset) = moves.fold => unfold.emit(offset),
            _ => return,
        }
        event.prevent_default();
    };

    let mut drawing = svg::bytes(&props.name, &diagram, &view);
    drawing.attributes.retain(|(name, _)| !props.is_example || *name != "data-kernel");
    html! {
        <div ref={element} class="diagram" tabindex="0" role="group" {onclick} {onkeydown}
            aria-label="Byte diagram. Arrow keys select a field; Enter expands its folded rows.">
            if props.shows_overview && !diagram.parts.is_empty() {
                { mount(svg::overview(&diagram, view.width, props.selected)) }
            }
            { mount(drawing) }
        </div>
    }
}

/// The part that each key leads to.
#[derive(Clone, Copy)]
struct Moves {
    previous: Option<usize>,
    next: Option<usize>,
    above: Option<usize>,
    below: Option<usize>,
    last: Option<usize>,
    /// Where the selected part's first fold starts.
    fold: Option<u32>,
}

impl Moves {
    fn of(diagram: &Diagram, selected: Option<usize>) -> Self {
        let last = diagram.parts.len().checked_sub(1);
        let Some((index, part)) =
            selected.and_then(|index| Some((index, diagram.parts.get(index)?)))
        else {
            let first = last.map(|_| 0);
            return Self {
                previous: first,
                next: first,
                above: first,
                below: first,
                last,
                fold: None,
            };
        };
        let at = |offset: u32| diagram.parts.iter().rposition(|part| part.offset <= offset);
        let under = part.offset + part.size.max(1).next_multiple_of(ROW_BYTES);
        let fold = diagram
            .rows
            .iter()
            .find(|row| row.folded && row.lanes.iter().flatten().any(|piece| piece.part == index));
        Self {
            previous: Some(index.saturating_sub(1)),
            next: last.min(Some(index + 1)),
            above: part.offset.checked_sub(ROW_BYTES).and_then(at).or(selected),
            below: at(under),
            last,
            fold: fold.map(|row| row.bytes.start),
        }
    }
}
