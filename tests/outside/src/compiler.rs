//! The items of `skillbake`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use skillbake::author::{self, Change};
use skillbake::report::{Diagnostic, LeftOut, Level, Listed, Report, Summary, github, sarif, text};
use skillbake::{CheckedLibrary, Error, Outcome, Profile, RULES, Rule, Selection, Toolchain};

fn functions() {
    let _: fn(&Selection) -> Result<Outcome, Error> = skillbake::check;
    let _: fn(&CheckedLibrary, &Toolchain, &Path) -> Result<PathBuf, String> = skillbake::emit;
    let _: fn(&OsStr, Option<String>) -> Result<Toolchain, String> = Toolchain::detect;
    let _: fn(Outcome) -> Option<CheckedLibrary> = Outcome::passed;
    let _: fn(&Outcome) -> Option<String> = Outcome::lock;
    let _: fn(&Outcome) -> &[PathBuf] = Outcome::inputs;
    let _: fn(&str) -> Option<&'static Rule> = Rule::named;
    let _: fn(&Rule, Profile) -> &'static str = Rule::default_level;
    let _: fn(&Rule) -> bool = Rule::is_fixed;
    let _: fn(Profile) -> &'static str = Profile::name;
    let _: Result<Profile, String> = "standard".parse();
    let _: fn(&Outcome) -> Result<Vec<Change>, String> = author::fixes;
    let _: [fn(&Outcome) -> String; 2] = [author::dot, author::mermaid];
    let _: fn(Profile) -> String = author::config;
    let _: fn(&str, Option<&str>) -> Result<String, String> = author::new_skill;
    let _: fn(&str) -> String = author::slug;
    let _: fn(&Report, Level) -> usize = Report::count;
    let _: [fn(&Report) -> String; 2] = [github::render, text::summary];
    let _: fn(&Report) -> serde_json::Value = sarif::render;
    let _: fn(&Report, bool) -> String = text::render;
    let _: fn(&Diagnostic, bool) -> String = text::diagnostic;
    let _: fn(usize, &str) -> String = text::counted;
    let _: Box<dyn std::error::Error> = Box::new(Error::from(String::new()));
}

fn fields(outcome: Outcome, change: Change) {
    let _ = Selection {
        dirs: vec![PathBuf::new()],
        profile: Some(Profile::default()),
        exclude: vec![String::new()],
        deny_warnings: true,
        locked: true,
        confined: true,
        progress: Some(|_: &str, _: usize| {}),
    };
    let _ = Toolchain { rustc: String::new(), target: String::new() };
    let _: [&'static str; 3] = [RULES[0].id, RULES[0].summary, RULES[0].page];
    let _: Vec<&Path> = outcome.checked_files().collect();
    let Change { path, shown, before, after, diff, done, gaps } = change;
    let _: (PathBuf, [String; 2], [Vec<u8>; 2], [Vec<&str>; 2]) =
        (path, [shown, diff], [before, after], [done, gaps]);
    let Report { mut skills, agents, mut diagnostics, mut left_out, summary } = outcome.report;
    let Summary { passed, profile, files, bytes, tools, listing_tokens, waived } = summary;
    let _: (bool, [&'static str; 2], [usize; 4]) =
        (passed, [profile, tools], [files, bytes, listing_tokens, waived]);
    let LeftOut { path, reason } = left_out.remove(0);
    let Diagnostic { rule, level, path, line, column, message, help, fingerprint, .. } =
        diagnostics.remove(0);
    let _: (&str, Level, [String; 3], [usize; 2], Option<String>) =
        (rule, level, [path, message, help], [line, column], fingerprint);
    let Listed {
        name,
        path,
        description,
        tags,
        title,
        category,
        capabilities,
        version,
        tier,
        priority,
        license,
        dependencies,
        phases,
        files,
    } = skills.remove(0);
    let _: [String; 4] = [name, path, description, title];
    let _: [Option<String>; 5] = [category, version, tier, priority, license];
    let _: [Vec<String>; 5] = [tags, capabilities, dependencies, phases, files];
}

fn variants(error: Error, level: Level, profile: Profile) {
    let (Level::Error | Level::Warning) = level;
    let (Profile::Leeway | Profile::Standard) = profile;
    let _: String = match error {
        Error::Config(diagnostic) => diagnostic.message,
        Error::Other(message) => message,
    };
}
