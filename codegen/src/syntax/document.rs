//! One Markdown file with its parts told apart: frontmatter, header and body.

use std::ops::Range;

use super::Failure;
use super::frontmatter::Frontmatter;
use super::header::Header;
use super::markdown::Outline;

pub struct Document {
    pub frontmatter: Frontmatter,
    pub header: Option<Header>,
    pub outline: Outline,
    /// The text less frontmatter and header, in order.
    pub body: Vec<Range<usize>>,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, Failure> {
        let frontmatter = Frontmatter::parse(text)?;
        let header = Header::parse(text, &frontmatter.range);
        let mut skip = vec![frontmatter.range.clone()];
        skip.extend(header.as_ref().map(|header| header.range.clone()));
        let outline = Outline::parse(text, &skip);
        Ok(Self {
            frontmatter,
            header,
            outline,
            body: without(std::slice::from_ref(&(0..text.len())), &skip),
        })
    }

    pub fn body_text<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.body.iter().map(|range| &text[range.clone()])
    }
}

/// What is left of the ranges when `holes` are cut out.
pub fn without(ranges: &[Range<usize>], holes: &[Range<usize>]) -> Vec<Range<usize>> {
    holes.iter().fold(ranges.to_vec(), |ranges, hole| {
        let around = |range: Range<usize>| {
            [range.start..range.end.min(hole.start), range.start.max(hole.end)..range.end]
        };
        ranges.into_iter().flat_map(around).filter(|range| !range.is_empty()).collect()
    })
}
