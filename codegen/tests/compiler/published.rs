//! What a repository publishes, which is what `add` takes and `check` reads.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::folder::{Folder, has_git, locked, skill};

const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const MANIFEST: &str = ".claude-plugin/plugin.json";

/// An empty library, and a source `up` with these manifests, and a skill in each of these folders.
/// No two skills are alike, and each has the name of its folder.
fn source(manifests: &[(&str, Value)], skills: &str) -> Folder {
    let folder = Folder::with(&[("skills/skillbake.toml", "profile = \"standard\"\n")]);
    for (path, fields) in manifests {
        folder.write(&format!("up/{path}"), fields.to_string());
    }
    for path in skills.split_whitespace() {
        let name = if path == "." { "root" } else { path.rsplit('/').next().unwrap() };
        let mark = if name == "secret" { "metadata:\n  internal: true\n" } else { "" };
        let text = skill(name).replace("---\n#", &format!("{mark}---\n#"));
        folder.write(&format!("up/{path}/SKILL.md"), format!("{text}\nFrom {path} alone.\n"));
    }
    folder
}

/// The folders of the skills that `check` finds, from the root of their source.
fn served(folder: &Folder, library: &str) -> String {
    let report = folder.report(&format!("{library} --profile standard"));
    assert_eq!(report["summary"]["passed"], true, "{:#}", report["diagnostics"]);
    let folder_of = |skill: &Value| {
        let path = skill["path"].as_str().unwrap().trim_end_matches("/SKILL.md");
        let inside = path.strip_prefix("skills/.sources/").unwrap_or(path).split_once('/');
        inside.map_or(".", |(_, inside)| inside).to_owned()
    };
    let folders = BTreeSet::from_iter(report["skills"].as_array().unwrap().iter().map(folder_of));
    Vec::from_iter(folders).join(" ")
}

fn market(plugins: Value) -> (&'static str, Value) {
    (MARKETPLACE, json!({"name": "market", "plugins": plugins}))
}

#[test]
fn add_and_check_agree_on_what_is_published() {
    let kit = |file, skills: Value| (file, json!({"name": "kit", "skills": skills}));
    let plain = |file| (file, json!({"name": "kit"}));
    let codex = json!([{"name": "kit", "source": {"source": "local", "path": "./kit"}}]);
    let neutral = json!({"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"});
    #[rustfmt::skip]
    let cases = [
        // Manifests decide.
        (vec![plain(MANIFEST)], "skills/tea skills/hot/mate .cursor/skills/tea docs/de/skills/tea tools/jam", "skills/hot/mate skills/tea"),
        (vec![kit(MANIFEST, json!(["./skills/hot/mate", "./more"]))], "skills/tea skills/hot/mate skills/old/rum more/jam", "more/jam skills/hot/mate skills/tea"),
        (vec![kit(".codex-plugin/plugin.json", json!("./out/"))], "out/tea src/tea", "out/tea"),
        (vec![kit(".cursor-plugin/plugin.json", json!(["out/*/SKILL.md"]))], "out/tea skills/jam", "out/tea"),
        (vec![("plugin.json", neutral)], "skills/tea tools/jam", "skills/tea"),
        (vec![plain(MANIFEST), kit(".cursor-plugin/plugin.json", json!(".cursor/skills"))], "skills/tea .cursor/skills/tea", "skills/tea"),
        (vec![kit(MANIFEST, json!("./.claude/skills/"))], ".claude/skills/tea src/tea", ".claude/skills/tea"),
        (vec![market(json!([{"name": "kit", "source": "./kit"}])), plain("old/.claude-plugin/plugin.json")], "kit/skills/tea .agents/skills/tea old/skills/rum tools/jam", "kit/skills/tea"),
        (vec![market(json!([{"name": "kit", "source": "./", "skills": ["./skills/tea"]}]))], "skills/tea skills/jam template", "skills/tea"),
        (vec![(".agents/plugins/marketplace.json", json!({"plugins": codex}))], "kit/skills/tea tools/jam", "kit/skills/tea"),
        (vec![plain(MANIFEST)], ". skills/tea", "skills/tea"),
        (vec![market(json!([{"name": "kit", "source": "./", "skills": ["./skills/t*"]}]))], "skills/tea skills/jam", "skills/tea"),
        // A manifest that leads to no skill, a sample's, and another program's decide nothing.
        (vec![plain(MANIFEST)], "tea jam .claude/skills/release", "jam tea"),
        (vec![plain(MANIFEST)], ".", "."),
        (vec![market(json!([{"name": "far", "source": {"source": "github", "repo": "a/b"}}]))], "skills/tea", "skills/tea"),
        (vec![plain("tests/fixtures/kit/.claude-plugin/plugin.json")], "tea tests/fixtures/kit/skills/rum", "tea"),
        (vec![("plugin.json", json!({"id": "panel"}))], "skills/tea tools/jam", "skills/tea tools/jam"),
        // Then the layout does.
        (vec![], "skills/tea skills/secret .claude/skills/release docs/ja-JP/skills/cha examples/rum out/tea tools/jam", "skills/tea tools/jam"),
        (vec![], "skills/.curated/tea skills/it/jam skills/en/mate skills/zh/mate", "skills/.curated/tea skills/en/mate skills/it/jam"),
        (vec![], ".cursor/skills/tea .agents/skills/tea .claude/skills/tea .claude/skills/jam", ".agents/skills/tea .claude/skills/jam"),
        (vec![], "tea tea/examples/rum .claude/skills/tea .claude/skills/jam", ".claude/skills/jam tea tea/examples/rum"),
        (vec![], ". skills/tea", "."),
        (vec![], "skills/tea it/tea it/helpdesk docs/it/te", "it/helpdesk skills/tea"),
    ];
    for (manifests, skills, published) in cases {
        let folder = source(&manifests, skills);
        assert_eq!(served(&folder, "up"), published, "check of {skills}");
        folder.run("add up").expect(0, &[]);
        assert_eq!(served(&folder, "skills"), published, "add of {skills}");
    }
}

#[test]
fn a_library_with_a_config_loses_only_what_its_manifests_leave_aside() {
    let all = ".claude/skills/release examples/rum skills/secret skills/tea";
    let folder = source(&[], all);
    folder.write("up/skillbake.toml", "");
    assert_eq!(served(&folder, "up"), all);
    folder.write(&format!("up/{MANIFEST}"), "{}");
    folder.write("up/jam/SKILL.md", skill("jam"));
    folder.write("up/old/tea/SKILL.md", skill("tea"));
    assert_eq!(served(&folder, "up"), "jam skills/secret skills/tea");
}

#[test]
fn what_is_passed_over_is_counted_and_can_be_asked_for() {
    let skills =
        "skills/tea skills/secret .cursor/skills/tea .cursor/skills/jam docs/de/skills/tea";
    let folder = source(&[], skills);
    folder.run("add up").expect(
        0,
        &[
            "passed over 1 skill (a translation); `--skill docs/de/skills/tea`",
            "passed over 2 skills (in a hidden folder",
            "passed over 1 skill (marked `metadata.internal`)",
        ],
    );
    folder.run("add up --skill tea").expect(0, &["has that already"]);
    folder.run("add up --skill .cursor/skills/jam --skill secret").expect(0, &["taken as asked"]);
    assert_eq!(served(&folder, "skills"), ".cursor/skills/jam skills/secret skills/tea");
    folder.run("update --check").expect(0, &["up to date"]);
    folder.run("remove secret").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), ".cursor/skills/jam skills/tea");
    folder.run("remove jam").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), "skills/tea");
    folder.run("update --check").expect(0, &["up to date"]);

    let folder = source(&[], skills);
    folder.run("add up --skill docs/de").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), "docs/de/skills/tea");
}

#[test]
fn neither_a_stale_copy_nor_a_slip_upstream_decides_what_a_source_holds() {
    let folder = source(&[], "skills/tea skills/jam .cursor/skills/tea");
    folder.run("add up --skill tea --skill jam").expect(0, &[]);
    let jam = folder.read("up/skills/jam/SKILL.md");
    folder.write("up/skills/jam/SKILL.md", "---\ndescription: [broken\n---\n");
    folder.run("update").expect(2, &["`skills/jam` cannot be read"]);
    folder.write("up/skills/jam/SKILL.md", jam);
    std::fs::remove_dir_all(folder.path("up/skills/tea")).unwrap();
    folder.run("update").expect(0, &["no longer has tea"]);
    assert_eq!(served(&folder, "skills"), "skills/jam");
}

#[test]
fn a_slip_upstream_deletes_no_skill_of_a_whole_source() {
    let folder = source(&[], "skills/tea skills/jam");
    folder.run("add up").expect(0, &[]);
    folder.write("up/skills/jam/SKILL.md", "---\ndescription: [broken\n---\n");
    folder.run("update").expect(2, &["`skills/jam` cannot be read"]);
    assert_eq!(served(&folder, "skills"), "skills/jam skills/tea");
}

#[test]
fn a_source_that_loses_every_skill_leaves_only_edits_behind() {
    for is_edited in [false, true] {
        let folder = source(&[], "skills/tea");
        folder.write("skills/own/SKILL.md", skill("own"));
        folder.run("add up").expect(0, &[]);
        if is_edited {
            folder.write("skills/.sources/up/skills/tea/SKILL.md", skill("tea"));
        }
        std::fs::remove_dir_all(folder.path("up/skills")).unwrap();
        folder.run("update --force").expect(0, &["no longer has any skill"]);
        assert_eq!(served(&folder, "skills"), "own");
        assert_eq!(folder.path("skills/.sources/up").exists(), is_edited);
    }
}

#[test]
fn an_earlier_record_keeps_its_skills_until_an_update() {
    let folder = source(&[], "skills/tea examples/rum .claude/skills/jam");
    folder.run("add up --skill . --skill examples/rum --skill jam").expect(0, &[]);
    let path = "skills/.sources/up/.skillbake-source.json";
    let mut record: Value = serde_json::from_str(&folder.read(path)).unwrap();
    (record["version"], record["skills"]) = (json!(1), json!([]));
    folder.write(path, record.to_string());
    folder.run("add up --skill examples/rum").expect(2, &["`skillbake update up` first"]);
    assert_eq!(served(&folder, "skills"), ".claude/skills/jam examples/rum skills/tea");
    folder.run("update").expect(0, &["Removed", "jam", "rum"]);
    assert_eq!(served(&folder, "skills"), "skills/tea");
}

#[test]
fn a_skill_below_a_root_skill_can_be_added() {
    let folder = source(&[], ". skills/tea skills/jam");
    folder.write("up/LICENSE", "Apache License, Version 2.0");
    folder.run("add up --skill tea").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), "skills/tea");
    assert_eq!(locked(&folder)["skills"]["tea"]["license"], "Apache-2.0");
    folder.run("add up --skill root").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), ". skills/tea");
    folder.run("update --check").expect(0, &["up to date"]);
    folder.run("add up").expect(0, &[]);
    folder.run("remove tea").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), ".");
}

#[cfg(unix)]
#[test]
fn a_link_in_the_usual_folder_publishes_what_it_leads_to() {
    let folder = source(&[], "skills/tea .agents/skills/jam .agents/skills/release");
    std::os::unix::fs::symlink("../.agents/skills/jam", folder.path("up/skills/jam")).unwrap();
    assert_eq!(served(&folder, "up"), ".agents/skills/jam skills/tea");
    folder.run("add up").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), "skills/jam skills/tea");

    let kit = json!([{"name": "kit", "source": "./plugins/kit", "strict": false}]);
    let folder = source(&[market(kit)], "real/skills/tea shared/jam shared/rum");
    std::fs::create_dir(folder.path("up/plugins")).unwrap();
    std::os::unix::fs::symlink("../real", folder.path("up/plugins/kit")).unwrap();
    std::os::unix::fs::symlink("../../shared/jam", folder.path("up/real/skills/jam")).unwrap();
    folder.run("add up").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), "plugins/kit/skills/jam plugins/kit/skills/tea");
}

#[test]
fn a_whole_add_names_the_plugins_that_it_did_not_take() {
    let plugins = json!([
        {"name": "kit", "source": "./kit"},
        {"name": "wires", "source": "./wires", "lspServers": {}},
        {"name": "far", "source": {"source": "npm", "package": "far"}},
    ]);
    let unlisted = ("old/.claude-plugin/plugin.json", json!({"name": "old"}));
    let folder = source(&[market(plugins), unlisted], "kit/skills/tea old/skills/rum");
    folder.run("add up --plugin wires").expect(2, &["`wires` has no skill"]);
    folder.run("add up --plugin far").expect(2, &["no git repository", "`npm`"]);
    folder.run("add up").expect(
        0,
        &["in other repositories: far", "no manifest publishes: old", "or agent: wires"],
    );
    folder.run("add up --plugin old").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), "kit/skills/tea old/skills/rum");
}

#[test]
fn a_plugin_is_followed_to_its_repository_folder_and_commit() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = source(&[], "own/skills/tea");
    folder.write("pay/LICENSE", "Apache License, Version 2.0");
    folder.write("pay/tools/kit/skills/refund/SKILL.md", skill("refund"));
    folder.write("pay/skills/other/SKILL.md", skill("other"));
    let pinned = folder.commit("pay");
    folder.write("pay/tools/kit/skills/charge/SKILL.md", skill("charge"));
    let newer = folder.commit("pay");
    let url = format!("file://{}", folder.path("pay").to_str().unwrap().replace('\\', "/"));
    let list = |sha: &str| {
        let far = json!({"source": "git-subdir", "url": url, "path": "tools/kit", "ref": "main", "sha": sha});
        let plugins = json!([
            {"name": "own", "source": "./own"},
            {"name": "Payments", "source": far, "mcpServers": {"db": {"command": "private-command"}}},
        ]);
        folder.write(&format!("up/{MARKETPLACE}"), market(plugins).1.to_string());
    };
    list(&pinned);
    folder.run("add up --list").expect(0, &["own:tea", "payments                          plugin"]);
    folder.run("add up --list --plugin payments").expect(0, &["payments:refund"]);
    folder.run("add up --plugin own --plugin payments --name x").expect(2, &["one at a time"]);
    folder.run("add up --plugin own --plugin payments").expect(0, &[]);
    assert_eq!(served(&folder, "skills"), "own/skills/tea tools/kit/skills/refund");
    let refund = &locked(&folder)["skills"]["refund"];
    let origin = json!({"repository": url, "commit": pinned, "path": "tools/kit/skills/refund"});
    assert_eq!((&refund["origin"], &refund["license"]), (&origin, &json!("Apache-2.0")));
    let record = folder.read("skills/.sources/payments/.skillbake-source.json");
    assert!(record.contains("mcpServers") && !record.contains("private-command"), "{record}");
    folder.run("add up --plugin Payments").expect(0, &["has that already"]);
    folder.run("update --check").expect(0, &[]);

    folder.write(&format!("up/{MARKETPLACE}"), "{");
    folder.run("add up --list").expect(0, &["marketplace.json cannot be used: it is not valid"]);
    folder.run("update payments").expect(2, &["not valid JSON"]);
    list(&newer);
    folder.run("update --check").expect(1, &["`payments` is behind"]);
    folder.run("update").expect(0, &["charge"]);
    assert_eq!(locked(&folder)["skills"]["charge"]["origin"]["commit"], newer);

    folder.commit("up");
    folder.git("up", "tag new");
    list(&pinned);
    folder.commit("up");
    folder.git("up", "tag old");
    for (tag, commit) in [("old", &pinned), ("new", &newer)] {
        folder.run(&format!("add up#{tag} --plugin payments")).expect(0, &[&commit[..12]]);
    }
    folder.run("remove payments").expect(0, &[]);

    // From a server, the same marketplace may not name a folder of this machine.
    let moved = format!("url.{}.insteadOf", folder.path("up").display());
    let mut add = folder.command("add https://git.test/acme/market --plugin payments");
    add.env("GIT_CONFIG_COUNT", "1").env("GIT_CONFIG_KEY_0", moved);
    add.env("GIT_CONFIG_VALUE_0", "https://git.test/acme/market").env("GIT_ALLOW_PROTOCOL", "file");
    let said = String::from_utf8(add.output().unwrap().stderr).unwrap();
    assert!(said.contains("a folder of this machine"), "{said}");
}
