//! Where a source is: what the user typed, what git is given, and what is stored and shown.

use std::cell::OnceCell;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::error::Error;
use super::login::{Parts, is_url, without_credentials};
use super::pasted::Pasted;
use crate::commands::git::{self, Refs};
use crate::library::content::{ancestors, file_name};
use crate::library::name::slug;

pub struct Address {
    /// It has no credential. A folder's path starts at the library, unless it is absolute.
    pub stored: String,
    pub place: Place,
    /// What the address names besides the repository.
    pub rev: Option<String>,
    pub folder: Option<String>,
    pub skill: Option<String>,
    /// Whether it is that of a web page.
    pub is_page: bool,
    /// What was typed, if it could have been meant as a folder.
    path_like: Option<String>,
    refs: OnceCell<Refs>,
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
        if let Some((folder, fragment)) = typed.rsplit_once('#')
            && Path::new(folder).is_dir()
        {
            let (rev, skill) = fragment.split_once('@').unwrap_or((fragment, ""));
            let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
            return Ok(Self {
                rev: given(rev),
                skill: given(skill),
                ..Self::typed(folder, library)?
            });
        }
        let shown = without_credentials(typed);
        let is_path_like = !is_url(typed);
        // A folder of this name makes a slip likelier than an owner of this name.
        let starts_here = typed.split_once('/').is_some_and(|(first, rest)| {
            rest.trim_end_matches('/').contains('/') && Path::new(first).is_dir()
        });
        let Some(pasted) = Pasted::read(typed) else {
            let is_path = typed.starts_with(['.', '/', '~']) || typed.contains('\\');
            return Err(if is_path { Error::NoFolder(shown) } else { Error::NoSource(shown) });
        };
        if is_path_like && (starts_here || Path::new(typed).exists()) {
            return Err(Error::FolderOrRepository(shown));
        }
        let Pasted { url, page, rev, folder, skill } = pasted;
        let path_like = is_path_like.then_some(shown);
        let mut address = Self { rev, folder, skill, path_like, ..Self::of_url(&url) };
        if let Some(page) = page {
            let rev = address.start_of_page(&url, &page)?;
            address.folder = Some(page[rev.len()..].trim_start_matches('/').into());
            address.rev = Some(rev.into());
            address.is_page = true;
        }
        address.folder = address.folder.as_deref().and_then(skill_folder);
        Ok(address)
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
        Self::new(stored.into(), place)
    }

    fn of_url(url: &str) -> Self {
        Self::new(without_credentials(url), Place::Repository(url.into()))
    }

    fn new(stored: String, place: Place) -> Self {
        let refs = OnceCell::new();
        Self {
            stored,
            place,
            rev: None,
            folder: None,
            skill: None,
            is_page: false,
            path_like: None,
            refs,
        }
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

    /// The branches and tags at `url`, which is this repository's. It is asked once.
    pub fn refs(&self, url: &str) -> Result<&Refs, Error> {
        if let Some(refs) = self.refs.get() {
            return Ok(refs);
        }
        let refs = Refs::of(url).map_err(|error| match &self.path_like {
            Some(typed) => Error::Neither(typed.clone(), Box::new(self.failure(&error))),
            None => self.failure(&error),
        })?;
        Ok(self.refs.get_or_init(|| refs))
    }

    /// Whether two revisions mean one commit now. Without the second, it is the default branch.
    pub fn are_one_commit(&self, rev: &str, other: Option<&str>) -> Result<bool, Error> {
        let Place::Repository(url) = &self.place else { return Ok(false) };
        let (refs, other) = (self.refs(url)?, other.unwrap_or("HEAD"));
        Ok(refs.commit(rev).unwrap_or(rev) == refs.commit(other).unwrap_or(other))
    }

    pub fn failure(&self, error: &git::Error) -> Error {
        Error::Fetch { address: self.stored.clone(), said: self.without_secrets(error) }
    }

    /// What git said, without any credential that it repeated.
    pub fn without_secrets(&self, error: &git::Error) -> String {
        let said = error.to_string();
        let Place::Repository(url) = &self.place else { return said };
        let Parts { login, query, .. } = Parts::of(url);
        let values = query.split('&').map(|pair| pair.split_once('=').map_or(pair, |it| it.1));
        let secrets = login.split(':').chain(values).filter(|it| !it.is_empty() && *it != "git");
        secrets.fold(said.replace(url, &self.stored), |said, secret| said.replace(secret, "…"))
    }

    /// The revision that a page's path starts with. Only the repository knows where that ends.
    fn start_of_page<'p>(&self, url: &str, page: &'p str) -> Result<&'p str, Error> {
        let refs = self.refs(url)?;
        let longest = ancestors(page).find(|start| refs.commit(start).is_some());
        Ok(longest.unwrap_or(page.split('/').next().unwrap_or(page)))
    }
}

/// A skill's main file stands for its folder, and the repository's root for no choice.
fn skill_folder(path: &str) -> Option<String> {
    let is_main = file_name(path).eq_ignore_ascii_case("SKILL.md");
    let folder = ancestors(path).nth(usize::from(is_main))?;
    (!folder.is_empty()).then(|| folder.into())
}

fn bare(stored: &str) -> &str {
    stored.trim_end_matches('/').trim_end_matches(".git")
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
            ("https://only@git.test/a/b", "https://git.test/a/b", "a-b"),
            ("git@git.test:acme/tea.git", "git@git.test:acme/tea.git", "acme-tea"),
            ("ssh://git:pw@git.test/acme/tea", "ssh://git@git.test/acme/tea", "acme-tea"),
        ] {
            let address = Address::typed(typed, "/nowhere".as_ref()).unwrap();
            assert_eq!((&*address.stored, &*address.name()), (stored, name));
        }
        for typed in ["ext::true", "-u:x", "./no/such/folder"] {
            assert!(Address::typed(typed, "/nowhere".as_ref()).is_err(), "{typed}");
        }
    }
}
