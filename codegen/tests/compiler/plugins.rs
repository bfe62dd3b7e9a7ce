//! What a plugin's skill brings along, and what is said of the rest.

use serde_json::{Value, json};
use skillbake_files::digest::Digest;

use crate::folder::{Folder, locked, rules, skill, token};

/// A plugin whose one skill has this body, and which has each of these files.
fn plugin(body: &str, files: &[&str]) -> Folder {
    let folder = Folder::with(&[
        ("skills/skillbake.toml", "profile = \"standard\"\n".into()),
        ("skills/.claude-plugin/plugin.json", json!({"name": "kit"}).to_string()),
        ("skills/skills/tea/SKILL.md", format!("{}\n{body}\n", skill("tea"))),
    ]);
    files.iter().for_each(|path| folder.write(&format!("skills/{path}"), "Plain.\n"));
    folder
}

fn shared(report: &Value) -> Vec<&str> {
    let files = report["skills"][0]["files"].as_array().unwrap().iter();
    let mut files: Vec<_> = files.filter_map(|it| it.as_str()?.strip_prefix("_plugin/")).collect();
    files.sort_unstable();
    files
}

#[test]
fn a_sample_brings_no_file_and_breaks_no_link() {
    for sample in [
        "```markdown\nSee [it](../../a/x.sh), `a/x.sh` and ${CLAUDE_PLUGIN_ROOT}/a/x.sh.\n```",
        "Write `[it](../../a/x.sh)`.",
        "Write:\n\n    [it](../../a/x.sh)",
        "1. Write:\n   ~~~\n   [it]: ../../a/x.sh\n   ~~~",
        "<example>\n```\n[it](a/x.sh)\n```\n</example>",
        "````md\n```sh\nsh ../../a/x.sh\n```\n````",
        "```sh\necho '[it](../../a/x.sh)'\n```",
        "```JSON\n{\"command\": \"sh ${CLAUDE_PLUGIN_ROOT}/a/x.sh\"}\n```",
        "```text\nWrote ${CLAUDE_PLUGIN_ROOT}/a/x.sh\n```",
        "```console\n$ make\nWrote ../../a/x.sh\n```",
        "```\n${CLAUDE_PLUGIN_ROOT}/a/\n└── ../../a/x.sh\n```",
        "```js\nimport x from '../../a/x.sh';\n```",
    ] {
        let report = plugin(sample, &["a/x.sh"]).report("");
        assert!(shared(&report).is_empty(), "{sample}");
        assert!(rules(&plugin(sample, &[]).report("")).is_empty(), "{sample}");
    }
}

#[test]
fn a_command_brings_its_file_through_the_gate() {
    for (command, is_surely_ours) in [
        ("```bash\nX=1 \"${CLAUDE_PLUGIN_ROOT}/a/x.sh\" --all\n```", true),
        ("```!\nsh ${CLAUDE_SKILL_DIR}/../../a/x.sh\n```", true),
        ("```console\n$ env \\\n  $CLAUDE_PLUGIN_ROOT/a/x.sh\nDone.\n```", true),
        ("```text\nRead ${CLAUDE_PLUGIN_ROOT}/a/x.sh first.\n```", true),
        ("```md\nA sample.\n```\nThen [run it](../../a/x.sh).", true),
        ("```sh\ntime ../../a/x.sh\n```", false),
        ("```\n../../a/x.sh --all\n```", false),
        ("```python\nrun([\"${CLAUDE_PLUGIN_ROOT}/a/x.sh\"])\n```", false),
    ] {
        let folder = plugin(command, &[]);
        assert_eq!(rules(&folder.report("")) == ["broken-link"], is_surely_ours, "{command}");
        folder.write("skills/a/x.sh", token("command"));
        let report = folder.report("");
        assert_eq!(shared(&report), ["a/x.sh"], "{command}");
        assert_eq!(rules(&report), ["no-secrets-in-code"], "{command}");
    }
}

#[test]
fn a_folder_comes_whole_only_if_it_is_used() {
    let with_body = |body: &str| {
        let folder = plugin(body, &["docs/old/b.md", "src/c.md"]);
        folder.write("skills/docs/a.md", "It is in [the source](../src/).");
        folder
    };
    let mentioned = with_body("See [the docs](../../docs/) of [the project](../../).");
    assert_eq!(shared(&mentioned.report("")), ["docs/a.md"]);
    mentioned.run("check").expect(0, &["docs/old/b.md (`tea` only mentions `docs`"]);
    for used in ["See `${CLAUDE_PLUGIN_ROOT}/docs/`.", "```sh\ncp -r ../../docs .\n```"] {
        assert_eq!(shared(&with_body(used).report("")), ["docs/a.md", "docs/old/b.md"]);
    }
}

#[test]
fn add_and_check_tell_of_what_only_claude_code_provides() {
    let body = "Run `${CLAUDE_PLUGIN_ROOT}/bin/brew` for ${user_config.guest}.";
    let folder = plugin(body, &["bin/brew", "output-styles/terse.md", "workflows/plan.md"]);
    let manifest = json!({"name": "kit", "experimental": {"monitors": "./watch.json"}});
    folder.write("skills/.claude-plugin/plugin.json", manifest.to_string());
    let parts = ["`bin/` programs of", "monitors of", "output styles of"];
    assert!(!folder.run("check").expect(0, &parts).out.contains("workflows"));

    folder.write("mine/skillbake.toml", "profile = \"standard\"\n");
    folder.run("add ./skills --library mine").expect(0, &[parts[0], "is needed by `tea`"]);
    folder.run("check mine").expect(0, &["user-config"]).expect(0, &parts);
    assert_eq!(shared(&folder.report("mine")), ["bin/brew"]);
}

#[test]
fn a_pointer_of_git_lfs_fails_wherever_it_lies_and_however_it_is_saved() {
    let hash = "5a".repeat(32);
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize 9\n");
    for (path, text) in [
        ("skills/tea/deck.pptx", pointer.replace('\n', "\r\n")),
        ("skills/pot/SKILL.md", format!("\u{feff}{pointer}")),
        ("agents/cook.md", pointer.replace("oid", &format!("ext-0-zip sha256:{hash}\noid"))),
        ("logo.png", pointer.replace("git-lfs.", "hawser.")),
    ] {
        let folder = plugin("Use [the logo](../../logo.png).", &["logo.png"]);
        folder.write(&format!("skills/{path}"), text);
        for profile in ["standard", "leeway"] {
            let said = ["error[lfs-pointer]", path, "git lfs pull"];
            folder.run(&format!("check --profile {profile}")).expect(1, &said);
        }
    }

    let folder = plugin("", &[]);
    folder.write("up/deck/SKILL.md", skill("deck"));
    folder.write("up/deck/brand.pptx", pointer);
    folder.run("add ./up");
    folder.run("check").expect(1, &["error[lfs-pointer]", "copy the real file here"]);
    folder.write("skills/.sources/up/deck/brand.pptx", "Slides.");
    folder.run("check").expect(0, &[]);
}

#[test]
fn a_lock_file_of_version_2_misses_only_the_parts_that_it_could_record() {
    let folder = plugin("", &[]);
    let mut lock = locked(&folder);
    let digests = [json!({"tea": lock["skills"]["tea"]["digest"]}), json!({})];
    lock["digest"] = Digest::of_json(&(&lock["config"], json!([]), digests)).to_string().into();
    lock["version"] = 2.into();
    folder.write("skills/skillbake.lock", lock.to_string());
    folder.write("skills/bin/brew", "true\n");
    folder.run("check --locked").expect(0, &["`bin/` programs"]);
    folder.write("skills/hooks/hooks.json", "{}");
    folder.run("check --locked").expect(1, &["`plugins`"]);
}
