use gloo::timers::callback::Timeout;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub children: Html,
}

/// Draws its children a task after it appears. A whole new screen in one task would stall input.
#[component]
pub fn Later(Props { children }: &Props) -> Html {
    let is_due = use_state(|| false);
    let setter = is_due.setter();
    use_effect_with((), |()| {
        let timer = Timeout::new(0, move || setter.set(true));
        move || drop(timer)
    });
    if *is_due { children.clone() } else { Html::default() }
}
