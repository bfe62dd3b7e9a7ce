//! The libraries under test, and their servers, each built once by the real command.

use std::env::consts::EXE_SUFFIX;
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use skillbake_files::digest::Digest;

use crate::client::{Client, LEGACY, command, run};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The starter library, as `build.rs` compiled it.
pub const STARTER: &str = env!("CARGO_BIN_EXE_skillbake-server");
pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

/// A library with one of everything.
pub static KITCHEN: LazyLock<PathBuf> = LazyLock::new(|| build(&kitchen(), "kitchen", &[]));
pub static KITCHEN_ON_HTTP: LazyLock<PathBuf> =
    LazyLock::new(|| build(&kitchen(), "kitchen-http", &["--http"]));

/// Too many skills to list, no policy, and secrets redacted.
pub static CROWD: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = fresh("crowd-library");
    write(
        &folder,
        "skillbake.toml",
        "profile = \"standard\"\n[server]\non_secret = \"redact\"\npinned = [\"bread-7\"]\n",
    );
    for number in 0..1200 {
        let name = format!("{}-{number}", ["soup", "bread", "salad"][number % 3]);
        write(
            &folder,
            &format!("{name}/SKILL.md"),
            skill(&name, &format!("Make dish {number}."), "", "Cook it."),
        );
    }
    build(&folder, "crowd", &[])
});

const CONFIG: &str = r#"
profile = "standard"
agents = "../agents"

[server]
name = "kitchen"
version = "2.0.0"
instructions = "Wash your hands."

[[layer]]
path = "../vendor"

[rules]
token-budget = "off"

[[waiver]]
rule = "broken-link"
path = "drinks/tea"
reason = "The picture is to come"

[[secret]]
id = "acme-token"
prefix = "acme_"
alphabet = "a-zA-Z0-9"
length = [32, 40]

[policy]
rules_text = "../RULES.md"

[[policy.rule]]
id = "protect-ci"
tier = 0
operations = ["write", "delete"]
paths = [".github/workflows/**"]
reason = "Workflows hold deploy rights"
remediation = "Open a pull request"
user_impact = "Releases stop"

[[policy.rule]]
id = "keys"
tier = 0
paths = [".env", "*.pem", "id_rsa", "~/.ssh"]
reason = "Credentials"

[[policy.rule]]
id = "no-force"
tier = 0
commands = ["git push --force", "rm -rf /"]
reason = "It destroys work"

[[policy.rule]]
id = "ask-github"
tier = 1
operations = ["write"]
paths = [".github"]
commands = ["terraform apply"]
reason = "Shared settings"

[[policy.rule]]
id = "docs"
tier = 2
operations = ["write"]
paths = ["docs/*.md"]
reason = "Run the link check"

[[policy.require]]
when_changed = ["src/**"]
also_changed = ["CHANGELOG.md"]
summary_contains = "REQ-"
"#;

fn kitchen() -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = fresh("kitchen-library");
        let tea = "# Green Tea\n\nSteep at 80 °C, see [it](gone.png).\n\n## Capabilities\n- Weigh leaves\n";
        let phased = "Start here.\n\n## Plan Phase\nList the guests.\n\n## Quality Gate\n- [ ] Everyone is counted\n";
        let files = [
            ("skills/skillbake.toml", CONFIG.into()),
            ("RULES.md", "# Rules\n\n## TIER-0: never\nNo knives.\n\n## TIER-1\nAsk the chef.\n".into()),
            ("skills/drinks/tea/SKILL.md", skill("tea", "Brewing loose leaves.", "version: 1.10\ntags: [hot]\ndepends-on: [kettle]\ntier: 2\n", tea)),
            ("skills/drinks/tea/references/Water table.md", "Soft water suits sencha.\r\n".into()),
            ("skills/drinks/tea/scripts/timer.sh", "#!/bin/sh\necho steeped\n".into()),
            ("skills/drinks/tea/matcha/SKILL.md", skill("matcha", "Whisk unobtainium powder.", "", "Whisk unobtainium.")),
            ("skills/tools/kettle/SKILL.md", "\u{feff}---\r\nname: Kettle Use\r\ndescription: Use when: water must boil\r\nn: &n 010\r\n---\r\nSwitch it on.\r\n".into()),
            ("skills/tools/kettle/manual.txt", "Descale monthly.".into()),
            ("skills/tools/knife/SKILL.md", skill("knife", "Sharpen unobtainium blades.", "disable-model-invocation: true\n", "Mind the edge.")),
            ("skills/long/SKILL.md", skill("long", "A long read.", "tier: 3\n", &long_text())),
            ("skills/party/SKILL.md", skill("party", "Host guests.", "phases: [plan, shop, tea]\ntier: 1\n", phased)),
            ("skills/party/phases/shop.md", "---\ntitle: Shop\n---\nBuy cake.".into()),
            ("skills/pao-cha/SKILL.md", skill("pao-cha", "泡茶的方法：控制水温。", "", "先烧水。")),
            ("skills/onigiri/SKILL.md", skill("onigiri", "おにぎりの作り方とレシピ。", "", "ご飯を握る。")),
            ("skills/skills-registry.json", r#"{"skills": [{"path": "skills/onigiri", "tags": ["rice"], "dependency": "skills/tools/kettle"}]}"#.into()),
            ("vendor/Vault Door/SKILL.md", "---\ndescription: Guard the unobtainium.\ndepends-on: [kettle]\n---\nThe unobtainium is here.".into()),
            ("agents/host.md", skill("host", "Receives guests.", "skills: [long, tea, party]\ndecisionFramework: hybrid\nriskTolerance: conservative\nmaxConcurrentGoals: 1\n", "You are the host.")),
            ("agents/porter.md", skill("porter", "Carries things.", "skillNames: kettle\nmodel: small\n", "You are the porter.")),
        ];
        files.iter().for_each(|(path, text): &(_, String)| write(&folder, path, text));
        write(&folder, "skills/drinks/tea/leaf.png", PNG);
        write(&folder, "skills/drinks/tea/data.bin", [0, 159, 146, 150]);
        #[cfg(unix)]
        fs::set_permissions(
            folder.join("skills/drinks/tea/scripts/timer.sh"),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        folder
    });
    FOLDER.join("skills")
}

pub fn long_text() -> String {
    (0..7000).map(|line| format!("{line} 茶🍵\"\\ é\n")).collect()
}

pub fn skill(name: &str, description: &str, more: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n{more}---\n{body}\n")
}

pub fn open(args: &[&str]) -> Client {
    Client::open(command(&*KITCHEN, args), LEGACY)
}

/// A program that `cargo test` built beside the server.
pub fn built(path: &str) -> PathBuf {
    let path = Path::new(STARTER).with_file_name(format!("{path}{EXE_SUFFIX}"));
    assert!(path.exists(), "{} is not built; run `cargo test` at the root", path.display());
    path
}

/// The templates of a release package, on which `.ci/run` runs these tests a second time.
pub fn release_templates() -> Option<PathBuf> {
    std::env::var_os("SKILLBAKE_RELEASE_TEMPLATES").map(PathBuf::from)
}

/// Those, or else templates made of the `skillbake-template` that `cargo test` compiled, which is
/// not optimised, is not static and always has the HTTP host.
pub static TEMPLATES: LazyLock<PathBuf> = LazyLock::new(|| {
    if let Some(folder) = release_templates() {
        return folder;
    }
    // Where each test has a process of its own, they share this folder, and so it is not emptied.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("templates");
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut from = PathBuf::from(env!("CARGO_BIN_EXE_skillbake-template"));
    // Symbols are a third of what each bake hashes and writes. `strip` comes with the linker.
    if cfg!(target_os = "linux") {
        let stripped = scratch.path().join("stripped");
        run(command("strip", &["-o"]).arg(&stripped).arg(&from), "").expect(0, "");
        from = stripped;
    }
    for flags in [&[][..], &["--model"], &["--http"]] {
        let mut make = command(built("skillbake"), &["template", "--from"]);
        make.arg(&from).arg("-o").arg(&folder).args(flags);
        run(make.env("SKILLBAKE_CACHE", cache()), "").expect(0, "wrote");
    }
    folder
});

pub fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("test-cache")
}

pub fn skillbake(folder: &Path, args: &[&str]) -> Command {
    let mut command = command(built("skillbake"), args);
    command.current_dir(folder).env("SKILLBAKE_CACHE", cache());
    command.env("SKILLBAKE_TEMPLATES", &*TEMPLATES);
    command
}

pub fn build(library: &Path, name: &str, flags: &[&str]) -> PathBuf {
    let server = fresh(name).join(format!("{name}{EXE_SUFFIX}"));
    run(skillbake(library, &["build", ".", "-o"]).arg(&server).args(flags), "").expect(0, "wrote");
    server
}

/// An empty folder that outlives the test, to be looked into.
pub fn fresh(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tests").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn write(folder: &Path, path: &str, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    fs::write(folder.join(path), bytes).unwrap();
}

pub fn read(folder: &Path, path: &str) -> String {
    fs::read_to_string(folder.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// A credential's 36 random-looking characters after a prefix.
pub fn token(prefix: &str) -> String {
    let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    let random = (0..36u8).map(|at| alphabet[usize::from(Digest::of(&[at]).0[0]) % alphabet.len()]);
    prefix.chars().chain(random).collect()
}
