//! A payload has at most 600 characters for 30 arguments and a 200-character name.

use kernarg_core::abi::{Abi, Hidden, ValueKind};
use kernarg_core::link::{Link, Side};
use kernarg_core::names::Demangled;
use kernarg_core::{Arg, Kernel, Layout, Preload};

use crate::support::layout;

const WORDY: &str = "input_activations output_gradients weight_matrix bias_vector running_mean \
    running_variance scale_factors zero_points workspace_buffer lookup_table batch_count \
    channel_count image_height image_width kernel_height kernel_width stride_vertical \
    stride_horizontal padding_top padding_left dilation_rate group_count learning_rate momentum \
    epsilon dropout_probability random_seed sequence_offset accumulate_flag debug_level";
const TYPES: [(&str, u32); 10] = [
    ("float*", 8),
    ("uint", 4),
    ("half4*", 8),
    ("char", 1),
    ("double", 8),
    ("struct Params", 24),
    ("short", 2),
    ("ulong*", 8),
    ("float4", 16),
    ("int", 4),
];
const LONG_NAME: &str = "fused_multi_head_attention_backward_with_rotary_position_embedding_and_\
    grouped_query_paged_cache_split_along_sequence_causal_window_bf16_accumulate_fp32_tile128x64_\
    wave64_persistent_stream_k_variant_7";

/// Arguments of mixed types, then every implicit field of v5.
fn kernel(name: &str, arg_names: impl Iterator<Item = String>) -> Kernel {
    let (mut rng, mut layout) = (fastrand::Rng::with_seed(1), Layout::default());
    for arg_name in arg_names {
        let (type_name, size) = rng.choice(TYPES).unwrap();
        let is_pointer = type_name.ends_with('*');
        let kind = if is_pointer { ValueKind::GlobalBuffer } else { ValueKind::ByValue };
        let mut arg = Arg::new(layout.fields_end().next_multiple_of(size.min(8)), size, kind);
        (arg.name, arg.type_name) = (Some(arg_name), Some(type_name.into()));
        arg.address_space = is_pointer.then(|| "global".into());
        layout.args.push(arg);
    }
    let base = layout.fields_end().next_multiple_of(8);
    layout.args.extend(Hidden::all().map(|hidden| {
        let field = hidden.field();
        Arg::new(base + field.offset(Abi::V5).unwrap(), field.size, ValueKind::Hidden(hidden))
    }));
    (layout.version, layout.declared_size, layout.align) = (Some(5), Some(base + 256), Some(16));
    layout.preload = Some(Preload { offset: 0, dwords: 14, first_sgpr: 2 });
    let mut kernel = Kernel::new(name.into(), layout);
    (kernel.symbol, kernel.wavefront_size) = (Some(format!("{name}.kd")), Some(64));
    kernel
}

#[track_caller]
fn assert_fits(kernel: Kernel) {
    let link = Link::new(Side::new(kernel, Some("gfx942:sramecc+:xnack-".into())));
    let fragment = link.fragment().unwrap();
    assert!(fragment.len() - "k1.".len() <= 600, "{} characters", fragment.len());
    assert_eq!(Link::parse(&fragment), Ok(link));
}

#[test]
fn thirty_wordy_arguments_fit() {
    assert_eq!((LONG_NAME.len(), WORDY.split(' ').count()), (200, 30));
    assert_fits(kernel(LONG_NAME, WORDY.split(' ').map(String::from)));
}

#[test]
fn a_name_that_does_not_compress_fits() {
    let mut rng = fastrand::Rng::with_seed(2);
    let name: String = (0..200).map(|_| rng.alphanumeric()).collect();
    assert_fits(kernel(&name, (0..30).map(|place| format!("argument_{place}"))));
}

#[test]
fn a_name_that_stands_for_long_types_fits() {
    // Each parameter is a template of the two before it, so the types grow as Fibonacci's numbers.
    let id = |place: u32| char::from_digit(place, 36).unwrap().to_ascii_uppercase();
    let mut name = String::from("_Z1k4PairIifES_IS0_dE");
    name.extend((0..12).map(|place| format!("S_IS{}_S{}_E", id(place + 1), id(place))));
    let mut layout = layout("before.co");
    layout.args = (0..14).map(|place| Arg::new(place * 8, 8, ValueKind::ByValue)).collect();
    Demangled::new(&name).label(&mut layout);
    assert!(name.len() <= 200 && layout.args[13].type_name.as_ref().unwrap().len() > 12_000);
    assert_fits(Kernel::new(name, layout));
}
