//! The file that `kernarg trace` writes.

use kernarg_core::{Input, Selection};
use kernarg_render::trace as words;

use super::Target;
use crate::invariants::{draws_as_plain_text, pick};

pub const TRACE: Target = Target {
    run: trace,
    seeds: || vec![include_bytes!("../../../cli/tests/frozen/version-1.trace").into()],
};

fn trace(bytes: &[u8]) -> bool {
    let Ok(input) = Input::open(bytes) else { return false };
    let Some(trace) = input.trace() else { return false };
    assert!(trace.rows.is_sorted_by_key(|row| row.number));
    words::tally(trace);
    let _ = input.check(&Selection::default());
    let picked = (!trace.rows.is_empty()).then(|| pick(&trace.rows, bytes));
    for row in trace.default_row(|_| true).into_iter().chain(picked) {
        let launch = input.launch(row).expect("a listed launch can be read");
        if let Some(kernel) = launch.kernel.map(|kernel| &trace.kernels[kernel].side.kernel) {
            words::pointers(&launch, &kernel.layout);
            draws_as_plain_text(kernel, Some(&launch.decoded(kernel)));
        }
    }
    trace.kept_launches().take(4).for_each(|number| drop(input.kept(number)));
    !trace.rows.is_empty()
}
