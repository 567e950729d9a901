//! Packing. Offsets are those of LLVM's AMDGPUUsage and `hsa.h`, and values those of AMD's runtime.

use kernarg_core::abi::{Hidden, ValueKind};
use kernarg_core::launch::{
    Error, Geometry, Launch, Services, Value, implicit_values, pack, packet,
};
use kernarg_core::{Arg, Kernel, target::fitness};

use crate::support::{fixture, kernels};

fn ragged() -> Geometry {
    Geometry::new(&[100, 7, 9], &[16, 2, 5]).unwrap()
}

fn services() -> Services {
    let mut services = Services::default();
    (services.printf, services.hostcall, services.heap) = (0xa1 << 40, 0xa2 << 40, 0xa3 << 40);
    (services.private_base, services.shared_base, services.queue) = (0xb1, 0xb2, 0xb3 << 40);
    services
}

/// A launch whose every explicit byte is 0xee.
fn filled(kernel: &Kernel) -> Launch {
    let value = |arg: &Arg| match arg.kind {
        ValueKind::DynamicSharedPointer => Value::Lds(4),
        _ => Value::Bytes(vec![0xee; arg.size as usize]),
    };
    let mut launch = Launch::new(ragged(), kernel.layout.explicit_args().map(value).collect());
    (launch.dynamic_lds, launch.global_offset) = (300, [11, 12, 13]);
    launch
}

fn kernel_of(size: u32, args: &[(u32, u32, &str)]) -> Kernel {
    let mut kernel = Kernel::default();
    kernel.layout.declared_size = Some(size);
    let arg = |&(offset, size, kind): &_| Arg::new(offset, size, ValueKind::parse(kind));
    kernel.layout.args = args.iter().map(arg).collect();
    kernel
}

fn bytes_of(kernel: &Kernel) -> Result<Vec<u8>, Error> {
    pack(kernel, &filled(kernel), &services()).map(|packed| packed.bytes)
}

/// `size` bytes that are 0 but for these (offset, size, value).
fn block(size: usize, fields: &[(usize, usize, u64)]) -> Vec<u8> {
    let mut bytes = vec![0; size];
    for &(offset, size, value) in fields {
        bytes[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }
    bytes
}

fn last_bytes(file: &str, count: usize) -> Vec<u8> {
    let mut bytes = bytes_of(&kernels(&fixture(file))[0]).unwrap();
    bytes.split_off(bytes.len() - count)
}

#[test]
fn every_field_of_the_v5_block_is_filled() {
    #[rustfmt::skip]
    let expected = block(256, &[
        (0, 4, 6), (4, 4, 3), (8, 4, 1), (12, 2, 16), (14, 2, 2), (16, 2, 5),
        (18, 2, 4), (20, 2, 1), (22, 2, 4), (40, 8, 11), (48, 8, 12), (56, 8, 13), (64, 2, 3),
        (72, 8, 0xa1 << 40), (80, 8, 0xa2 << 40), (96, 8, 0xa3 << 40), (120, 4, 300),
        (192, 4, 0xb1), (196, 4, 0xb2), (200, 8, 0xb3 << 40),
    ]);
    assert_eq!(last_bytes("every-field-v5.o", 256), expected);
}

#[test]
fn the_shared_slot_of_v2_to_v4_holds_what_the_kernel_lists() {
    let with = |slot| block(56, &[(0, 8, 11), (8, 8, 12), (16, 8, 13), (24, 8, slot)]);
    assert_eq!(last_bytes("every-field-v4.o", 56), with(0xa1 << 40));
    for version in 2..=4 {
        assert_eq!(last_bytes(&format!("hostcall-v{version}.o"), 56), with(0xa2 << 40));
        assert_eq!(last_bytes(&format!("no-hostcall-v{version}.o"), 56), with(0));
    }
}

#[test]
fn a_partial_unaligned_block_is_filled_as_declared() {
    let fields = [(0, 1, "by_value"), (1, 4, "hidden_block_count_x"), (5, 2, "hidden_remainder_x")];
    assert_eq!(bytes_of(&kernel_of(7, &fields)).unwrap(), [0xee, 6, 0, 0, 0, 4, 0]);
}

#[test]
fn an_implicit_field_keeps_its_declared_size() {
    let fields = [(0, 1, "hidden_block_count_x"), (1, 1, "by_value"), (2, 12, "hidden_grid_dims")];
    let expected = block(14, &[(0, 1, 6), (1, 1, 0xee), (2, 1, 3)]);
    assert_eq!(bytes_of(&kernel_of(14, &fields)).unwrap(), expected);
    let too_small = bytes_of(&kernel_of(4, &[(0, 1, "hidden_dynamic_lds_size")]));
    assert!(matches!(too_small, Err(Error::FieldTooSmall { value: 300, .. })));
}

#[test]
fn implicit_values_are_listed_and_unknown_ones_are_0() {
    let fields = [(0, 4, "by_value"), (4, 2, "hidden_group_size_z"), (8, 8, "hidden_later")];
    let kernel = kernel_of(16, &fields);
    let (launch, services) = (filled(&kernel), services());
    let values = implicit_values(&kernel.layout, &launch, &services);
    let values: Vec<_> = values.map(|(arg, value)| (arg.kind.hidden(), value)).collect();
    assert_eq!(values, [(Some(Hidden::GroupSizeZ), 5), (None, 0)]);
}

#[test]
fn values_are_counted_against_explicit_arguments_only() {
    let kernel = kernel_of(16, &[(0, 8, "global_buffer"), (8, 8, "hidden_none")]);
    for given in [0, 2] {
        let launch = Launch::new(ragged(), vec![Value::Pointer(1); given]);
        let refusal = Err(Error::ArgumentCount { expected: 1, given });
        assert_eq!(pack(&kernel, &launch, &services()), refusal);
    }
}

#[test]
fn lds_pointers_follow_the_fixed_lds_at_their_alignment() {
    let pointer = "dynamic_shared_pointer";
    let mut kernel = kernel_of(8, &[(0, 4, pointer), (4, 4, pointer)]);
    kernel.layout.args[1].pointee_align = Some(16);
    assert_eq!(bytes_of(&kernel), Err(Error::FixedLdsUnknown));

    kernel.demands.group_segment_fixed_size = Some(21);
    let mut launch = filled(&kernel);
    let packed = pack(&kernel, &launch, &services()).unwrap();
    assert_eq!(packed.bytes, [21, 0, 0, 0, 32, 0, 0, 0]);
    assert_eq!(packed.group_segment_size, 32 + 4 + 300);
    launch.values[0] = Value::Lds(u32::MAX - 25);
    assert_eq!(pack(&kernel, &launch, &services()), Err(Error::LdsTooLarge));
}

#[test]
fn the_packet_has_the_geometry_and_a_stack_only_where_one_is_needed() {
    let mut kernel = kernel_of(0, &[]);
    kernel.demands.private_segment_fixed_size = Some(48);
    for (uses_dynamic_stack, private) in [(false, 48), (true, 16384)] {
        kernel.demands.uses_dynamic_stack = uses_dynamic_stack;
        let packed = pack(&kernel, &filled(&kernel), &services()).unwrap();
        #[rustfmt::skip]
        let expected = block(64, &[
            (0, 2, 0x1502), (2, 2, 3), (4, 2, 16), (6, 2, 2), (8, 2, 5),
            (12, 4, 100), (16, 4, 7), (20, 4, 9), (24, 4, private), (28, 4, 300),
            (32, 8, 0xc1), (40, 8, 0xc2), (56, 8, 0xc3),
        ]);
        assert_eq!(packet(&ragged(), &packed, 0xc1, 0xc2, 0xc3)[..], expected);
    }
}

#[test]
fn a_geometry_that_no_packet_holds_is_refused() {
    assert_eq!(Geometry::new(&[4, 0], &[1]), Err(Error::EmptyGrid { axis: 'y' }));
    assert_eq!(Geometry::new(&[4], &[1, 1, 0]), Err(Error::EmptyGroup { axis: 'z' }));
    assert_eq!(Geometry::new(&[1; 4], &[1]), Err(Error::Dimensions(4)));
    assert_eq!(Geometry::new(&[1], &[65537]), Err(Error::GroupTooLarge { size: 65537, max: 1024 }));
    let too_large = Err(Error::GridTooLarge { axis: 'x', size: 1 << 32 });
    assert_eq!(Geometry::of_blocks(&[1 << 24], &[256]), too_large);
}

#[test]
fn a_layout_packs_exactly_when_each_field_has_bytes_of_its_own() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let field = |_| (random.u32(..30), random.u32(..6), "by_value");
        let fields: Vec<_> = (0..3).map(field).collect();
        let mut claims = [0; 40];
        fields.iter().flat_map(|f| f.0..f.0 + f.1).for_each(|at| claims[at as usize] += 1);
        let is_sound = fields.iter().all(|f| f.0 + f.1 <= 28) && claims.iter().all(|&n| n <= 1);
        let expected = is_sound.then(|| claims[..28].iter().map(|n| n * 0xee).collect());
        assert_eq!(bytes_of(&kernel_of(28, &fields)).ok(), expected, "{fields:?}");
    }
}

#[test]
fn the_most_specific_code_that_a_device_can_load_fits_best() {
    let device = "gfx906:sramecc+:xnack-";
    let rising = ["gfx9-generic", "gfx9-generic:xnack-", "gfx906", "gfx906:xnack-", device];
    let fits = rising.map(|object| fitness(object, device).unwrap());
    assert!(fits.is_sorted_by(|a, b| a < b));
    for object in ["gfx906:xnack+", "gfx906:sramecc-", "gfx900", "gfx9-4-generic"] {
        assert_eq!(fitness(object, device), None, "{object}");
    }
    assert_eq!(fitness("gfx9-generic", "gfx90a"), None);
}
