//! What the licence file nearest to a skill says.

use std::fs;
use std::path::Path;

use skillbake_tables::decode;

use crate::licence::{FILE_NAMES, identify};

#[derive(Default)]
pub struct Notice {
    pub licence: Option<String>,
    pub holder: Option<String>,
}

/// Looks from a skill's folder up to its layer's root, and beside a root named `skills`.
pub fn nearest(folder: &Path, root: &Path) -> Notice {
    let top = root.parent().filter(|_| root.ends_with("skills")).unwrap_or(root);
    let folders =
        folder.ancestors().enumerate().take_while(|(up, at)| *up == 0 || at.starts_with(top));
    let mut files = folders.flat_map(|(_, at)| FILE_NAMES.map(|name| at.join(name)));
    let Some(text) = files.find_map(|file| text_of(&file)) else { return Notice::default() };
    let licence = identify(&text);
    // Further down, or in another licence, the copyright is that of the licence's own text.
    let notice = text.lines().take(5).find_map(|line| line.trim().strip_prefix("Copyright"));
    let notice = if licence == Some("MIT") { notice } else { None };
    let holder = notice.map(|rest| {
        let rest = rest.trim().trim_start_matches("(c)").trim_start_matches("(C)");
        rest.trim_start_matches(|c: char| !c.is_alphabetic())
            .trim_start_matches("present")
            .trim()
            .to_owned()
    });
    Notice {
        licence: licence.map(str::to_owned),
        holder: holder.filter(|holder| !holder.is_empty()),
    }
}

fn text_of(file: &Path) -> Option<String> {
    if !file.is_file() {
        return None;
    }
    Some(decode::unify_newlines(&decode::text(&fs::read(file).ok()?)?.0))
}
