//! `search`, and what `test` asks and counts. `cases/triggers.txt` has the wording of failures.

use serde_json::{Value, json};

use crate::folder::{Folder, token};

const TEA: &str = "Brew green sencha tea from loose leaves in a teapot";
const KETTLE: &str = "Descale an electric kettle with citric acid";

fn kitchen() -> Folder {
    let folder = Folder::with(&[("skills/skillbake.toml", "profile = \"standard\"\n")]);
    for (path, description) in [
        ("drinks/tea", TEA),
        ("kettle", KETTLE),
        ("bread", "Bake a sourdough loaf in a hot oven"),
        ("soup", "Simmer lentils with cumin"),
    ] {
        write_skill(&folder, &format!("skills/{path}"), description);
    }
    folder
}

fn write_skill(folder: &Folder, path: &str, description: &str) {
    let name = path.rsplit('/').next().unwrap();
    let text = format!("---\nname: {name}\ndescription: {description}\n---\n{description}.\n");
    folder.write(&format!("{path}/SKILL.md"), text);
}

fn questions(folder: &Folder, skill: &str, cases: Value) {
    folder.write(&format!("{skill}/evals/evals.json"), json!({"evals": cases}).to_string());
}

/// The status, and all that was printed.
fn run_in(folder: &Folder, place: &str, args: &[&str]) -> (i32, String) {
    let ran = folder.command("").args(args).current_dir(folder.path(place)).output().unwrap();
    (ran.status.code().unwrap(), String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap())
}

#[track_caller]
fn expect(folder: &Folder, args: &[&str], status: i32, texts: &[&str]) -> String {
    let (ended, said) = run_in(folder, "", args);
    assert!(ended == status && texts.iter().all(|text| said.contains(text)), "{ended}: {said}");
    said
}

#[test]
fn search_says_whether_the_hook_would_speak_and_why() {
    let folder = kitchen();
    let found = ["1. tea: Brew", "sencha", "`tea` is a close match", "hook: names `tea`"];
    expect(&folder, &["search", TEA], 0, &found);
    expect(&folder, &["search", "zzyzx"], 0, &["No close match", "silent, since no skill"]);
    expect(
        &folder,
        &["search", &format!("/tea {TEA}")],
        0,
        &["silent, since the prompt is a slash"],
    );
    expect(&folder, &["search", "green", "tea"], 2, &["in quotes"]);
    expect(&folder, &["search", " "], 2, &["the query is empty"]);
    assert!(run_in(&folder, "skills/bread", &["search", TEA]).1.starts_with("1. tea"));

    folder.write("skills/skillbake.toml", "profile = \"standard\"\nagents = \"../agents\"");
    folder.write(
        "agents/baker.md",
        "---\nname: baker\ndescription: Bakes.\nskills: [bread]\n---\nBake.",
    );
    let said = expect(&folder, &["search", TEA, "--agent", "baker"], 0, &["hook: silent"]);
    assert!(!said.contains("tea"), "{said}");
    expect(&folder, &["search", TEA, "--agent", "bakr"], 2, &["did you mean `baker`?"]);
}

#[test]
fn search_works_on_a_library_with_errors_and_repeats_no_secret() {
    let (folder, secret) = (kitchen(), token("search"));
    write_skill(&folder, "skills/vault", &format!("Open the vault with {secret}"));
    folder.write(
        "skills/loop/SKILL.md",
        "---\nname: loop\ndepends-on: [loop, gone]\nphases: [x]\n---\n",
    );
    folder.write("skills/broken/SKILL.md", b"\xff\0");
    let query = format!("open the vault {secret}");
    let args = ["search", &query, "--profile", "leeway"];
    let said = expect(&folder, &args, 0, &["1. vault", "`skillbake check` shows them"]);
    assert!(!said.to_lowercase().contains(&secret[4..].to_lowercase()), "{said}");
}

#[test]
fn plain_cases_and_acceptable_skills_are_read() {
    let folder = kitchen();
    let tea = "skills/drinks/tea";
    questions(
        &folder,
        tea,
        json!([{"id": 1, "prompt": TEA, "expectations": [{"question": "Hot?"}]}]),
    );
    expect(&folder, &["test"], 0, &["hook: right on 1 of 1 (100%)", "0 of 1 question failed"]);
    questions(&folder, tea, json!([{"prompt": KETTLE}]));
    expect(&folder, &["test"], 1, &["`kettle` won", "wrong on 1"]);
    let acceptable = ["kettle", "elsewhere"];
    let case =
        json!({"question": KETTLE, "expected_skill": "tea", "acceptable_skills": acceptable});
    questions(&folder, tea, json!([case]));
    expect(&folder, &["test"], 0, &["right on 1 of 1"]);
    questions(&folder, tea, json!([{"prompt": TEA, "acceptable_skills": [1]}]));
    expect(&folder, &["test"], 2, &["not a list of names"]);
}

#[test]
fn a_silent_hook_is_counted_and_a_misleading_one_fails() {
    let folder = kitchen();
    let tea = "skills/drinks/tea";
    let cases =
        json!([{"prompt": format!("/brew {TEA}")}, {"query": KETTLE, "should_trigger": false}]);
    questions(&folder, tea, cases);
    let counts = "right on 0 of 1 (0%), silent on 1, wrong on 0; spoke on 0 of 1 that";
    expect(&folder, &["test"], 0, &["silent tea: \"/brew", counts]);

    // Search puts `tea` fourth, or second, which is no fault of search's.
    let office = format!("{KETTLE} in the office");
    for name in ["kettle", "urn", "boiler"] {
        write_skill(&folder, &format!("skills/{name}"), &office);
    }
    write_skill(&folder, tea, &format!("{TEA} in the office"));
    questions(&folder, tea, json!([{"prompt": office}]));
    expect(&folder, &["test", "--top", "4"], 1, &["the hook names `kettle`", "and not `tea`"]);
    questions(&folder, "skills/urn", json!([{"query": office, "should_trigger": false}]));
    let fault = "the hook names `urn`, though this should not trigger it";
    expect(&folder, &["test", "urn"], 1, &[fault, "spoke on 1 of 1"]);
}

#[test]
fn one_skill_is_tested_against_its_whole_library() {
    let folder = kitchen();
    folder.write("skills/skillbake.toml", "profile = \"standard\"\n[[layer]]\npath = \"../more\"");
    write_skill(&folder, "more/jam", "Boil plums with sugar");
    for skill in ["skills/drinks/tea", "skills/bread", "more/jam"] {
        questions(&folder, skill, json!([{"prompt": KETTLE}]));
    }
    for (place, args, skill) in [
        ("", &["test", "skills/drinks/tea"][..], "tea"),
        ("", &["test", "skills/drinks"], "tea"),
        ("", &["test", "tea"], "tea"),
        ("", &["test", "--skill", "tea"], "tea"),
        ("", &["test", "more/jam"], "jam"),
        ("skills", &["test", "tea"], "tea"),
        ("skills/drinks/tea", &["test"], "tea"),
        ("skills/drinks/tea/evals", &["test", "."], "tea"),
    ] {
        let (_, said) = run_in(&folder, place, args);
        let texts = [&format!("FAIL {skill}"), "`kettle` won", "1 question failed, from 1 of 5"];
        assert!(texts.iter().all(|text| said.contains(text)), "{place} {args:?}: {said}");
    }
    expect(&folder, &["test", "kettel"], 2, &["did you mean `kettle`?"]);

    std::fs::remove_file(folder.path("skills/skillbake.toml")).unwrap();
    expect(&folder, &["test", "skills/bread", "--profile", "standard"], 1, &["from 1 of 4"]);
}

#[test]
fn questions_that_were_never_filled_in_are_not_asked() {
    let folder = kitchen();
    expect(&folder, &["new", "pot"], 0, &["triggers.json"]);
    expect(&folder, &["test"], 2, &["no trigger question is filled in", "pot/evals/triggers.json"]);
    questions(&folder, "skills/kettle", json!([{"prompt": KETTLE}]));
    expect(
        &folder,
        &["test"],
        0,
        &["not asked: 3 questions", "0 of 1 question failed, from 1 of 5"],
    );
}
