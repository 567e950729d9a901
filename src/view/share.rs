//! Takes what is in view out of the page: as a link, or as an export.

use std::rc::Rc;

use kernarg_core::link::{self, Link};
use kernarg_render::diff;
use kernarg_render::export::{self, Format, html};
use yew::prelude::*;

use super::controls::{CopyButton, Menu};
use super::icon::{self, icon};
use crate::{address, browser};

pub fn exported(link: &Link, format: Format) -> String {
    let url = address::url(link).ok();
    match (&link.second, format) {
        (_, Format::Html) => html::page(&html::title(&link.first), &html::of_link(link)),
        (None, _) => export::of_kernel(format, &link.first, url.as_deref()),
        (Some(second), Format::Svg) => export::standalone_comparison(&link.first, second),
        (Some(second), _) => diff::markdown(&link.first, second, url.as_deref()),
    }
}

pub fn share(link: Link) -> Html {
    let formats: &[_] = if link.second.is_some() {
        &[Format::Markdown, Format::Svg, Format::Html]
    } else {
        &Format::ALL
    };
    let link = Rc::new(link);
    let url = {
        let link = link.clone();
        move |()| address::url(&link)
    };
    let face = html! { <>{ icon(icon::DOWNLOAD) }<span class="label">{ "Export" }</span></> };
    html! {
        <>
            <CopyButton class="button copy-link" name="Copy link" icon={icon::LINK} shows_name=true
                remark={link::REVEALS} text={url} />
            <Menu class="export" name="Export" {face}>
                for &format in formats { { export_row(&link, format) } }
                <p>{ link::REVEALS }</p>
            </Menu>
        </>
    }
}

fn export_row(link: &Rc<Link>, format: Format) -> Html {
    let (to_copy, to_save, title) = (link.clone(), link.clone(), format.title());
    let save = move |_| {
        let name = format.file_name(&to_save.first);
        browser::download(&name, &exported(&to_save, format), format.media_type());
    };
    html! {
        <div class="export-row" data-format={title}>
            <span>{ title }</span>
            <CopyButton class="plain square copy" name={format!("Copy as {title}")}
                text={move |()| Ok(exported(&to_copy, format))} />
            <button type="button" class="plain square save" aria-label={format!("Save as {title}")}
                title={format!("Save as {title}")} onclick={save}>
                { icon(icon::DOWNLOAD) }
            </button>
        </div>
    }
}
