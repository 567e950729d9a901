//! Constructors and destructors. `lifetime.hip` counts its steps in decimal digits.

use std::sync::atomic::AtomicBool;

use kernarg_hsa::{Buffer, Error, Options};

use crate::support::{image, on_gpu, pointer, processor, run, single};

fn number(buffer: &Buffer) -> u32 {
    u32::from_le_bytes(buffer.to_vec().unwrap().try_into().unwrap())
}

#[test]
fn each_runs_once_around_all_launches() {
    on_gpu(|device| {
        for (version, finishes) in [(4, true), (5, true), (5, false)] {
            let image = image("lifetime.hip", processor(device), version);
            let work = device.load_kernel(&image, "work").unwrap();
            let (steps, seen) =
                (work.module().global("steps").unwrap(), device.allocate(4).unwrap());
            let (mut queue, launch) = (device.queue().unwrap(), single(vec![pointer(&seen)]));
            assert!(run(&mut queue, &work, &single(vec![])).is_err());
            assert_eq!(number(&steps), 0);

            run(&mut queue, &work, &launch).unwrap();
            run(&mut device.queue().unwrap(), &work, &launch).unwrap();
            assert_eq!(number(&seen), 155);
            if finishes {
                let is_cancelled = AtomicBool::new(true);
                let cancelled = Options::default().cancel(&is_cancelled);
                // SAFETY: the destructor touches one global.
                let refused = unsafe { queue.finish(work.module(), cancelled) };
                assert!(matches!(refused, Err(Error::Cancelled)));
                // SAFETY: as above.
                unsafe { queue.finish(work.module(), Options::default()) }.unwrap();
                assert!(matches!(run(&mut queue, &work, &launch), Err(Error::ModuleEnded)));
            }
            drop(work);
            assert_eq!(number(&steps), 1559);
        }
    });
}
