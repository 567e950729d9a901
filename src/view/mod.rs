//! Components. They take properties and emit actions; what they say of the ABI comes from the core.

mod byte_diagram;
mod card;
mod compare;
mod controls;
mod drawing;
mod dump_panel;
mod field_table;
mod findings;
mod heading;
mod host_panel;
mod icon;
mod inspect;
mod kernel_list;
mod kernel_row;
mod launch;
mod legend;
mod notices;
mod plan_box;
mod reference;
mod share;
mod source_box;
mod start;
pub mod theme;
mod top_bar;
mod value_table;
mod view_as;

pub use compare::compare;
pub use drawing::shared_patterns;
pub use inspect::Inspect;
pub use kernel_list::KernelList;
pub use notices::{failures, no_kernels, problems, progress};
pub use plan_box::{Draft, plan_box};
pub use reference::Reference;
pub use start::Start;
pub use top_bar::top_bar;
pub use view_as::view_as;
