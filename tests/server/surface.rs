//! The commands, flags, tools and arguments of a release, which may only grow.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Client, LEGACY, command, run};
use crate::fixture::{ROOT, STARTER, built};

#[cfg(unix)]
#[test]
fn the_commands_and_tools_are_those_of_the_snapshot() {
    let mut surface = help(&built("skillbake"), &[]) + &help(STARTER.as_ref(), &[]);
    for args in [
        &["--agent", "project-planner", "--tools", "search"][..],
        &["--tools", "single"],
        &["--agent", "security-auditor"],
    ] {
        for tool in
            Client::open(command(STARTER, args), LEGACY).result("tools/list", json!({}))["tools"]
                .as_array()
                .unwrap()
        {
            let line = format!("\n{} {}\n", tool["name"], tool["inputSchema"]);
            if !surface.contains(&line) {
                surface += &line;
            }
        }
    }
    let file = Path::new(ROOT).join("tests/formats/surface.txt");
    let snapshot = std::fs::read_to_string(&file).unwrap();
    let broken = broken_promises(&snapshot, &surface);
    assert!(broken.is_empty(), "the surface may only grow:\n{}", broken.join("\n"));
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write(&file, &surface).unwrap();
    } else {
        assert!(snapshot == surface, "the surface changed; run with UPDATE_EXPECT=1\n{surface}");
    }
}

#[test]
fn the_snapshot_takes_additions_and_new_wording_but_no_loss() {
    let old = r#"Usage: pot brew [OPTIONS] --cup <CUP> <TEA> [WATER]

Arguments:
  <TEA>
          Which one

          Possible values:
          - green: Mild
          - black

  [WATER]  From where

Options:
  -c, --cup <CUP>    Where to [env: CUP]
      --milk <KIND>  Unlike --lemon [possible values: oat, cow]
      --lemon        A slice

Usage: pot rinse [OPTIONS]

Options:
      --lemon  Against scale

"pour" {"properties":{"cup":{"type":"string"},"to":{"enum":["half","brim"]}},"required":["cup"]}
"#;
    for (from, to, broken) in [
        ("A slice", "Two slices\n      --sugar  A lump", ""),
        ("oat, cow", "soy, cow, oat", ""),
        ("<TEA> [WATER]", "[TEA] [SPRING] [SALT]", ""),
        ("Usage: pot rinse", "Usage: pot dry <CLOTH>\n\nUsage: pot rinse", ""),
        (r#""to":"#, r#""from":{},"to":"#, ""),
        (r#"["cup"]"#, "[]", ""),
        ("      --lemon        A slice\n", "", "gone: pot brew --lemon"),
        ("--lemon  Against", "--lemons  Against", "gone: pot rinse --lemon"),
        ("-c, --cup", "    --cup", "gone: pot brew -c"),
        (" [env: CUP]", "", "gone: pot brew --cup $CUP"),
        ("oat, cow", "oat", "gone: pot brew --milk = cow"),
        ("          - green: Mild\n", "", "gone: pot brew argument 1 = green"),
        ("  [WATER]  From where\n", "", "gone: pot brew argument 2"),
        ("pot rinse", "pot wash", "gone: pot rinse"),
        ("<TEA> [WATER]", "<TEA> <WATER>", "now required: pot brew argument 2"),
        ("rinse [OPTIONS]", "rinse --lemon", "now required: pot rinse --lemon"),
        (r#""pour""#, r#""serve""#, "gone: pour"),
        (r#""to":"#, r#""up_to":"#, "gone: pour.to"),
        (r#""half","#, "", r#"gone: pour.to = "half""#),
        ("string", "number", r#"gone: pour.cup: "string""#),
        (r#"["cup"]"#, r#"["cup","to"]"#, "now required: pour to"),
    ] {
        assert!(old.contains(from), "{from}");
        let found = broken_promises(old, &old.replace(from, to));
        assert_eq!(found.first().map_or("", String::as_str), broken, "{from} -> {to}");
    }
}

/// What worked with the old surface, and does not with the new one.
fn broken_promises(old: &str, new: &str) -> Vec<String> {
    let (old, new) = (Surface::read(old), Surface::read(new));
    let gone = old.offered.difference(&new.offered).map(|name| format!("gone: {name}"));
    let demanded = new
        .required
        .difference(&old.required)
        .filter(|(owner, _)| old.offered.contains(owner))
        .map(|(owner, name)| format!("now required: {owner} {name}"));
    gone.chain(demanded).collect()
}

/// A snapshot without its wording.
#[derive(Default)]
struct Surface {
    /// Each command, flag, variable, tool, argument and value, by its full name.
    offered: BTreeSet<String>,
    /// A command or a tool, and something that it must be given.
    required: BTreeSet<(String, String)>,
}

impl Surface {
    fn read(snapshot: &str) -> Self {
        let mut surface = Self::default();
        // The command and the flag or argument that the lines are about.
        let (mut command, mut item, mut position) = (String::new(), String::new(), 0);
        for line in snapshot.lines() {
            let text = line.trim_start();
            let indent = line.len() - text.len();
            let opens_an_item = (2..=6).contains(&indent);
            if let Some(usage) = line.strip_prefix("Usage: ") {
                command = surface.add_usage(usage);
                position = 0;
            } else if let Some(tool) = line.strip_prefix('"') {
                let (name, schema) = tool.split_once("\" ").unwrap();
                surface.add_schema(name, &serde_json::from_str(schema).unwrap());
            } else if opens_an_item && text.starts_with(['<', '[']) {
                position += 1;
                item = format!("{command} argument {position}");
                surface.offered.insert(item.clone());
            } else if opens_an_item && text.starts_with('-') {
                let words = text.split("  ").next().unwrap().split([' ', ',']);
                for flag in words.filter(|word| word.starts_with('-')) {
                    item = format!("{command} {flag}");
                    surface.offered.insert(item.clone());
                }
            } else if let Some(value) = text.strip_prefix("- ") {
                surface.offered.insert(format!("{item} = {}", value.split(':').next().unwrap()));
            }
            for value in bracketed(line, "[possible values: ") {
                surface.offered.insert(format!("{item} = {value}"));
            }
            for variable in bracketed(line, "[env: ") {
                surface.offered.insert(format!("{item} ${variable}"));
            }
        }
        surface
    }

    /// Returns the command's full name.
    fn add_usage(&mut self, usage: &str) -> String {
        let starts = [" [", " <", " -"].iter().filter_map(|start| usage.find(start));
        let (command, rest) = usage.split_at(starts.min().unwrap_or(usage.len()));
        self.offered.insert(command.into());
        let (mut words, mut position) = (rest.split_whitespace(), 0);
        while let Some(word) = words.next() {
            if word.starts_with('-') {
                self.required.insert((command.into(), word.into()));
                // Its value.
                words.next();
            } else if word.starts_with('<') {
                position += 1;
                self.required.insert((command.into(), format!("argument {position}")));
            }
        }
        command.into()
    }

    fn add_schema(&mut self, name: &str, schema: &Value) {
        let list = |key: &str| schema[key].as_array().into_iter().flatten();
        self.offered.insert(name.into());
        self.offered.extend(schema.get("type").map(|kind| format!("{name}: {kind}")));
        self.offered.extend(list("enum").map(|value| format!("{name} = {value}")));
        self.required
            .extend(list("required").map(|key| (name.into(), key.as_str().unwrap().into())));
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            self.add_schema(&format!("{name}.{key}"), property);
        }
        if let Some(items) = schema.get("items") {
            self.add_schema(&format!("{name}[]"), items);
        }
    }
}

/// The list that follows `opening`, up to its closing bracket.
fn bracketed<'l>(line: &'l str, opening: &str) -> Vec<&'l str> {
    let Some((_, rest)) = line.split_once(opening) else { return Vec::new() };
    rest.split(']').next().unwrap().split(", ").collect()
}

/// The help of a command and of each one below it.
fn help(program: &Path, path: &[&str]) -> String {
    let text = run(command(program, path).arg("--help"), "").expect(0, "Usage:").out;
    // Under any other heading stand options or arguments.
    let is_of_commands = |block: &&str| {
        let Some((heading, list)) = block.split_once(":\n  ") else { return false };
        !heading.starts_with(' ') && list.starts_with(char::is_lowercase)
    };
    let lines = text.split("\n\n").filter(is_of_commands).flat_map(|block| block.lines().skip(1));
    let mut listed = Vec::from_iter(lines.filter_map(|line| line.split_whitespace().next()));
    listed.sort_unstable();
    let below: String = listed
        .into_iter()
        .filter(|name| *name != "help")
        .map(|name| help(program, &[path, &[name]].concat()))
        .collect();
    let own = if path.is_empty() { &text } else { text.split("Server options:").next().unwrap() };
    format!("{}\n\n{below}", own.trim_end())
}
