//! Runs git in one repository.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use skillbake_files::scratch;

use super::error::Error;
use crate::discover::checkout::{Kind, git_in};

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

    /// A new one without a work tree, which lasts as long as its folder.
    pub(super) fn temporary(object_format: &str) -> Result<(Self, scratch::Folder), Error> {
        let folder = scratch::Folder::temporary().map_err(Error::Folder)?;
        let repository = Self::at(folder.path());
        let format = format!("--object-format={object_format}");
        repository.run(&["init", "--quiet", "--bare", "--template=", &format])?;
        Ok((repository, folder))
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
        self.list_with(&["--long", commit])
    }

    /// Git is slow to find that it has not got a file whose size it is asked for.
    pub(super) fn list_without_sizes(&self, commit: &str) -> Result<Vec<(String, Item)>, Error> {
        self.list_with(&[commit])
    }

    fn list_with(&self, args: &[&str]) -> Result<Vec<(String, Item)>, Error> {
        let listing = self.run(&[&["ls-tree", "-r", "-z", "--full-tree"], args].concat())?;
        let item = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            let mut words = about.split_whitespace();
            let (kind, id) = (Kind::of_mode(words.next()?), words.nth(1)?.into());
            let size = words.next().and_then(|size| size.parse().ok()).unwrap_or(0);
            Some((path.into(), Item { kind, size, id }))
        };
        Ok(listing.split('\0').filter_map(item).collect())
    }

    /// The size of each file's content that it holds, by its id.
    pub(super) fn sizes(&self) -> Result<HashMap<String, u64>, Error> {
        let listing =
            self.run(&["cat-file", "--batch-check", "--batch-all-objects", "--buffer"])?;
        let size = |line: &str| {
            let (id, size) = line.split_once(" blob ")?;
            Some((id.into(), size.parse().ok()?))
        };
        Ok(listing.lines().filter_map(size).collect())
    }

    /// Puts files' contents into it.
    pub(super) fn store<'c>(&self, contents: impl Iterator<Item = &'c [u8]>) -> Result<(), Error> {
        let mut stream = Vec::new();
        for content in contents {
            stream.extend(format!("blob\ndata {}\n", content.len()).bytes());
            stream.extend(content);
        }
        let import = ["-c", "pack.compression=0", "fast-import", "--quiet", "--depth=0"];
        self.run_with(&import, &stream).map(drop)
    }

    pub fn objects(&self) -> Result<Objects, Error> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut git = started.map_err(Error::Start)?;
        Ok(Objects { output: BufReader::new(git.stdout.take().expect("it was piped")), git })
    }

    pub(super) fn run(&self, args: &[&str]) -> Result<String, Error> {
        self.run_with(args, &[])
    }

    pub(super) fn run_with(&self, args: &[&str], input: &[u8]) -> Result<String, Error> {
        Self::finish(self.command(args), input)
    }

    /// Git would start another fetch for each object that it misses, and each of those one more.
    pub(super) fn fetch(&self, args: &[&str], wanted: &str) -> Result<(), Error> {
        let mut command = self.command(args);
        command.env("GIT_NO_LAZY_FETCH", "1");
        Self::finish(command, wanted.as_bytes()).map(drop)
    }

    fn finish(mut command: Command, input: &[u8]) -> Result<String, Error> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut git = command.spawn().map_err(Error::Start)?;
        let mut stdin = git.stdin.take().expect("it was piped");
        let output = std::thread::scope(|scope| {
            // If git stops reading, its status says why.
            scope.spawn(move || stdin.write_all(input));
            git.wait_with_output()
        });
        let output = output.map_err(Error::Start)?;
        if !output.status.success() {
            return Err(Error::Failed(String::from_utf8_lossy(&output.stderr).trim().into()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = git_in(&self.0);
        // Some of git's messages are told apart by their English words.
        command.args(["-c", "protocol.ext.allow=never"]).args(args).env("LANGUAGE", "en");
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
