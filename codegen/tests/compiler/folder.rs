//! A temporary folder to run the command in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use skillbake_files::digest::Digest;

pub const HEADER: &str = "<!--\nLEEWAY HEADER — DO NOT REMOVE\nREGION: KITCHEN\nTAG: KITCHEN.DRINKS.TEA\n5WH:\nWHAT = Tea\n\
    WHY = Thirst\nWHO = Kitchen\nWHERE = Here\nWHEN = 2026\nHOW = Steep\nLICENSE:\nMIT\n-->";

pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn with<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, bytes)| folder.write(path, bytes));
        folder
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skillbake"));
        // 2027-01-15.
        command
            .args(line.split_whitespace())
            .current_dir(self.path(""))
            .env("SOURCE_DATE_EPOCH", "1800000000");
        command.env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        finish(&mut self.command(line))
    }

    /// Commits all that a folder holds, in a new repository if need be, and returns the commit.
    pub fn commit(&self, folder: &str) -> String {
        self.git(folder, "init --quiet --initial-branch main");
        self.git(folder, "add --all");
        self.git(
            folder,
            "-c user.name=Test -c user.email=test@git.test commit --quiet --message Change",
        );
        self.git(folder, "rev-parse HEAD")
    }

    pub fn git(&self, folder: &str, line: &str) -> String {
        let mut git = Command::new("git");
        git.args(line.split(' ')).current_dir(self.path(folder));
        git.env("GIT_CONFIG_GLOBAL", self.path("no-config")).env("GIT_CONFIG_NOSYSTEM", "1");
        let output = git.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// Each file below a folder, with its bytes.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.path(folder);
        let files = walkdir::WalkDir::new(&root)
            .into_iter()
            .flatten()
            .filter(|it| !it.file_type().is_dir());
        let read = |file: walkdir::DirEntry| {
            let path =
                file.path().strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
            (path, fs::read(file.path()).unwrap())
        };
        files.map(read).collect()
    }

    pub fn report(&self, flags: &str) -> Value {
        let ran = self.run(&format!("check --format json {flags}"));
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}", ran.err))
    }
}

impl Ran {
    /// Asserts the status, and that the output has these texts in this order.
    #[track_caller]
    pub fn expect(self, status: i32, texts: &[&str]) -> Self {
        let all = format!("{}{}", self.out, self.err);
        assert_eq!(self.status, status, "{all}");
        let mut rest = all.as_str();
        for text in texts {
            rest = rest
                .split_once(text)
                .unwrap_or_else(|| panic!("no `{text}` in its place:\n{all}"))
                .1;
        }
        self
    }
}

/// Only `add`, `update` and a revision's `diff` need git, and the README's test command does not.
/// With `SKILLBAKE_NO_SKIPS=1`, a missing git fails the test.
pub fn has_git() -> bool {
    let has_git = Command::new("git").arg("--version").output().is_ok();
    let may_skip = std::env::var_os("SKILLBAKE_NO_SKIPS").is_none_or(|value| value != "1");
    assert!(has_git || may_skip, "git is not installed, and SKILLBAKE_NO_SKIPS is set");
    has_git
}

pub fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Brew {name}.\n---\n# {name}\n\nSteep it.\n")
}

/// Random-looking letters and digits, the same for a seed.
pub fn random(seed: &str, length: usize) -> String {
    let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    (0..length)
        .map(|at| {
            alphabet
                [usize::from(Digest::of(format!("{seed}{at}").as_bytes()).0[0]) % alphabet.len()]
        })
        .collect()
}

pub fn token(seed: &str) -> String {
    format!("ghp_{}", random(seed, 36))
}

pub fn rules(report: &Value) -> Vec<&str> {
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["rule"].as_str().unwrap())
        .collect()
}

/// Whether the file holds this text, after writing it there under `UPDATE_EXPECT`.
pub fn is_as_expected(file: &Path, text: &str) -> bool {
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(file, text).unwrap();
    }
    fs::read_to_string(file).is_ok_and(|expected| expected == text)
}

/// Locks the library, and reads the lock file.
pub fn locked(folder: &Folder) -> Value {
    folder.run("lock").expect(0, &[]);
    serde_json::from_str(&folder.read("skills/skillbake.lock")).unwrap()
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}
