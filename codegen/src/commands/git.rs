//! Reads a repository through the user's own git. Nothing is checked out, so no hook, filter or
//! submodule of that repository is run.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::discover::checkout::{Kind, git_in};

const WANTED: &str = "refs/skillbake/wanted";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git ({0}); install it, and put it on the PATH")]
    Start(#[source] io::Error),
    #[error("{0}")]
    Failed(String),
    #[error("`{0}` is no branch, tag or commit there")]
    NoRevision(String),
    #[error("git did not give a file's content: {0}")]
    Object(#[source] io::Error),
}

pub struct Repository(PathBuf);

/// What a commit has at a path.
#[derive(Clone)]
pub struct Item {
    pub kind: Kind,
    pub size: u64,
    /// What its content is read by.
    pub id: String,
}

/// One git process that gives any number of files' content.
pub struct Objects {
    git: Child,
    output: BufReader<ChildStdout>,
}

impl Repository {
    /// The one that a folder lies in.
    pub fn at(folder: &Path) -> Self {
        Self(folder.into())
    }

    /// A new one without a work tree, in an empty folder.
    pub fn create(folder: &Path) -> Result<Self, Error> {
        let repository = Self::at(folder);
        repository.run(&["init", "--quiet", "--bare", "--template="])?;
        Ok(repository)
    }

    /// Makes a repository of a folder, whose index alone says which of these files are links, and
    /// which are executable.
    pub fn create_index(folder: &Path, files: &[(&str, Kind)]) -> Result<(), Error> {
        /// Git's id of an empty file. No content is ever asked for.
        const EMPTY: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

        let run = |args: &[&str], input: &str| {
            let mut command = git_in(folder);
            command.args(args).env("GIT_DEFAULT_HASH", "sha1").env("GIT_DIR", ".git");
            let mut git = command.stdin(Stdio::piped()).spawn()?;
            git.stdin.take().expect("it was piped").write_all(input.as_bytes())?;
            git.wait()
        };
        let mut entries = String::new();
        for (path, kind) in files {
            let mode = match kind {
                Kind::Link => "120000",
                Kind::Executable => "100755",
                Kind::File | Kind::Submodule => "100644",
            };
            entries += &format!("{mode} {EMPTY}\t{path}\0");
        }
        for (args, input) in [
            (["init", "--quiet", "--template="], ""),
            (["update-index", "-z", "--index-info"], &entries),
        ] {
            if !run(&args, input).map_err(Error::Start)?.success() {
                return Err(Error::Failed(format!("`git {}` failed", args[0])));
            }
        }
        Ok(())
    }

    /// Fetches a branch, a tag or a commit, and returns the commit. The URL is written nowhere.
    pub fn fetch(&self, url: &str, rev: &str) -> Result<String, Error> {
        let fetch = |options: &[&str], refspec: &str| {
            let usual = [
                "-c",
                "protocol.ext.allow=never",
                "fetch",
                "--quiet",
                "--no-write-fetch-head",
                "--no-auto-gc",
            ];
            self.run(&[&usual, options, &["--", url, refspec]].concat())
        };
        let refspec = format!("+{rev}:{WANTED}");
        let is_hexadecimal = rev.bytes().all(|byte| byte.is_ascii_hexdigit());
        let fetched = match fetch(&["--depth=1", "--no-tags"], &refspec) {
            Ok(_) => WANTED,
            // A server need not give a commit by its id, and none gives one by a short id.
            Err(_) if is_hexadecimal => {
                fetch(&["--tags"], "+refs/heads/*:refs/heads/*").map(|_| rev)?
            }
            Err(Error::Failed(said)) if said.contains("shallow") => {
                fetch(&[], &refspec).map(|_| WANTED)?
            }
            Err(error) => return Err(error),
        };
        self.commit(fetched).map_err(|_| Error::NoRevision(rev.into()))
    }

    /// The id of the commit that a revision means.
    pub fn commit(&self, rev: &str) -> Result<String, Error> {
        let peeled = format!("{rev}^{{commit}}");
        Ok(self.run(&["rev-parse", "--verify", "--end-of-options", &peeled])?.trim().into())
    }

    /// The path of this folder in its repository, with a slash at its end unless it is empty.
    pub fn prefix(&self) -> Result<String, Error> {
        Ok(self.run(&["rev-parse", "--show-prefix"])?.trim_end_matches('\n').into())
    }

    /// Everything in a commit, with its path from the repository's root.
    pub fn list(&self, commit: &str) -> Result<Vec<(String, Item)>, Error> {
        let listing = self.run(&["ls-tree", "-r", "-z", "--long", "--full-tree", commit])?;
        let item = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            let [mode, _, id, size] = Vec::from_iter(about.split_whitespace()).try_into().ok()?;
            let kind = Kind::of_mode(mode);
            Some((path.into(), Item { kind, size: size.parse().unwrap_or(0), id: id.into() }))
        };
        Ok(listing.split('\0').filter_map(item).collect())
    }

    pub fn objects(&self) -> Result<Objects, Error> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut git = started.map_err(Error::Start)?;
        Ok(Objects { output: BufReader::new(git.stdout.take().expect("it was piped")), git })
    }

    fn run(&self, args: &[&str]) -> Result<String, Error> {
        let output = self.command(args).output().map_err(Error::Start)?;
        if !output.status.success() {
            return Err(Error::Failed(String::from_utf8_lossy(&output.stderr).trim().into()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = git_in(&self.0);
        command.args(args);
        // The user may forbid git to take a folder for a bare repository unless it is told so.
        if self.0.join("HEAD").is_file() && self.0.join("objects").is_dir() {
            command.env("GIT_DIR", ".");
        }
        command
    }
}

impl Objects {
    pub fn read(&mut self, item: &Item) -> Result<Vec<u8>, Error> {
        self.ask(item).map_err(Error::Object)
    }

    fn ask(&mut self, item: &Item) -> io::Result<Vec<u8>> {
        writeln!(self.git.stdin.as_ref().expect("it was piped"), "{}", item.id)?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        if !header.contains(" blob ") {
            return Err(io::ErrorKind::NotFound.into());
        }
        // A newline follows the content.
        let mut content = vec![0; item.size as usize + 1];
        self.output.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.git.wait();
    }
}
