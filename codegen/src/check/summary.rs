//! The parts of a report that describe the library, whatever its faults.

use skillbake_tables::text::tokens;

use super::mask::Mask;
use crate::link;
use crate::parse::Library;
use crate::parse::skill::{Reference, Skill};
use crate::report::{LeftOut, Listed, Report, Summary};

pub(super) fn describe(library: &Library, mask: &Mask<'_>) -> Report {
    let embedded = library.embedded();
    let (mode, listing) = link::listing::preview(library);
    let left_out = |left: &LeftOut| LeftOut {
        path: mask.printable(&left.path),
        reason: mask.printable(&left.reason),
    };
    let listed = |agents: bool| {
        let of_kind = library.skills.iter().filter(|skill| skill.agent.is_some() == agents);
        of_kind.map(|skill| listed(skill, library, mask)).collect()
    };
    Report {
        skills: listed(false),
        agents: listed(true),
        diagnostics: Vec::new(),
        left_out: library.sources.left_out.iter().map(left_out).collect(),
        summary: Summary {
            profile: library.sources.config.profile.name(),
            files: embedded.len(),
            bytes: embedded.iter().map(|file| file.bytes().len()).sum(),
            tools: mode.name(),
            listing_tokens: listing.iter().map(|tool| tokens(tool)).sum(),
            ..Summary::default()
        },
    }
}

fn listed(skill: &Skill, library: &Library, mask: &Mask<'_>) -> Listed {
    let one = |text: &String| mask.redact(text);
    let name = |reference: &Reference| {
        one(reference.target.map_or(&reference.name, |at| &library.skills[at].name))
    };
    Listed {
        name: one(&skill.name),
        path: one(&skill.origin.shown),
        description: one(&skill.description),
        tags: skill.tags.iter().map(one).collect(),
        title: one(&skill.title),
        category: (!skill.category.is_empty()).then(|| one(&skill.category)),
        capabilities: skill.capabilities.iter().map(one).collect(),
        version: skill.version.as_ref().map(one),
        tier: skill.tier.as_ref().map(one),
        priority: skill.priority.as_ref().map(one),
        license: skill.license.as_ref().map(one),
        dependencies: skill.dependencies.iter().map(name).collect(),
        phases: skill.phases.iter().map(|phase| name(&phase.reference)).collect(),
        files: skill.members().map(|file| one(&file.path)).collect(),
    }
}
