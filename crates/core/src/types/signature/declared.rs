//! What a text declares and sends, and its public form.

use alloc::collections::BTreeSet;
use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use super::lexer::Token;
use super::preprocess::Assumption;
use super::record::DeclaredField;
use super::sources::Sources;
use super::types::{Field, Laid, Type};
use super::{Declaration, Error, Param, Side};
use crate::model::{self, limits};

/// How many headers or macros a message names.
const MOST_NAMED: usize = 4;

#[derive(Debug, Default)]
pub struct Declared {
    /// In the order in which they end, and then what is sent.
    pub found: Vec<Found>,
    /// Why the first declaration that was passed over could not be read.
    pub skipped: Option<Error>,
    /// Where the text hands HIP or HSA a buffer that could not be traced to a struct.
    pub untraced: Option<Range<usize>>,
    /// Whether it has statements, so that it is more than declarations.
    pub has_statements: bool,
    /// Whether it launches with HIP, and never with HSA.
    pub uses_hip: bool,
    pub sources: Sources,
    pub missing_headers: BTreeSet<String>,
    pub assumptions: Vec<Assumption>,
}

/// Something that could be a kernel's arguments.
#[derive(Debug)]
pub struct Found {
    /// A struct's has its scopes.
    pub name: String,
    pub span: Range<usize>,
    pub role: Role,
    pub content: Content,
    /// The numbers of the assumptions that its layout rests on.
    pub assumed: Vec<u16>,
    /// The size that an IR function's attributes give its implicit block.
    pub implicit_size: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// Marked as one, as by `__global__`.
    Kernel {
        is_template: bool,
    },
    Function,
    /// A part is a member of another struct, or a function's parameter.
    Struct {
        is_part: bool,
    },
    Sent(Launch),
}

/// Where something is sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub route: Route,
    pub span: Range<usize>,
    /// The kernels that the text says it goes to.
    pub kernels: Vec<String>,
    /// The name of the function that sends it.
    pub function: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    /// With its `sizeof`, to a function whose name says nothing of a launch.
    Call,
    /// The same, to a function whose name does.
    Wrapper,
    KernargCopy,
    BufferPointer,
    KernelParams,
}

#[derive(Clone, Debug)]
pub enum Content {
    Struct(Laid),
    List(Vec<DeclaredField>),
    /// A struct that a compiler laid out.
    Measured(Declaration),
}

impl Found {
    pub fn new(name: String, span: Range<usize>, role: Role, content: Content) -> Self {
        Self { name, span, role, content, assumed: Vec::new(), implicit_size: None }
    }

    pub fn function(name: &Token, is_kernel: bool, params: Vec<DeclaredField>) -> Self {
        let role = if is_kernel { Role::Kernel { is_template: false } } else { Role::Function };
        Self::new(name.text.trim_matches('"').into(), name.span(), role, Content::List(params))
    }

    pub fn record(name: String, at: &Token, laid: Laid) -> Self {
        Self::new(name, at.span(), Role::Struct { is_part: false }, Content::Struct(laid))
    }

    pub fn is_kernel(&self) -> bool {
        matches!(self.role, Role::Kernel { .. })
    }

    pub fn is_function(&self) -> bool {
        self.is_kernel() || self.role == Role::Function
    }

    pub fn is_struct(&self) -> bool {
        !matches!(self.content, Content::List(_))
    }

    pub fn lay_out(&self, side: Side) -> Result<Declaration, Error> {
        let (fields, size, align) = match &self.content {
            Content::Measured(declaration) => return Ok(declaration.clone()),
            Content::Struct(laid) => {
                let Type { size, align, fields, .. } = laid.clone()?;
                (fields.as_deref().unwrap_or_default().into(), size, align)
            }
            Content::List(list) => {
                let fields = self.place(list, side)?;
                let end = fields.last().map_or(0, |last| last.offset + last.of_type.size);
                let align = fields.iter().map(|field| field.of_type.align).max().unwrap_or(1);
                (fields, end, align)
            }
        };
        Ok(Declaration {
            name: self.name.clone(),
            params: params(&fields),
            size,
            align,
            implicit_size: self.implicit_size,
        })
    }

    fn place(&self, list: &[DeclaredField], side: Side) -> Result<Vec<Field>, Error> {
        let past_limit = |cause| Error::new(format!("{cause}"), self.span.clone());
        limits::ARGUMENTS.check(list.len() as u64).map_err(past_limit)?;
        let (mut fields, mut end) = (Vec::new(), 0u32);
        for DeclaredField { name, type_name, laid, .. } in list {
            let mut of_type = laid.clone()?;
            // A runtime copies each of `kernelParams` to where the kernel has it.
            if side == Side::Device || !self.is_function() {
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
        Ok(fields)
    }
}

impl Declared {
    /// The functions that are marked as kernels or, if none is, all.
    pub fn kernels(&self) -> impl Iterator<Item = &Found> {
        let has_kernel = self.found.iter().any(Found::is_kernel);
        self.found.iter().filter(move |it| it.is_function() && it.is_kernel() == has_kernel)
    }

    pub fn lay_out(&self, found: &Found, side: Side) -> Result<Declaration, Error> {
        found.lay_out(side).map_err(|error| self.explain(error))
    }

    /// Adds what may have hidden a definition, and finds the error's file.
    pub fn explain(&self, mut error: Error) -> Error {
        if error.is_undefined {
            let headers: Vec<_> =
                self.missing_headers.iter().take(MOST_NAMED).map(String::as_str).collect();
            if !headers.is_empty() {
                error.message += &format!(
                    ". It may be in a header that was not found: {}. Give its folder with -I",
                    headers.join(", ")
                );
            }
            let macros = self.macros((1..=self.assumptions.len() as u16).collect());
            if !macros.is_empty() {
                error.message += &format!(
                    ". It may depend on how the file is built: {macros} taken as undefined"
                );
            }
        }
        self.sources.localise(error)
    }

    /// `WIDE is` or `WIDE, PACKED are`, for these assumptions and those that they rest on.
    pub fn macros(&self, mut numbers: Vec<u16>) -> String {
        let mut names = Vec::new();
        numbers.reverse();
        while let Some(number) = numbers.pop().filter(|_| names.len() < MOST_NAMED) {
            let assumption = &self.assumptions[usize::from(number) - 1];
            for name in &assumption.macros {
                if !names.contains(&name.as_str()) {
                    names.push(name.as_str());
                }
            }
            numbers.extend(Some(assumption.outer).filter(|&outer| outer > 0));
        }
        match names[..] {
            [] => String::new(),
            [only] => format!("{only} is"),
            _ => format!("{} are", names.join(", ")),
        }
    }
}

fn params(fields: &[Field]) -> Vec<Param> {
    let mut room = limits::SIGNATURE_MEMBERS.max as usize;
    let param = |Field { name, type_name, offset, of_type }: &Field| Param {
        align: of_type.align,
        kind: of_type.kind.clone(),
        address_space: of_type.points_to,
        ..Param::new(name.clone(), type_name.clone(), *offset, &of_type.meaning, &mut room)
    };
    fields.iter().map(param).collect()
}

impl Param {
    /// Its members are taken out of `room`. If they do not fit, it is opaque.
    pub(crate) fn new(
        name: Option<String>,
        type_name: String,
        offset: u32,
        of_type: &alloc::sync::Arc<model::Type>,
        room: &mut usize,
    ) -> Self {
        let size = of_type.size();
        let members = of_type.leaves((*room).min(limits::MEMBERS.max as usize));
        *room = members.as_ref().map_or(0, |members| *room - members.len());
        let (of_type, members) = members
            .map_or((model::Type::opaque(size), Vec::new()), |members| (of_type.clone(), members));
        let is_pointer = matches!(of_type.shape(), model::ty::Shape::Pointer(_));
        let kind = if is_pointer {
            model::abi::ValueKind::GlobalBuffer
        } else {
            model::abi::ValueKind::ByValue
        };
        Self {
            name,
            type_name,
            offset,
            size,
            align: 1,
            kind,
            address_space: None,
            members,
            of_type,
        }
    }
}
