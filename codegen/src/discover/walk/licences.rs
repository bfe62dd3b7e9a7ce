//! Finds the licence file of a skill that has none in its folder: its plugin's or its repository's.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::discover::loose::Loose;
use crate::discover::reader::{self, MAX_ENTRY};
use crate::discover::{Folder, Found, Setup};
use crate::library::content::{Content, Origin, ancestors, join};
use crate::library::licence;
use crate::library::licence::FILE_NAMES;

/// Where a bundle has the licence file that lay above a layer.
pub const FROM_ABOVE: &str = ".upstream/LICENSE";
/// How far above a layer its repository is sought, where no `.git` says where that is.
const MAX_STEPS_UP: usize = 3;

/// `found` is what the walk of one layer found. Each file that is used is added to its licences.
pub fn inherit(layer: &Origin, setup: &Setup, loose: &mut Loose<'_>, found: &mut Found) {
    let (mut skills, mut agents) =
        (std::mem::take(&mut found.skills), std::mem::take(&mut found.agents));
    let above = above(layer, setup);
    let mut listed: HashSet<_> =
        found.licences.iter().map(|file| file.origin.relative.clone()).collect();
    for skill in skills.iter_mut().chain(&mut agents) {
        if skill.files.iter().any(|file| licence::is_file(&file.path)) {
            continue;
        }
        let file = nearest(skill, loose, found).or(above.clone());
        skill.around.licence_file.clone_from(&file);
        if let Some(file) = file
            && listed.insert(file.origin.relative.clone())
        {
            found.licences.push(file);
        }
    }
    (found.skills, found.agents) = (skills, agents);
}

fn nearest(skill: &Folder, loose: &mut Loose<'_>, found: &mut Found) -> Option<Arc<Content>> {
    let folders = ancestors(&skill.origin.relative).skip(1);
    let mut paths = folders.flat_map(|folder| FILE_NAMES.map(|name| join(folder, name)));
    let path = paths.find(|path| loose.get(path).is_some())?;
    loose.read(&path, MAX_ENTRY, found)
}

/// The licence of the repository that a layer is a subfolder of.
fn above(layer: &Origin, setup: &Setup) -> Option<Arc<Content>> {
    let in_bundle = layer.join(FROM_ABOVE);
    let disk = if is_plain_file(&in_bundle.disk) {
        in_bundle.disk.clone()
    } else if setup.is_checkout {
        let repository = layer.disk.ancestors().position(|folder| folder.join(".git").exists());
        let steps = repository.unwrap_or(if layer.layer == 0 {
            usize::from(layer.disk.ends_with("skills"))
        } else {
            MAX_STEPS_UP
        });
        // The licence of the library's own repository says nothing of what was copied into it.
        let is_ours = |folder: &Path| {
            setup.layers[layer.layer].vendored && setup.layers[0].root.disk.starts_with(folder)
        };
        let folders =
            layer.disk.ancestors().skip(1).take(steps).take_while(|folder| !is_ours(folder));
        folders
            .flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)))
            .find(|file| is_plain_file(file))?
    } else {
        return None;
    };
    let shown = disk.to_string_lossy().into();
    reader::read(&Origin { disk, shown, ..in_bundle }, MAX_ENTRY).ok()
}

/// A link could lead to any file of the building machine.
fn is_plain_file(path: &Path) -> bool {
    let is_real = |path: &Path| !path.is_symlink();
    path.is_file() && path.ancestors().take(2).all(is_real)
}
