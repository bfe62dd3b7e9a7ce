//! What each skill can do, as lines for the lock file.
//!
//! A line is recorded whatever the text around it says, so that no wording hides one from a review.

mod placeholder;
mod weight;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::bytes::Regex;
use skillbake_secrets::Keywords;
use skillbake_secrets::Scanner;
use skillbake_text::binary::{SCRIPTS, extension};
use skillbake_text::invisible::Bare;
use skillbake_text::{one_line, shorten, visible};
pub use weight::Weight;
#[cfg(feature = "cli")]
pub use weight::parts;

use super::risk;
use super::risk::{Act, pattern};
use crate::discover::Member;
use crate::library::content::{Content, file_name};
use crate::library::licence::FILE_NAMES;
use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::syntax::grants;

const MAX_LINE: usize = 300;

static INSTALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: ( pip3? | pipx | uv | poetry | conda | npm | pnpm | yarn | bun | cargo | gem | go | brew | apt(?:-get)? | dnf | yum | apk | winget | choco | scoop | composer )
              (?: \x20 (?: pip | tool | global | -\w+ ) )* \x20 (?: install | add | i | require )
            | ( npx | uvx | bunx | pnpm \x20 dlx | pipx \x20 run ) ) \x20 ( (?: \\\n | [^\n`;&|\#)] ){1,400} )",
    )
});
/// An address that has no scheme.
static BARE_HOST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b git@ ( [\w.-]+ ) :
        | \b (?: curl | wget | docker \x20 (?: run | pull ) ) (?: \x20 [^\n`|;]* )? \x20 ['\x22]? ( [\w-]+ (?: \.[\w-]+ )+ ) (?: :\d+ )? /",
    )
});
static STORE: LazyLock<Regex> = LazyLock::new(|| pattern(risk::STORE));
static SECRET_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?: \$\{? | \$env: | env\. | secrets\. | (?: environ | env ) \[['\x22] | (?: environ\.get | [gG]etenv | env::var ) \(['\x22] )
        ( (?: [A-Z][A-Z0-9]*_ )+ (?: TOKEN | KEY | SECRET | PASSWORD | PAT | CREDENTIALS ) ) \b",
    )
});
/// Each match of those patterns has one of these in its first line, in some letter case.
static WORDS: LazyLock<Keywords> = LazyLock::new(|| {
    let of_install =
        [" install ", " add ", " i ", " require ", "npx ", "uvx ", "bunx ", " dlx ", "pipx run "];
    let of_host = ["git@", "curl ", "wget ", "docker run ", "docker pull "];
    let of_variable = ["_token", "_key", "_secret", "_password", "_pat", "_credentials"];
    let words = [&of_install[..], &of_host, &of_variable, risk::STORE_WORDS].concat();
    Keywords::new(&words).expect("the words are few")
});

/// The lines of each of a library's entries, in the entries' order. `acts` are those of each
/// embedded file.
pub fn of_entries(library: &Library, acts: &[Vec<Act>]) -> Vec<Vec<String>> {
    // A file's name has a say in how it is read.
    let key = |file: &Content| (file.digest(), extension(&file.origin.relative));
    let read = |(file, acts): (&Arc<Content>, &Vec<Act>)| (key(file), in_file(file, acts));
    let in_files: HashMap<_, _> = (library.embedded(), acts).into_par_iter().map(read).collect();
    let scanner = Scanner::new(&library.secret_table);
    let of_entry = |entry: &Entry| {
        let mut lines = declared(entry);
        for file in entry.members().filter(|file| !FILE_NAMES.contains(&file_name(&file.path))) {
            lines.extend(in_files[&key(&file.content)].iter().cloned());
        }
        // A waived secret may stand in a command.
        let printable = |line: &String| {
            let line = one_line(&skillbake_secrets::redact(line, &scanner.scan(line.as_bytes())));
            visible(&shorten(&line, MAX_LINE))
        };
        Vec::from_iter(lines.iter().map(printable).collect::<BTreeSet<_>>())
    };
    library.entries.par_iter().map(of_entry).collect()
}

/// Whether a file is meant to be run. The mode is no guide: some file systems set it on all.
pub fn is_script(file: &Member) -> bool {
    let extension = extension(&file.path);
    let bytes = file.content.bytes();
    let in_scripts = file.path.trim_start_matches("_plugin/").starts_with("scripts/")
        && !["md", "txt", "json", "yaml", "yml", "xml", "xsd"].contains(&&*extension);
    SCRIPTS.contains(&&*extension)
        || extension == "exe"
        || in_scripts
        || bytes.starts_with(b"#!")
        || bytes.starts_with(b"\x7fELF")
}

/// What follows from a skill's frontmatter and the kinds of its files.
fn declared(entry: &Entry) -> BTreeSet<String> {
    let frontmatter = &entry.document.frontmatter;
    let mut lines = BTreeSet::new();
    for grant in grants::tools(frontmatter) {
        let breadth = if grants::is_unrestricted(&grant) { " (any command)" } else { "" };
        lines.insert(format!("tool grant: {grant}{breadth}"));
    }
    lines.extend(frontmatter.list("tools").iter().map(|tool| format!("tool: {tool}")));
    let modes = frontmatter.list("permissionMode");
    lines.extend(modes.iter().map(|mode| format!("permission mode: {mode}")));
    lines.extend(grants::hooks(frontmatter).iter().map(|hook| format!("hook: {hook}")));
    let on_load = grants::commands_on_load(entry.text());
    lines.extend(on_load.iter().map(|command| format!("runs on load: {command}")));
    for file in &entry.files {
        if file.content.is_program() {
            lines.insert(format!("executable: {}", file.path));
            continue;
        }
        if is_script(file) {
            lines.insert(format!("script: {}", file.path));
        }
        if let Some(reason) = skillbake_secrets::unread(&file.path, file.content.bytes()) {
            lines.insert(format!("unreadable: {} ({reason})", file.path));
        }
    }
    lines
}

fn in_file(file: &Content, acts: &[Act]) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for act in acts {
        let colon = if act.object.is_empty() { "" } else { ": " };
        lines.insert(format!("{}{colon}{}", act.does, act.object));
    }
    let is_run =
        SCRIPTS.contains(&&*extension(&file.origin.relative)) || file.bytes().starts_with(b"#!");
    let unmarked = file.unmarked();
    for text in file.text().into_iter().chain(unmarked.as_deref().and_then(Content::text)) {
        lines.extend(in_text(&Bare::text(text), is_run));
    }
    lines
}

/// The lines that have one of [`WORDS`], each with those that a backslash joins to it. The patterns
/// start with words too common to be sought quickly.
fn lines_worth_a_look(text: &str, lower: &str) -> String {
    let bytes = text.as_bytes();
    let (mut lines, mut taken) = (String::new(), 0);
    WORDS.each_hit(lower.as_bytes(), |_, at| {
        if at < taken {
            return;
        }
        let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1);
        let mut newlines = memchr::memchr_iter(b'\n', &bytes[at..]).map(|offset| at + offset);
        let end = newlines.find(|newline| bytes[newline - 1] != b'\\');
        taken = end.map_or(text.len(), |newline| newline + 1);
        lines += &text[start..taken];
    });
    lines
}

/// `is_run` says that the text is run as it stands, so that no reader fills in a placeholder.
fn in_text(text: &str, is_run: bool) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    let lower = text.to_ascii_lowercase();
    let mut hosts = Vec::from_iter(risk::hosts(lower.as_bytes()));
    let text = &lines_worth_a_look(text, &lower);
    let lower = text.to_ascii_lowercase();
    for address in BARE_HOST.captures_iter(lower.as_bytes()) {
        let (_, [name]) = address.extract();
        hosts.extend(risk::host(&String::from_utf8_lossy(name)));
    }
    hosts.retain(|host| !placeholder::is_host(host));
    lines.extend(hosts.iter().map(|host| format!("host: {host}")));
    for store in STORE.find_iter(lower.as_bytes()) {
        let store = text[store.range()].trim_end_matches([' ', '\n', '`', '\'', '"', ')']);
        if !store.ends_with(".pub") {
            lines.insert(format!("credential: {store}"));
        }
    }
    for variable in SECRET_VARIABLE.captures_iter(text.as_bytes()) {
        lines.insert(format!("credential: ${}", String::from_utf8_lossy(&variable[1])));
    }
    for command in INSTALL.captures_iter(text.as_bytes()) {
        let part =
            |number| command.get(number).map(|part| String::from_utf8_lossy(part.as_bytes()));
        let (arguments, runner) = (part(3).unwrap_or_default(), part(2));
        // What follows the package that `npx` runs is that program's.
        let most = if runner.is_some() { 1 } else { usize::MAX };
        let manager = runner.or(part(1)).unwrap_or_default();
        // With another registry or a package to take it from, any name can bring any code.
        let is_redirected = ["://", "--package", "-p "].iter().any(|it| arguments.contains(it));
        for name in packages(&arguments).take(most) {
            if is_run || is_redirected || !placeholder::is_package(name) {
                lines.insert(format!("installs: {name} ({manager})"));
            }
        }
    }
    lines
}

/// The packages among a command's arguments, up to where a sentence goes on.
fn packages(arguments: &str) -> impl Iterator<Item = &str> {
    const PROSE: &str = "a an and are as by for from if in is it of on or the then to will with";

    let is_prose = |word: &str| PROSE.split(' ').any(|known| known == word);
    let words = arguments.split_whitespace().map(|word| word.trim_matches(['"', '\'', ',', '.']));
    let words = words.take_while(move |word| !is_prose(word) && !word.starts_with(['>', '(']));
    words.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '@'))
}
