//! What well-known programs do to files.

use skillbake_catalog::policy::Operation;
use skillbake_catalog::policy::Operation::{Delete, Execute, Read, Write};

use super::args::{Args, is_one_of};
use super::braces;

/// Stands for text that is known only when the command runs.
pub const UNKNOWN: char = '…';
/// Stands for a process substitution, which is a pipe under a file's name.
pub const PIPE: &str = "/dev/fd/…";

pub enum Effect {
    Touch(Operation, String),
    /// Writes this path and, if it is a folder, anything below it.
    Fill(String),
    /// Runs these words as a command.
    Run(Vec<String>),
    /// Does what these words would do. Allowing the program allows them.
    Imply(Vec<String>),
    /// Runs this text in a new bash.
    Script(String),
    /// Runs this text in the bash that is running.
    Eval(String),
    ScriptFromInput,
    PowerShell(String),
    /// Changes the working folder. `-` is the previous one.
    Enter(String),
    Push(String),
    Pop,
    /// Has these effects in another working folder.
    In(String, Vec<Effect>),
    Assign(String),
    Unclear(&'static str),
}

const READERS: &str = "cat tac head tail less more bat nl od xxd hexdump strings base64 base32 cut \
    sort uniq diff cmp comm paste rev fold column tar zip gzip vi vim nano view";
/// Their first operand is a pattern or a program, and the others are files.
const FILTERS: &str = "grep egrep fgrep rg awk jq yq sed perl";

pub fn of(program: &str, words: &[String]) -> Vec<Effect> {
    let args = Args::of(program, words);
    let operands = &args.operands[..];
    let (first, others) = operands.split_at(operands.len().min(1));
    match program {
        "cd" => vec![Effect::Enter(first.first().copied().unwrap_or("~").into())],
        "pushd" => first.iter().map(|path| Effect::Push((*path).into())).collect(),
        "popd" => vec![Effect::Pop],
        "export" | "declare" | "local" | "readonly" => {
            operands.iter().map(|text| Effect::Assign((*text).into())).collect()
        }
        "rm" | "rmdir" | "unlink" | "shred" | "trash" | "rimraf" => each(Delete, operands),
        "tee" | "touch" | "mkdir" | "truncate" => each(Write, operands),
        // A mode may look like an option.
        "chmod" if args.has("-x -w -r") => each(Write, operands),
        "chmod" | "chown" | "chgrp" => each(Write, others),
        "rsync" if args.has("-n --dry-run") => Vec::new(),
        "cp" | "install" | "ln" | "rsync" | "scp" => transfer(Read, &args),
        "mv" => transfer(Delete, &args),
        "dd" => {
            let after =
                |key| Vec::from_iter(operands.iter().filter_map(|arg| arg.strip_prefix(key)));
            read_and_write(&after("if="), &after("of="))
        }
        "curl" => curl(&args),
        "wget" => read_and_write(
            &args.values("--post-file --body-file"),
            &args.values("-O --output-document"),
        ),
        "find" => find(words),
        "git" => git(words),
        _ if is_one_of(program, FILTERS) => filter(program, &args),
        _ if is_one_of(program, READERS) => each(Read, operands),
        _ => Vec::new(),
    }
}

pub fn sourced(path: &str) -> Vec<Effect> {
    vec![Effect::Touch(Read, path.into()), Effect::Touch(Execute, path.into())]
}

pub fn each(operation: Operation, paths: &[&str]) -> Vec<Effect> {
    let files = paths.iter().filter(|path| !["", "-"].contains(path));
    files.map(|path| Effect::Touch(operation, (*path).into())).collect()
}

fn read_and_write(read: &[&str], written: &[&str]) -> Vec<Effect> {
    each(Read, read).into_iter().chain(each(Write, written)).collect()
}

fn curl(args: &Args<'_>) -> Vec<Effect> {
    let data = args.values("-d -F --data --data-binary --data-urlencode --json --form");
    let named = data
        .into_iter()
        .filter_map(|value| value.strip_prefix('@').or_else(|| Some(value.split_once("=@")?.1)));
    let sent: Vec<_> = named.chain(args.values("-T --upload-file")).collect();
    read_and_write(&sent, &args.values("-o --output"))
}

fn git(words: &[String]) -> Vec<Effect> {
    let (global, rest) = Args::leading(words, "-C -c --git-dir --work-tree");
    let args = Args::of("git", rest);
    let Some((verb, paths)) = args.operands.split_first() else { return Vec::new() };
    let effects = match *verb {
        "rm" | "mv" | "add" if args.has("-n --dry-run --cached") => Vec::new(),
        "rm" | "mv" => of(verb, &rest[1..]),
        "add" => each(Read, paths),
        "show" => {
            let in_commits = paths.iter().filter_map(|name| Some(name.split_once(':')?.1));
            each(Read, &Vec::from_iter(in_commits))
        }
        "restore" if !args.has("-S --staged") || args.has("-W --worktree") => each(Write, paths),
        "checkout" => {
            each(Write, &args.operands[args.before_dashes.unwrap_or(args.operands.len())..])
        }
        _ => Vec::new(),
    };
    match global.value("-C") {
        Some(folder) => vec![Effect::In(folder.into(), effects)],
        None => effects,
    }
}

/// `grep`, `sed` and their kin, whose pattern or program is an option's value or the first operand.
fn filter(program: &str, args: &Args<'_>) -> Vec<Effect> {
    let in_place = is_one_of(program, "sed perl yq") && args.has("-i --in-place --inplace");
    let mut files = &args.operands[..];
    // On macOS, `sed -i` takes the backup's suffix as a word.
    if in_place && files.first() == Some(&"") {
        files = &files[1..];
    }
    if args.value("-e -E -f --regexp --expression --file").is_none() {
        files = files.get(1..).unwrap_or_default();
    }
    let mut effects = each(if in_place { Write } else { Read }, files);
    effects.extend(each(Read, &args.values("-f --file")));
    let globs = args.values("--include -g --glob --iglob");
    for glob in globs.into_iter().filter(|glob| !glob.is_empty() && !glob.starts_with('!')) {
        match braces::expand(glob) {
            Some(branches) => {
                effects.extend(branches.into_iter().map(|path| Effect::Touch(Read, path)))
            }
            None => effects.push(Effect::Unclear(braces::TOO_MANY)),
        }
    }
    effects
}

/// `cp` and its kin. The destination may be a folder, so the names in it count too.
fn transfer(on_source: Operation, args: &Args<'_>) -> Vec<Effect> {
    let mut sources = args.operands.clone();
    let Some(target) = args.value("-t --target-directory").or_else(|| sources.pop()) else {
        return Vec::new();
    };
    let mut effects = each(on_source, &sources);
    let names =
        sources.iter().filter_map(|path| path.trim_end_matches('/').rsplit(['/', '\\']).next());
    // What `a/.` holds has names that the command does not give, so only the target is judged.
    let named = names.filter(|name| !matches!(*name, "" | "." | ".."));
    effects.extend(named.map(|name| Effect::Fill(format!("{target:.4096}/{name}"))));
    effects.push(Effect::Touch(Write, target.into()));
    effects
}

fn find(words: &[String]) -> Vec<Effect> {
    /// Of the starting points, the names and the actions, each.
    const MOST: usize = 16;
    let words = &words[words.iter().take_while(|word| is_one_of(word, "-H -L -P")).count()..];
    let paths = words.iter().take_while(|word| !word.starts_with(['-', '(', '!']));
    let mut starts: Vec<_> = paths.map(String::as_str).collect();
    if starts.is_empty() {
        starts.push(".");
    }
    let names = sought_names(words);
    let is_action = |word: &String| is_one_of(word, "-delete -exec -execdir -ok -okdir");
    let placeholders = words.iter().filter(|word| is_action(word) || *word == "{}").count();
    if !words.iter().any(is_action) {
        return Vec::new();
    }
    if starts.len() * names.len() > MOST * MOST || placeholders > MOST {
        return vec![Effect::Unclear("it expands to too much")];
    }
    let in_start = |start| names.iter().map(move |name| format!("{start:.512}/{name:.512}"));
    let found: Vec<_> = starts.into_iter().flat_map(in_start).collect();
    let mut effects = Vec::new();
    for (at, word) in words.iter().enumerate().filter(|(_, word)| is_action(word)) {
        if word == "-delete" {
            effects.extend(found.iter().map(|path| Effect::Touch(Delete, path.clone())));
            continue;
        }
        let command = words[at + 1..].iter().take_while(|word| !is_one_of(word, "+ ;"));
        let filled = command
            .flat_map(|word| if word == "{}" { &found[..] } else { std::slice::from_ref(word) });
        effects.push(Effect::Run(filled.cloned().collect()));
    }
    effects
}

/// What `find` looks for. With nothing to narrow it, all that is below the starting point is found.
fn sought_names(words: &[String]) -> Vec<String> {
    let mut names = Vec::new();
    for (at, pair) in words.windows(2).enumerate() {
        let is_negated = at > 0 && is_one_of(&words[at - 1], "! -not");
        let is_pruned = words.get(at + 2).is_some_and(|next| next == "-prune");
        if is_one_of(&pair[0], "-name -iname") && !is_negated && !is_pruned {
            names.push(pair[1].clone());
        }
    }
    if names.is_empty() {
        let narrowing = "-name -iname -path -regex -empty -mtime -mmin -newer -size";
        let is_narrowed = words.iter().any(|word| is_one_of(word, narrowing));
        names.push(if is_narrowed { UNKNOWN.into() } else { ".".into() });
    }
    names
}
