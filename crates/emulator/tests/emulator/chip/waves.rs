//! How waves start, share memory and fail.

use kernarg_emulator::gpu::{Chip, Defects, Fault, LDS_APERTURE, PacketError, SCRATCH_APERTURE};

use super::board::{BUFFER, Board, END, IMAGE, Shape, Variant, line, variants};

const ONE: Shape = line(1, 1);

fn boards() -> impl Iterator<Item = Board> {
    variants().map(|variant| Board::load(variant, "waves.hip", &[]))
}

#[test]
fn a_ragged_grid_runs_each_work_item_once() {
    for board in boards() {
        board.run("visit", Shape { grid: [13, 9, 7], group: [5, 4, 6] }, &[BUFFER]).unwrap();
        let visits = |at: u64| u64::from(at % 16 < 13 && at / 16 % 16 < 9 && at / 256 < 7);
        assert_eq!(board.read(BUFFER, 4096), (0..4096).map(visits).collect::<Vec<_>>());
    }
}

#[test]
fn waves_share_lds_up_to_its_size() {
    for mut board in boards() {
        board.write(BUFFER, &(0..512).collect::<Vec<_>>());
        board.dynamic_lds = 2048;
        board.run("reverse", line(512, 256), &[BUFFER]).unwrap();
        assert_eq!(board.read(BUFFER, 512), (0..512).map(|at| at ^ 255).collect::<Vec<_>>());
        board.dynamic_lds = 1024;
        let fault = Fault::Aperture { address: LDS_APERTURE + 1024 };
        assert_eq!(board.run("reverse", line(256, 256), &[BUFFER]), Err(fault));
    }
}

#[test]
fn lanes_exchange_values() {
    for board in boards() {
        board.write(BUFFER, &(0..64).collect::<Vec<_>>());
        board.run("scan", line(64, 64), &[BUFFER]).unwrap();
        let sum = |lane: u64| (lane - lane % board.variant.lanes..=lane).sum::<u64>();
        assert_eq!(board.read(BUFFER, 64), (0..64).map(sum).collect::<Vec<_>>());
    }
}

#[test]
fn only_writable_mappings_are_written() {
    for board in boards() {
        assert_eq!(board.run("store", ONE, &[END - 8, 1]), Ok(()));
        for (to, address) in [(0, 0), (IMAGE, IMAGE), (END, END), (END - 4, END)] {
            let fault = Fault::Memory { address, is_write: true };
            assert_eq!(board.run("store", ONE, &[to, 1]), Err(fault));
        }
    }
}

#[test]
fn private_memory_ends_where_the_packet_says() {
    for board in boards() {
        board.run("index_private", ONE, &[BUFFER, 39]).unwrap();
        assert_eq!(board.read(BUFFER, 1), [7]);
        let result = board.run("index_private", ONE, &[BUFFER, 50]);
        let private = SCRATCH_APERTURE + 400..SCRATCH_APERTURE + 420;
        assert!(matches!(result, Err(Fault::Aperture { address }) if private.contains(&address)));
    }
}

#[test]
fn a_waiting_wave_lets_others_run_and_can_be_stopped() {
    for board in boards() {
        board.run("wait", line(2, 1), &[BUFFER]).unwrap();
        assert_eq!(board.interrupts.take(), [41, 40]);
        board.patience.set(10);
        assert_eq!(board.run("wait", ONE, &[BUFFER + 8]), Err(Fault::Stopped));
    }
}

#[test]
fn faults_say_what_went_wrong() {
    for board in boards() {
        assert!(matches!(board.run("trap", ONE, &[]), Err(Fault::Trap { id: 2, .. })));
        let address = board.symbol("here");
        let [both] = board.read(address, 1)[..] else { unreachable!() };
        let fault =
            Fault::UnknownInstruction { address, words: [both as u32, (both >> 32) as u32, 0] };
        assert_eq!(board.run("unknown", ONE, &[]), Err(fault));
        let fault = Fault::Packet(PacketError::WorkgroupSize);
        assert_eq!(board.run("trap", line(1025, 1025), &[]), Err(fault));
    }
}

#[test]
fn preloaded_arguments_arrive_unless_a_defect_is_asked_for() {
    let flags = ["-mllvm", "-amdgpu-kernarg-preload-count=2"];
    let mut board = Board::load(Variant { chip: Chip::Gfx942, lanes: 64 }, "waves.hip", &flags);
    let none = Defects::default();
    // The segment's address is in s[0:1], the pointer in s[2:3] and the value in s[4:5].
    for (defects, value) in [
        (none, 0),
        (Defects { corrupt_sgpr: Some(4), ..none }, 0xffff_ffff),
        (Defects { corrupt_kernarg: Some(9), ..none }, 0xff00),
    ] {
        board.defects = defects;
        board.write(BUFFER, &[1]);
        board.run("store", ONE, &[BUFFER, 0]).unwrap();
        assert_eq!(board.read(BUFFER, 1), [value]);
    }
    // LLVM 19 starts such a kernel with a trap, for firmware that does not preload.
    board.defects = Defects { no_preload: true, ..none };
    let trap = Fault::Trap { address: board.symbol("store"), id: 2 };
    assert_eq!(board.run("store", ONE, &[BUFFER, 0]), Err(trap));
}

#[test]
fn lds_atomics_lose_nothing() {
    for board in boards() {
        board.write(BUFFER, &(-50..150).map(i64::cast_unsigned).collect::<Vec<_>>());
        board.run("fold", line(200, 200), &[BUFFER]).unwrap();
        assert_eq!(board.read(BUFFER, 3), [9900, 9900, -50].map(i64::cast_unsigned));
    }
}

#[test]
fn denormals_are_flushed_only_if_the_descriptor_says_so() {
    let smallest = f32::MIN_POSITIVE;
    for variant in variants() {
        for (flags, half) in [(&[][..], smallest / 2.0), (&["-fgpu-flush-denormals-to-zero"], 0.0)]
        {
            let board = Board::load(variant, "waves.hip", flags);
            board.write(BUFFER, &[smallest.to_bits().into()]);
            board.run("halve", ONE, &[BUFFER]).unwrap();
            assert_eq!(board.read(BUFFER, 1), [half.to_bits().into()]);
        }
    }
}
