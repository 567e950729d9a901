//! A page to send: one file with diagrams, tables and findings, that needs no script or network.

use kernarg_core::decode::Decoded;
use kernarg_core::diff::Item;
use kernarg_core::link::{Link, Side};
use kernarg_core::names::Demangled;
use pulldown_cmark::{Options, Parser};

use super::{picture, review};
use crate::escape::plain::{count, fit_middle};
use crate::reports::diff::{self, KernelChange, Report};

/// How many kernels a report draws. Its words cover all.
pub const MOST_DRAWN: usize = 20;

/// What ends a page.
pub const CLOSING: &str = "</main>\n</body>\n</html>\n";

/// What starts a page. `title` is plain text.
pub fn opening(title: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n<main>\n",
        html_escape::encode_text(&fit_middle(title, 160)),
        include_str!("html.css")
    )
}

/// A whole page.
pub fn page(title: &str, sections: &str) -> String {
    opening(title) + sections + CLOSING
}

/// The words of a review comment, in which text from a file is already escaped.
pub fn of_markdown(markdown: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new_ext(markdown, Options::ENABLE_TABLES));
    html
}

fn section(picture: &str, markdown: &str) -> String {
    format!("<section>\n<figure>{picture}</figure>\n{}</section>\n", of_markdown(markdown))
}

/// What a page about this kernel is called.
pub fn title(side: &Side) -> String {
    format!("Kernarg segment of {}", Demangled::new(&side.kernel.name).name)
}

/// A kernel's diagram, table and findings, and those of any host code that it carries.
pub fn of_kernel(side: &Side, decoded: Option<&Decoded>) -> String {
    let host = side.host.as_ref().map(|host| picture::of_host(&host.sent));
    section(
        &(picture::standalone(side, decoded) + &host.unwrap_or_default()),
        &review::comment(side, None, decoded),
    )
}

/// What host code sends, above the kernel that it goes to.
pub fn of_host(side: &Side, sent: &kernarg_core::Kernel) -> String {
    format!("<figure>{}{}</figure>\n", picture::of_host(sent), picture::standalone(side, None))
}

/// A link's kernel, or its comparison.
pub fn of_link(link: &Link) -> String {
    let notes: String =
        link.notes().iter().map(|note| of_markdown(&crate::escape::markdown::text(note))).collect();
    notes
        + &match &link.second {
            Some(second) => section(
                &picture::standalone_comparison(&link.first, second),
                &diff::markdown(&link.first, second, None),
            ),
            None => of_kernel(&link.first, link.first.decoded().as_ref()),
        }
}

/// A whole page on two inputs. `link` gives the layouts of an entry.
pub fn of_changes(
    report: &Report,
    items: [&[Item]; 2],
    link: impl Fn(&KernelChange) -> Option<Link>,
) -> String {
    page("Kernel ABI", &changes(report, items, link))
}

/// The same, to stand in another page.
pub fn changes(
    report: &Report,
    items: [&[Item]; 2],
    link: impl Fn(&KernelChange) -> Option<Link>,
) -> String {
    let mut html = of_markdown(&diff::report_markdown(report, items, |_| None));
    let kernels = || report.entries.iter().filter(|entry| !entry.is_whole_target);
    html.extend(kernels().take(MOST_DRAWN).filter_map(link).map(|link| of_link(&link)));
    html + &undrawn(kernels().count())
}

/// Says how many of `all` kernels a report does not draw, if any.
pub fn undrawn(all: usize) -> String {
    if all > MOST_DRAWN {
        format!("<p>Not drawn: {}.</p>\n", count(all - MOST_DRAWN, "more kernel"))
    } else {
        String::new()
    }
}
