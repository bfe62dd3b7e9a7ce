//! The way in for the fuzz targets.

use crate::discover::{Folder, Member};
use crate::library::content::{Content, Origin};
use crate::parse::facts;
use crate::parse::outside::Outside;
use crate::render::served::Served;
use crate::syntax::document::Document;

/// Takes a text from parsing to serving, and panics if what is served does not read back.
pub fn document(text: &str) {
    let content = Content::new(Origin::default(), text.into(), false);
    let Some(document) = content.text().and_then(|text| Document::parse(text).ok()) else { return };
    let main = Member { path: "SKILL.md".into(), content: content.clone() };
    let folder = Folder {
        origin: Origin::default(),
        name: "tea".into(),
        main,
        files: Vec::new(),
        around: Default::default(),
    };
    let skill = facts::skill(folder, document, Outside::default());

    let fields =
        skill.document.header.iter().flat_map(|header| &header.fields).map(|field| &field.span);
    for range in fields.chain(skill.document.frontmatter.repairs.iter().map(|repair| &repair.range))
    {
        assert!(skill.text().get(range.clone()).is_some());
    }
    let served = Served::of(&skill);
    for part in skill.overview() {
        assert_eq!(served.text[served.locate(&part)], skill.text()[part]);
    }
    if let Ok(again) = Document::parse(&served.text) {
        assert_eq!(again.frontmatter.fields.get("name"), served.frontmatter.get("name"));
    }
}
