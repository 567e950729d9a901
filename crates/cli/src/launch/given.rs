//! All the `--arg`s of a launch, as values and buffers.

use kernarg_core::abi::ValueKind;
use kernarg_core::arguments::{Arguments, Slot, Slots};
use kernarg_core::launch::{Error, Value};

use super::argument::{Argument, Buffer, split_name};
use super::region::Region;
use super::replay::Replay;
use super::signature::shortened;

pub struct Given {
    pub values: Vec<Value>,
    pub buffers: Vec<Buffer>,
    /// The name of one that is given as `ptr:`.
    pub address: Option<String>,
}

impl Given {
    pub fn parse(
        texts: &[String],
        slots: &Slots,
        region: Option<Region>,
        replay: Option<&Replay>,
    ) -> Result<Self, String> {
        let mut arguments = Arguments::new(slots)
            .with_defaults(replay.map(Replay::values).transpose()?.unwrap_or_default());
        let supplied = region.and_then(|region| region.dyn_ptr_value());
        if let Some((index, value)) = supplied.clone() {
            arguments.set(&slots.wholes()[index], value)?;
        }
        let places = Vec::from_iter(
            slots
                .wholes()
                .iter()
                .filter(|slot| supplied.as_ref().is_none_or(|it| it.0 != slot.index)),
        );
        let (expected, given) =
            (places.len(), texts.iter().filter(|text| split_name(text).0.is_none()).count());
        let is_by_place = given == texts.len() && replay.is_none();
        if given > expected || given < expected && is_by_place {
            let but = if supplied.is_some() { " but dyn_ptr" } else { "" };
            return Err(format!(
                "{}. Give one --arg for each explicit argument{but}, in order or as NAME=VALUE",
                Error::ArgumentCount { expected, given }
            ));
        }

        let (mut places, mut buffers, mut address) = (places.into_iter(), Vec::new(), None);
        for text in texts {
            let (name, value) = split_name(text);
            let slot = match name {
                Some(name) => slots
                    .named(name)
                    .map_err(|cause| format!("--arg {}: {cause}", shortened(text)))?,
                None => places.next().expect("they were counted").clone(),
            };
            let refuse =
                |cause| format!("argument {} (--arg {}): {cause}", slot.index, shortened(text));
            let argument = Argument::parse(value, &slot, region.is_some() && is_captured(&slot))
                .map_err(refuse)?;
            arguments.set(&slot, argument.value()).map_err(refuse)?;
            match argument {
                Argument::Buffer(buffer) => buffers.push(buffer),
                Argument::Address(_) => address = Some(slot.name),
                Argument::Value(_) => {}
            }
        }
        let values = arguments.values()?;
        buffers.extend(
            replay
                .map(|replay| replay.buffers(slots, &arguments))
                .transpose()?
                .into_iter()
                .flatten(),
        );
        Ok(Self { values, buffers, address })
    }
}

fn is_captured(slot: &Slot) -> bool {
    slot.is_whole() && slot.kind == ValueKind::ByValue
}
