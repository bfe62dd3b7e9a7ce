//! Finds the text of each phase that a skill declares.

use super::entry::PhaseText;
use crate::discover::Member;
use crate::syntax::document::Document;
use crate::syntax::markdown;

/// Under `metadata`, or as a count, the key is some other tool's.
pub fn are_declared(document: &Document) -> bool {
    let phases = document.frontmatter.fields.get("phases");
    phases.is_some_and(|value| value.is_array() || value.is_string())
}

/// The phase's own file, or else its section of the main file.
pub fn text(name: &str, document: &Document, files: &[Member]) -> Option<PhaseText> {
    let path = format!("phases/{name}.md");
    if let Some(file) = files.iter().find(|file| file.path.eq_ignore_ascii_case(&path)) {
        return Some(PhaseText::File(file.clone()));
    }
    let outline = &document.outline;
    let heading = outline.section(name).or_else(|| outline.section(&format!("{name} phase")))?;
    let next = outline.headings.iter().find(|next| next.section.start == heading.section.end);
    let end = match next {
        // A Quality Gate that follows a phase at its level is that phase's.
        Some(gate) if gate.level == heading.level && markdown::is_gate(&gate.text) => {
            gate.section.end
        }
        _ => heading.section.end,
    };
    Some(PhaseText::Section(heading.section.start..end, heading.lead.start))
}
