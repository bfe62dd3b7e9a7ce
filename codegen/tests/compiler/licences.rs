//! What a skill's licence is taken to be, and how long the config's word for it holds.

use std::fs;

use serde_json::{Value, json};

use crate::folder::{Folder, locked, skill};

const CONFIG: &str = "skills/skillbake.toml";
const STATED: &str = "profile = \"standard\"\n[skill.\"tea\"]\nlicense = \"MIT\"\n";
const ENDED: &str = "have changed since the config stated `MIT`";

fn text_of(id: &str) -> String {
    spdx::license_id(id).unwrap().text().into()
}

fn licensed(name: &str, field: &str) -> String {
    skill(name).replace("---\n#", &format!("license: {field}\n---\n#"))
}

fn licence(folder: &Folder, name: &str) -> Value {
    let report = folder.report("");
    let mut skills = report["skills"].as_array().unwrap().iter();
    skills.find(|skill| skill["name"] == name).unwrap()["license"].clone()
}

/// Adds the line that the error asks for.
fn restate(folder: &Folder) {
    let report = folder.report("");
    let mut all = report["diagnostics"].as_array().unwrap().iter();
    let help = all.find(|it| it["rule"] == "license").unwrap()["help"].as_str().unwrap();
    let line = help.split('`').find(|part| part.starts_with("license-terms")).unwrap();
    folder.write(CONFIG, format!("{STATED}{line}\n"));
}

#[test]
fn a_licence_is_read_where_the_skill_has_it() {
    let (bsd, pointer) = (text_of("BSD-3-Clause"), "Complete terms in LICENSE.txt");
    let closed = "Proprietary. LICENSE.txt has complete terms";
    for (field, files, expected) in [
        (pointer, vec![("LICENSE.txt", bsd.clone())], json!("BSD-3-Clause")),
        (pointer, vec![("LICENSE.txt", bsd.clone() + "No resale.")], json!(pointer)),
        ("See TERMS.md", vec![("TERMS.md", text_of("GPL-3.0-only"))], json!("GPL-3.0-only")),
        (closed, vec![("LICENSE.txt", bsd.clone())], json!(closed)),
        ("''", vec![("license.md", "Ask first.".into())], json!(null)),
        ("''", vec![("LICENSE", bsd.clone()), ("COPYING", "Ask first.".into())], json!(null)),
        (
            "''",
            vec![("LICENSE-MIT", text_of("MIT")), ("LICENSE-APACHE", text_of("Apache-2.0"))],
            json!("Apache-2.0 OR MIT"),
        ),
        ("''", vec![], json!("ISC")),
    ] {
        let folder = Folder::with(&[
            (CONFIG, "profile = \"standard\"".into()),
            ("skills/LICENSE", text_of("ISC")),
            ("skills/tea/SKILL.md", licensed("tea", field)),
        ]);
        for (path, text) in &files {
            folder.write(&format!("skills/tea/{path}"), text);
        }
        assert_eq!(licence(&folder, "tea"), expected, "{field}");
    }
}

#[test]
fn the_config_cannot_contradict_a_recognised_licence() {
    let folder = Folder::with(&[
        (CONFIG, STATED.into()),
        ("skills/tea/SKILL.md", skill("tea")),
        ("skills/tea/COPYING", text_of("GPL-2.0-only")),
    ]);
    folder.run("check").expect(1, &["states `MIT` for `tea`, whose own terms say `GPL-2.0-only`"]);
    assert_eq!(licence(&folder, "tea"), "GPL-2.0-only");
}

#[test]
fn a_stated_licence_ends_with_its_terms_until_it_is_stated_again() {
    for (path, changed) in [
        ("skills/tea/LICENSE", "Ask first.".into()),
        ("skills/LICENSE", "Ask first.".into()),
        ("skills/tea/SKILL.md", licensed("tea", "Ask first")),
        ("skills/tea/SKILL.md", licensed("renamed", "Ask first")),
    ] {
        let folder = Folder::with(&[
            (CONFIG, STATED.into()),
            ("skills/LICENSE", "Do as you like.\n".into()),
            ("skills/tea/SKILL.md", skill("tea")),
        ]);
        locked(&folder);
        folder.write("skills/LICENSE", "Do as\r\nyou like.\r\n");
        folder.write("skills/tea/SKILL.md", skill("tea") + "\nPour.\n");
        folder.run("check").expect(0, &[]);
        folder.write(path, changed);
        folder.run("lock").expect(1, &[ENDED]);
        restate(&folder);
        folder.run("lock").expect(0, &[]);
        folder.write("skills/tea/LICENSE", "Pay first.");
        folder.run("lock").expect(1, &[ENDED]);
    }
}

#[test]
fn an_ended_licence_is_not_recorded_even_with_the_rule_off() {
    let folder = Folder::with(&[
        (CONFIG, format!("{STATED}[rules]\nlicense = \"off\"\n")),
        ("skills/tea/SKILL.md", skill("tea")),
    ]);
    assert_eq!(locked(&folder)["skills"]["tea"]["license"], "MIT");
    folder.write("skills/tea/SKILL.md", licensed("tea", "Ask first"));
    for _ in 0..2 {
        assert_eq!(locked(&folder)["skills"]["tea"]["license"], "Ask first");
    }
}

#[test]
fn an_update_ends_a_stated_licence_without_a_lock_file() {
    let folder = Folder::with(&[
        (CONFIG, STATED.into()),
        ("up/LICENSE", "Do as you like.".into()),
        ("up/tea/SKILL.md", skill("tea")),
    ]);
    folder.run("add up").expect(0, &[]);
    folder.write("up/tea/notes.md", "Green.");
    folder.run("update").expect(0, &[]);
    assert_eq!(folder.read(CONFIG), STATED);
    folder.write("up/LICENSE", "Ask first.");
    folder.run("update").expect(0, &[ENDED, "Licences", "was MIT"]);
    folder.run("lock").expect(1, &[ENDED]);
    restate(&folder);
    assert_eq!(locked(&folder)["skills"]["tea"]["license"], "MIT");
}

#[test]
fn the_librarys_licence_is_for_its_own_skills_alone() {
    let config =
        "profile = \"standard\"\nlicenses = [\"proprietary\"]\nlicense = \"Proprietary\"\n";
    let folder = Folder::with(&[(CONFIG, config)]);
    folder.run("new tea").expect(0, &[]);
    assert_eq!(locked(&folder)["skills"]["tea"]["license"], "Proprietary");

    folder.write(CONFIG, format!("{config}[[layer]]\npath = \"../vendor\"\n"));
    folder.write("vendor/cocoa/SKILL.md", skill("cocoa"));
    folder.write("up/coffee/SKILL.md", skill("coffee"));
    folder.write("skills/copied/LICENSE", "Ask first.");
    folder.write("skills/copied/juice/SKILL.md", skill("juice"));
    folder.run("add up").expect(0, &[]);
    for name in ["cocoa", "coffee", "juice"] {
        assert_eq!(licence(&folder, name), json!(null), "{name}");
    }
    fs::write(folder.path("skills/LICENSE"), text_of("MIT")).unwrap();
    folder.run("check").expect(1, &["states `Proprietary` for `tea`, whose own terms say `MIT`"]);
}

#[test]
fn a_change_of_licence_leads_the_diff() {
    let folder = Folder::with(&[
        ("old/tea/SKILL.md", licensed("tea", "MIT")),
        ("new/tea/SKILL.md", licensed("tea", "Proprietary") + "\nSee https://tea.test/pot.\n"),
    ]);
    for (format, licence, capability) in [
        ("text", "now Proprietary", "host: tea.test"),
        ("markdown", "now Proprietary", "host: tea.test"),
        ("json", "\"new\": \"Proprietary\"", "new_capabilities"),
    ] {
        let printed = folder.command(&format!("diff old new --format {format}")).output().unwrap();
        let printed = String::from_utf8(printed.stdout).unwrap();
        assert!(printed.find(licence).unwrap() < printed.find(capability).unwrap(), "{printed}");
    }
}

#[test]
fn a_field_does_not_vouch_for_a_licence_file_that_says_something_else() {
    let listed = "profile = \"standard\"\nlicenses = [\"MIT\"]\n";
    let stated = format!("{listed}[skill.tea]\nlicense = \"MIT\"\n");
    for (name, text, found, once_stated) in [
        ("LICENSE", text_of("MIT"), "MIT", 0),
        ("LICENSE", text_of("GPL-3.0-only"), "MIT AND GPL-3.0-only", 1),
        ("LICENSE", "All rights reserved.".into(), "MIT AND LicenseRef-unrecognised", 0),
        ("LICENSE.html", "<p>Ours.</p>".into(), "MIT AND LicenseRef-unrecognised", 0),
    ] {
        let folder = Folder::with(&[("skills/tea/SKILL.md", licensed("tea", "MIT"))]);
        folder.write(&format!("skills/tea/{name}"), text);
        folder.write(CONFIG, listed);
        assert_eq!(licence(&folder, "tea"), found);
        assert_eq!(folder.run("check").status, i32::from(found != "MIT"), "{found}");
        folder.write(CONFIG, &stated);
        assert_eq!(folder.run("check").status, once_stated, "{found}");
    }
}
