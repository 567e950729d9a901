//! What a kernel expects, as a refusal shows it.

use kernarg_core::abi::ValueKind;
use kernarg_core::arguments::{Slot, Slots};
use kernarg_core::names::Demangled;
use kernarg_core::openmp::DynPtr;
use kernarg_core::ty::Shape;
use kernarg_core::{Arg, Kernel};
use kernarg_render::plain;

use super::Purpose;

const MOST_LISTED: usize = 200;

/// The line that gives the kernel's signature.
pub fn expected(Kernel { name, layout, .. }: &Kernel) -> String {
    let demangled = Demangled::new(name);
    let declared = |arg: &Arg| {
        let type_name = arg.type_name.as_deref().unwrap_or(arg.kind.name());
        format!("{type_name} {}", arg.name.as_deref().unwrap_or_default()).trim_end().to_owned()
    };
    let parameters: Vec<_> = layout.explicit_args().map(declared).collect();
    let signature = format!("{}({})", demangled.name, parameters.join(", "));
    format!("expected: {}", plain::fit_middle(&signature, 200))
}

/// The signature, then a line for each explicit argument or member with the values that fit it.
pub fn lines(kernel: &Kernel, slots: &Slots, purpose: Purpose) -> Vec<String> {
    let mut lines = vec![expected(kernel)];

    let names = slots.leaves().map(|slot| plain::width(&slot.name));
    let width = names.max().unwrap_or(0).min(32);
    lines.extend(slots.leaves().take(MOST_LISTED).map(|slot| {
        let name = plain::fit(&slot.name, width);
        let values = fitting_values(slot, kernel.openmp.is_some(), purpose);
        format!("{:>3}  {name:<width$} {:>4} B  {values}", slot.index, slot.bytes.len())
    }));
    lines.extend(
        slots.leaves().nth(MOST_LISTED).map(|_| "and more, which `kernarg show` lists".into()),
    );
    lines
}

fn fitting_values(slot: &Slot, is_region: bool, purpose: Purpose) -> String {
    let declared = slot.of_type.as_deref().map(|it| (it, it.shape()));
    let forms = match slot.bytes.len() {
        _ if slot.name == DynPtr::NAME => "supplied with --tripcount or --teams",
        _ if slot.is_optional => "filler, which needs no value if the others are named",
        _ if slot.kind == ValueKind::DynamicSharedPointer => "lds:BYTES",
        8 if slot.is_pointer() => match purpose {
            Purpose::Pack => "ptr:ADDRESS or null",
            Purpose::Run => "in:FILE, out:BYTES:FILE, inout:FILE:OUT or null",
        },
        8 if is_region => "the variable's own type, such as i32: or f64:",
        _ if let Some((of_type, Shape::Scalar(_))) = declared => {
            return format!("a number, taken as {of_type}");
        }
        _ if let Some((of_type, Shape::Array(element, _))) = declared
            && matches!(element.shape(), Shape::Scalar(_)) =>
        {
            return format!("numbers with commas, taken as {of_type}");
        }
        1 => "u8: or i8:",
        2 => "u16:, i16:, f16: or bf16:",
        4 => "u32:, i32: or f32:",
        8 => "u64:, i64: or f64:",
        size => {
            return format!(
                "hex: with {} digits, or in parts as {}+OFFSET=VALUE",
                2 * size,
                slot.name
            );
        }
    };
    forms.into()
}

pub fn shortened(typed: &str) -> String {
    plain::fit_middle(typed, 60)
}
