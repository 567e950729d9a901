//! Line icons on a grid of 16.

use yew::prelude::*;

pub const CHECK: &str = "M3 8.5 6.5 12 13 4.5";
pub const CHEVRON: &str = "M4.5 6.5 8 10l3.5-3.5";
pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
pub const COPY: &str = "M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1";
pub const DOWNLOAD: &str = "M8 2v8.5M4.5 7 8 10.5 11.5 7M2.5 14h11";
pub const ERROR: &str = "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM6 6l4 4M10 6l-4 4";
pub const FILE: &str = "M3.5 1.5h5.5l3.5 3.5v9.5h-9zM9 1.5V5h3.5";
pub const LINK: &str = "M6 10l4-4M7 4l1-1a3.5 3.5 0 0 1 5 5l-1 1M9 12l-1 1a3.5 3.5 0 0 1-5-5l1-1";
pub const LIST: &str = "M2.5 4h11M2.5 8h11M2.5 12h11";
pub const LOCK: &str = "M3.5 7h9v7h-9zM5.5 7V4.5a2.5 2.5 0 0 1 5 0V7";
pub const MOON: &str = "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a5.2 5.2 0 0 0 7 7z";
pub const NOTE: &str = "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 7.5V11M8 5v.1";
pub const PLUS: &str = "M8 3v10M3 8h10";
pub const SEARCH: &str = "M7 2a5 5 0 1 0 0 10A5 5 0 0 0 7 2zM10.6 10.6 14 14";
pub const SWAP: &str = "M2 5h12l-3-3M14 11H2l3 3";
pub const UPLOAD: &str = "M8 10.5V2M4.5 5.5 8 2l3.5 3.5M2 10.5V14h12v-3.5";
pub const WARNING: &str = "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1";

pub fn icon(path: &'static str) -> Html {
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}

pub fn logo() -> Html {
    let bricks = [
        (0, 0, 12, "#1f5fd0"),
        (13, 0, 7, "#7b8494"),
        (0, 7, 6, "#f2b233"),
        (7, 7, 13, "#35a884"),
        (0, 14, 14, "#9c3570"),
    ];
    let brick = |(x, y, width, fill): (u8, u8, u8, &'static str)| {
        html! {
            <rect x={x.to_string()} y={y.to_string()} width={width.to_string()}
                height="6" rx="1.5" {fill} />
        }
    };
    html! { <svg width="20" height="20" aria-hidden="true">{ for bricks.map(brick) }</svg> }
}
