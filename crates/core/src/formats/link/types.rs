//! The section with a kernel's [table of types](crate::formats::type_table).

use alloc::vec::Vec;

use super::Error;
use super::wire::{WireReader, WireWriter};
use crate::formats::type_table::{self, FieldRow, KINDS, TypeRow, TypeTable};
use crate::model::Layout;

pub fn write(layout: &Layout) -> Result<WireWriter, Error> {
    let mut body = WireWriter::default();
    let mut table = TypeTable::default();
    let places: Vec<_> = layout.args.iter().map(|arg| table.add(arg)).collect();
    let Some(last) = places.iter().rposition(Option::is_some) else { return Ok(body) };
    body.number(table.rows.len() as u64);
    for row in &table.rows {
        body.number(KINDS.iter().position(|(name, _)| *name == row.kind).unwrap_or(0) as u64);
        body.number(row.size);
        body.optional(row.of.map(|place| place as u64));
        body.optional(row.count);
        body.number(row.fields.len() as u64);
        for field in &row.fields {
            body.number(field.offset);
            body.number(field.of_type as u64);
            body.optional(field.bit_size);
            field.bit_offset.into_iter().for_each(|first| body.number(first));
            body.optional_text(field.name.as_deref())?;
            body.text(&field.type_name)?;
        }
    }
    places[..=last].iter().for_each(|place| body.optional(place.map(|place| place as u64)));
    Ok(body)
}

pub fn read(body: &mut WireReader, layout: &mut Layout) -> Result<(), Error> {
    let rows = (0..body.number::<u32>()?).map(|_| read_row(body)).collect::<Result<_, _>>()?;
    let places = layout.args.iter().map_while(|_| (!body.is_empty()).then(|| body.optional()));
    let places: Vec<_> = places.collect::<Result<_, _>>()?;
    type_table::restore(layout, rows, places)
        .ok_or(Error::Malformed("its types do not fit its arguments"))
}

fn read_row(body: &mut WireReader) -> Result<TypeRow<'static>, Error> {
    Ok(TypeRow {
        kind: KINDS.get(body.number::<usize>()?).unwrap_or(&KINDS[0]).0.into(),
        size: body.number()?,
        of: body.optional()?,
        count: body.optional()?,
        fields: (0..body.number::<u32>()?).map(|_| read_field(body)).collect::<Result<_, _>>()?,
    })
}

fn read_field(body: &mut WireReader) -> Result<FieldRow<'static>, Error> {
    let offset = body.number()?;
    let of_type = body.number()?;
    let bit_size = body.optional()?;
    let bit_offset = bit_size.map(|_| body.number()).transpose()?;
    Ok(FieldRow {
        name: body.optional_text()?.map(Into::into),
        type_name: body.text()?.into(),
        offset,
        bit_offset,
        bit_size,
        of_type,
    })
}
