//! What a kernel expects, as a refusal shows it.

use kernarg_core::abi::{Role, ValueKind};
use kernarg_core::names::Demangled;
use kernarg_core::openmp::DynPtr;
use kernarg_core::{Arg, Kernel};
use kernarg_render::{describe, plain};

/// The signature, then a line for each explicit argument with the values that fit it.
pub fn lines(Kernel { name, layout, openmp, .. }: &Kernel) -> Vec<String> {
    let demangled = Demangled::new(name);
    let declared = |arg: &Arg| {
        let type_name = arg.type_name.as_deref().unwrap_or(arg.kind.name());
        format!("{type_name} {}", arg.name.as_deref().unwrap_or_default()).trim_end().to_owned()
    };
    let parameters: Vec<_> = layout.explicit_args().map(declared).collect();
    let signature = format!("{}({})", demangled.name, parameters.join(", "));
    let mut lines = vec![format!("expected: {}", plain::fit_middle(&signature, 200))];

    let labelled = layout.args.iter().zip(describe::arg_labels(layout));
    let explicit: Vec<_> = labelled.filter(|(arg, _)| !arg.kind.is_implicit()).collect();
    let names = explicit.iter().map(|(_, label)| plain::width(&label.name));
    let width = names.max().unwrap_or(0).min(24);
    lines.extend(explicit.iter().enumerate().map(|(index, (arg, label))| {
        let name = plain::fit(&label.name, width);
        let values = fitting_values(arg, openmp.is_some());
        format!("{index:>3}  {name:<width$} {:>4} B  {}", arg.size, values)
    }));
    lines
}

fn fitting_values(arg: &Arg, is_region: bool) -> String {
    let forms = match arg.size {
        _ if arg.name.as_deref() == Some(DynPtr::NAME) => "supplied with --tripcount or --teams",
        _ if arg.kind == ValueKind::DynamicSharedPointer => "lds:BYTES",
        8 if arg.kind.role() == Role::Pointer => "in:FILE, out:BYTES:FILE, inout:FILE:OUT or null",
        8 if is_region => "the variable's own type, such as i32: or f64:",
        1 => "u8: or i8:",
        2 => "u16:, i16:, f16: or bf16:",
        4 => "u32:, i32: or f32:",
        8 => "u64:, i64: or f64:",
        size => return format!("hex: with {} digits", 2 * size),
    };
    forms.into()
}

pub fn shortened(typed: &str) -> String {
    plain::fit_middle(typed, 60)
}
