//! Runs the commands of the README and of each page under `docs/`.
//!
//! A page's `sh` blocks run in order, in one empty folder that is also the home. A `toml` block
//! that starts with `# PATH` is written there first. A block tagged `sh ignore` is not run: it
//! needs a network, a checkout or minutes, and `.ci/run` covers what it can of those.

use std::path::Path;

use crate::client::{command, lacks, run};
use crate::fixture::{ROOT, TEMPLATES, built, cache, fresh};

const BLOCK_ENDED: &str = "a-block-of-the-manual-ran";

fn pages() -> Vec<std::path::PathBuf> {
    let docs = Path::new(ROOT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let all = docs.chain(["README.md", "CONTRIBUTING.md"].map(|name| Path::new(ROOT).join(name)));
    all.filter(|path| {
        path.extension().is_some_and(|extension| extension == "md") && !path.ends_with("rules.md")
    })
    .collect()
}

#[cfg(unix)]
#[test]
fn the_commands_of_each_page_succeed() {
    let mut blocks = 0;
    for page in pages() {
        let mut script = "set -eu\n".to_owned();
        for block in std::fs::read_to_string(&page).unwrap().split("\n```").skip(1).step_by(2) {
            match block.split_once('\n') {
                Some(("sh", commands))
                    if ["git", "ssh-keygen"].iter().any(|program| {
                        commands.contains(&format!("{program} ")) && lacks(program)
                    }) => {}
                Some(("sh", commands)) => {
                    script += &format!("{commands}\necho; echo {BLOCK_ENDED}\n")
                }
                Some(("toml", text)) if text.starts_with("# ") => {
                    script += &format!(
                        "cat > {} <<'END'\n{text}\nEND\n",
                        text.split_whitespace().nth(1).unwrap()
                    )
                }
                _ => {}
            }
        }
        let home = fresh("manual");
        let path = format!(
            "{}:{}",
            built("skillbake").parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut shell = command("sh", &["-xc", &script]);
        for (variable, folder) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            shell.env(
                variable,
                std::env::var_os(variable)
                    .unwrap_or(std::env::home_dir().unwrap().join(folder).into()),
            );
        }
        for variable in ["XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"] {
            shell.env_remove(variable);
        }
        shell
            .env("PATH", path)
            .env("HOME", &home)
            .env("SKILLBAKE_CACHE", cache())
            .env("SKILLBAKE_TEMPLATES", &*TEMPLATES)
            .env("GIT_CEILING_DIRECTORIES", home.parent().unwrap());
        let ran = run(shell.current_dir(&home), "");
        assert_eq!(ran.status, 0, "{}:\n{}", page.display(), ran.err);
        let ended = ran.out.matches(BLOCK_ENDED).count();
        assert_eq!(ended, script.matches(BLOCK_ENDED).count(), "{}", page.display());
        blocks += ended;
    }
    assert!(blocks > 15, "only {blocks} blocks ran");
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    for page in pages() {
        for link in std::fs::read_to_string(&page)
            .unwrap()
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(['`', ',', ':', '\''], "")
            };
            let has_anchor = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(
                target.exists() && (anchor.is_empty() || has_anchor()),
                "{}: {link}",
                page.display()
            );
        }
    }
}
