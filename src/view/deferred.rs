//! Spreads the drawing of a screen over tasks.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// What the user has typed, whose echo should not wait for the children.
    #[prop_or_default]
    pub typed: AttrValue,
    /// How many milliseconds they wait for a further keystroke.
    #[prop_or_default]
    pub patience: u32,
    pub children: Html,
}

/// Draws its children a task after it appears, and a task after a keystroke. A whole new screen in
/// one task would stall input.
#[component]
pub fn Deferred(Props { typed, patience, children }: &Props) -> Html {
    let echoed = use_state(|| None);
    let shown = use_mut_ref(Html::default);
    let setter = echoed.setter();
    let delay = if echoed.is_some() { *patience } else { 0 };
    use_effect_with(typed.clone(), move |typed| {
        let typed = typed.clone();
        let timer = Timeout::new(delay, move || setter.set(Some(typed)));
        move || drop(timer)
    });
    if echoed.as_ref() == Some(typed) {
        *shown.borrow_mut() = children.clone();
    }
    shown.borrow().clone()
}
