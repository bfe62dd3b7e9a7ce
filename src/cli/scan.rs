//! `scan`: the secret scanner, on files or standard input.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::json;
use skillbake_tables::secrets::{Scanner, redact};
use skillbake_tables::text::visible;

use super::{Verdict, note, print};
use crate::disk;
use crate::guard::locate;

pub fn scan(scanner: Scanner<'static>, paths: &[PathBuf], as_json: bool) -> Verdict {
    let mut pending: Vec<_> =
        if paths.is_empty() { vec!["-".into()] } else { paths.iter().rev().cloned().collect() };
    let (mut is_clean, mut unread, mut bytes) = (true, 0, Vec::new());
    while let Some(path) = pending.pop() {
        bytes.clear();
        let shown = || {
            let name =
                if path == Path::new("-") { "<stdin>".into() } else { path.to_string_lossy() };
            visible(&redact(&name, &scanner.scan(name.as_bytes())))
        };
        if let Err(error) = read(&path, &mut bytes, &mut pending) {
            note(&format!("error: cannot read `{}`: {error}", shown()));
            unread += 1;
        }
        let found = locate(scanner, &disk::decode(&bytes));
        if found.is_empty() {
            continue;
        }
        let shown = shown();
        let lines = found.iter().map(|found| match as_json {
            true => format!("{}\n", json!({"path": shown, "line": found.line, "column": found.column, "format": found.format, "confidence": found.confidence})),
            false => format!("{shown}:{}:{}: {} ({}, {})\n", found.line, found.column, found.label, found.format, found.confidence),
        });
        is_clean = false;
        print(&lines.collect::<String>())?;
    }
    if unread > 0 { Err(format!("{unread} of the paths went unscanned")) } else { Ok(is_clean) }
}

/// Reads a file, or adds a folder's entries to `pending`, less links and git's own.
fn read(path: &Path, bytes: &mut Vec<u8>, pending: &mut Vec<PathBuf>) -> io::Result<()> {
    if path == Path::new("-") {
        return io::stdin().read_to_end(bytes).map(drop);
    }
    if !path.is_dir() {
        return File::open(path)?.read_to_end(bytes).map(drop);
    }
    let start = pending.len();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        pending.extend(
            (kind.is_file() || (kind.is_dir() && entry.file_name() != ".git"))
                .then(|| entry.path()),
        );
    }
    pending[start..].sort_by(|a, b| b.cmp(a));
    Ok(())
}
