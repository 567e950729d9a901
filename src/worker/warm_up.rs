//! Lists a sample over and over, while the start page waits for a file.
//!
//! A browser optimises a function once it has run for long enough, and all workers share the result.
//! Left to a library's listing, that takes a quarter of the processor's time.

use std::hint::black_box;
use std::task::Poll;

use js_sys::Date;
use kernarg_core::input::Relay;

use super::files::Input;
use super::post::encoded;
use super::protocol::Report;
use super::unit_reader::UnitReader;

const MILLISECONDS: f64 = 600.0;

pub fn warm_up(input: &'static Input) {
    let deadline = Date::now() + MILLISECONDS;
    let (mut relay, mut tickets) = (Relay::new(input), Vec::new());
    loop {
        match relay.step() {
            Poll::Pending => {}
            Poll::Ready(Some(unit)) => tickets.extend(unit.into_ticket()),
            Poll::Ready(None) => break,
        }
    }
    let again = tickets.iter().cycle().cloned().take_while(|_| Date::now() < deadline);
    let discard = |it: &_| drop(black_box(Report::decode(&encoded(it).to_vec())));
    for unit in input.redeem(again).flatten() {
        // A new reader knows no names, so it demangles them again.
        let mut reader = UnitReader::new(input, 0);
        reader.read(unit, discard);
        reader.flush(discard);
    }
}
