//! The functions and structs of a text, and their public form.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use super::record::Entry;
use super::types::{Field, Laid, Type};
use super::{Declaration, Error, Param, Side};
use crate::{Member, limits};

#[derive(Debug, Default)]
pub struct Declared {
    pub functions: Vec<Function>,
    pub last_struct: Option<(String, Laid)>,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub span: Range<usize>,
    pub is_kernel: bool,
    pub params: Vec<Entry>,
    pub implicit_size: Option<u32>,
}

impl Function {
    pub fn new(name: &super::lexer::Token, is_kernel: bool, params: Vec<Entry>) -> Self {
        let (span, name) = (name.span(), name.text.trim_matches('"').into());
        Self { name, span, is_kernel, params, implicit_size: None }
    }

    fn lay_out(&self, side: Side) -> Result<Declaration, Error> {
        let past_limit = |cause| Error::new(format!("{cause}"), self.span.clone());
        limits::ARGUMENTS.check(self.params.len() as u64).map_err(past_limit)?;
        let (mut fields, mut end) = (Vec::new(), 0u32);
        for Entry { name, type_name, laid, .. } in &self.params {
            let mut of_type = laid.clone()?;
            if side == Side::Device {
                of_type.align = of_type.arg_align;
            }
            let offset = end.next_multiple_of(of_type.align);
            end = offset + of_type.size;
            limits::SEGMENT_SIZE.check(end.into()).map_err(past_limit)?;
            fields.push(Field {
                name: name.clone(),
                type_name: type_name.clone(),
                offset,
                of_type,
            });
        }
        let align = fields.iter().map(|field| field.of_type.align).max().unwrap_or(1);
        let (name, implicit_size) = (self.name.clone(), self.implicit_size);
        Ok(Declaration { name, params: params(&fields), size: end, align, implicit_size })
    }
}

impl Declared {
    pub fn kernels(&self) -> impl Iterator<Item = &Function> {
        let has_kernel = self.functions.iter().any(|function| function.is_kernel);
        self.functions.iter().filter(move |function| function.is_kernel == has_kernel)
    }

    pub fn function(&self, wanted: Option<&str>, side: Side) -> Result<Option<Declaration>, Error> {
        let named = self.functions.iter().rfind(|function| Some(&*function.name) == wanted);
        named.or_else(|| self.kernels().last()).map(|function| function.lay_out(side)).transpose()
    }

    pub fn last_struct(&self) -> Result<Option<Declaration>, Error> {
        let Some((name, laid)) = &self.last_struct else { return Ok(None) };
        let Type { size, align, fields, .. } = laid.clone()?;
        let params = params(fields.as_deref().unwrap_or_default());
        Ok(Some(Declaration { name: name.clone(), params, size, align, implicit_size: None }))
    }
}

fn params(fields: &[Field]) -> Vec<Param> {
    let mut budget = limits::SIGNATURE_MEMBERS.max;
    let param = |Field { name, type_name, offset, of_type }: &Field| {
        let mut members = Vec::new();
        let inner = of_type.fields.as_deref().unwrap_or_default();
        if flatten(inner, (0, ""), &mut budget, &mut members).is_none() {
            members.clear();
        }
        Param {
            name: name.clone(),
            type_name: type_name.clone(),
            offset: *offset,
            size: of_type.size,
            align: of_type.align,
            kind: of_type.kind.clone(),
            address_space: of_type.points_to,
            members,
        }
    };
    fields.iter().map(param).collect()
}

/// `None` once the budget is spent: a few nested unions can have billions of members.
fn flatten(
    fields: &[Field],
    (base, path): (u32, &str),
    budget: &mut u64,
    members: &mut Vec<Member>,
) -> Option<()> {
    for Field { name, type_name, offset, of_type } in fields {
        *budget = budget.checked_sub(1)?;
        let name = name.as_deref().unwrap_or_default();
        let dot = if path.is_empty() || name.is_empty() { "" } else { "." };
        let (offset, path) = (base + offset, format!("{path}{dot}{name}"));
        match of_type.fields.as_deref() {
            Some(inner @ [_, ..]) => flatten(inner, (offset, &path), budget, members)?,
            _ if of_type.size == 0 => {}
            _ => {
                // A union goes back to its start.
                let place = members.partition_point(|member| member.offset <= offset);
                members.insert(place, Member::new(offset, of_type.size, path, type_name.clone()));
            }
        }
    }
    Some(())
}
