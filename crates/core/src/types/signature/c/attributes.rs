//! Qualifiers and attributes, which may stand almost anywhere in a declaration.

use crate::types::signature::constant;
use crate::types::signature::lexer::{Kind, Token};
use crate::types::signature::parser::{
    Input, Parsed, ahead, eat, expect, list, nested, next, peek, skip, word,
};
use crate::types::signature::types::{CONSTANT, GENERIC, GLOBAL, LOCAL, Laid, PRIVATE, Type};

const NO_EFFECT: &str = "const volatile restrict __restrict __restrict__ __const __volatile__ \
    extern inline __inline __inline__ __forceinline__ __noinline__ register mutable constexpr \
    explicit typename __extension__ __device__ __host__ __shared__ __constant__ __managed__ \
    __grid_constant__ __read_only __write_only __read_write _Nonnull _Nullable";

/// `aligned` with no number.
const LARGEST_ALIGN: u32 = 16;

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub is_kernel: bool,
    pub is_packed: bool,
    /// 0 if none is asked for.
    pub align: u32,
    pub space: Option<u32>,
    vector: Option<Vector>,
}

#[derive(Clone, Copy)]
enum Vector {
    Bytes(i64),
    Lanes(i64),
}

impl Attributes {
    /// Takes all that are next, with qualifiers.
    pub fn read(&mut self, i: &mut Input) -> Parsed<()> {
        while self.qualifier(i) || self.attribute(i)? {}
        Ok(())
    }

    /// Takes only attributes: after a struct's `}`, those belong to the struct.
    pub fn read_attributes(&mut self, i: &mut Input) -> Parsed<()> {
        while self.attribute(i)? {}
        Ok(())
    }

    /// Makes `element` a vector, if an attribute asked for one.
    pub fn vectorise(&mut self, element: Laid, at: &Token) -> Laid {
        match self.vector.take() {
            Some(Vector::Bytes(bytes)) => Type::vector(bytes, element.as_ref().ok(), at),
            Some(Vector::Lanes(lanes)) => {
                let lane = element?;
                Type::vector(lanes.saturating_mul(lane.size.into()), Some(&lane), at)
            }
            None => element,
        }
    }

    fn qualifier(&mut self, i: &mut Input) -> bool {
        let (token, after) = (peek(i), ahead(i, 1));
        // In HIP, OpenCL's short keywords are ordinary names.
        let is_keyword =
            token.text.starts_with("__") || after.kind == Kind::Word || after.text == "*";
        match token.text.strip_prefix("__").unwrap_or(token.text) {
            _ if token.is_among(NO_EFFECT) => {}
            _ if !is_keyword => return false,
            "kernel" | "global__" => self.is_kernel = true,
            "global" => self.space = Some(GLOBAL),
            "local" => self.space = Some(LOCAL),
            "constant" => self.space = Some(CONSTANT),
            "private" => self.space = Some(PRIVATE),
            "generic" => self.space = Some(GENERIC),
            "read_only" | "write_only" | "read_write" => {}
            _ => return false,
        }
        next(i);
        true
    }

    fn attribute(&mut self, i: &mut Input) -> Parsed<bool> {
        match (peek(i).text, ahead(i, 1).text) {
            ("__attribute__" | "__attribute", "(") => {
                i.input = &i.input[2..];
                expect(i, "(")?;
                list(i, ")", &mut |i| self.named(i))?;
                expect(i, ")")?;
            }
            ("[", "[") => {
                i.input = &i.input[2..];
                list(i, "]", &mut |i| self.named(i))?;
                expect(i, "]")?;
            }
            ("__declspec", "(") => {
                i.input = &i.input[2..];
                list(i, ")", &mut |i| self.named(i))?;
            }
            ("alignas" | "_Alignas" | "__align__" | "__launch_bounds__", "(") | ("__packed", _) => {
                self.named(i)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn named(&mut self, i: &mut Input) -> Parsed<()> {
        let mut name = word(i)?;
        if eat(i, "::") {
            name = word(i)?;
        }
        match name.text.trim_matches('_') {
            "packed" => self.is_packed = true,
            "global" | "amdgpu_kernel" | "device_kernel" => self.is_kernel = true,
            "aligned" | "align" | "alignas" | "Alignas" => {
                let align = if eat(i, "(") { nested(i, alignment)? } else { LARGEST_ALIGN };
                self.align = self.align.max(align);
            }
            "vector_size" => self.vector = Some(Vector::Bytes(argument(i)?)),
            "ext_vector_type" => self.vector = Some(Vector::Lanes(argument(i)?)),
            "address_space" => self.space = argument(i)?.try_into().ok(),
            "opencl_local" => self.space = Some(LOCAL),
            "mode" | "ms_struct" | "no_unique_address" | "transparent_union" | "matrix_type" => {
                return Err(name.error(
                    "changes layout in a way that Kernarg does not follow. \
                    Write the type without it",
                ));
            }
            _ if peek(i).text == "(" => skip(i),
            _ => {}
        }
        Ok(())
    }
}

fn argument(i: &mut Input) -> Parsed<i64> {
    expect(i, "(")?;
    let value = constant::up_to(i, ")")?;
    expect(i, ")").map(|()| value)
}

/// A number or a type, and the `)` after it.
fn alignment(i: &mut Input) -> Parsed<u32> {
    if !super::specifiers::starts_type(i) {
        return constant::alignment(i);
    }
    let align = super::type_name(i)?.align;
    expect(i, ")").map(|()| align)
}
