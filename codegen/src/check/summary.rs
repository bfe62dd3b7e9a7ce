//! The parts of a report that describe the library, whatever its faults.

use rayon::prelude::*;
use skillbake_text::tokens;

use super::mask::Mask;
use crate::library::diagnostic::{LeftOut, Listed, Report, Summary};
use crate::parse::Library;
use crate::parse::entry::{Entry, Reference};
use crate::render::tool_list;

pub(super) fn describe(library: &Library, mask: &Mask<'_>) -> Report {
    let embedded = library.embedded();
    let (mode, listing) = tool_list::preview(library);
    let left_out = |left: &LeftOut| LeftOut {
        path: mask.printable(&left.path),
        reason: mask.printable(&left.reason),
    };
    let listed =
        |entries: &[Entry]| entries.par_iter().map(|entry| listed(entry, library, mask)).collect();
    Report {
        skills: listed(library.skills()),
        agents: listed(library.agents()),
        diagnostics: Vec::new(),
        left_out: library.left_out.iter().map(left_out).collect(),
        summary: Summary {
            profile: library.setup.config.profile.name(),
            files: embedded.len(),
            bytes: embedded.iter().map(|file| file.bytes().len()).sum(),
            tools: mode.name(),
            listing_tokens: listing.iter().map(|tool| tokens(tool)).sum(),
            ..Summary::default()
        },
    }
}

fn listed(skill: &Entry, library: &Library, mask: &Mask<'_>) -> Listed {
    let one = |text: &String| mask.redact(text);
    let name = |reference: &Reference| {
        one(reference.target.map_or(&reference.name, |at| &library.entries[at].name))
    };
    Listed {
        name: one(&skill.name),
        path: one(&skill.origin.shown),
        description: one(&skill.description),
        tags: skill.tags.iter().map(one).collect(),
        title: one(&skill.title),
        category: (!skill.category().is_empty()).then(|| mask.redact(skill.category())),
        capabilities: skill.capabilities.iter().map(one).collect(),
        version: skill.version.as_ref().map(one),
        tier: skill.tier.as_ref().map(one),
        priority: skill.priority.as_ref().map(one),
        license: skill.license.as_ref().map(one),
        dependencies: skill.dependencies.iter().map(name).collect(),
        phases: skill.phases().iter().map(|phase| name(&phase.reference)).collect(),
        files: skill.members().map(|file| one(&file.path)).collect(),
    }
}
