//! Places the members of a struct or union, by the Itanium ABI that both sides follow.

use alloc::{format, string::String, vec::Vec};

use super::lexer::Token;
use super::types::{Field, Laid, Shape, Target, Type};
use crate::model::{limits, ty};

/// A member or a parameter, as written.
#[derive(Clone, Debug)]
pub struct DeclaredField {
    pub name: Option<String>,
    pub type_name: String,
    pub laid: Laid,
    pub is_packed: bool,
    /// The alignment that an attribute asks for, or 0.
    pub align: u32,
    pub bits: Option<u64>,
}

impl DeclaredField {
    pub fn new(name: Option<Token>, type_name: String, laid: Laid) -> Self {
        let name = name.map(|name| name.short().trim_start_matches("r#").trim_matches('"').into());
        Self { name, type_name, laid, is_packed: false, align: 0, bits: None }
    }
}

const EMPTY_TWICE: &str = "starts with two empty classes, which a compiler may move apart";

#[derive(Default)]
pub struct Record {
    pub bases: Vec<Laid>,
    pub entries: Vec<DeclaredField>,
    pub is_union: bool,
    pub is_class: bool,
    pub is_packed: bool,
    /// The most alignment that a member keeps, or 0.
    pub pack: u32,
    /// The alignment that an attribute asks for, or 0.
    pub align: u32,
}

impl Record {
    pub fn lay_out(&self, target: Target, at: &Token) -> Laid {
        at.within(limits::ARGUMENTS, self.entries.len() as u64)?;
        let (mut fields, mut end, mut align) = (Vec::new(), 0u64, self.align.max(1));
        let mut meant = Vec::new();
        let mut starts_empty = false;
        let mut place_empty = || {
            if core::mem::replace(&mut starts_empty, true) {
                Err(at.error(EMPTY_TWICE))
            } else {
                Ok(())
            }
        };
        for base in &self.bases {
            let base = base.clone()?;
            let base_align = if self.pack > 0 { base.align.min(self.pack) } else { base.align };
            let offset =
                if base.data_size == 0 { 0 } else { (end / 8).next_multiple_of(base_align.into()) };
            at.within(limits::SEGMENT_SIZE, offset + u64::from(base.size))?;
            if offset == 0 && base.starts_empty {
                place_empty()?;
            }
            end = end.max(8 * (offset + u64::from(base.data_size)));
            align = align.max(base_align);
            let offset = offset as u32;
            fields.extend(
                base.fields
                    .iter()
                    .flat_map(|all| all.iter())
                    .map(|field| Field { offset: offset + field.offset, ..field.clone() }),
            );
            at.within(limits::ARGUMENTS, fields.len() as u64)?;
            meant.push(ty::Field {
                name: None,
                type_name: String::new(),
                offset,
                bits: None,
                of_type: base.meaning,
            });
        }
        for entry in &self.entries {
            let mut of_type = entry.laid.clone()?;
            let is_packed = entry.is_packed || self.packs(&of_type);
            let start = self.start(entry, &of_type, is_packed, if self.is_union { 0 } else { end });
            let stop = start + entry.bits.unwrap_or(8 * u64::from(of_type.size));
            if start == 0 && of_type.starts_empty && !self.is_union {
                place_empty()?;
            }
            end = end.max(stop);
            at.within(limits::SEGMENT_SIZE, end / 8)?;
            if entry.bits.is_some() && entry.name.is_none() {
                continue;
            }
            of_type.align = self.member_align(entry, &of_type, is_packed);
            align = align.max(of_type.align);
            let (name, type_name) = (entry.name.clone(), entry.type_name.clone());
            let bits =
                entry.bits.map(|count| ty::Bits { first: (start % 8) as u8, count: count as u16 });
            meant.push(ty::Field {
                name: name.clone(),
                type_name: type_name.clone(),
                offset: (start / 8) as u32,
                bits,
                of_type: of_type.meaning.clone(),
            });
            let field = Field { name, type_name, offset: (start / 8) as u32, of_type };
            match entry.bits {
                Some(_) => add_bits(&mut fields, field, stop, self.is_union),
                None => fields.push(field),
            }
        }
        if !self.is_union {
            describe_runs(&mut fields, &meant);
        }
        let least = u64::from(target.is_cpp() && fields.is_empty());
        let size = end.div_ceil(8).max(least).next_multiple_of(align.into());
        at.within(limits::SEGMENT_SIZE, size)?;
        let mut whole = self.whole(Type::block(size as u32, align), fields, target);
        whole.starts_empty = starts_empty || (end == 0 && target.is_cpp());
        // Only the tail of a class that C could not declare is used again.
        if whole.is_class || end == 0 {
            whole.data_size = end.div_ceil(8) as u32;
        }
        at.within(limits::SIGNATURE_NESTING, whole.depth)?;
        Ok(whole.meaning(if self.is_union {
            ty::Shape::Union(meant)
        } else {
            ty::Shape::Struct(meant)
        }))
    }

    fn packs(&self, member: &Type) -> bool {
        self.is_packed && (!member.is_class || member.shape != Shape::Other)
    }

    fn member_align(&self, entry: &DeclaredField, of_type: &Type, is_packed: bool) -> u32 {
        // On a bit-field, `#pragma pack` overrules `packed`.
        let is_packed = is_packed && (entry.bits.is_none() || self.pack == 0);
        let align = if is_packed { 1 } else { of_type.align }.max(entry.align);
        if self.pack > 0 { align.min(self.pack) } else { align }
    }

    /// The bit at which a member starts, given the first free one.
    fn start(&self, entry: &DeclaredField, of_type: &Type, is_packed: bool, free: u64) -> u64 {
        let in_bits = |bytes: u32| 8 * u64::from(bytes);
        let unit = in_bits(of_type.align);
        let straddles = |bits| free % unit + bits > in_bits(of_type.size);
        free.next_multiple_of(match entry.bits {
            None => in_bits(self.member_align(entry, of_type, is_packed)),
            Some(0) => unit,
            Some(bits) if !is_packed && self.pack == 0 && straddles(bits) => unit,
            Some(_) => 1,
        })
    }

    /// Adds how clang passes the record to a kernel.
    fn whole(&self, mut whole: Type, fields: Vec<Field>, target: Target) -> Type {
        let types = || fields.iter().map(|field| &field.of_type);
        let ir_align = types().map(|member| member.ir_align).max().unwrap_or(1);
        let is_natural = whole.size.is_multiple_of(ir_align)
            && fields.iter().all(|field| field.offset.is_multiple_of(field.of_type.ir_align));
        whole.ir_align = if is_natural { ir_align } else { 1 };
        if target.is_opencl_device() {
            whole.arg_align = whole.ir_align;
        }
        let mut members = (self.entries.iter())
            .filter(|entry| entry.bits.is_none() || entry.name.is_some())
            .filter_map(|entry| entry.laid.as_ref().ok().filter(|member| member.size > 0));
        if let (Some(only), None) = (members.next(), members.next())
            && (only.is_scalar && only.size == whole.size && target.unwraps_structs())
        {
            (whole.is_scalar, whole.arg_align) = (true, only.arg_align);
            (whole.kind, whole.points_to) = (only.kind.clone(), only.points_to);
        }
        whole.shape = if self.is_packed { Shape::Packed } else { Shape::Other };
        whole.is_class =
            self.is_class || !self.bases.is_empty() || types().any(|member| member.is_class);
        whole.depth = types().map(|member| member.depth).max().unwrap_or(0) + 1;
        whole.fields = Some(fields.into());
        whole
    }
}

/// Gives each member that [`add_bits`] made the bit-fields that it stands for.
fn describe_runs(fields: &mut [Field], meant: &[ty::Field]) {
    let mut bit_fields = meant.iter().filter(|it| it.bits.is_some()).peekable();
    let runs = fields.iter_mut().filter(|it| it.type_name == ty::Type::BIT_FIELDS);
    for Field { offset, of_type, .. } in runs {
        let run =
            core::iter::from_fn(|| bit_fields.next_if(|it| it.offset < *offset + of_type.size));
        of_type.meaning = ty::Type::of_bit_fields(*offset, of_type.size, run);
    }
}

/// Bit-fields that share a byte become one member, named by its first and last.
fn add_bits(fields: &mut Vec<Field>, mut field: Field, end_bit: u64, is_union: bool) {
    let shares_a_byte = |last: &mut Field| last.offset + last.of_type.size > field.offset;
    if let Some(last) = fields.pop_if(|last| !is_union && shares_a_byte(last)) {
        let first = last.name.as_deref().and_then(|name| name.split('…').next());
        field.name = Some(format!("{}…{}", first.unwrap_or(""), field.name.unwrap_or_default()));
        field.offset = last.offset;
    }
    field.type_name = ty::Type::BIT_FIELDS.into();
    field.of_type.size = end_bit.div_ceil(8) as u32 - field.offset;
    field.of_type = field.of_type.meaning(ty::Shape::Opaque);
    fields.push(field);
}
