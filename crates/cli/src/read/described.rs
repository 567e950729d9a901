//! Reads an input that describes layouts and holds no binary: a link, or saved JSON.

use kernarg_render::json::SavedObject;

use super::Object;
use super::unit::{Item, Reader};

pub fn read<E: Send>(reader: &Reader<E>, saved: &SavedObject) -> Item<E> {
    let mut object = Object::new(saved.info.clone());
    (object.index, object.problem) = (saved.index, saved.problem.clone());
    object.has_kernels = !saved.kernels.is_empty();
    if reader.selection.object.is_some_and(|wanted| wanted != saved.index) {
        return Item::Skipped(object);
    }
    if reader.selection.takes_target(object.info.target.as_deref()) {
        for kernel in &saved.kernels {
            if let Some(fit) = reader.fit(kernel) {
                reader.add(&mut object, kernel.clone(), fit, String::new());
            }
        }
    } else if object.info.target.is_some() || !object.is_damaged() {
        // Otherwise damage may have taken the very target that is asked for.
        return Item::Skipped(object);
    }
    Item::Selected(object)
}
