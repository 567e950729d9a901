//! The kernels of two inputs, and the reports on their changes.

use std::io::Write;

use kernarg::failure::Failure;
use kernarg::output;
use kernarg_core::diff::Item;
use kernarg_core::input::Compared;
use kernarg_render::diff::{self, Report};
use kernarg_render::export::html;
use pyo3::prelude::*;

use crate::errors::detached;
use crate::report::{without_colours, written};

#[pyclass(frozen, module = "kernarg._native")]
pub struct Comparison(pub Compared);

impl Comparison {
    fn spell(
        &self,
        py: Python,
        spell: impl FnOnce(&Report, [&[Item]; 2]) -> Result<String, Failure> + Send,
    ) -> PyResult<String> {
        detached(py, || {
            let [old, new] = self.0.items();
            let items = [&old[..], &new[..]];
            spell(&Report::new(&self.0.changes(), items), items)
        })
    }
}

#[pymethods]
impl Comparison {
    fn json(&self, py: Python) -> PyResult<String> {
        self.spell(py, |report, items| {
            diff::projection_note(items).inspect(|note| output::note(note, &[]));
            written(|out| diff::json(out, report, items))
        })
    }

    fn text(&self, py: Python) -> PyResult<String> {
        let text = self.spell(py, |report, items| {
            written(|out| match report.entries.is_empty() {
                true => writeln!(out, "{}", report.summary()),
                false => diff::text(out, report, items, false),
            })
        })?;
        Ok(without_colours(&text))
    }

    fn html(&self, py: Python) -> PyResult<String> {
        self.spell(py, |report, items| {
            Ok(html::changes(report, items, |entry| self.0.link_to([entry.old, entry.new])))
        })
    }
}
