//! What is typed into the launch panel, and the segment that the packer makes of it.

use kernarg_core::abi::ValueKind;
use kernarg_core::launch::{self, Geometry, Launch, Packed, Services, Value};
use kernarg_core::openmp::{self, Gpu, Request};
use kernarg_core::text::integer;
use kernarg_core::{Arg, Kernel};

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Grid,
    Group,
    Tripcount,
    Teams,
    ThreadLimit,
    ComputeUnits,
    DynamicLds,
}

/// The text of each input, in the order of [`Input`].
#[derive(Clone, PartialEq)]
pub struct Form([String; 7]);

impl Input {
    pub fn of(kernel: &Kernel) -> &'static [Self] {
        use Input::*;
        match kernel.openmp {
            Some(_) => &[Tripcount, Teams, ThreadLimit, ComputeUnits],
            None => &[Grid, Group, DynamicLds],
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Grid => "Grid, in work-items",
            Self::Group => "Group",
            Self::Tripcount => "Trip count",
            Self::Teams => "Teams",
            Self::ThreadLimit => "Thread limit",
            Self::ComputeUnits => "Compute units",
            Self::DynamicLds => "Dynamic LDS",
        }
    }
}

impl Default for Form {
    fn default() -> Self {
        Self(["1000", "64", "20000", "", "", "304", ""].map(String::from))
    }
}

impl Form {
    pub fn text(&self, input: Input) -> &str {
        &self.0[input as usize]
    }

    pub fn with(mut self, input: Input, text: String) -> Self {
        self.0[input as usize] = text;
        self
    }

    /// Explicit arguments are packed as zeros.
    pub fn pack(&self, kernel: &Kernel) -> Result<(Geometry, Packed), String> {
        let zero = |arg: &Arg| match arg.kind {
            ValueKind::DynamicSharedPointer => Value::Lds(0),
            _ => Value::Bytes(vec![0; arg.size as usize]),
        };
        launch::check_fields(&kernel.layout).map_err(|error| error.to_string())?;
        let values = kernel.layout.explicit_args().map(zero).collect();
        let mut launch = Launch::new(self.geometry(kernel)?, values);
        if kernel.openmp.is_none() {
            launch.dynamic_lds = self.number(Input::DynamicLds)?;
        }
        let packed = launch::pack(kernel, &launch, &Services::default());
        Ok((launch.geometry, packed.map_err(|error| error.to_string())?))
    }

    fn geometry(&self, kernel: &Kernel) -> Result<Geometry, String> {
        let sizes = |input| self.read(input, integer::sizes);
        let geometry = match &kernel.openmp {
            None => Geometry::new(&sizes(Input::Grid)?, &sizes(Input::Group)?),
            Some(environment) => {
                let request = Request {
                    tripcount: self.number(Input::Tripcount)?,
                    teams: self.number(Input::Teams)?,
                    thread_limit: self.number(Input::ThreadLimit)?,
                };
                let wave = kernel.wavefront_size.unwrap_or(Gpu::USUAL_WAVEFRONT_SIZE);
                let gpu = Gpu::new(self.read(Input::ComputeUnits, integer::unsigned)?, wave);
                openmp::geometry(environment.rule(), environment, gpu, request)
            }
        };
        geometry.map_err(|error| error.to_string())
    }

    /// 0 if nothing is typed.
    fn number<T: TryFrom<i128>>(&self, input: Input) -> Result<T, String> {
        self.read(input, |text| integer::unsigned(if text.is_empty() { "0" } else { text }))
    }

    fn read<T>(&self, input: Input, parse: fn(&str) -> Result<T, String>) -> Result<T, String> {
        parse(self.text(input).trim()).map_err(|cause| format!("{}: {cause}", input.title()))
    }
}
