//! Runs `tests/cases/*.txt`: a library's files, each under `-- PATH --`, then `-- $ COMMAND --`
//! and what it prints. `-- PATH -> TARGET --` is a link.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use crate::folder::{Folder, HEADER, is_as_expected, random, skill, token};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

#[test]
#[cfg_attr(not(unix), ignore = "the cases have links, and quote the messages of Unix")]
fn each_case_prints_what_it_holds() {
    let files = Vec::from_iter(fs::read_dir(CASES).unwrap().map(|entry| entry.unwrap().path()));
    let (next, failed) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
            let actual = run(&fs::read_to_string(file).unwrap());
            if !is_as_expected(file, &actual) {
                failed.lock().unwrap().push(format!("{} now gives:\n{actual}", file.display()));
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(work);
        }
    });
    let failed = failed.into_inner().unwrap();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[test]
fn each_rule_has_a_case_and_a_page_with_an_example() {
    let folder = Folder::with::<&str>(&[]);
    let table = folder.run("explain").expect(0, &["RULE", "no-circular-deps"]).out;
    for row in table.lines().skip(1) {
        let id = row.split(' ').next().unwrap();
        let case = fs::read_to_string(format!("{CASES}/{id}.txt")).unwrap_or_default();
        assert!(case.contains(&format!("[{id}]: ")), "no case shows `{id}`");
        let page = folder.run(&format!("explain {id}")).expect(0, &[]).out;
        assert!(page.contains("```") || page.contains("|---|"), "`{id}` has no example");
    }
}

#[test]
fn the_page_of_rules_is_current() {
    let page = Folder::with::<&str>(&[]).run("explain --all").out;
    assert!(
        is_as_expected(&Path::new(CASES).join("../../../docs/rules.md"), &page),
        "run the tests with UPDATE_EXPECT=1"
    );
}

/// The case with the output that it gives now.
fn run(case: &str) -> String {
    let folder = Folder::with::<&str>(&[]);
    let mut sections = case.split("\n-- ");
    let mut actual = sections.next().unwrap().to_owned();
    for section in sections {
        let (title, body) = section.split_at(section.find(" --\n").unwrap());
        let body = &body[" --".len()..];
        actual += &format!("\n-- {title} --");
        if let Some(line) = title.strip_prefix("$ ") {
            let ran = folder.run(line);
            actual += &format!("\n{}{}exit {}\n", ran.out, ran.err, ran.status);
            continue;
        }
        actual += body;
        match title.split_once(" -> ") {
            Some((link, target)) => {
                fs::create_dir_all(folder.path(link).parent().unwrap()).unwrap();
                #[cfg(unix)]
                std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
                #[cfg(not(unix))]
                folder.write(link, target);
            }
            None => folder.write(title, expand(title, body.trim_matches('\n')) + "\n"),
        }
    }
    actual
}

/// Fills in what no file of the repository may hold, or would be dull to spell out.
fn expand(path: &str, text: &str) -> String {
    let mut parts = text.split("{{");
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |done, part| {
        let (word, rest) = part.split_once("}}").unwrap();
        let filled = match word.split_once(' ').unwrap_or((word, "")) {
            ("skill", "") => skill(path.rsplit('/').nth(1).unwrap()),
            ("header", _) => HEADER.into(),
            ("token", seed) => token(seed),
            ("random", length) => random("case", length.parse().unwrap()),
            ("words", count) => "leaf ".repeat(count.parse().unwrap()),
            ("char", code) => {
                char::from_u32(u32::from_str_radix(code, 16).unwrap()).unwrap().into()
            }
            _ => panic!("unknown placeholder {word}"),
        };
        done + &filled + rest
    })
}
