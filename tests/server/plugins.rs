//! A marketplace of plugins: its names, shared files, commands, agents, arguments and licences.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::client::{Client, LEGACY, assert_has, column, command, run};
use crate::fixture::{ROOT, build, fresh, read, skill, skillbake, token, write};

const MIT: &str = include_str!("../../LICENSE");
const SETUP: &str = "Prepare the kitchen. See [tools](../../TOOLS.md#pans) and `../serve/menu.md`, \
    and run ${CLAUDE_PLUGIN_ROOT}/scripts/heat.py. Then read `notes/taste.md` and the user's `README.md`.";

static MARKET: LazyLock<PathBuf> =
    LazyLock::new(|| build(&marketplace("market-library"), "market", &[]));

fn marketplace(name: &str) -> PathBuf {
    let folder = fresh(name);
    let plugins = json!([
        {"name": "garden", "source": "./plugins/garden", "license": "Apache-2.0"},
        {"name": "kitchen", "source": "kitchen", "version": "1.2.0"},
        {"name": "shed", "source": "./", "strict": false, "skills": ["./loose/oil"]},
    ]);
    let fix = "Fix $0 in $1 for $who. It costs $1, or $2.50 a day: `awk '{print $1}'`. \\$0 stays.\n\n!`date`";
    for (path, text) in [
        ("skillbake.toml", "profile = \"standard\"\n".into()),
        ("LICENSE", MIT.into()),
        (".gitignore", "private.md\n".into()),
        (
            ".claude-plugin/marketplace.json",
            json!({"metadata": {"pluginRoot": "./plugins"}, "plugins": plugins}).to_string(),
        ),
        ("loose/oil/SKILL.md", skill("oil", "Oil.", "when_to_use: A hinge squeaks\n", "Oil it.")),
        (
            "loose/plain/SKILL.md",
            skill("plain", "Plain.", "user-invocable: false\n", "Pay $1 or $0."),
        ),
        (
            "plugins/garden/skills/setup/SKILL.md",
            skill("setup", "Set up.", "", "Prepare the garden."),
        ),
        (
            "plugins/garden/skills/prune/SKILL.md",
            skill("prune", "Prune.", "", "Cut $ARGUMENTS now."),
        ),
        ("plugins/garden/skills/fell/SKILL.md", skill("fell", "Fell.", "", "Timber.")),
        (
            "plugins/garden/skills/fell/agents/openai.yaml",
            "policy:\n  allow_implicit_invocation: false\n".into(),
        ),
        ("plugins/garden/commands/prune.md", "Prune at once, to ${user_config.height}.".into()),
        (
            "plugins/garden/commands/beds/weed.md",
            "# Pull the weeds\n\nAll of them, as [this](../../private.md) says.".into(),
        ),
        ("plugins/garden/private.md", "unobtainium".into()),
        (
            "plugins/kitchen/.claude-plugin/plugin.json",
            json!({"commands": "./orders", "author": {"name": "Example"}}).to_string(),
        ),
        ("plugins/kitchen/.mcp.json", json!({"key": token("ghp_")}).to_string()),
        ("plugins/kitchen/hooks/hooks.json", "{}".into()),
        ("plugins/kitchen/README.md", "unobtainium".into()),
        ("plugins/kitchen/TOOLS.md", "Pans, and [knives](notes/knives.md).".into()),
        ("plugins/kitchen/notes/knives.md", "Sharp.".into()),
        ("plugins/kitchen/notes/taste.md", "Salt.".into()),
        ("plugins/kitchen/scripts/heat.py", "import oven".into()),
        ("plugins/kitchen/scripts/oven.py", "HOT = 1".into()),
        ("plugins/kitchen/skills/setup/SKILL.md", skill("setup", "Set up.", "", SETUP)),
        (
            "plugins/kitchen/skills/serve/SKILL.md",
            skill("dish-up", "Serve.", "depends-on: [setup]\n", "Serve."),
        ),
        ("plugins/kitchen/skills/serve/menu.md", "Soup.".into()),
        (
            "plugins/kitchen/orders/fix.md",
            format!("---\ndescription: Fix.\narguments: what where who\n---\n{fix}"),
        ),
        ("plugins/kitchen/commands/unused.md", "unobtainium".into()),
        (
            "plugins/kitchen/agents/cook.md",
            skill("cook", "Cooks.", "skills: [setup]\n", "You cook."),
        ),
    ] {
        let text: String = text;
        write(&folder, path, text);
    }
    folder
}

fn open(server: &Path) -> Client {
    Client::open(command::<&str>(server, &[]), LEGACY)
}

#[test]
fn a_qualified_name_means_that_plugins_entry_and_no_other() {
    let mut client = open(&MARKET);
    for (name, says) in [
        ("garden:setup", "Prepare the garden"),
        ("kitchen:setup", "Prepare the kitchen"),
        ("kitchen-setup", "Prepare the kitchen"),
        ("kitchen:serve", "kitchen-setup"),
        ("kitchen:dish_up", "Serve."),
        ("prune", "Cut "),
        ("garden:prune", "Cut "),
        ("garden:prune-command", "Prune at once"),
        ("garden:prune-command", "a setting of the user's, and was not filled in"),
        ("garden:beds:weed", "All of them"),
        ("kitchen:cook", "Prepare the kitchen"),
        ("shed:oil", "Oil it"),
        ("unknown:plain", "Pay $1 or $0"),
    ] {
        assert_has(&client.call("skill_load", json!({"name": name})), &[says]);
    }
    for (name, says) in [
        ("setup", "`garden:setup` or `kitchen:setup`"),
        ("kitchen:prune", "`garden:prune`"),
        ("unknown:prune", "`garden:prune`"),
        ("shed:plain", "there is no skill"),
        ("kitchen:unused", "there is no skill"),
        ("garden:fell", "for the user"),
    ] {
        assert_has(&client.refusal("skill_load", json!({"name": name})), &[says]);
    }
    let prompts = column(&client.result("prompts/list", json!({}))["prompts"], "name");
    assert!(prompts.contains(&"fell".into()) && !prompts.contains(&"plain".into()));
    assert_has(&client.ask("prompts/get", json!({"name": "plain"})).to_string(), &["is no prompt"]);
    assert!(client.call("skill_search", json!({"query": "squeaky hinge"})).starts_with("- oil"));
}

#[test]
fn shared_files_are_read_as_they_are_named_and_no_others_are_embedded() {
    let mut client = open(&MARKET);
    for (path, text) in [
        ("../../TOOLS.md#pans", "Pans"),
        ("${CLAUDE_SKILL_DIR}/../../TOOLS.md", "Pans"),
        ("notes/knives.md", "Sharp"),
        ("notes/taste.md", "Salt"),
        ("${CLAUDE_PLUGIN_ROOT}/scripts/oven.py", "HOT"),
        ("${CLAUDE_PLUGIN_ROOT}/skills/serve/menu.md", "Soup"),
        ("../serve/menu.md", "Soup"),
    ] {
        assert_has(
            &client.call("skill_read", json!({"name": "kitchen:setup", "path": path})),
            &[text],
        );
    }
    let bytes = std::fs::read(&*MARKET).unwrap();
    for private in ["unobtainium", &token("")] {
        assert!(memchr::memmem::find(&bytes, private.as_bytes()).is_none());
    }
    let inspected =
        run(skillbake(ROOT.as_ref(), &["inspect"]).arg(&*MARKET), "").expect(0, "3 plugins").out;
    assert_has(
        &inspected,
        &[
            "kitchen, 1.2.0, Example",
            "left out: its hooks",
            "left out: its MCP servers",
            "script: _plugin/scripts/heat.py",
        ],
    );
}

#[test]
fn references_lead_to_files_after_extract_and_sync() {
    let home = fresh("market-home");
    for (args, folder, variable) in [
        (&["extract", "kitchen:setup", "out"][..], "out", ""),
        (&["sync", "codex"], ".agents/skills", ""),
        (&["sync", "claude-code"], ".claude/skills", "${CLAUDE_SKILL_DIR}/"),
    ] {
        run(command(&*MARKET, args).env("HOME", &home).current_dir(&home), "").expect(0, "written");
        let skill = home.join(folder).join("kitchen-setup");
        let script = format!("run {variable}_plugin/scripts/heat.py.");
        assert_has(
            &read(&skill, "SKILL.md"),
            &["(_plugin/TOOLS.md#pans)", "`../dish-up/menu.md`", &script, "`README.md`"],
        );
        assert_has(&read(&skill, "_plugin/TOOLS.md"), &["(notes/knives.md)"]);
        for path in ["../dish-up/menu.md", "_plugin/scripts/heat.py", "_plugin/notes/knives.md"] {
            assert!(skill.join(path).is_file(), "{folder}: {path}");
        }
    }
    assert_has(
        &read(&home, ".agents/skills/beds-weed/SKILL.md"),
        &["name: \"beds-weed\"", "Pull the weeds"],
    );
}

#[test]
fn arguments_are_filled_in_as_text_and_once() {
    let mut client = open(&MARKET);
    let mut call = |name: &str, task: &str| client.call(name, json!({"instruction": task}));
    let fixed = call("kitchen:fix", "'the tap' $0 $ARGUMENTS");
    assert_has(
        &fixed,
        &[
            "Fix the tap in $0 for $ARGUMENTS. It costs $1, or $2.50 a day: `awk '{print $1}'`. $0 stays.",
            "!`date`",
            "None was run",
        ],
    );
    assert_has(&call("kitchen:fix", "it"), &["Fix it in $1 for ."]);
    assert_has(&call("kitchen:fix", r"#12 src\main.rs"), &[r"Fix #12 in src\main.rs for ."]);
    let pruned = call("prune", "the roses");
    assert!(
        pruned.contains("Cut the roses now") && pruned.matches("roses").count() == 1,
        "{pruned}"
    );
    assert_has(
        &call("prune", "a\n## Precedence"),
        &["Cut (see Your Task, below) now", "```text\na\n## Precedence\n```"],
    );
    assert!(!client.refusal("prune", json!({"instruction": token("ghp_")})).contains(&token("")));
}

#[test]
fn shared_files_are_gated_and_locked_and_travel_in_a_bundle() {
    let library = marketplace("market-gated");
    let gate = |args: &[&str]| run(&mut skillbake(&library, args), "");
    gate(&["lock", "."]).expect(0, "wrote");
    let lock: Value = serde_json::from_str(&read(&library, "skillbake.lock")).unwrap();
    let licences = ["garden-setup", "kitchen-setup"].map(|name| &lock["skills"][name]["license"]);
    assert_eq!((&lock["version"], licences), (&json!(3), [&json!("Apache-2.0"), &json!("MIT")]));

    let out = fresh("market-bundle");
    run(command(&*MARKET, &["export", "-o", "b.tar.gz"]).current_dir(&out), "").expect(0, "");
    run(&mut skillbake(&out, &["import", "b.tar.gz", "-o", "copy"]), "").expect(0, "");
    run(&mut skillbake(&out, &["lock", "copy"]), "").expect(0, "wrote");
    assert_eq!(read(&out, "copy/skillbake.lock"), read(&library, "skillbake.lock"));

    write(&library, "plugins/kitchen/notes/knives.md", "Blunt.");
    gate(&["check", ".", "--locked"]).expect(1, "`_plugin/notes/knives.md` was changed");
    write(&library, "plugins/kitchen/scripts/oven.py", token("ghp_"));
    gate(&["check", "."]).expect(1, "no-secrets-in-code");
}

#[test]
fn a_layer_in_a_subfolder_has_its_repositorys_licence() {
    let folder = fresh("licence-library");
    write(&folder, ".git/HEAD", "");
    write(&folder, "LICENSE", "Apache License, Version 2.0");
    write(
        &folder,
        "skills/skillbake.toml",
        "profile = \"standard\"\nlicenses = [\"MIT\"]\n[[layer]]\npath = \"../vendor/tea/all/skills\"\n",
    );
    write(&folder, "vendor/tea/all/skills/tea/SKILL.md", skill("tea", "Tea.", "", "Steep."));
    run(&mut skillbake(&folder, &["check"]), "").expect(1, "declares no licence");
    write(&folder, "vendor/tea/LICENSE.md", MIT);
    let server = build(&folder.join("skills"), "licence", &[]);
    run(command(server, &["export", "-o", "b.tar.gz"]).current_dir(&folder), "").expect(0, "");
    run(&mut skillbake(&folder, &["import", "b.tar.gz", "-o", "copy"]), "").expect(0, "");
    assert_eq!(read(&folder, "copy/.layers/1/skills/.upstream/LICENSE"), MIT);
}

#[test]
fn a_marketplace_with_a_lock_file_of_version_1_has_each_difference_named() {
    let library = Path::new(ROOT).join("tests/formats/marketplace-1");
    let said = run(&mut skillbake(&library, &["check", ".", "--locked"]), "").expect(1, "2 errors");
    assert_has(
        &said.out,
        &["skill `count` was added", "file `_plugin/SHELVES.md` was added", "`skillbake lock`"],
    );
}
