//! Where a target region stands in its source, as its kernel's name tells.

use crate::types::names::Demangled;

/// An OpenMP target region, as its kernel's name tells of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region<'a> {
    /// The function that holds the region, mangled if the language mangles.
    pub function: &'a str,
    /// Its line in the source.
    pub line: u32,
}

impl<'a> Region<'a> {
    /// Reads `__omp_offloading_DEVICE_FILE_FUNCTION_lLINE`. Further regions on a line add `_N`.
    pub fn parse(kernel_name: &'a str) -> Option<Self> {
        let is_number =
            |text: &str, radix| !text.is_empty() && text.chars().all(|digit| digit.is_digit(radix));
        let (device, rest) = kernel_name.strip_prefix("__omp_offloading_")?.split_once('_')?;
        let (file, rest) = rest.split_once('_')?;
        let (function, place) = rest.rsplit_once("_l")?;
        let (line, count) = place.split_once('_').unwrap_or((place, "0"));
        let fits = is_number(device, 16) && is_number(file, 16) && !function.is_empty();
        let fits = fits && is_number(line, 10) && is_number(count, 10);
        Some(Self { function, line: line.parse().ok().filter(|_| fits)? })
    }

    /// The function that holds it.
    pub fn demangled(&self) -> Demangled {
        Demangled::new(self.function)
    }
}
