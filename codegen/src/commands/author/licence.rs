//! Whose a skill is, by its licence file.

use crate::library::licence::identify;
use crate::parse::entry::Entry;

/// The copyright holder that an MIT licence names.
pub fn holder(skill: &Entry) -> Option<String> {
    let text = skill.licence_file()?.text()?;
    // Further down, or in another licence, the copyright is that of the licence's own text.
    let notice = text.lines().take(5).find_map(|line| line.trim().strip_prefix("Copyright"))?;
    if identify(text) != Some("MIT") {
        return None;
    }
    let rest = notice.trim().trim_start_matches("(c)").trim_start_matches("(C)");
    let rest = rest.trim_start_matches(|c: char| !c.is_alphabetic());
    let holder = rest.trim_start_matches("present").trim();
    (!holder.is_empty()).then(|| holder.to_owned())
}
