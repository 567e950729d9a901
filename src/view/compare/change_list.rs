//! The list of kernels that differ between two files, or two targets.

use std::rc::Rc;

use kernarg_render::plain::{fit, thousands};
use yew::prelude::*;

use crate::browser;
use crate::state::{CompareAction, FileRef};
use crate::view::controls::CopyButton;
use crate::view::icon::{self, icon};
use crate::worker::protocol::{Change, Changes};

const FIRST_KERNELS: usize = 4;
const PAGE: usize = 100;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub changes: Rc<Changes>,
    pub files: [FileRef; 2],
    pub chosen: Option<usize>,
    pub act: Callback<CompareAction>,
}

#[component]
pub fn ChangeList(Props { changes, files, chosen, act }: &Props) -> Html {
    let (filter, shown) = (use_state(String::new), use_state(|| PAGE));
    let catalogs = files.each_ref().map(|file| file.catalog.borrow());
    let matching = catalogs.each_ref().map(|catalog| catalog.names_matching(&filter));
    let is_wanted = |&entry: &usize| {
        let Change { kernels, named_side: side, .. } = changes.entries[entry];
        kernels[side].is_some_and(|kernel| matching[side][catalogs[side].kernels[kernel].name])
    };
    let topics: Vec<_> = (changes.topics.iter().enumerate())
        .map(|(index, topic)| {
            (index, Vec::from_iter(topic.entries.iter().copied().filter(is_wanted)))
        })
        .filter(|(_, entries)| filter.is_empty() || !entries.is_empty())
        .collect();
    let more = more(topics.len(), &shown);
    let to_save = changes.clone();
    let save = move |_| browser::download("kernel-abi.html", &to_save.html, "text/html");
    let setter = filter.setter();
    let oninput = move |event| setter.set(browser::typed(event));
    html! {
        <nav class="kernel-list changes" aria-label="Changes">
            <p class="summary">{ &changes.summary }</p>
            <CopyButton class="button copy-report" name="Copy the report as Markdown" shows_name=true
                text={let changes = changes.clone(); move |()| Ok(changes.markdown.clone())} />
            <button type="button" class="button save-report" onclick={save}>
                { icon(icon::DOWNLOAD) }{ "Save the report as HTML" }
            </button>
            if !changes.topics.is_empty() {
                <label class="search">
                    { icon(icon::SEARCH) }
                    <input type="text" aria-label="Filter changes" placeholder="Filter by kernel"
                        spellcheck="false" {oninput} />
                </label>
            }
            <div class="kernel-scroll">
                for (topic, entries) in topics.into_iter().take(*shown) {
                    <TopicView key={topic} {changes} files={files.clone()} {topic} {entries}
                        chosen={*chosen} {act} />
                }
                { more }
            </div>
        </nav>
    }
}

fn more(total: usize, shown: &UseStateHandle<usize>) -> Option<Html> {
    let (hidden, shown) = (total.checked_sub(**shown).filter(|&left| left > 0)?, shown.clone());
    Some(html! {
        <button type="button" class="link" onclick={move |_| shown.set(*shown + PAGE)}>
            { format!("{} more", thousands(hidden)) }
        </button>
    })
}

#[derive(PartialEq, Properties)]
struct TopicProps {
    changes: Rc<Changes>,
    files: [FileRef; 2],
    topic: usize,
    entries: Vec<usize>,
    chosen: Option<usize>,
    act: Callback<CompareAction>,
}

#[component]
fn TopicView(TopicProps { changes, files, topic, entries, chosen, act }: &TopicProps) -> Html {
    let (topic, shown) = (&changes.topics[*topic], use_state(|| FIRST_KERNELS));
    let row = |&index: &usize| {
        let Change { kernels, named_side, message } = &changes.entries[index];
        let catalog = files[*named_side].catalog.borrow();
        let name = &catalog.names[catalog.kernels[kernels[*named_side]?].name].demangled.name;
        Some(html! {
            <button type="button" class="change" aria-current={(*chosen == Some(index)).to_string()}
                title={format!("{}\n{message}", fit(name, 600))}
                onclick={act.reform(move |_| CompareAction::Entry(index))}>
                { if name.len() <= 40 { fit(name, 40) } else { catalog.short_name(kernels[*named_side]?) } }
            </button>
        })
    };
    html! {
        <div class="topic">
            <p>
                <span class={classes!("badge", topic.class.name())}>{ topic.class.name() }</span>
                { &topic.title }
            </p>
            if !entries.is_empty() { <p class="extent">{ &topic.extent }</p> }
            { for entries.iter().take(*shown).filter_map(row) }
            { more(entries.len(), &shown) }
        </div>
    }
}
