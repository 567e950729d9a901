//! The words for a change to a kernel's launch limits, or to how it is found.

use kernarg_core::diff::LaunchChange;

/// What a [`LaunchChange`] is about, with its old and new values.
pub fn aspect(change: LaunchChange) -> Option<(&'static str, [String; 2])> {
    let required =
        |group: Option<[u32; 3]>| group.map_or("none".into(), |[x, y, z]| format!("{x}×{y}×{z}"));
    let partial = |is_uniform: bool| if is_uniform { "not allowed" } else { "allowed" }.into();
    Some(match change {
        LaunchChange::LargestGroup(sizes) => {
            ("largest workgroup", sizes.map(|size| size.to_string()))
        }
        LaunchChange::RequiredGroup(groups) => ("required workgroup", groups.map(required)),
        LaunchChange::UniformGroups(is_uniform) => {
            ("partial workgroups", [!is_uniform, is_uniform].map(partial))
        }
        LaunchChange::WaveSize(sizes) => ("wave size", sizes.map(|size| size.to_string())),
        LaunchChange::Symbol | LaunchChange::Instance => return None,
    })
}

/// What differs, and what that means for a launcher.
pub fn consequence(change: LaunchChange) -> (&'static str, String) {
    let [old, new] = aspect(change).map(|(_, values)| values).unwrap_or_default();
    match change {
        LaunchChange::LargestGroup(_) => (
            "another largest workgroup",
            format!("A workgroup may have {new} work-items, not {old}."),
        ),
        LaunchChange::RequiredGroup([_, None]) => {
            ("no required workgroup", format!("A workgroup need no longer be {old}."))
        }
        LaunchChange::RequiredGroup(_) => {
            ("a required workgroup", format!("Every workgroup must now be {new}."))
        }
        LaunchChange::UniformGroups(true) => {
            ("whole workgroups only", "The grid must now be a multiple of the workgroup.".into())
        }
        LaunchChange::UniformGroups(false) => (
            "partial workgroups allowed",
            "The grid need no longer be a multiple of the workgroup.".into(),
        ),
        LaunchChange::WaveSize(_) => (
            "another wave size",
            format!(
                "A launcher that sizes its groups or buffers by waves must count {new} lanes, not {old}."
            ),
        ),
        LaunchChange::Symbol => {
            ("another symbol", "Code that looks the kernel up by its symbol must follow.".into())
        }
        LaunchChange::Instance => (
            "another instance of the template",
            "Code that launches the old instance no longer finds it.".into(),
        ),
    }
}
