//! A Leeway header and tags, made from what a skill already says.

use skillbake_search::is_stop_word;
use skillbake_text::{one_line, shorten};

use super::licence;
use crate::library::calendar::{BadEpoch, today};
use crate::library::licence::NO_ASSERTION;
use crate::library::name::slug;
use crate::parse::entry::Entry;
use crate::syntax::header::FIVE_WH;

const NOT_STATED: &str = "Not stated";

/// Each required key in order, with its value if it is known.
pub struct Values(pub [(&'static str, Option<String>); 9]);

impl Values {
    pub fn derive(name: &str, category: &str, description: &str, path: String) -> Self {
        let segment = |text: &str| slug(text).replace('-', "_").to_uppercase();
        let region =
            format!("SKILLS.{}", segment(if category.is_empty() { "general" } else { category }));
        let description = one_line(description);
        let sentences: Vec<_> = description
            .split_inclusive(['。'])
            .flat_map(|part| part.split_inclusive(". "))
            .map(str::trim)
            .collect();
        let is_reason = |sentence: &&&str| {
            ["use ", "used ", "when ", "trigger"]
                .iter()
                .any(|start| sentence.to_lowercase().starts_with(start))
        };
        let owned = |sentence: &&str| (*sentence).to_owned();
        Self([
            ("REGION", Some(region.clone())),
            ("TAG", Some(format!("{region}.{}", segment(name)))),
            ("WHAT", sentences.first().map(owned)),
            ("WHY", sentences.iter().find(is_reason).map(owned)),
            ("WHO", None),
            ("WHERE", Some(path)),
            ("WHEN", None),
            ("HOW", None),
            ("LICENSE", None),
        ])
    }

    pub fn of(skill: &Entry) -> Self {
        let file = format!("skills/{}", skill.main.content.origin.relative);
        let mut values = Self::derive(&skill.name, skill.category(), &skill.description, file);
        let stated = |keys: &[&str]| {
            keys.iter().find_map(|key| skill.document.frontmatter.text(skill.text(), key))
        };
        let sections = skill
            .document
            .outline
            .headings
            .iter()
            .filter(|heading| heading.level == 2 && heading.text != "Tags");
        let sections: Vec<_> = sections.take(5).map(|heading| heading.text.trim()).collect();
        for (key, value) in &mut values.0 {
            match *key {
                "WHO" => {
                    *value = stated(&["author", "owner", "maintainer"])
                        .or_else(|| licence::holder(skill))
                }
                "WHEN" => *value = stated(&["updated", "date", "created"]),
                "HOW" if !sections.is_empty() => *value = Some(sections.join("; ")),
                "LICENSE" => *value = skill.license.clone(),
                _ => {}
            }
        }
        values
    }

    /// Says of each unknown value that it is unknown, and returns their keys. WHEN is this year.
    pub fn fill_gaps(&mut self) -> Result<Vec<&'static str>, BadEpoch> {
        let mut gaps = Vec::new();
        for (key, value) in self.0.iter_mut().filter(|(_, value)| value.is_none()) {
            gaps.extend((*key != "WHEN").then_some(*key));
            *value = Some(match *key {
                "WHEN" => today()?.year().to_string(),
                "LICENSE" => NO_ASSERTION.into(),
                _ => NOT_STATED.into(),
            });
        }
        Ok(gaps)
    }

    /// As an HTML comment, which no Markdown viewer shows.
    pub fn render(&self) -> String {
        let mut out = "<!--\nLEEWAY HEADER — DO NOT REMOVE\n\n".to_owned();
        for (key, value) in &self.0 {
            out += match *key {
                "WHAT" => "\n5WH:\n",
                "LICENSE" => "\n",
                _ => "",
            };
            out += &line(key, value.as_deref().unwrap_or_default());
        }
        out + "-->\n"
    }
}

/// One field, whose value cannot close the comment around it.
pub fn line(key: &str, value: &str) -> String {
    let value = shorten(&one_line(value), 200)
        .replace("-->", "-- >")
        .replace("--!>", "--! >")
        .replace("*/", "* /");
    match key {
        "LICENSE" if !value.contains([':', '=']) => format!("LICENSE:\n{value}\n"),
        _ if FIVE_WH.contains(&key) => format!("{key} = {value}\n"),
        _ => format!("{key}: {value}\n"),
    }
}

/// The category, and the words of the name.
pub fn tags(name: &str, category: &str) -> Vec<String> {
    let mut tags = Vec::from_iter((!category.is_empty()).then(|| slug(category)));
    for word in name.split('-').filter(|word| word.len() > 1 && !is_stop_word(word)) {
        if !tags.iter().any(|tag| tag == word) {
            tags.push(word.into());
        }
    }
    if tags.is_empty() { vec![name.into()] } else { tags }
}

pub fn tags_section(tags: &[String]) -> String {
    format!("## Tags\n\n`{}`\n", tags.join("` `"))
}
