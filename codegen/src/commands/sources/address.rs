//! Where a source is: what the user typed, what git is given, and what is stored and shown.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::error::Error;
use crate::library::name::slug;

pub struct Address {
    /// It has no credential. A folder's path starts at the library, unless it is absolute.
    pub stored: String,
    pub place: Place,
    /// The branch and the folder that the address of a web page names.
    pub page: Option<(String, String)>,
}

pub enum Place {
    /// What git is given, credentials and all.
    Repository(String),
    /// A folder that is no repository's root.
    Folder(PathBuf),
}

impl Address {
    pub fn typed(typed: &str, library: &Path) -> Result<Self, Error> {
        if let Ok(folder) = fs::canonicalize(typed)
            && folder.is_dir()
        {
            if folder.starts_with(library) || library.starts_with(&folder) {
                return Err(Error::Overlaps(typed.into()));
            }
            let is_absolute = Path::new(typed).is_absolute();
            let stored = if is_absolute { typed.into() } else { relative(library, &folder) };
            return Ok(Self::of_folder(stored.trim_end_matches(['/', '\\']), folder));
        }
        let is_word = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match typed.split_once('/') {
            _ if is_url(typed) => Ok(Self::of_url(typed)),
            Some((owner, name)) if is_word(owner) && is_word(name) => {
                Ok(Self::of_url(&format!("https://github.com/{typed}")))
            }
            _ => Err(Error::NoSource(without_credentials(typed))),
        }
    }

    pub fn stored(stored: &str, library: &Path) -> Result<Self, Error> {
        if is_url(stored) {
            return Ok(Self::of_url(stored));
        }
        let folder = std::path::absolute(library.join(stored)).ok().filter(|it| it.is_dir());
        Ok(Self::of_folder(stored, folder.ok_or_else(|| Error::NoSource(stored.into()))?))
    }

    fn of_folder(stored: &str, folder: PathBuf) -> Self {
        let is_bare = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        let place = if is_bare || folder.join(".git").exists() {
            // Git for Windows does not take the long form of a path.
            let long = folder.to_string_lossy();
            Place::Repository(match long.strip_prefix(r"\\?\UNC\") {
                Some(share) => format!(r"\\{share}"),
                None => long.trim_start_matches(r"\\?\").into(),
            })
        } else {
            Place::Folder(folder)
        };
        Self { stored: stored.into(), place, page: None }
    }

    /// Many repositories are called `skills`, so the owner's name goes first.
    pub fn name(&self) -> String {
        let mut parts = bare(&self.stored).rsplit(['/', '\\', ':']).filter(|part| *part != "..");
        let own = parts.next().unwrap_or_default();
        let is_remote = is_url(&self.stored) && !self.stored.starts_with("file:");
        if is_remote || slug(own) == "skills" {
            return slug(&format!("{} {own}", parts.next().unwrap_or("added")));
        }
        slug(own)
    }

    pub fn is(&self, stored: &str) -> bool {
        bare(&self.stored) == bare(stored)
    }

    /// What git said, without any credential that it repeated.
    pub fn hide_credentials(&self, said: &str) -> String {
        let Place::Repository(url) = &self.place else { return said.into() };
        let (_, login, _, query) = split(url);
        let values = query.split('&').map(|pair| pair.split_once('=').map_or(pair, |it| it.1));
        let secrets = login.split(':').chain(values).filter(|it| !it.is_empty() && *it != "git");
        secrets.fold(said.replace(url, &self.stored), |said, secret| said.replace(secret, "…"))
    }

    fn of_url(url: &str) -> Self {
        let of_page = ["/-/tree/", "/tree/", "/-/blob/", "/blob/"]
            .iter()
            .filter_map(|mark| url.split_once(mark))
            .filter(|(start, _)| start.starts_with("http") && start.matches('/').count() >= 4)
            .min_by_key(|(start, _)| start.len());
        let page = of_page.map(|(_, rest)| {
            let rest = rest.split(['?', '#']).next().unwrap_or(rest);
            let (rev, folder) = rest.split_once('/').unwrap_or((rest, ""));
            (rev.into(), folder.trim_end_matches("SKILL.md").trim_end_matches('/').into())
        });
        let url = of_page.map_or(url, |(start, _)| start).trim_end_matches('/');
        Self { stored: without_credentials(url), place: Place::Repository(url.into()), page }
    }
}

fn bare(stored: &str) -> &str {
    stored.trim_end_matches('/').trim_end_matches(".git")
}

/// Either `scheme://…` or ssh's `host:path`. `helper::…` would name a program to run.
fn is_url(text: &str) -> bool {
    text.split_once(':').is_some_and(|(start, rest)| {
        start.len() > 1
            && !start.contains(['/', '\\'])
            && !start.starts_with('-')
            && !rest.starts_with(':')
    })
}

/// A URL's scheme, login, host with path, and query.
fn split(url: &str) -> (&str, &str, &str, &str) {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    // A password may hold a slash, though it should not.
    let (login, rest) = match rest.rsplit_once('@') {
        Some((login, rest)) if !login.contains('/') || login.contains(':') => (login, rest),
        _ => ("", rest),
    };
    let (place, query) = rest.split_once(['?', '#']).unwrap_or((rest, ""));
    (scheme, login, place, query)
}

/// Over ssh, the user's name is part of the address. Elsewhere it may be a token.
fn without_credentials(url: &str) -> String {
    let (scheme, login, place, _) = split(url);
    let user = login.split(':').next().unwrap_or_default();
    let is_ssh = scheme.contains("ssh") || (scheme.is_empty() && !login.contains(':'));
    let user = if is_ssh && !user.is_empty() { format!("{user}@") } else { String::new() };
    let separator = if scheme.is_empty() { "" } else { "://" };
    format!("{scheme}{separator}{user}{place}")
}

/// The way from one real path to another.
fn relative(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return to.to_string_lossy().into();
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(shared));
    Vec::from_iter(parts.map(|part| part.as_os_str().to_string_lossy())).join("/")
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn an_address_is_stored_without_its_credentials() {
        for (typed, stored, name) in [
            ("acme/skills", "https://github.com/acme/skills", "acme-skills"),
            (
                "https://me:pw@git.test/acme/tea.git?t=x",
                "https://git.test/acme/tea.git",
                "acme-tea",
            ),
            ("https://me:p/w@git.test/acme/tea/", "https://git.test/acme/tea", "acme-tea"),
            ("https://only@git.test/a/b/tree/v1/skills/c", "https://git.test/a/b", "a-b"),
            ("https://git.test/a/b/blob/v1/tree/SKILL.md", "https://git.test/a/b", "a-b"),
            ("git@git.test:acme/tea.git", "git@git.test:acme/tea.git", "acme-tea"),
            ("ssh://git:pw@git.test/acme/tea", "ssh://git@git.test/acme/tea", "acme-tea"),
        ] {
            let address = Address::typed(typed, "/nowhere".as_ref()).unwrap();
            assert_eq!((&*address.stored, &*address.name()), (stored, name));
        }
        for typed in ["ext::true", "-u:x", "no/such/folder"] {
            assert!(Address::typed(typed, "/nowhere".as_ref()).is_err(), "{typed}");
        }
    }
}
