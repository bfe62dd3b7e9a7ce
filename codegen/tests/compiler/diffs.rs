//! `diff` of folders, lock files and revisions.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::folder::{Folder, has_git, skill, token};

#[test]
fn what_a_skill_wrote_stays_text_in_markdown() {
    let hostile = "[mark](https://a.test) <b>mark</b> @mark";
    let grant = format!("allowed-tools: [\"Bash(`` {hostile} `)\"]\n---\n#");
    let new = skill("tea").replace("---\n#", &grant)
        + &format!("````\n\n# mark\n{hostile}\u{1b}[2J\n{}\n", token("a"));
    let folder = Folder::with(&[("a/tea/SKILL.md", skill("tea")), ("b/tea/SKILL.md", new)]);
    folder.write("b/tea/`[mark](x).md", "Mark.");
    let markdown =
        folder.run("diff a b --format markdown").expect(0, &["### New capabilities", "diff"]).out;
    assert!(!markdown.contains('\u{1b}') && !markdown.contains(&token("a")));
    let (mut is_in_block, mut marks) = (false, 0);
    for event in Parser::new(&markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_block = true,
            Event::End(TagEnd::CodeBlock) => is_in_block = false,
            Event::Code(text) => marks += text.matches("mark").count(),
            Event::Text(text) if !is_in_block => assert!(!text.contains("mark"), "{markdown}"),
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }) => {
                panic!("{markdown}")
            }
            _ => {}
        }
    }
    assert!(marks >= 4);

    folder.write("b/tea/long.md", "A line.\n".repeat(20_000));
    let cut =
        folder.run("diff a b --format markdown").expect(0, &["long.md was added", "cut short"]);
    assert!(cut.out.len() < 65_536);
}

#[test]
fn json_has_each_kind_of_change() {
    let folder = Folder::with(&[
        ("a/tea/SKILL.md", skill("tea") + "https://old.test\n"),
        ("a/gone/SKILL.md", skill("gone")),
        ("b/tea/SKILL.md", skill("tea") + "https://new.test\n"),
        ("b/come/SKILL.md", skill("come")),
        ("b/skillbake.toml", "[rules]\nremote-code = \"off\"".into()),
    ]);
    let diff: Value = serde_json::from_str(&folder.run("diff a b --format json").out).unwrap();
    assert_eq!(diff["new_capabilities"], json!([{"name": "tea", "capability": "host: new.test"}]));
    assert_eq!(diff["dropped_capabilities"][0]["capability"], "host: old.test");
    assert_eq!(
        (&diff["added"][0]["name"], &diff["removed"][0]["name"]),
        (&json!("come"), &json!("gone"))
    );
    assert_eq!(
        diff["settings"],
        json!(["config `rules` was added: `remote-code` went from nothing to `off`"])
    );
    assert!(
        diff["files"][0]["diff"]
            .as_str()
            .unwrap()
            .ends_with("-https://old.test\n+https://new.test\n")
    );
    folder.run("diff a a").expect(0, &["Nothing has changed"]);
    folder.run("diff a b/skillbake.toml").expect(2, &["no server, bundle or lock file"]);
    if has_git() {
        folder.run("diff a c").expect(2, &["`c` is no file or folder, and no revision"]);
    }
}

#[test]
fn a_revision_is_read_with_its_layers_links_and_licence() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = Folder::with(&[("LICENSE", "Apache License, Version 2.0")]);
    let before_the_library = folder.commit("");
    folder.write("skills/skillbake.toml", "[[layer]]\npath = \"../vendor\"");
    folder.write("skills/tea/SKILL.md", skill("tea"));
    folder.write("vendor/coffee/SKILL.md", skill("coffee"));
    folder.write("elsewhere/cocoa/SKILL.md", skill("cocoa"));
    #[cfg(unix)]
    std::os::unix::fs::symlink("../elsewhere/cocoa", folder.path("skills/cocoa")).unwrap();
    folder.commit("");
    for old in ["HEAD", "main:skills"] {
        folder.run(&format!("diff {old} skills")).expect(0, &["Nothing has changed"]);
    }
    folder.run(&format!("diff {before_the_library} HEAD")).expect(0, &["Added", "coffee", "tea"]);
    folder.run("diff HEAD~1 HEAD --library skils").expect(2, &["neither revision", "`skils`"]);
    folder.run("diff HEAD:nowhere skills").expect(2, &["no file or folder"]);
}
