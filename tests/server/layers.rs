//! Each crate's top-level modules form layers: none imports, however indirectly, one that imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

use crate::fixture::{ROOT, fresh, write};

/// Stands for the crate's root file.
const TOP: &str = "(root)";

type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn no_crate_has_a_cycle() {
    for (folder, root, other_crates) in [
        ("src", "lib.rs", &["main.rs", "template.rs"][..]),
        ("tables/src", "lib.rs", &[]),
        ("codegen/src", "lib.rs", &["cli"]),
        ("codegen/src/cli", "main.rs", &[]),
    ] {
        let imports = imports(&Path::new(ROOT).join(folder), root, other_crates);
        assert!(imports.values().map(BTreeSet::len).sum::<usize>() > imports.len(), "{imports:?}");
        assert_eq!(cycle(&imports), None, "in {folder}");
    }
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    for (file, text) in [
        ("b.rs", "use crate::a::Thing;"),
        ("b.rs", "use crate::{c::{self, Other}, a};"),
        ("b.rs", "fn f() { println!(\"{}\", super::a::NAME) }"),
        ("b/inner.rs", "use super::super::a;"),
        ("b.rs", "use crate::Exported;"),
    ] {
        let folder = fresh("layers");
        write(&folder, "lib.rs", "mod a; mod b; mod c; pub use a::Exported;");
        write(&folder, "a.rs", "use crate::b; mod tests { use super::*; } // crate::a");
        write(&folder, "b.rs", "");
        write(&folder, "c.rs", "");
        assert_eq!(cycle(&imports(&folder, "lib.rs", &[])), None);
        write(&folder, file, text);
        assert!(cycle(&imports(&folder, "lib.rs", &[])).is_some(), "{text}");
    }
}

fn imports(folder: &Path, root: &str, other_crates: &[&str]) -> Imports {
    let mut named = Imports::new();
    for file in WalkDir::new(folder) {
        let file = file.unwrap().into_path();
        let parts: Vec<_> =
            file.strip_prefix(folder).unwrap().iter().map(|part| part.to_str().unwrap()).collect();
        if file.extension().is_none_or(|it| it != "rs")
            || other_crates.contains(&parts[0])
            || parts == [root]
        {
            continue;
        }
        let depth = parts.len() - usize::from(file.ends_with("mod.rs"));
        let tokens = std::fs::read_to_string(&file).unwrap().parse().unwrap();
        names_from_root(tokens, depth, named.entry(parts[0].replace(".rs", "")).or_default());
    }
    let mut imports = Imports::from([(TOP.into(), named.keys().cloned().collect())]);
    for (module, names) in &named {
        let owner =
            |name: &String| if named.contains_key(name) { name.clone() } else { TOP.into() };
        imports.insert(
            module.clone(),
            names.iter().filter(|name| *name != module).map(owner).collect(),
        );
    }
    imports
}

/// Gathers the first segment of each path that starts at the root. `depth` is that of the module.
fn names_from_root(tokens: TokenStream, depth: usize, names: &mut BTreeSet<String>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is =
        |at: usize, word: &str| matches!(tokens.get(at), Some(TokenTree::Ident(it)) if it == word);
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = group.delimiter() == Delimiter::Brace && at >= 2 && is(at - 2, "mod");
            names_from_root(group.stream(), depth + usize::from(is_module), names);
        }
        // Each `::` is two tokens.
        let next = if is(at, "crate") {
            at + 3
        } else if (0..depth).all(|up| is(at + 3 * up, "super")) {
            at + 3 * depth
        } else {
            continue;
        };
        match tokens.get(next) {
            Some(TokenTree::Ident(name)) => drop(names.insert(name.to_string())),
            Some(TokenTree::Group(list)) => {
                let list: Vec<_> =
                    list.stream().into_iter().map(|token| token.to_string()).collect();
                names.extend(list.split(|token| token == ",").filter_map(<[_]>::first).cloned());
            }
            _ => {}
        }
    }
}

/// What is left once every module that imports nothing of the rest has been taken away.
fn cycle(imports: &Imports) -> Option<Imports> {
    let mut left = imports.clone();
    while let Some(bottom) =
        left.iter().find(|(_, used)| used.is_empty()).map(|(name, _)| name.clone())
    {
        left.remove(&bottom);
        for used in left.values_mut() {
            used.remove(&bottom);
        }
    }
    if left.is_empty() { None } else { Some(left) }
}
