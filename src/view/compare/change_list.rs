use std::rc::Rc;

use kernarg_render::plain::{fit, fit_middle, thousands};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{Changes, CompareAction};
use crate::view::icon::{self, icon};

const FIRST_KERNELS: usize = 4;
const PAGE: usize = 100;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub changes: Rc<Changes>,
    pub chosen: Option<usize>,
    pub act: Callback<CompareAction>,
}

#[component]
pub fn ChangeList(Props { changes, chosen, act }: &Props) -> Html {
    let (filter, shown) = (use_state(String::new), use_state(|| PAGE));
    let wanted = filter.to_lowercase();
    let is_wanted = |&entry: &usize| {
        wanted.is_empty() || changes.report.entries[entry].kernel.to_lowercase().contains(&wanted)
    };
    let topics: Vec<_> = (changes.topics.iter().enumerate())
        .map(|(index, topic)| {
            (index, Vec::from_iter(topic.entries.iter().copied().filter(is_wanted)))
        })
        .filter(|(_, entries)| wanted.is_empty() || !entries.is_empty())
        .collect();
    let more = more(topics.len(), &shown);
    let setter = filter.setter();
    let oninput = move |event: InputEvent| {
        setter.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    html! {
        <nav class="kernel-list changes" aria-label="Changes">
            <p class="summary">{ changes.report.summary() }</p>
            if !changes.topics.is_empty() {
                <label class="search">
                    { icon(icon::SEARCH) }
                    <input type="text" aria-label="Filter changes" placeholder="Filter by kernel"
                        spellcheck="false" {oninput} />
                </label>
            }
            <div class="kernel-scroll">
                for (topic, entries) in topics.into_iter().take(*shown) {
                    <TopicView key={topic} {changes} {topic} {entries} chosen={*chosen} {act} />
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
    topic: usize,
    entries: Vec<usize>,
    chosen: Option<usize>,
    act: Callback<CompareAction>,
}

#[component]
fn TopicView(TopicProps { changes, topic, entries, chosen, act }: &TopicProps) -> Html {
    let (topic, shown) = (&changes.topics[*topic], use_state(|| FIRST_KERNELS));
    let row = |&index: &usize| {
        let entry = &changes.report.entries[index];
        html! {
            <button type="button" class="change" aria-current={(*chosen == Some(index)).to_string()}
                title={format!("{}\n{}", fit(&entry.kernel, 600), entry.message)}
                onclick={act.reform(move |_| CompareAction::Entry(index))}>
                { fit_middle(&entry.kernel, 66) }
            </button>
        }
    };
    html! {
        <div class="topic">
            <p>
                <span class={classes!("badge", topic.class.name())}>{ topic.class.name() }</span>
                { fit(&topic.title, 400) }
            </p>
            if !entries.is_empty() { <p class="extent">{ &topic.extent }</p> }
            { for entries.iter().take(*shown).map(row) }
            { more(entries.len(), &shown) }
        </div>
    }
}
