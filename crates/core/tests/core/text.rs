//! Bytes as text, against the Encoding Standard as `encoding_rs` has it.

use kernarg_core::text::decode;

#[test]
fn decodes_as_the_encoding_standard_does() {
    // Parts of surrogates and of long UTF-8 sequences, so that they come whole and broken.
    const BYTES: &[u8] = b"\0a\n\x3d\x80\x9f\xa9\xbb\xbf\xc3\xd8\xde\xef\xf0\xfe\xff";
    let mut random = fastrand::Rng::with_seed(1);
    for mark in [&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"] {
        for length in (0..10_000).map(|round| round % 12) {
            let body = (0..length).map(|_| BYTES[random.usize(..BYTES.len())]);
            let bytes: Vec<_> = mark.iter().copied().chain(body).collect();
            let (found, expected) = (decode(&bytes), encoding_rs::UTF_8.decode(&bytes).0);
            // The standard counts half a pair and an odd last byte as one fault, not two.
            let rest = found.strip_prefix(&*expected);
            assert!(
                rest == Some("") || rest == Some("\u{fffd}") && bytes.len() % 2 == 1,
                "{bytes:x?}"
            );
        }
    }
}
