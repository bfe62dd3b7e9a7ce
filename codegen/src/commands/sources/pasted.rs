//! Reads the forms in which people write a repository's address.

use percent_encoding::percent_decode_str;

use super::login::{Parts, is_url};

const GITHUB: &str = "github.com";
const GITHUB_RAW: &str = "raw.githubusercontent.com";
const PREFIXES: [(&str, &str); 2] = [("github:", GITHUB), ("gitlab:", "gitlab.com")];

#[derive(Default)]
pub struct Pasted {
    /// What git is given, credentials and all.
    pub url: String,
    /// A revision and then a path, as a web page has them. Either may hold slashes.
    pub page: Option<String>,
    pub rev: Option<String>,
    pub folder: Option<String>,
    pub skill: Option<String>,
}

impl Pasted {
    pub fn read(typed: &str) -> Option<Self> {
        let url = with_scheme(typed)?;
        let parts = Parts::of(&url);
        let mut pasted = if matches!(parts.scheme, "http" | "https") {
            Self::of_web(&parts)
        } else {
            Self { url: parts.url_of(parts.place.trim_end_matches('/')), ..Self::default() }
        };
        // In what a browser shows, a fragment is a place on the page.
        let is_of_browser =
            pasted.page.is_some() || parts.query.starts_with("tab=") || parts.fragment == "readme";
        let (rev, skill) = parts.fragment.split_once('@').unwrap_or((parts.fragment, ""));
        if !is_of_browser {
            pasted.rev = decoded(rev);
        }
        pasted.skill = decoded(skill).or(pasted.skill);
        Some(pasted)
    }

    fn of_web(parts: &Parts<'_>) -> Self {
        let mut segments = Vec::from_iter(parts.place.split('/').filter(|it| !it.is_empty()));
        let host = segments.first().copied().unwrap_or_default();
        let is_github = [GITHUB, GITHUB_RAW].contains(&host.trim_start_matches("www."));
        let mut pasted = Self::default();
        // The host, the owner and the repository.
        let usual_length = 3;
        let page = if host == GITHUB_RAW && segments.len() > usual_length {
            Some((usual_length, usual_length))
        } else if is_github && let [_, _, _, "releases", "tag", _, ..] = segments[..] {
            Some((usual_length, usual_length + 2))
        } else if is_github && let [_, _, _, "commit", _] = segments[..] {
            Some((usual_length, usual_length + 1))
        } else {
            find_page(&segments)
        };
        if let Some((end_of_repository, start)) = page {
            let rest = segments[start..].join("/");
            let short = rest.strip_prefix("refs/heads/").or(rest.strip_prefix("refs/tags/"));
            pasted.page = decoded(short.unwrap_or(&rest));
            segments.truncate(end_of_repository);
        }
        if is_github {
            segments[0] = GITHUB;
        }
        let mut place = segments.join("/");
        if page.is_none()
            && let Some(at) = start_of_skill(&place)
        {
            pasted.skill = decoded(&place[at + 1..]);
            place.truncate(at);
        }
        if is_github && let Some((at, _)) = place.match_indices('/').nth(usual_length - 1) {
            pasted.folder = decoded(&place[at + 1..]);
            place.truncate(at);
        }
        pasted.url = parts.url_of(&place);
        // After a clone's address a query may be a credential. After a page's, it is of no use.
        if page.is_none() && place.ends_with(".git") && !parts.query.is_empty() {
            pasted.url += &format!("?{}", parts.query);
        }
        pasted
    }
}

/// The URL that a short form stands for.
fn with_scheme(typed: &str) -> Option<String> {
    for (prefix, host) in PREFIXES {
        if let Some(path) = typed.strip_prefix(prefix) {
            return path.contains('/').then(|| format!("https://{host}/{path}"));
        }
    }
    if is_url(typed) {
        return Some(typed.into());
    }
    let is_word = |part: &str| {
        !part.trim_matches('.').is_empty()
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let (first, rest) = typed.split_once('/')?;
    let second = rest.split(['/', '@', '#', '?']).next()?;
    if !first.starts_with(|c: char| c.is_ascii_alphanumeric())
        || !is_word(first)
        || !is_word(second)
    {
        return None;
    }
    // No owner on GitHub has a dot.
    let is_host = first.contains('.');
    Some(if is_host { format!("https://{typed}") } else { format!("https://{GITHUB}/{typed}") })
}

/// Where the repository's segments end, and where the page's revision starts.
fn find_page(segments: &[&str]) -> Option<(usize, usize)> {
    let is_markdown = segments.last().is_some_and(|name| name.to_lowercase().ends_with(".md"));
    // `raw` is also a likely name for a group.
    let is_view = |word: &str| matches!(word, "tree" | "blob") || (word == "raw" && is_markdown);
    let mut places = 3..segments.len().saturating_sub(1);
    let on_gitlab = places.clone().find(|at| segments[*at] == "-" && is_view(segments[at + 1]));
    let on_github = places.find(|at| is_view(segments[*at]));
    on_gitlab.map(|at| (at, at + 2)).or(on_github.map(|at| (at, at + 1)))
}

/// The `@` of `repo@skill`. One that starts a segment is part of a folder's name.
fn start_of_skill(place: &str) -> Option<usize> {
    place.rfind('@').filter(|at| !place[..*at].ends_with('/'))
}

fn decoded(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| percent_decode_str(text).decode_utf8_lossy().into())
}
