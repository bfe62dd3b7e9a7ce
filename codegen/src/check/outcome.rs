//! What the check hands on: its verdict, and the library that may be built.

#[cfg(feature = "cli")]
use std::path::Path;
use std::path::PathBuf;

use skillbake_catalog::lock::Lock;

use super::remarks::Remarks;
use crate::analysis::Analysis;
#[cfg(feature = "cli")]
use crate::discover::Model;
use crate::library::diagnostic::Report;
#[cfg(feature = "cli")]
use crate::library::diagnostic::Severity;
#[cfg(feature = "cli")]
use crate::library::rule::Rule;
use crate::lock;
use crate::parse::Library;

/// A checked library, whatever the verdict.
pub struct Outcome {
    /// What was found.
    pub report: Report,
    pub(crate) library: Library,
    pub(crate) analysis: Analysis,
    pub(super) remarks: Remarks,
}

/// A library that has passed. Only [`Outcome::passed`] makes one that is written anywhere.
pub struct CheckedLibrary {
    pub(crate) library: Library,
    pub(crate) analysis: Analysis,
    /// What the check found and let pass.
    pub(crate) remarks: Remarks,
}

impl CheckedLibrary {
    pub(crate) fn lock(&self) -> Lock {
        lock::with_acts(&self.library, &self.analysis.acts)
    }

    /// `library` has only skills of this one, and so has passed with it. The rules do not run
    /// again, since they would miss the skills that were left out.
    #[cfg(feature = "cli")]
    pub(crate) fn part(&self, library: Library, vectors: Vec<Vec<i8>>) -> Self {
        Self { analysis: Analysis::of(&library, vectors), library, remarks: Remarks::new() }
    }
}

impl Outcome {
    /// The library, if it may be built.
    pub fn passed(self) -> Option<CheckedLibrary> {
        let Self { report, library, analysis, remarks } = self;
        report.summary.passed.then_some(CheckedLibrary { library, analysis, remarks })
    }

    /// The files and folders whose change calls for a new check.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.library.inputs
    }
}

#[cfg(feature = "cli")]
impl Outcome {
    /// The text of the library's `skillbake.lock`, if it has passed.
    pub fn lock(&self) -> Option<String> {
        let text = || lock::with_acts(&self.library, &self.analysis.acts).to_text();
        self.report.summary.passed.then(text)
    }

    /// Whether a catalog can be laid out: the library is within the limits, and the config could
    /// turn off each rule that failed.
    pub(crate) fn can_be_searched(&self) -> bool {
        let is_fatal = |id| id == "size-limit" || Rule::named(id).is_none_or(Rule::is_fixed);
        let mut found = self.report.diagnostics.iter();
        !found.any(|it| it.severity == Severity::Error && is_fatal(it.rule))
    }

    /// The library, for a search in memory alone, which is of use before every fault is mended.
    pub(crate) fn for_search(self) -> Option<CheckedLibrary> {
        let can_be_searched = self.can_be_searched();
        let Self { library, analysis, remarks, .. } = self;
        can_be_searched.then_some(CheckedLibrary { library, analysis, remarks })
    }

    /// The real path of each file that the rules looked at, or that is a copy of one.
    pub fn checked_files(&self) -> impl Iterator<Item = &Path> {
        self.library.checked_files()
    }

    /// The real path of each folder and file that the lock file pins the bytes in, the first
    /// layer's first.
    pub fn pinned_paths(&self) -> Vec<&Path> {
        let setup = &self.library.setup;
        let roots = setup.layers.iter().map(|layer| &layer.root).chain(&setup.agents);
        let files = setup.governance.iter().chain(setup.model.iter().flat_map(Model::files));
        roots.chain(files.map(|file| &file.origin)).map(|origin| origin.disk.as_path()).collect()
    }

    /// Whether any skill has a Leeway header.
    pub fn has_headers(&self) -> bool {
        self.library.entries.iter().any(|entry| entry.document.header.is_some())
    }

    /// Whether the library has a policy.
    pub fn has_policy(&self) -> bool {
        self.library.setup.config.compiled_policy.is_some()
    }

    /// Whether its server needs the code that runs a model.
    pub fn has_model(&self) -> bool {
        self.library.setup.model.is_some()
    }
}
