//! `scan`: the secret scanner, on files or standard input.

use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;
use skillbake_exit::ExitStatus;
use skillbake_secrets::{FileSecret, Scanner, Site, redact};
use skillbake_text::visible;
use walkdir::WalkDir;

use super::output::{note, print};

const STANDARD_INPUT: &str = "-";

struct Scan {
    scanner: Scanner<'static>,
    as_json: bool,
    is_clean: bool,
    unread: usize,
}

pub fn scan(scanner: Scanner<'static>, paths: &[PathBuf], as_json: bool) -> Result<ExitStatus> {
    let mut scan = Scan { scanner, as_json, is_clean: true, unread: 0 };
    let only_input = [PathBuf::from(STANDARD_INPUT)];
    for path in if paths.is_empty() { &only_input } else { paths } {
        if path == Path::new(STANDARD_INPUT) {
            let mut bytes = Vec::new();
            let read = io::stdin().read_to_end(&mut bytes);
            scan.file(Path::new("<stdin>"), read.map(|_| bytes))?;
        } else if path.is_dir() {
            scan.folder(path)?;
        } else {
            scan.file(path, std::fs::read(path))?;
        }
    }
    if scan.unread > 0 {
        bail!("{} of the paths went unscanned", scan.unread);
    }
    Ok(ExitStatus::of_check(scan.is_clean))
}

impl Scan {
    /// Links, and git's own folder, are passed over.
    fn folder(&mut self, folder: &Path) -> Result<()> {
        let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
        for entry in
            walk.filter_entry(|entry| !entry.file_type().is_dir() || entry.file_name() != ".git")
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    self.file(entry.path(), std::fs::read(entry.path()))?;
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    self.file(&path, Err(cause))?;
                }
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, content: io::Result<Vec<u8>>) -> Result<()> {
        let name = path.to_string_lossy();
        let report = match content {
            Ok(bytes) => self.scanner.scan_file(&name.replace(MAIN_SEPARATOR, "/"), &bytes),
            Err(error) => {
                note(&format!("error: cannot read `{}`: {error}", self.shown(&name)));
                self.unread += 1;
                return Ok(());
            }
        };
        if let Some(reason) = report.unread {
            note(&format!("note: not all of `{}` was scanned ({reason})", self.shown(&name)));
        }
        if report.secrets.is_empty() {
            return Ok(());
        }
        self.is_clean = false;
        let path = self.shown(&name);
        let mut out = String::new();
        for FileSecret { member, site, format, label, confidence, .. } in report.secrets {
            let path = match member {
                Some(member) => format!("{path}!{}", self.shown(&member)),
                None => path.clone(),
            };
            let (line, column) = match site {
                Site::Text { line, column, .. } => (line, column),
                Site::Whole | Site::Name => (1, 1),
            };
            out += &if self.as_json {
                let finding = json!({
                    "path": path, "line": line, "column": column, "format": format, "confidence": confidence,
                });
                format!("{finding}\n")
            } else {
                format!("{path}:{line}:{column}: {label} ({format}, {confidence})\n")
            };
        }
        print(&out)
    }

    /// A file's name may hold a secret too.
    fn shown(&self, name: &str) -> String {
        visible(&redact(name, &self.scanner.scan(name.as_bytes())))
    }
}
