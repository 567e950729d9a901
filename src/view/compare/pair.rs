//! The verdict on two layouts, their ribbons, their diagrams and the table of differences.

use kernarg_core::abi::Role;
use kernarg_core::diff::{self, Class, Comparison};
use kernarg_core::link::Link;
use kernarg_core::{Layout, PartKind};
use kernarg_render::diagram::Diagram;
use kernarg_render::export::Format;
use kernarg_render::svg::{self, Marks};
use kernarg_render::{describe, diff as words};
use yew::prelude::*;

use super::pickers::LETTERS;
use super::table::table;
use crate::browser;
use crate::state::{CompareAction, Subject};
use crate::view::byte_diagram::ByteDiagram;
use crate::view::card::card;
use crate::view::controls::CopyButton;
use crate::view::drawing::mount;
use crate::view::icon::{self, icon};
use crate::view::{legend, notices, share};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subjects: [Option<Subject>; 2],
    pub pickers: [Html; 2],
    pub notices: Html,
    pub link: Option<Link>,
    pub selected: Option<(usize, usize)>,
    pub act: Callback<CompareAction>,
}

#[component]
pub fn Pair(props: &Props) -> Html {
    let strip = use_node_ref();
    let width = browser::use_width(&strip, 1200.0);
    let [old, new] = props.subjects.each_ref().map(|subject| Some(&*subject.as_ref()?.layout));
    let kernels = props.subjects.each_ref().map(|subject| subject.as_ref().map(Subject::kernel));
    let comparison = kernels[0]
        .as_ref()
        .zip(kernels[1].as_ref())
        .map(|(old, new)| diff::compare_kernels(old, new));
    let both = old.zip(new).map(<[_; 2]>::from).zip(comparison);

    let mut parts = [0, 1].map(|side| props.selected.filter(|at| at.0 == side).map(|at| at.1));
    let mut marks = [None, None];
    if let Some((layouts, comparison)) = &both {
        parts = with_counterpart(*layouts, comparison, parts);
        marks = Marks::of(layouts[0], layouts[1], comparison).map(Some);
    }
    let ribbons = both.as_ref().map(|(layouts, comparison)| {
        mount(svg::ribbons(layouts.map(Diagram::new).each_ref(), comparison, width, parts))
    });
    let act = props.act.clone();
    let onclick = move |event: MouseEvent| {
        let Some(shape) = browser::target_with(&event, "data-side") else { return };
        let side = browser::attribute(&shape, "data-side").unwrap_or(0);
        act.emit(CompareAction::Select(side, browser::attribute(&shape, "data-part")));
    };
    html! {
        <main class="compare">
            <div class="compare-scroll">
                { props.notices.clone() }
                if let Some((layouts, comparison)) = &both {
                    { verdict(*layouts, comparison, props.link.clone()) }
                }
                <div ref={strip} class="ribbons diagram" {onclick}>
                    { ribbons }
                </div>
                <div class="panes">
                    for (side, marks) in marks.into_iter().enumerate() {
                        { pane(props, side, parts[side], marks) }
                    }
                    <div class="under">
                        if let Some((layouts, comparison)) = &both {
                            { differences(props, *layouts, comparison, parts) }
                        }
                        if let Some((side, part)) = props.selected {
                            if let Some(layout) = [old, new][side] {
                                { card(layout, Some(part), None, &props.act.reform(move |()| CompareAction::Select(side, None))) }
                            }
                        }
                    </div>
                </div>
            </div>
            { key() }
        </main>
    }
}

fn arg_at(layout: &Layout, part: Option<usize>) -> Option<usize> {
    match layout.parts().get(part?)?.kind {
        PartKind::Arg(arg) => Some(arg),
        PartKind::Gap(_) => None,
    }
}

fn part_of(layout: &Layout, arg: usize) -> Option<usize> {
    layout.parts().iter().position(|part| part.kind == PartKind::Arg(arg))
}

/// Selecting a field on one side selects what it is paired with on the other.
fn with_counterpart(
    layouts: [&Layout; 2],
    comparison: &Comparison,
    parts: [Option<usize>; 2],
) -> [Option<usize>; 2] {
    let counterpart = |side: usize| {
        let arg = arg_at(layouts[1 - side], parts[1 - side])?;
        let mut pairs = comparison.pairs.iter().map(|pair| [pair.old, pair.new]);
        part_of(layouts[side], pairs.find(|args| args[1 - side] == Some(arg))?[side]?)
    };
    [0, 1].map(|side| parts[side].or_else(|| counterpart(side)))
}

fn verdict([old, new]: [&Layout; 2], comparison: &Comparison, link: Option<Link>) -> Html {
    let verdict = words::verdict(old, new, comparison);
    let is_calm =
        !verdict.is_projected && verdict.class.is_none_or(|class| class == Class::Harmless);
    let sizes = match (old.size(), new.size()) {
        (old, new) if old == new => old.to_string(),
        (old, new) => format!("{old} → {new}"),
    };
    html! {
        <div class={classes!("verdict", is_calm.then_some("calm"))}>
            { icon(if is_calm { icon::CHECK } else { icon::WARNING }) }
            <div class="words"><h1>{ verdict.headline }</h1><p>{ verdict.sentence }</p></div>
            <p class="counts">
                <span><b>{ sizes }</b>{ " bytes" }</span>
                for (number, what) in words::counts(comparison) {
                    <span><b>{ number }</b>{ " " }{ what }</span>
                }
            </p>
            if let Some(link) = link {
                <CopyButton class="button primary" name="Copy as Markdown" shows_name=true
                    text={move |()| Ok(share::exported(&link, Format::Markdown))} />
            }
        </div>
    }
}

fn pane(props: &Props, side: usize, selected: Option<usize>, marks: Option<Marks>) -> Html {
    let (subject, letter) = (props.subjects[side].as_ref(), LETTERS[side]);
    let on_select = props.act.reform(move |part| CompareAction::Select(side, part));
    html! {
        <section class={["pane a", "pane b"][side]} aria-label={format!("Side {letter}")}>
            <div class="pane-head">
                <b class="letter">{ letter }</b>
                { props.pickers[side].clone() }
                <span class="facts">{ subject.map(|subject| facts(&subject.layout)) }</span>
            </div>
            if let Some(subject) = subject {
                { notices::remarks(subject) }
                <ByteDiagram name={subject.name.mangled.clone()} layout={subject.layout.clone()}
                    {selected} {on_select} {marks} report={subject.report().cloned()} />
            } else {
                <p class="absent">{ format!("Not in {letter}.") }</p>
            }
        </section>
    }
}

fn facts(layout: &Layout) -> String {
    let facts = [
        Some(describe::version(layout.version)),
        Some(format!("{} bytes", layout.size())),
        layout.align.map(|align| format!("align {align}")),
        layout.block().map(|block| format!("implicit {}", block.size)),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn differences(
    props: &Props,
    layouts: [&Layout; 2],
    comparison: &Comparison,
    parts: [Option<usize>; 2],
) -> Html {
    let rows = words::rows(layouts[0], layouts[1], comparison);
    let subjects = props.subjects.clone();
    let on_select = props.act.reform(move |(side, arg): (usize, usize)| {
        let part = subjects[side].as_ref().and_then(|subject| part_of(&subject.layout, arg));
        CompareAction::Select(side, part)
    });
    let selected = [0, 1].map(|side| arg_at(layouts[side], parts[side]));
    if rows.is_empty() { Html::default() } else { table(&rows, selected, &on_select) }
}

fn key() -> Html {
    html! {
        <div class="legend">
            <div>
                <span class="entry"><span class="mark number">{ "1" }</span>{ "moved" }</span>
                <span class="entry"><span class="mark">{ "+" }</span>{ "added" }</span>
                <span class="entry"><span class="mark">{ "−" }</span>{ "removed" }</span>
                <span class="entry"><span class="unchanged-key" />{ "unchanged" }</span>
            </div>
            <div>
                { for [Role::Geometry, Role::Offsets, Role::Services].map(legend::role) }
                { for ["padding", "reserved", "omitted"].map(legend::gap) }
                { legend::preload() }
            </div>
        </div>
    }
}
