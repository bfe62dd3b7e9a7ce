//! Keeps `docs/secrets.md` in step with the code, and both free of tokens.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::super::formats::{FORMATS, Rule};
use super::found;
use crate::automaton::shape::ALPHABETS;

const MARKER: &str = "<!-- Generated from here on. Run the tests with UPDATE_EXPECT=1. -->\n";

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn tables() -> String {
    let mut tables = String::from("\n| Alphabet | Characters |\n|---|---|\n");
    for (name, ranges) in ALPHABETS {
        tables += &format!("| `{name}` | `{ranges}` |\n");
    }
    tables += "\n| Id | Credential | Shape |\n|---|---|---|\n";
    for format in FORMATS {
        let shapes = match format.rule {
            Rule::Shapes(shapes) => {
                format!("`{}`", shapes.replace(' ', "`, `").replace('|', "\\|"))
            }
            Rule::Keywords(..) => "see above".to_owned(),
        };
        tables += &format!("| `{}` | {} | {shapes} |\n", format.id, format.label);
    }
    tables
}

#[test]
fn the_manual_lists_every_format() {
    let path = in_crate("../../docs/secrets.md");
    let manual = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (prose, listed) = manual.split_once(MARKER).unwrap();
    if listed != tables() {
        let update = env::var_os("UPDATE_EXPECT").is_some_and(|value| value == "1");
        assert!(update, "docs/secrets.md is stale: rerun with UPDATE_EXPECT=1");
        fs::write(&path, [prose, MARKER, &tables()].concat()).unwrap();
    }
}

#[test]
fn ids_are_unique() {
    for (position, format) in FORMATS.iter().enumerate() {
        assert!(FORMATS[..position].iter().all(|other| other.id != format.id), "{}", format.id);
    }
}

#[test]
fn the_scanner_finds_nothing_in_its_own_files() {
    let mut paths = vec![in_crate("src"), in_crate("../../docs/secrets.md")];
    while let Some(path) = paths.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => assert_eq!(
                found(&String::from_utf8_lossy(&fs::read(&path).unwrap())),
                [],
                "{path:?}"
            ),
        }
    }
}
