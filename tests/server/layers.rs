//! Holds each crate to its stated order, down to files.
//!
//! A file's `mod` lines stand in paragraphs, the lowest layer first. A module may import from those
//! of an earlier paragraph. It may import neither from its own or a later one, nor what the file
//! that declares it defines.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::fixture::{ROOT, fresh, write};

/// The names from the crate's root down to a module, or those of a path as it is written.
type Names = Vec<String>;

#[derive(Default)]
struct Module {
    file: PathBuf,
    /// The paragraph that declares it.
    layer: usize,
    /// What each name that it imports stands for.
    imports: BTreeMap<String, Names>,
    paths: Vec<Names>,
}

struct Crate(BTreeMap<Names, Module>);

#[test]
fn no_module_imports_from_above() {
    let root = Path::new(ROOT);
    let shared = root.join("crates").read_dir().unwrap().map(|folder| folder.unwrap().path());
    let mut modules = 0;
    for folder in shared.chain([root.into(), root.join("codegen")]) {
        let read = Crate::read(&folder.join("src/lib.rs"));
        let faults = read.faults();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
        modules += read.0.len();
    }
    assert!(modules > 300, "{modules}");
}

#[test]
fn an_import_from_above_is_found_however_it_is_written() {
    for (file, text) in [
        ("low/first.rs", "use crate::high::Thing;"),
        ("low/first.rs", "use crate::{low::{self}, high as other};"),
        ("low/first.rs", "fn f() { println!(\"{}\", super::super::high::NAME) }"),
        ("low/first.rs", "use crate::Exported;"),
        ("low/first.rs", "use super::second::Thing;"),
        ("low/first.rs", "use super::Passed;"),
        ("low/first.rs", "use super::OfTheParent;"),
        ("low/first.rs", "use super::*;"),
        ("low/first.rs", "use crate::beside;"),
        ("beside.rs", "use crate::low::first;"),
    ] {
        let folder = fresh("layers");
        write(&folder, "lib.rs", "mod beside;\nmod low;\n\nmod high;\n\npub use high::Exported;");
        write(&folder, "high.rs", "use crate::low::{OfTheParent, first}; // crate::high");
        write(&folder, "low/mod.rs", "pub mod first;\n\nmod second;\n\nuse second::Passed;");
        write(&folder, "low/second.rs", "use super::first;\nmod tests { use super::*; }");
        write(&folder, "low/first.rs", "use std::high;");
        write(&folder, "beside.rs", "");
        assert_eq!(Crate::read(&folder.join("lib.rs")).faults(), [""; 0]);
        write(&folder, file, text);
        assert!(!Crate::read(&folder.join("lib.rs")).faults().is_empty(), "{text}");
    }
}

impl Crate {
    fn read(root: &Path) -> Self {
        let mut read = Self(BTreeMap::new());
        read.add(Names::new(), root.into(), 0);
        read
    }

    fn add(&mut self, names: Names, file: PathBuf, layer: usize) {
        let text = fs::read_to_string(&file).unwrap();
        let is_folders_own = file.ends_with("mod.rs") || names.is_empty();
        let folder = if is_folders_own { file.with_file_name("") } else { file.with_extension("") };
        for (layer, paragraph) in text.split("\n\n").enumerate() {
            for name in paragraph.lines().filter_map(declared).filter(|name| *name != "tests") {
                let inner = [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")];
                let inner = inner.into_iter().find(|file| file.exists()).unwrap();
                self.add([&names[..], &[name.into()]].concat(), inner, layer);
            }
        }
        let mut module = Module { file, layer, ..Module::default() };
        module.gather(text.parse().unwrap(), &[], false);
        self.0.insert(names, module);
    }

    fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for (from, module) in &self.0 {
            for path in &module.paths {
                let Some((to, is_item)) = self.resolve(from, path) else { continue };
                let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
                let layer_of = |names: &Names| self.0[&names[..=shared]].layer;
                let is_allowed = if shared == from.len() {
                    true
                } else if shared == to.len() {
                    !is_item
                } else {
                    layer_of(&to) < layer_of(from)
                };
                if !is_allowed {
                    faults.push(format!("{} imports `{}`", module.file.display(), path.join("::")));
                }
            }
        }
        faults
    }

    /// The module that a path ends in, and whether it names an item there. It follows re-exports,
    /// and gives nothing for another crate's.
    fn resolve(&self, from: &Names, path: &[String]) -> Option<(Names, bool)> {
        let mut at = from.clone();
        for (index, name) in path.iter().enumerate() {
            let inner = [&at[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&inner) => at = inner,
                _ => {
                    return match self.0[&at].imports.get(name) {
                        Some(meant) if meant[0] == *name => None,
                        Some(meant) => self.resolve(&at, &[meant, &path[index + 1..]].concat()),
                        None if index == 0 => None,
                        None => Some((at, true)),
                    };
                }
            }
        }
        Some((at, false))
    }
}

impl Module {
    /// `start` is what stands before the braces that these tokens are in.
    fn gather(&mut self, tokens: TokenStream, start: &[String], mut is_import: bool) {
        let (mut path, mut previous) = (start.to_vec(), String::new());
        for token in tokens {
            let word =
                if matches!(token, TokenTree::Group(_)) { "{".into() } else { token.to_string() };
            let goes_on = previous == ":" && !path.is_empty();
            match token {
                // A test may use anything.
                TokenTree::Group(_) if previous == "tests" => path.clear(),
                TokenTree::Group(list) if is_import && list.delimiter() == Delimiter::Brace => {
                    self.gather(list.stream(), &path, true);
                    path = start.to_vec();
                }
                TokenTree::Ident(_) if previous == "as" && is_import => {
                    self.finish(&mut path, start, Some(&word))
                }
                _ if word == ":" || (word == "as" && is_import) => {}
                _ if word == "use" => {
                    self.finish(&mut path, start, None);
                    is_import = true;
                }
                TokenTree::Ident(_) if goes_on || is_import => path.push(word.clone()),
                _ if word == "*" && is_import => path.push(word.clone()),
                other => {
                    let name = if is_import {
                        path.iter().rfind(|it| *it != "self").cloned()
                    } else {
                        None
                    };
                    self.finish(&mut path, start, name.as_deref());
                    is_import &= word != ";";
                    match other {
                        TokenTree::Ident(_) => path.push(word.clone()),
                        TokenTree::Group(group) => self.gather(group.stream(), &[], false),
                        _ => {}
                    }
                }
            }
            previous = word;
        }
        let name = if is_import { path.iter().rfind(|it| *it != "self").cloned() } else { None };
        self.finish(&mut path, start, name.as_deref());
    }

    /// `name` is the one that the path is imported under, if it is.
    fn finish(&mut self, path: &mut Names, start: &[String], name: Option<&str>) {
        let whole = std::mem::replace(path, start.to_vec());
        if whole.len() > start.len().max(1) {
            if let Some(name) = name {
                self.imports.insert(name.into(), whole.clone());
            }
            self.paths.push(whole);
        }
    }
}

/// The module that a line declares.
fn declared(line: &str) -> Option<&str> {
    let (before, name) = line.strip_suffix(';')?.split_once("mod ")?;
    if before.is_empty() || before.starts_with("pub") { Some(name) } else { None }
}
