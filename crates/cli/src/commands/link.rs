//! `kernarg link`.

use std::path::PathBuf;

use kernarg_core::link::{Link, Selected, Side};
use kernarg_core::{LayoutFile, Selection};
use kernarg_render::describe;

use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::selection::{self, Projection, SelectionArgs};

const MOST_FIELDS_LISTED: usize = 40;

/// Print a link to one layout, or to a comparison of two
///
/// The link holds the layout itself, so it opens without the file. It reveals names, types and
/// offsets, but no code and no file name.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg link kernel.hsaco --field hostcall_buffer
  kernarg link old/libfoo.so new/libfoo.so -k scan --target gfx90a
  kernarg link kernel.hsaco --as v4 --compare
  kernarg link libfoo.so -k scan --target gfx90a --new-target gfx942")]
pub struct Args {
    #[arg(help = super::INPUT_HELP)]
    input: PathBuf,

    /// A second input to compare with. Its kernel may have another name
    new: Option<PathBuf>,

    #[command(flatten)]
    base: Base,

    /// Open with this field selected: its name, or a byte in it, such as 24 or 0x18
    #[arg(long, value_name = "NAME|OFFSET", value_parser = selection::trimmed)]
    field: Option<String>,

    #[command(flatten)]
    projection: Projection,

    /// With --as, compare the kernel with its projection
    #[arg(long, requires = "as", conflicts_with_all = ["new", "NewSide"])]
    compare: bool,

    #[command(flatten)]
    selection: SelectionArgs,

    #[command(flatten)]
    new_side: NewSide,
}

/// Any of these asks for a comparison, within the one input if there is no second.
#[derive(clap::Args)]
#[command(next_help_heading = "The new side of a comparison")]
struct NewSide {
    /// In place of --kernel
    #[arg(long, value_name = "NAME", value_parser = selection::trimmed)]
    new_kernel: Option<String>,

    /// In place of --target
    #[arg(long, value_name = "GFX", value_parser = selection::target_id)]
    new_target: Option<String>,

    /// In place of --object
    #[arg(long, value_name = "N")]
    new_object: Option<usize>,
}

impl NewSide {
    fn selection(&self, old: &Selection) -> Selection {
        let moves = self.new_target.is_some() || self.new_object.is_some();
        Selection {
            kernel: self.new_kernel.clone().or(old.kernel.clone()),
            target: if moves { self.new_target.clone() } else { old.target.clone() },
            object: if moves { self.new_object } else { old.object },
            ..old.clone()
        }
    }

    fn is_given(&self) -> bool {
        self.new_kernel.is_some() || self.new_target.is_some() || self.new_object.is_some()
    }
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let input = Input::open(&self.input)?;
        let mut link = self.read(&input)?;
        self.project(&mut link).map_err(|cause| input.failure(cause))?;
        if let Some(field) = &self.field {
            link.selected =
                Some(select(&link, field).ok_or_else(|| no_field(&input, &link, field))?);
        }
        let url = self.base.url(&link).map_err(|error| input.failure(error))?;
        output::print(url + "\n")
    }

    fn read(&self, input: &Input) -> Result<Link, Failure> {
        let selection = self.selection.get();
        let is_comparison = self.new.is_some() || self.new_side.is_given();
        let is_whole = !is_comparison && !self.compare && selection == Selection::default();
        if let Some(link) = input.link().filter(|_| is_whole) {
            return Ok(link.clone());
        }
        let is_paired = !is_comparison && !self.compare && selection.object.is_none();
        if let Some(LayoutFile::Patch(patch)) = input.layout_file()
            && is_paired
            && selection.target.is_none()
            && let Some(link) = patch.link(&|kernel, name| selection.fit(kernel, name).is_some())
        {
            // For its warnings: a change that cannot be placed is in no link.
            input.print_each::<kernarg_core::input::Summary>(&selection, |_| Ok(()))?;
            return Ok(link);
        }
        let mut link = Link::new(input.one_side(&selection)?);
        if is_comparison {
            // Standard input can be read only once.
            let other = self.new.as_deref().filter(|&new| new != self.input);
            let other = other.map(Input::open).transpose()?;
            link.second = Some(
                other.as_ref().unwrap_or(input).one_side(&self.new_side.selection(&selection))?,
            );
        }
        Ok(link)
    }

    fn project(&self, link: &mut Link) -> Result<(), String> {
        let Some(abi) = self.projection.abi() else { return Ok(()) };
        let project = |side: &mut Side| side.kernel.layout = side.kernel.layout.projected(abi);
        if !self.compare {
            project(&mut link.first);
        } else if link.first.kernel.layout.abi() == abi {
            let (own, other) = (abi.version(), abi.other().version());
            return Err(format!("this kernel has the v{own} layout already. Use --as v{other}"));
        } else {
            link.second = Some(link.first.clone());
        }
        link.second.iter_mut().for_each(project);
        link.selected = None;
        Ok(())
    }
}

/// In a comparison, the new side comes first.
fn select(link: &Link, field: &str) -> Option<Selected> {
    let sides: Vec<_> = link.sides().collect();
    sides.iter().enumerate().rev().find_map(|(side, Side { kernel, .. })| {
        let part = super::field::find_part(&kernel.layout, &kernel.layout.parts(), field)?;
        Some(Selected { side, part })
    })
}

fn no_field(input: &Input, link: &Link, field: &str) -> Failure {
    let layout = &link.second.as_ref().unwrap_or(&link.first).kernel.layout;
    let labels = describe::arg_labels(layout);
    let lines = layout.args.iter().zip(labels).take(MOST_FIELDS_LISTED);
    let lines = lines.map(|(arg, label)| format!("{:>5}  {}", arg.offset, label.name));
    let more = layout.args.len().saturating_sub(MOST_FIELDS_LISTED);
    let more = (more > 0).then(|| format!("and {more} more"));
    let cause =
        format!("no field is \"{field}\". Give a name, or an offset below {}:", layout.extent());
    input.failure(cause).with_details(lines.chain(more))
}
