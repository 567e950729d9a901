//! The page's samples show what they are there to show.

use kernarg_core::Preload;
use kernarg_core::abi::Hidden;

use crate::support::{gaps, kernels, read, sample};

#[test]
fn rms_norm_has_hostcall_and_preload_in_both_versions() {
    for (name, size, hostcall) in [("rms_norm.v4.co", 112, 80), ("rms_norm.v5.co", 312, 136)] {
        let layout = kernels(&sample(name)).remove(0).layout;
        assert_eq!(
            (layout.size(), layout.find(Hidden::HostcallBuffer).unwrap().offset),
            (size, hostcall)
        );
        assert_eq!(layout.preload, Some(Preload { offset: 0, dwords: 6, first_sgpr: 2 }), "{name}");
        assert_eq!(
            gaps(&layout)[..3],
            [(17, 1, "padding"), (36, 4, "padding"), (52, 4, "padding")]
        );
    }
}

#[test]
fn the_library_has_two_bundles_of_four_targets() {
    let counts: Vec<_> =
        read(&sample("library.hipfb")).objects.iter().map(|object| object.kernels.len()).collect();
    assert_eq!(counts, [18, 18, 18, 18, 15, 15, 15, 15]);
}

#[test]
fn blur_has_opencl_kinds_and_gemm_an_undescribed_tail() {
    let blur = kernels(&sample("blur.co")).remove(0).layout;
    let kinds: Vec<_> = blur.args.iter().take(4).map(|arg| arg.kind.name()).collect();
    assert_eq!(kinds, ["image", "sampler", "global_buffer", "dynamic_shared_pointer"]);
    assert_eq!(gaps(&kernels(&sample("gemm.s"))[0].layout).last(), Some(&(100, 60, "undescribed")));
}
