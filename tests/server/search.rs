//! When search says no, what it says of a library, and search by meaning with a toy model.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use crate::client::{Client, LEGACY, assert_has, command, run};
use crate::fixture::{ROOT, STARTER, build, fresh, read, skill, skillbake, token, write};
use crate::toy_model;

const CONFIG: &str = "profile = \"standard\"\n[search]\nmodel = \"../toy\"\n";

static WITH_MODEL: LazyLock<(PathBuf, PathBuf)> = LazyLock::new(|| {
    let library = library_with_model("meaning");
    let server = build(&library, "meaning-server", &["--dist"]);
    (library, server)
});

fn library_with_model(name: &str) -> PathBuf {
    let folder = fresh(name);
    toy_model::write_to(&folder.join("toy"));
    write(&folder, "skills/skillbake.toml", CONFIG);
    for (name, description) in
        [("secret", "Find a secret."), ("tea", "Brew tea."), ("bread", "Bake bread.")]
    {
        write(&folder, &format!("skills/{name}/SKILL.md"), skill(name, description, "", "Do it."));
    }
    folder.join("skills")
}

fn search(client: &mut Client, query: &str) -> String {
    client.call("skill_search", json!({"query": query}))
}

fn open(server: impl AsRef<Path>) -> Client {
    Client::open(command::<&str>(server.as_ref(), &[]), LEGACY)
}

#[test]
fn a_query_that_nothing_fits_gets_no_close_match() {
    let mut client = open(STARTER);
    for query in ["my knee hurts when I run", "book a table in Rome for two people tonight"] {
        let reply = search(&mut client, query);
        assert!(
            reply.starts_with("No close match. The nearest skills are doubtful:\n- "),
            "{reply}"
        );
        assert!(!reply.contains("Call skill_load"), "{reply}");
    }
    assert!(search(&mut client, "zzyzx").starts_with("No close match. No skill matches."));
    for query in ["sql", "my pods keep restarting", "ship a change", "kuberntes"] {
        assert!(search(&mut client, query).starts_with("- "), "{query}");
    }
    // What fits lies outside the category.
    let narrowed =
        json!({"query": "write a Dockerfile and shrink the image", "category": "testing"});
    assert!(client.call("skill_search", narrowed).starts_with("No close match"));
}

/// Own skills in the first layer, and added ones in a second.
fn library(name: &str, own: &[(&str, &str)], added: &[(&str, &str)]) -> PathBuf {
    let folder = fresh(name);
    let layer = if added.is_empty() { "" } else { "[[layer]]\npath = \"../added\"\n" };
    write(&folder, "own/skillbake.toml", format!("profile = \"standard\"\n{layer}"));
    for (layer, skills) in [("own", own), ("added", added)] {
        for (name, about) in skills {
            write(&folder, &format!("{layer}/{name}/SKILL.md"), skill(name, about, "", about));
        }
    }
    folder.join("own")
}

#[test]
fn an_own_skill_beats_an_added_one_and_any_alphabet_has_prefixes_and_typos() {
    let rollout = "Deploys a service to production.";
    let long = format!("{}Use when a ship arrives.", "Greets every visitor warmly. ".repeat(20));
    let own = [
        ("ship-service", rollout),
        ("papers", "Проверка документов перед отправкой."),
        ("harbour", &long),
        ("sheets", "Edits spreadsheets. Do not use for slides."),
    ];
    let billing =
        ("billing-automation", "Automates billing, invoices and dunning for subscriptions.");
    let added = [("push-service", rollout), billing, ("decks", "Edits slides.")];
    let mut client = open(build(&library("mixed-library", &own, &added), "mixed", &[]));
    for (query, first) in [
        ("deploy billing to prod", "ship-service"),
        ("документ", "papers"),
        ("доукментов", "papers"),
        ("edit my slides", "decks"),
    ] {
        let reply = search(&mut client, query);
        let hit = reply.lines().find(|line| line.starts_with("- "));
        assert!(hit.is_some_and(|hit| hit.starts_with(&format!("- {first}:"))), "{reply}");
    }
    let reply = search(&mut client, "visitor");
    assert_has(&reply, &["… Use when a ship arrives.\n", "If none does, go on without one."]);
}

#[test]
fn a_request_is_found_before_and_after_a_long_paste() {
    let mut client = open(STARTER);
    let line = |at: usize| format!("2026-03-01T10:{at} worker_{at} job=q{at}z status=0x{at:x}\n");
    let log = String::from_iter((0..500).map(line));
    let request = "My Kubernetes pods are in CrashLoopBackOff. Fix the deployment's probes.\n";
    for query in [format!("{request}{log}"), format!("{log}{request}")] {
        let reply = search(&mut client, &query);
        assert!(reply.starts_with("- kubernetes-deployment: "), "{reply}");
    }
}

#[test]
fn hidden_skills_do_not_change_what_a_scoped_caller_finds() {
    let seen = [
        ("sencha", "Brews green tea from loose leaves."),
        ("matcha", "Whisks powder into a bowl of tea."),
        ("mint", "Dries green herbs."),
    ];
    let hidden = [
        ("paint", "Mixes green, green and more green paint for a bowl."),
        ("lawn", "Keeps grass green, and rakes leaves."),
        ("typos", "Knows that a powdre is no word, nor is a quokka."),
    ];
    let replies = |name: &str, skills: &[(&str, &str)]| {
        let folder = library(name, skills, &[]);
        write(&folder, "skillbake.toml", "profile = \"standard\"\nagents = \"../agents\"\n");
        let agent = skill("host", "Serves guests.", "skills: [sencha, matcha, mint]\n", "Serve.");
        write(&folder, "../agents/host.md", agent);
        let queries = ["green bowl", "powdre", "tea for a quokka", "green leaves in a bowl"];
        let ask = |query| {
            run(&mut skillbake(&folder, &["search", query, ".", "--agent", "host"]), "").out
        };
        let server = build(&folder, &format!("{name}-server"), &[]);
        let mut client = Client::open(command(&server, &["--agent", "host"]), LEGACY);
        queries.map(|query| ask(query) + &search(&mut client, query))
    };
    let alone = replies("scope-alone", &seen);
    assert_has(&alone[1], &["1. matcha", "- matcha"]);
    assert_eq!(alone, replies("scope-beside", &[seen, hidden].concat()));
}

#[test]
fn the_end_of_a_very_long_query_is_dropped_and_its_start_is_guarded() {
    let (mut client, secret) = (open(STARTER), token("ghp_"));
    let page = "my pods keep restarting é ".repeat(1000);
    let long = search(&mut client, &format!("{}{secret}", page.repeat(100)));
    assert!(long.starts_with("- kubernetes"), "{long}");
    let refused = client.refusal("skill_search", json!({"query": format!("{secret} {page}")}));
    assert!(refused.contains("hold a secret") && !refused.contains(&secret), "{refused}");
}

#[test]
fn topics_are_whole_words_in_their_usual_spelling() {
    let folder = fresh("topics-library");
    write(&folder, "skillbake.toml", "profile = \"standard\"\n");
    let kinds = [
        ("side-by-side-security", "Compares two side-by-side security reports."),
        ("secure-ext-oo", "Checks an extension's security."),
        ("terraform-o-matic", "Plans with Terraform."),
    ];
    for number in 0..150 {
        let filler = ("terraform-module", "Writes Terraform.");
        let (kind, description) = if number < 12 { kinds[number % kinds.len()] } else { filler };
        let name = format!("{kind}-{number}");
        write(&folder, &format!("{name}/SKILL.md"), skill(&name, description, "", "Do it."));
    }
    assert_eq!(topics(&folder, "topics"), "terraform, module, security");
}

/// The list in the description of `skill_search`.
fn topics(library: &Path, name: &str) -> String {
    let tools = open(build(library, name, &[])).result("tools/list", json!({}));
    let description = tools["tools"][0]["description"].as_str().unwrap();
    description.split_once("Topics: ").unwrap().1.trim_end_matches(" and more.").into()
}

#[test]
fn topics_lead_with_the_teams_own_and_hold_no_fragment() {
    let folder = fresh("own-topics-library");
    write(&folder, "skills/skillbake.toml", "profile = \"standard\"\n");
    let add = |place: &str, name: &str, description: &str| {
        write(&folder, &format!("{place}/{name}/SKILL.md"), skill(name, description, "", "Do it."));
    };
    for number in 0..150 {
        add("up", &format!("terraform-{number}"), "Writes Terraform.");
    }
    add("up", "least-squares", "Fits a line by least squares.");
    add("up", "auto-terraform", "Turns on auto mode.");
    add("up", "terraform-node", "Adds a node.");
    add("up", "terraform-1-node", "Plans a multi-node cluster.");
    add("up", "terraform-2-node", "Plans a single-node cluster.");
    add("skills", "ship-billing", "Ships a release.");
    run(&mut skillbake(&folder, &["add", "up"]), "").expect(0, "added");
    let library = folder.join("skills");
    assert_eq!(topics(&library, "own-topics"), "ship-billing, terraform, least squares");

    for number in 0..9 {
        add("skills", &format!("billing-{number}"), "Mends billing.");
    }
    let many = topics(&library, "own-topics");
    assert!(many.starts_with("billing, terraform, "), "{many}");
}

#[test]
fn a_skill_names_its_neighbours_but_none_that_is_out_of_reach() {
    let folder = fresh("neighbours-library");
    write(&folder, "skillbake.toml", "profile = \"standard\"\n");
    for (name, description, more) in [
        ("sencha", "Brews green tea from loose leaves.", ""),
        ("matcha", "Whisks green tea from powder.", ""),
        ("gyokuro", "Brews green tea from shaded leaves.", "disable-model-invocation: true\n"),
        ("bread", "Bakes a loaf.", ""),
    ] {
        write(&folder, &format!("{name}/SKILL.md"), skill(name, description, more, "Do it."));
    }
    let mut client = open(build(&folder, "neighbours", &[]));
    let mut listing = |name: &str| client.call("skill_read", json!({"name": name}));
    assert!(listing("sencha").ends_with("## Similar Skills\n\n- matcha\n"));
    assert!(listing("bread").ends_with("## Similar Skills\n\nNone.\n"));
}

#[test]
fn the_starter_skills_pass_their_own_questions() {
    run(&mut skillbake(Path::new(ROOT), &["test"]), "").expect(0, "from 46 of 46 skills");
}

#[test]
fn a_model_finds_a_skill_that_shares_no_word_with_the_query() {
    let mut client = open(&WITH_MODEL.1);
    assert!(search(&mut client, "leaked key").starts_with("- secret: "));
    // The tokeniser's own `encode` panics on a last word of many pieces.
    assert!(search(&mut client, "SÉNCHÁ").starts_with("- tea: "));
    assert!(search(&mut client, "knee").starts_with("No close match"));
    for query in ["\u{0}", "茶🍵", &"key ".repeat(500_000), &"é".repeat(5000)] {
        search(&mut client, query);
    }
    #[cfg(target_os = "linux")]
    assert_eq!([client.status("Seccomp:"), client.status("Threads:")], [2, 1]);
}

#[test]
fn the_model_is_in_the_lock_file_the_manifest_and_the_sbom() {
    let library = library_with_model("meaning-lock");
    run(&mut skillbake(&library, &["lock", "."]), "").expect(0, "wrote");
    let lock: Value = serde_json::from_str(&read(&library, "skillbake.lock")).unwrap();
    let digest = lock["config"]["model"]["digest"].as_str().unwrap();

    let server = &WITH_MODEL.1;
    let line = format!("model:     toy  {digest}, Apache-2.0");
    run(skillbake(&library, &["inspect"]).arg(server), "").expect(0, &line);
    let sbom = read(
        server.parent().unwrap(),
        &format!("meaning-server{}.cdx.json", std::env::consts::EXE_SUFFIX),
    );
    assert_has(&sbom, &["machine-learning-model", &digest["sha256:".len()..], "Apache-2.0"]);

    write(&library, "../toy/tokenizer.json", read(&library, "../toy/tokenizer.json") + " ");
    run(&mut skillbake(&library, &["check", ".", "--locked"]), "")
        .expect(1, "config `model` was changed");
}

#[test]
fn a_bundle_carries_its_model() {
    let (folder, server) = (fresh("meaning-bundle"), &WITH_MODEL.1);
    run(command(server, &["export", "-o", "b.tar.gz"]).current_dir(&folder), "").expect(0, "");
    run(&mut skillbake(&folder, &["import", "b.tar.gz", "-o", "copy"]), "").expect(0, "imported");
    let again = build(&folder.join("copy"), "meaning-again", &[]);
    let version = |server: &Path| run(&mut command(server, &["--version"]), "").out;
    assert_eq!(version(&again), version(server));
}

#[test]
fn a_name_is_looked_up_in_the_cache_and_a_missing_model_gets_its_command() {
    let library = library_with_model("meaning-cache");
    let check = |model: &str| {
        write(&library, "skillbake.toml", CONFIG.replace("../toy", model));
        let mut check = skillbake(&library, &["check", "."]);
        check.env_remove("HF_HUB_CACHE").env_remove("HUGGINGFACE_HUB_CACHE");
        run(check.env("HF_HOME", library.join("../hf")), "")
    };
    check("acme/toy").expect(2, "hf download acme/toy onnx/model_quantized.onnx tokenizer.json");
    check("sentence-transformers/toy").expect(2, "hf download Xenova/toy ");
    check("../models/toy").expect(2, "--local-dir ../models/toy");
    check("").expect(2, "cannot be a model");

    let cached = library.join("../hf/hub/models--Xenova--toy");
    write(&cached, "refs/main", "abc123");
    toy_model::write_to(&cached.join("snapshots/abc123"));
    check("Xenova/toy").expect(0, "passed");
    check("toy").expect(0, "passed");

    write(&cached, "snapshots/abc123/tokenizer.json", r#"{"model": {"vocab": [["a", 0.5]]}}"#);
    check("toy").expect(2, "is not that of a WordPiece tokeniser");
    write(&cached, "snapshots/abc123/onnx/model_quantized.onnx", "version of a large file\n");
    check("toy").expect(2, "its weights cannot be loaded");
}

#[test]
fn the_rule_the_graph_and_the_questions_use_the_model() {
    let library = library_with_model("meaning-authors");
    write(&library, "key/SKILL.md", skill("key", "Find what has leaked.", "", "Do it."));
    write(&library, "tea/evals/a.json", r#"[{"query": "sencha", "should_trigger": true}]"#);
    let ask = |args: &[&str]| run(&mut skillbake(&library, args), "");
    ask(&["check", ".", "--deny-warnings"]).expect(1, "could not tell `secret` from `key`");
    ask(&["graph", ".", "--similar"]).expect(0, " ===|100%| ");
    ask(&["test", "."]).expect(0, "0 of 1 question failed");

    write(&library, "skillbake.toml", "profile = \"standard\"\n");
    ask(&["check", ".", "--deny-warnings"]).expect(0, "passed");
    ask(&["graph", ".", "--similar"]).expect(0, "No skills are alike");
    ask(&["test", "."]).expect(1, "`tea` is not found at all");
}

#[test]
fn kept_vectors_are_used_again_and_never_change_a_server() {
    let library = library_with_model("meaning-kept");
    let cache = library.with_file_name("cache");
    let server = || {
        let mut build = skillbake(&library, &["build", ".", "-o", "../server.exe"]);
        run(build.env("SKILLBAKE_CACHE", &cache), "").expect(0, "wrote");
        fs::read(library.with_file_name("server.exe")).unwrap()
    };
    let first = server();
    let kept = fs::read_dir(cache.join("vectors")).unwrap().next().unwrap().unwrap().path();
    File::options().write(true).open(&kept).unwrap().set_modified(UNIX_EPOCH).unwrap();
    assert!(server() == first);
    assert_eq!(fs::metadata(&kept).unwrap().modified().unwrap(), UNIX_EPOCH);

    let mut damaged = fs::read(&kept).unwrap();
    *damaged.last_mut().unwrap() ^= 0x40;
    fs::write(&kept, damaged).unwrap();
    assert!(server() == first);

    write(&library, "tea/SKILL.md", skill("tea", "Find what has leaked.", "", "Do it."));
    let edited = server();
    // A cache that cannot be written is no fault either.
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "").unwrap();
    assert!(server() == edited);
}
