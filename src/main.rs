//! The Kernarg page. The same module also runs in each worker, where it reads one file.

mod address;
mod app;
mod browser;
mod intake;
mod lockdown;
mod rehearsal;
mod samples;
mod state;
mod upload;
mod view;
mod worker;

fn main() {
    if web_sys::window().is_none() {
        return worker::serve();
    }
    view::theme::restore();
    yew::platform::spawn_local(async {
        match lockdown::close_network().await {
            Ok(worker_script) => {
                drop(yew::Renderer::<app::App>::with_props(app::Props { worker_script }).render())
            }
            Err(error) => gloo::utils::body().set_text_content(Some(&format!(
                "Kernarg could not start: {error}. Reload the page."
            ))),
        }
    });
}
