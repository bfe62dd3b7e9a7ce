//! Settles each entry's licence: what its own terms say, and whether the config's word for it holds.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use skillbake_catalog::lock::{Lock, Statement};
use skillbake_files::digest::Digest;
use skillbake_text::one_line;

use super::claim::Claim;
use super::entry::Entry;
use crate::discover::{Member, Setup};
use crate::library::content::{Content, file_name};
use crate::library::licence;
use crate::library::licence::NO_ASSERTION;

/// The lock file, for what it remembers of the claims.
#[derive(Default)]
struct Locked(Lock);

/// Everything in which an entry says what its licence is.
struct Terms<'e> {
    /// The frontmatter's `license`, then the header's.
    fields: Vec<String>,
    own_files: Vec<&'e Member>,
    /// The file that the first field refers to.
    pointed: Option<&'e Arc<Content>>,
    /// These two count only without a licence file of its own.
    of_plugin: Option<&'e str>,
    inherited: Option<&'e Arc<Content>>,
}

/// Each distinct text is identified once.
#[derive(Default)]
struct Texts(HashMap<Digest, Option<&'static str>>);

/// Sets each entry's `license`, and judges its `claim`.
pub fn settle(entries: &mut [Entry], setup: &Setup) {
    let locked = match &setup.lock_file {
        Some(file) if entries.iter().any(|entry| entry.claim.is_some()) => {
            // A damaged lock file is for `--locked` to report.
            Locked(Lock::read(file.bytes()).unwrap_or_default())
        }
        _ => Locked::default(),
    };
    let by_table = locked.statements();
    let mut texts = Texts::default();
    for entry in entries {
        let mut claim = entry.claim.take();
        let terms = Terms::of(entry);
        let said = terms.said(&mut texts);
        let own = said.first().map(|first| terms.with_unknown_text(first, &mut texts));
        if let Some(claim) = &mut claim {
            claim.present_terms = terms.digest();
            if !claim.is_pinned {
                let earlier = locked.earlier_terms(&claim.statement, entry, &by_table);
                claim.statement.terms = earlier.unwrap_or(&claim.present_terms).into();
            }
        } else if entry.origin.layer == 0 && terms.are_the_librarys() {
            claim = Claim::of_library(setup);
        }
        if let Some(claim) = &mut claim {
            claim.fault = claim.judge(&said);
        }
        let standing = claim.as_ref().filter(|claim| claim.fault.is_none());
        let stated = standing.map(|claim| claim.statement.license.clone());
        entry.license = stated.or(own);
        entry.claim = claim;
    }
}

/// The frontmatter's `license`, then the header's, as they are written.
pub fn fields(entry: &Entry) -> Vec<String> {
    let in_frontmatter = entry.document.frontmatter.text(entry.text(), "license");
    let in_header = entry.document.header.as_ref().and_then(|header| header.value("LICENSE"));
    let both = in_frontmatter.into_iter().chain(in_header.map(str::to_owned));
    both.filter(|field| !field.trim().is_empty()).collect()
}

impl Locked {
    /// By table, which stays when a skill changes its name.
    fn statements(&self) -> HashMap<&str, &Statement> {
        let statements = self.0.entries().filter_map(|(_, entry)| entry.stated_license.as_ref());
        statements.filter_map(|it| Some((it.table.as_deref()?, it))).collect()
    }

    /// The terms that the same licence was stated for. To state another is to state it anew.
    fn earlier_terms<'l>(
        &'l self,
        now: &Statement,
        entry: &Entry,
        by_table: &HashMap<&str, &'l Statement>,
    ) -> Option<&'l str> {
        let locked = self.0.entry(&entry.name);
        let by_name = locked.and_then(|locked| locked.stated_license.as_ref());
        if let Some(earlier) = by_name.or(by_table.get(now.table.as_deref()?).copied()) {
            return earlier.license.eq_ignore_ascii_case(&now.license).then_some(&earlier.terms);
        }
        let locked = locked?;
        // Versions 1 and 2 record no statements, but do tell whether a file with terms has changed.
        if !self.0.is_earlier_format() || locked.license.as_ref() != Some(&now.license) {
            return None;
        }
        let has_fields = !fields(entry).is_empty();
        let has_terms =
            |path: &str| licence::is_file(path) || (has_fields && path == entry.main.path);
        let was = locked.files.iter().filter(|(path, _)| has_terms(path));
        let is = entry.members().filter(|file| has_terms(&file.path));
        let was: BTreeSet<_> = was.map(|(_, digest)| digest.clone()).collect();
        let is: BTreeSet<_> = is.map(|file| file.content.digest().to_string()).collect();
        // No digest is "unknown", so the claim then counts as outdated.
        if was == is { None } else { Some("unknown") }
    }
}

impl<'e> Terms<'e> {
    fn of(entry: &'e Entry) -> Self {
        let fields = fields(entry);
        let own_files: Vec<_> =
            entry.files.iter().filter(|file| licence::is_file(&file.path)).collect();
        let (mut of_plugin, mut inherited) = (None, None);
        if own_files.is_empty() {
            of_plugin = entry.plugin().and_then(|plugin| plugin.license.as_deref());
            inherited = entry.around.licence_file.as_ref();
        }
        let path = fields.first().map(String::as_str).or(of_plugin).and_then(licence::pointed_file);
        let pointed = path.and_then(|path| {
            let own = entry.files.iter().find(|file| file.path.eq_ignore_ascii_case(path));
            match own {
                Some(file) => Some(&file.content),
                None if !licence::is_file(file_name(path)) => None,
                None => own_files.first().map(|file| &file.content).or(inherited),
            }
        });
        Self { fields, own_files, pointed, of_plugin, inherited }
    }

    /// The licences that it names or has the text of. The first is the one that counts.
    fn said(&self, texts: &mut Texts) -> Vec<String> {
        let mut said = self.fields.clone();
        said.extend(self.of_plugin.map(str::to_owned));
        if let Some(id) = self.pointed.and_then(|file| texts.identify(file)) {
            said[0] = id.into();
        }
        if let Some(of_files) = self.of_own_files(texts) {
            // A field cannot take back what the skill's own licence file demands.
            if let Some(field) = said.first_mut()
                && licence::is_recognised(field)
                && licence::contradicts(field, &of_files)
            {
                *field = both(field, &of_files);
            }
            said.push(of_files);
        }
        said.extend(self.inherited.and_then(|file| texts.identify(file)).map(str::to_owned));
        said
    }

    /// A known licence's name does not vouch for a licence file that has some other text.
    fn with_unknown_text(&self, named: &str, texts: &mut Texts) -> String {
        let has_unknown_text = !self.own_files.is_empty() && self.of_own_files(texts).is_none();
        if has_unknown_text && licence::is_recognised(named) {
            both(named, "LicenseRef-unrecognised")
        } else {
            named.into()
        }
    }

    /// Each file must be recognised, since one that is not may take back what another grants.
    fn of_own_files(&self, texts: &mut Texts) -> Option<String> {
        let identified = self.own_files.iter().map(|file| texts.identify(&file.content));
        let ids = Vec::from_iter(identified.collect::<Option<BTreeSet<_>>>()?);
        let is_choice = self.own_files.iter().all(|file| licence::is_alternative(&file.path));
        (!ids.is_empty()).then(|| ids.join(if is_choice { " OR " } else { " AND " }))
    }

    /// Whether it has no terms but those at the library's root or above it.
    fn are_the_librarys(&self) -> bool {
        let is_at_top = |file: &Arc<Content>| {
            let path = &file.origin.relative;
            !path.contains('/') || path == crate::discover::LICENCE_FROM_ABOVE
        };
        self.fields.iter().all(|field| field == NO_ASSERTION)
            && self.own_files.is_empty()
            && self.of_plugin.is_none()
            && self.inherited.is_none_or(is_at_top)
    }

    /// Short enough to type. Layout and line endings do not count.
    fn digest(&self) -> String {
        let files = self.own_files.iter().map(|file| &file.content);
        let files = files.chain(self.pointed).chain(self.inherited);
        let texts = files.map(|file| file.text().map_or(file.digest().to_string(), one_line));
        let digest = Digest::of_json(&(&self.fields, self.of_plugin, Vec::from_iter(texts)));
        format!("{:.16}", digest.hex())
    }
}

impl Texts {
    fn identify(&mut self, file: &Content) -> Option<&'static str> {
        *self.0.entry(file.digest()).or_insert_with(|| licence::identify(file.text()?))
    }
}

fn both(first: &str, second: &str) -> String {
    let operand = |it: &str| if it.contains(' ') { format!("({it})") } else { it.into() };
    format!("{} AND {}", operand(first), operand(second))
}
