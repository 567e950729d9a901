use yew::prelude::*;

pub fn table_head(titles: &[&'static str]) -> Html {
    html! { <thead><tr>for &title in titles { <th scope="col">{ title }</th> }</tr></thead> }
}
