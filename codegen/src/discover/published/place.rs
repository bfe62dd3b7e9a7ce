//! What a folder's path says of the skill in it.

/// Of two skills with one name, the one in the earlier place is the original.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// In `skills/`.
    Usual,
    Plain,
    Hidden,
    Sample,
    Translation,
    /// In a folder from which an agent loads its skills. The number is its rank in `WIDELY_READ`.
    Mirror(usize),
}

const WIDELY_READ: [&str; 2] = [".agents", ".claude"];
const OF_SAMPLES: [&str; 11] = [
    "test",
    "tests",
    "__tests__",
    "testdata",
    "fixtures",
    "__fixtures__",
    "example",
    "examples",
    "samples",
    "template",
    "templates",
];
const OF_TRANSLATIONS: [&str; 5] = ["i18n", "l10n", "locale", "locales", "translations"];
/// Languages into which documents are often translated, by their codes in ISO 639-1.
const LANGUAGES: [&str; 26] = [
    "ar", "bn", "cs", "da", "de", "el", "es", "fa", "fi", "fr", "he", "hi", "hu", "id", "it", "ja",
    "ko", "nl", "pl", "pt", "ru", "sv", "th", "tr", "uk", "zh",
];

impl Place {
    /// The place of a skill's folder or a manifest. Its own name says nothing.
    pub fn of(folder: &str) -> Self {
        let above = Vec::from_iter(folder.rsplit_once('/').iter().flat_map(|it| it.0.split('/')));
        let hidden_at = above.iter().position(|part| part.starts_with('.'));
        if let Some(at) = hidden_at
            && above[at..].iter().any(|part| matches!(*part, "skills" | "skill"))
        {
            let rank = WIDELY_READ.iter().position(|known| *known == above[at]);
            return Self::Mirror(rank.unwrap_or(WIDELY_READ.len()));
        }
        // At the top, `it` is likelier a department than Italian.
        let may_be_languages = above.strip_prefix(&["it"]).unwrap_or(&above);
        if may_be_languages.iter().any(|part| is_translation(part)) {
            Self::Translation
        } else if is_usual(folder) {
            Self::Usual
        } else if above.iter().any(|part| OF_SAMPLES.contains(part)) {
            Self::Sample
        } else if hidden_at.is_some() {
            Self::Hidden
        } else {
            Self::Plain
        }
    }
}

pub fn is_usual(folder: &str) -> bool {
    folder.starts_with("skills/")
}

/// `i18n`, `ja`, `zh-CN` or `vi_VN`, and not `en`, `go` or `de-dupe`.
fn is_translation(folder: &str) -> bool {
    let Some((language, region)) = folder.split_once(['-', '_']) else {
        return OF_TRANSLATIONS.contains(&folder) || LANGUAGES.contains(&folder);
    };
    let is_code = language.len() == 2 && language != "en";
    let is_country = region.len() == 2 && region.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_script = matches!(region, "Hans" | "Hant");
    (is_code && (is_country || is_script)) || (LANGUAGES.contains(&language) && region.len() == 2)
}
