//! Streams that gzip, xz and zstd wrote expand to what went in.

use std::ops::ControlFlow;

use harness::tools::piped;
use kernarg_core::Cause;
use kernarg_core::input::expand_stream;

const COMPRESSORS: [&str; 5] = ["gzip", "xz", "xz --x86 --lzma2 -C sha256", "zstd", "pzstd -c"];

/// Several blocks of every codec.
fn text() -> Vec<u8> {
    (0..60_000_u64).flat_map(|line| format!("{line} {:x}\n", line.pow(3)).into_bytes()).collect()
}

/// Hands over `piece` bytes at a time, as a pipe may.
fn expand(mut stream: &[u8], piece: usize) -> (Vec<u8>, Result<(), Cause>) {
    let mut expanded = Vec::new();
    let mut read = |buffer: &mut [u8]| {
        let next = stream.split_off(..piece.min(buffer.len()).min(stream.len())).unwrap();
        buffer[..next.len()].copy_from_slice(next);
        Ok(next.len())
    };
    let outcome = expand_stream(&mut read, &mut |bytes| {
        expanded.extend(bytes);
        ControlFlow::Continue(())
    });
    (expanded, outcome)
}

#[test]
fn streams_in_a_row_expand_however_they_arrive() {
    let text = text();
    for compressor in COMPRESSORS {
        let parts = [&text[..], b"", b"the end\n"];
        let stream = parts.map(|part| piped(compressor, part)).concat();
        for piece in [1, 1000, usize::MAX] {
            assert!(expand(&stream, piece) == (parts.concat(), Ok(())), "{compressor} by {piece}");
        }
    }
}

#[test]
fn other_bytes_pass_unchanged() {
    for plain in [&text()[..], b"", b"\x1f"] {
        assert!(expand(plain, 3) == (plain.into(), Ok(())));
    }
}

#[test]
fn damage_is_never_taken_for_the_end() {
    let text = text();
    for compressor in COMPRESSORS {
        let mut stream = piped(compressor, &text);
        for size in [8, stream.len() / 2, stream.len() - 1] {
            let (expanded, outcome) = expand(&stream[..size], 1000);
            assert!(matches!(outcome, Err(Cause::CutOff { .. })), "{compressor}: {outcome:?}");
            assert!(text.starts_with(&expanded));
        }
        let (expanded, outcome) = expand(&[&stream[..], b"more"].concat(), 1000);
        assert!(outcome.unwrap_err().to_string().starts_with("other bytes follow"));
        assert!(expanded == text);

        let middle = stream.len() / 2;
        stream[middle] ^= 1;
        assert!(expand(&stream, 1000).1.is_err(), "{compressor}");
    }
}

#[test]
fn a_window_past_the_limit_is_refused() {
    for compressor in ["xz --lzma2=dict=192MiB,mf=hc3", "zstd --long=28"] {
        let refusal = expand(&piped(compressor, &text()), 1000).1.unwrap_err();
        assert_eq!(refusal, kernarg_core::limits::COMPRESSION_WINDOW.exceeded(), "{compressor}");
    }
}
