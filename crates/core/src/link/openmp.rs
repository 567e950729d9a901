//! What a link holds about an OpenMP kernel's environment.

use super::Error;
use super::wire::{Reader, Writer};
use crate::openmp::{DynPtr, Environment, Mode};

pub fn write(environment: Option<Environment>) -> Writer {
    let mut body = Writer::default();
    let Some(environment) = environment else { return body };
    body.number(environment.mode.number());
    body.number(match environment.dyn_ptr {
        None => 0u8,
        Some(DynPtr::First) => 1,
        Some(DynPtr::Last) => 2,
    });
    body.number(environment.min_threads);
    body.number(environment.max_threads);
    body.number(environment.reduction_data_size);
    body.number(environment.reduction_buffer_length);
    body
}

pub fn read(body: &mut Reader) -> Result<Environment, Error> {
    Ok(Environment {
        mode: Mode::from_number(body.number()?),
        dyn_ptr: match body.number()? {
            0u8 => None,
            1 => Some(DynPtr::First),
            2 => Some(DynPtr::Last),
            _ => return Err(Error::Malformed("dyn_ptr has an unknown place")),
        },
        min_threads: body.number()?,
        max_threads: body.number()?,
        reduction_data_size: body.number()?,
        reduction_buffer_length: body.number()?,
    })
}
