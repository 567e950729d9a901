//! What becomes of a run's buffers: they are saved, or held against what is expected.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use kernarg_core::arguments::Slot;

use super::array::{Array, is_npy};
use super::buffers::{self, Start, Uploaded};
use super::expect::{Expectation, Tolerance};
use super::outputs::{self, Output};
use super::{Contents, Plan, argument};
use crate::failure::Failure;
use crate::input::Input;
use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
#[group(id = "results")]
pub struct Options {
    /// What a buffer must hold afterwards, as raw bytes or .npy. The exit code is 1 if it does not
    #[arg(long, value_name = "NAME=FILE")]
    expect: Vec<String>,

    #[command(flatten)]
    tolerance: Tolerance,

    /// Save every buffer in this folder afterwards, under its pointer's name
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
}

/// Some bytes of one of a plan's buffers.
#[derive(Clone, Copy)]
struct Part {
    place: usize,
    offset: usize,
    size: usize,
}

/// Every expected file has been read, and every output can be written.
pub struct Results {
    /// With an array, as NumPy's file.
    saved: Vec<(Part, Output, Option<Array>)>,
    expected: Vec<(Part, Expectation)>,
}

impl Options {
    pub fn are_given(&self) -> bool {
        !self.expect.is_empty() || self.save.is_some()
    }

    /// No output may replace one of `inputs`.
    pub fn prepare(
        &self,
        plan: &Plan,
        starts: &[Start],
        inputs: &[&Input],
    ) -> Result<Results, Failure> {
        let expect = |text: &String| {
            self.expectation(text, plan, starts)
                .map_err(|cause| Failure::of_input(&format!("--expect {text}"), cause))
        };
        let mut results = Results {
            saved: Vec::new(),
            expected: self.expect.iter().map(expect).collect::<Result<_, _>>()?,
        };
        if let Some(folder) = &self.save {
            fs::create_dir_all(folder).map_err(|error| {
                Failure::of_input(
                    &folder.display().to_string(),
                    format!("cannot make this folder: {error}"),
                )
            })?;
        }
        let mut names = HashSet::new();
        for (place, (buffer, start)) in plan.buffers.iter().zip(starts).enumerate() {
            let is_looked_at = buffer.output.is_some()
                || self.save.is_some()
                || results.expected.iter().any(|(part, _)| part.place == place);
            if matches!(buffer.contents, Contents::Zeros(..)) && !is_looked_at {
                return Err(Failure::of_input(
                    buffer.name(),
                    format!("nothing would become of it; {}", argument::WRITE_OUT),
                ));
            }
            // A pointer to a buffer's end has nothing behind it.
            for (pointer, own) in buffer.pointers.iter().filter(|(_, own)| !own.is_empty()) {
                let part = Part { place, offset: own.start, size: start.room(own) };
                let in_folder = self.save.as_ref().map(|folder| {
                    folder.join(file_name(pointer, start.array.is_some(), &mut names))
                });
                let named = buffer.output.iter().map(|path| (path, Some(place)));
                for (path, may_replace) in named.chain(in_folder.iter().map(|path| (path, None))) {
                    let output = self.output(path, inputs, &results)?;
                    plan.spare_inputs(&output, may_replace)?;
                    let array = || {
                        let known =
                            start.array.clone().or_else(|| Array::behind(pointer, part.size));
                        known.ok_or_else(|| output.refusal("the type of its elements is not known, as it would be from out:f32[4,8]:FILE"))
                    };
                    let array = is_npy(path).then(array).transpose()?;
                    results.saved.push((part, output, array));
                }
            }
        }
        Ok(results)
    }

    fn output(&self, path: &Path, inputs: &[&Input], so_far: &Results) -> Result<Output, Failure> {
        let output = Output::check(path, inputs[0])?;
        inputs[1..].iter().try_for_each(|input| output.spare(input))?;
        if so_far.saved.iter().any(|(_, other, _)| other.is_same_file(&output)) {
            return Err(output.refusal("another buffer has the same output"));
        }
        if self
            .expect
            .iter()
            .filter_map(|text| text.split_once('='))
            .any(|(_, file)| output.is_at(file.as_ref()))
        {
            return Err(output.refusal("--expect reads it"));
        }
        Ok(output)
    }

    fn expectation(
        &self,
        text: &str,
        plan: &Plan,
        starts: &[Start],
    ) -> Result<(Part, Expectation), String> {
        let (name, file) = text.split_once('=').ok_or("write NAME=FILE")?;
        let wanted = plan.slots.named(name.trim())?.bytes.start;
        let mut pointers = plan
            .buffers()
            .flat_map(|(place, buffer)| buffer.pointers.iter().map(move |it| (place, it)));
        let (place, (pointer, own)) = pointers
            .find(|(_, (pointer, _))| pointer.bytes.start == wanted)
            .ok_or("that is no buffer of this launch")?;
        let start = &starts[place];
        let expectation = Expectation::new(
            pointer,
            start.array.as_ref(),
            file.into(),
            buffers::read(file.as_ref())?,
            self.tolerance,
        )?;
        let (size, room) = (expectation.size(), start.room(own));
        // A program's allocation may hold more than the one array.
        if size > room || size < room && !matches!(plan.buffers[place].contents, Contents::Kept(_))
        {
            return Err(format!("it has {size} bytes of data, and the buffer has {room}"));
        }
        Ok((Part { place, offset: own.start, size }, expectation))
    }
}

/// A name comes from the binary, so it must lead nowhere else.
fn file_name(pointer: &Slot, is_array: bool, taken: &mut HashSet<String>) -> String {
    let is_plain = pointer.name.len() < 200
        && !pointer.name.starts_with(['.', '-'])
        && pointer.name.chars().all(|c| c.is_ascii_alphanumeric() || "_.+-[]".contains(c));
    let stem = if is_plain && taken.insert(pointer.name.clone()) {
        pointer.name.clone()
    } else {
        format!("offset-{}", pointer.bytes.start)
    };
    format!("{stem}.{}", if is_array { "npy" } else { "bin" })
}

impl Results {
    /// Saves the buffers, and says whether each is as expected.
    pub fn finish(&self, buffers: &Uploaded, interrupt: &AtomicBool) -> Result<bool, Failure> {
        let download = |part: &Part| buffers.download(part.place, part.offset, part.size);
        let mut files = Vec::new();
        for (part, output, array) in &self.saved {
            let bytes = download(part)?;
            files.push((
                output,
                array
                    .as_ref()
                    .map(|array| array.file(&bytes))
                    .unwrap_or(Ok(bytes))
                    .map_err(Failure::Output)?,
            ));
        }
        let mut verdicts = Vec::new();
        for (part, expectation) in &self.expected {
            verdicts.push(expectation.compare(&download(part)?));
        }
        if interrupt.load(Ordering::Relaxed) {
            return Err(Failure::Interrupted);
        }
        outputs::write_all(&files)?;
        for verdict in &verdicts {
            match verdict {
                Ok(sentence) => output::note(sentence, &[]),
                Err((sentence, lines)) => output::error(sentence, lines),
            }
        }
        Ok(verdicts.iter().all(Result::is_ok))
    }
}
