//! What a rule looks at.

use super::mask::Mask;
use super::risks::Risks;
use crate::analysis::Analysis;
use crate::library::selection::Selection;
use crate::parse::Library;

pub(super) struct Subject<'l> {
    pub library: &'l Library,
    pub selection: &'l Selection,
    pub mask: &'l Mask<'l>,
    pub risks: &'l Risks<'l>,
    pub analysis: &'l Analysis,
}
