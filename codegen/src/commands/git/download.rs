//! One commit of a remote repository. Its listing comes first, and its files as they are asked
//! for. A server that cannot do that gives them all at once.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use skillbake_files::scratch;

use super::error::Error;
use super::refs::Refs;
use super::repository::{Item, Objects, Repository};

const WANTED: &str = "refs/skillbake/wanted";
/// Git would store the URL of a partial fetch, unless it is that of a remote which it is told of
/// anew in each command. The name is one that the user's own config is unlikely to have.
const REMOTE: &str = "skillbake-source";

pub struct Download {
    pub commit: String,
    url: String,
    rev: String,
    object_format: &'static str,
    is_partial: bool,
    /// The size of each file's content that is here, by its id.
    sizes: HashMap<String, u64>,
    repository: Repository,
    folder: scratch::Folder,
}

impl Download {
    /// `rev` is a branch, a tag or a commit. The URL is written nowhere.
    pub fn start(url: &str, refs: &Refs, rev: &str) -> Result<Self, Error> {
        if refs.commit(rev).is_none() && !is_hexadecimal(rev) {
            return Err(Error::NoRevision(rev.into()));
        }
        match Self::new(url, rev, refs.object_format(), true) {
            // Most servers without filters ignore them, and some refuse.
            Err(Error::Failed(_)) => Self::new(url, rev, refs.object_format(), false),
            started => started,
        }
    }

    fn new(
        url: &str,
        rev: &str,
        object_format: &'static str,
        is_partial: bool,
    ) -> Result<Self, Error> {
        let (repository, folder) = Repository::temporary(object_format)?;
        let mut download = Self {
            commit: String::new(),
            url: url.into(),
            rev: rev.into(),
            object_format,
            is_partial,
            sizes: HashMap::new(),
            repository,
            folder,
        };
        download.commit = download.fetch_commit()?;
        download.sizes = download.repository.sizes()?;
        Ok(download)
    }

    /// Everything in the commit, without sizes.
    pub fn list(&self) -> Result<Vec<(String, Item)>, Error> {
        self.repository.list_without_sizes(&self.commit)
    }

    /// The size of a file's content, if that is here.
    pub fn size(&self, id: &str) -> Option<u64> {
        self.sizes.get(id).copied()
    }

    pub fn objects(&self) -> Result<Objects, Error> {
        self.repository.objects()
    }

    /// Takes contents that are at hand, so that a file which has one of them is not fetched.
    pub fn supply<'c>(&mut self, contents: impl Iterator<Item = &'c [u8]>) -> Result<(), Error> {
        self.repository.store(contents)?;
        self.sizes = self.repository.sizes()?;
        Ok(())
    }

    /// Fetches those of some contents that are not here, in one request.
    pub fn get<'i>(&mut self, ids: impl Iterator<Item = &'i str>) -> Result<(), Error> {
        let absent: BTreeSet<_> = ids.filter(|id| self.size(id).is_none()).collect();
        if absent.is_empty() {
            return Ok(());
        }
        let wanted = String::from_iter(absent.iter().flat_map(|id| [*id, "\n"]));
        if self.fetch(&["--no-tags"], &wanted).is_ok() {
            self.sizes = self.repository.sizes()?;
        } else {
            // Under git's first protocol, a server may filter and yet give no file by its id.
            let whole = Self::new(&self.url, &self.rev, self.object_format, false)?;
            if whole.commit == self.commit {
                *self = whole;
            }
        }
        if absent.iter().any(|id| self.size(id).is_none()) {
            return Err(Error::Failed("the server withheld some files; try again".into()));
        }
        Ok(())
    }

    /// Has the user's Git LFS fetch the files that some pointers stand for, in one request. It sees
    /// only those pointers, and so no `.lfsconfig` or `.gitattributes` of the repository's.
    pub fn get_from_lfs<'i>(&self, pointers: impl Iterator<Item = &'i str>) -> Result<(), Error> {
        let pointers = BTreeSet::from_iter(pointers);
        let listing =
            String::from_iter(pointers.iter().map(|id| format!("100644 blob {id}\t{id}\n")));
        let tree = self.repository.run_with(&["mktree"], listing.as_bytes())?;
        let url = self.setting("url", &self.url);
        let settings = ["-c", &url, "-c", "lfs.storage=lfs", "-c", "lfs.fetchrecentalways=false"];
        let fetch = ["lfs", "fetch", "--include=", "--exclude=", REMOTE, tree.trim()];
        self.repository.run(&[&settings[..], &fetch].concat()).map(drop)
    }

    /// What Git LFS fetched, by its SHA-256 in hexadecimal.
    pub fn read_from_lfs(&self, digest: &str) -> Option<Vec<u8>> {
        let objects = self.folder.path().join("lfs/objects");
        fs::read(objects.join(digest.get(..2)?).join(digest.get(2..4)?).join(digest)).ok()
    }

    /// The keys and values of a file in the form of git's config, such as `.gitmodules`.
    pub fn settings(&self, id: &str) -> Result<Vec<(String, String)>, Error> {
        let list = ["config", "--no-includes", "--null", "--list", "--blob", id];
        let listing = self.repository.run(&list)?;
        let pairs = listing.split('\0').filter_map(|setting| setting.split_once('\n'));
        Ok(pairs.map(|(key, value)| (key.into(), value.into())).collect())
    }

    fn fetch_commit(&self) -> Result<String, Error> {
        let rev = self.rev.as_str();
        let refspec = format!("+{rev}:{WANTED}\n");
        let fetched = match self.fetch(&["--depth=1", "--no-tags"], &refspec) {
            Ok(()) => WANTED,
            // That is a plain web server, from which a partial fetch never ends.
            Err(Error::Failed(said)) if self.is_partial && said.contains("shallow") => {
                return Err(Error::Failed(said));
            }
            // A server need not give a commit by its id, and none gives one by a short id.
            Err(_) if is_hexadecimal(rev) => {
                self.fetch(&["--tags"], "+refs/heads/*:refs/heads/*\n").map(|()| rev)?
            }
            Err(Error::Failed(said)) if said.contains("shallow") => {
                self.fetch(&[], &refspec).map(|()| WANTED)?
            }
            Err(error) => return Err(error),
        };
        self.repository.commit(fetched).map_err(|_| Error::NoRevision(rev.into()))
    }

    /// `wanted` has a refspec or an id on each line.
    fn fetch(&self, options: &[&str], wanted: &str) -> Result<(), Error> {
        // A server would withhold the files of a commit that it is told is here.
        let mut settings =
            vec![self.setting("url", &self.url), "fetch.negotiationAlgorithm=noop".into()];
        let mut fetch = vec!["fetch", "--quiet", "--no-write-fetch-head", "--no-auto-gc"];
        if self.is_partial {
            settings.push(self.setting("promisor", "true"));
            settings.push(self.setting("partialCloneFilter", "blob:none"));
            fetch.push("--filter=blob:none");
        }
        let settings = Vec::from_iter(settings.iter().flat_map(|setting| ["-c", setting]));
        let rest = ["--recurse-submodules=no", "--stdin", REMOTE];
        let args = [&settings[..], &fetch, options, &rest].concat();
        self.repository.fetch(&args, wanted)
    }

    fn setting(&self, key: &str, value: &str) -> String {
        format!("remote.{REMOTE}.{key}={value}")
    }
}

fn is_hexadecimal(rev: &str) -> bool {
    rev.bytes().all(|byte| byte.is_ascii_hexdigit())
}
