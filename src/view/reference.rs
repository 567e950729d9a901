//! The implicit block of each version, drawn from the core's table.

use std::rc::Rc;

use kernarg_core::abi::{Abi, Hidden, ValueKind};
use kernarg_core::{Arg, Layout, Preload, openmp};
use kernarg_render::{describe, svg};
use yew::prelude::*;

use super::byte_diagram::ByteDiagram;
use super::card::card;
use super::controls::table_head;
use super::drawing::mount;

const COLUMNS: [&str; 6] = ["Field", "Type", "v2 to v4", "v5 and v6", "Holds", "LLVM lists it"];

/// A segment that is nothing but a full block. A shared slot shows the field that HIP puts there.
fn full_block(abi: Abi) -> Layout {
    let mut layout = Layout::default();
    (layout.version, layout.declared_size, layout.preload) =
        (Some(abi.version()), Some(abi.block_size()), Some(Preload::NONE));
    let arg = |slot: &kernarg_core::abi::Slot| {
        Arg::new(slot.offset, slot.size, ValueKind::Hidden(slot.shared_with.unwrap_or(slot.field)))
    };
    layout.args = abi.slots().iter().map(arg).collect();
    layout
}

#[derive(PartialEq, Properties)]
struct BlockProps {
    abi: Abi,
    title: &'static str,
}

#[component]
fn Block(&BlockProps { abi, title }: &BlockProps) -> Html {
    let layout: Rc<Layout> = use_memo(abi, |&abi| full_block(abi));
    let selected = use_state(|| {
        let hostcall = Hidden::HostcallBuffer.field().offset(abi);
        layout.parts().iter().position(|part| Some(part.offset) == hostcall)
    });
    let (setter, closer) = (selected.setter(), selected.setter());
    html! {
        <div class="block">
            <h2>{ title }<span>{ format!("{} bytes", abi.block_size()) }</span></h2>
            <ByteDiagram name={format!("v{}", abi.version())} layout={layout.clone()}
                selected={*selected} on_select={move |part| setter.set(part)} />
            { card(&layout, *selected, None, &Callback::from(move |()| closer.set(None))) }
        </div>
    }
}

/// The struct belongs to the host, so the card for a kernel's field has nothing to say of it.
fn host_struct(version: u32, title: &str) -> Html {
    let layout = Rc::new(openmp::kernel_arguments(version));
    html! {
        <div class="block">
            <h2>{ title }<span>{ format!("{} bytes", layout.size()) }</span></h2>
            <ByteDiagram name={format!("__tgt_kernel_arguments v{version}")} {layout}
                selected={None::<usize>} on_select={Callback::noop()} />
        </div>
    }
}

#[component]
pub fn Reference() -> Html {
    let row = |hidden: Hidden| {
        let field = hidden.field();
        let swatch = svg::swatch(field.role.name(), Some(field.role), 14.0);
        html! {
            <tr>
                <th scope="row">{ mount(swatch) }{ field.kind }</th>
                <td>{ field.type_name }</td>
                <td>{ describe::place_in(hidden, Abi::V4) }</td>
                <td>{ describe::place_in(hidden, Abi::V5) }</td>
                <td>{ field.about }</td>
                <td>{ field.listed.words() }</td>
            </tr>
        }
    };
    html! {
        <main class="reference">
            <h1>{ "The implicit block" }</h1>
            <p>{ format!(
                "The runtime appends this block to the caller's arguments. Its base is their end, \
                 rounded up to {} bytes, and the offsets below count from there. A kernel lists \
                 only the fields that it may read: the others leave holes, and nothing moves. A \
                 kernel that reads none has no block.", Abi::BASE_ALIGN) }</p>
            <div class="blocks">
                <Block abi={Abi::V4} title="Code object v2 to v4" />
                <Block abi={Abi::V5} title="Code object v5 and v6" />
            </div>
            <div class="wide" tabindex="0" role="group" aria-label="All implicit fields">
                <table>
                    { table_head(&COLUMNS) }
                    <tbody>{ for Hidden::all().map(row) }</tbody>
                </table>
            </div>
            <h1>{ "OpenMP's __tgt_kernel_arguments" }</h1>
            <p>{ "Clang's host code fills this struct for each target region, and the runtime \
                turns it into a launch. Each entry whose type has bit 0x20 becomes an 8-byte \
                argument, and Tripcount sets the number of teams. From version 3 the runtime \
                adds one more argument, dyn_ptr." }</p>
            <div class="blocks">
                { host_struct(1, "Version 1") }
                { host_struct(openmp::LATEST_VERSION, "Version 2 and later") }
            </div>
        </main>
    }
}
