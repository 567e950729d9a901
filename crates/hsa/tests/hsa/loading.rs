//! Which code object is loaded, and why one is not.

use std::fs;

use kernarg_hsa::Error;

use crate::support::*;

#[test]
fn the_fitting_code_object_is_found_among_others() {
    on_gpu(|device| {
        let file = ["gfx803", processor(device)].map(|target| image("compute.hip", target, 5));
        let saxpy = device.load_kernel(&file.concat(), "saxpy").unwrap();
        check_saxpy(device, &mut device.queue().unwrap(), &saxpy, 2.0, 10);
    });
}

#[test]
fn the_most_exact_target_wins() {
    on(&[testbed::Device::emulated("gfx900")], |device| {
        assert_eq!(device.target, "gfx900:xnack-");
        let targets = ["gfx900:xnack+", "gfx9-generic", "gfx900", "gfx900:xnack-"];
        for count in 2..=targets.len() {
            let chosen = device.choose(&targets[..count], |target| target).unwrap();
            assert_eq!(*chosen, targets[count - 1]);
        }
        assert_eq!(device.choose([("gfx900", 1), ("gfx900", 2)], |pair| pair.0).unwrap().1, 1);
    });
}

#[test]
fn when_none_fits_both_sides_are_listed() {
    on_gpu(|device| {
        let images = ["gfx803", "gfx701", "gfx803"].map(|target| image("compute.hip", target, 5));
        let error = device.load_kernel(&images.concat(), "saxpy").unwrap_err();
        assert_says(&error, &[&format!("it is {}", device.target), "for gfx701, gfx803. Rebuild"]);
        assert!(matches!(device.load(&images[0]), Err(Error::NoCodeObject { .. })));
    });
}

#[test]
fn the_old_runtime_refuses_v6() {
    on(&[testbed::Device::with_old_runtime()], |device| {
        let error = device.load(&image("compute.hip", "gfx900", 6)).unwrap_err();
        assert_says(&error, &["version 1.5", "code object v6", "-mcode-object-version=5"]);
    });
}

#[test]
fn a_future_version_is_refused() {
    const ABI_VERSION_AT: usize = 8;
    on_gpu(|device| {
        let mut image = image("compute.hip", processor(device), 5);
        image[ABI_VERSION_AT] = 40;
        let error = device.load(&image).unwrap_err();
        assert!(matches!(error, Error::VersionRefused { version: 42, .. }), "{error}");
    });
}

#[test]
fn a_relocatable_object_must_be_linked() {
    on_gpu(|device| {
        let object = image_with_flags("local.cl", processor(device), 5, &["-c"]);
        let error = device.load(&object).unwrap_err();
        assert_says(&error, &["relocatable", "ld.lld -shared"]);
    });
}

#[test]
fn an_undefined_symbol_is_named_as_the_cause() {
    on_gpu(|device| {
        let object = image_with_flags("library.hip", processor(device), 5, &["-DUNDEFINED"]);
        let error = device.load(&object).unwrap_err();
        assert_says(&error, &["VARIABLE_UNDEFINED", "Link in"]);
        check_works(device);
    });
}

#[test]
fn an_image_cut_short_never_reaches_the_loader() {
    on_gpu(|device| {
        let image = image("compute.hip", processor(device), 5);
        for length in (0..image.len()).step_by(61).chain([image.len() - 1]) {
            let error = device.load(&image[..length]).unwrap_err();
            assert!(matches!(error, Error::BadImage(_)), "at {length}: {error}");
        }
        let host_program = fs::read("/bin/sh").unwrap();
        assert!(matches!(device.load(&host_program), Err(Error::BadImage(_))));
    });
}

#[test]
fn a_missing_kernel_is_named() {
    on_gpu(|device| {
        let image = image("compute.hip", processor(device), 5);
        assert_says(&device.load_kernel(&image, "daxpy").unwrap_err(), &["no kernel", "daxpy"]);
        let of_another_object = kernel(device, "failing.hip", "spin");
        let error = device.load(&image).unwrap().kernel(of_another_object.metadata()).unwrap_err();
        assert_says(&error, &["spin.kd"]);
    });
}

#[test]
fn kernels_of_one_name_and_different_code_are_listed() {
    on_gpu(|device| {
        let variant =
            |value| image_with_flags("variant.hip", processor(device), 5, &[value, "-DLARGEST=64"]);
        let [first, second] = ["-DVALUE=1", "-DVALUE=2"].map(variant);
        device.load_kernel(&first.repeat(2), "fill").unwrap();
        let error = device.load_kernel(&[first, second].concat(), "fill").unwrap_err();
        assert_says(&error, &["several kernels", "code object 0", "code object 1"]);
    });
}

#[test]
fn damage_in_the_fitting_code_object_is_named() {
    on_gpu(|device| {
        let [other, own] =
            ["gfx803", processor(device)].map(|target| image("compute.hip", target, 5));
        let ids = ["gfx803", processor(device)]
            .map(|target| format!("hipv4-amdgcn-amd-amdhsa--{target}"));
        let mut nameless = own.clone();
        let list = own.windows(14).position(|bytes| bytes == b"amdhsa.kernels").unwrap();
        nameless[list + 14] = 0xc1;
        (0..own.len() - 5)
            .filter(|&at| own[at..].starts_with(b"saxpy"))
            .for_each(|at| nameless[at] = 0);
        for damaged in [&own[..300], &nameless] {
            let file = harness::build::bundle_of(&[(&ids[0], &other), (&ids[1], damaged)]);
            let error = device.load_kernel(&file, "saxpy").unwrap_err();
            assert!(matches!(error, Error::BadImage(_)), "{error}");
        }
    });
}
