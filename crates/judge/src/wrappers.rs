//! Programs that run other programs.

use skillbake_catalog::policy::Operation::Execute;

use super::args::{Args, is_one_of};
use super::effects::{self, Effect, PIPE, UNKNOWN};
use super::interpreters;

/// Each has its options that take a value, and the number of its operands before the command.
const WRAPPERS: [(&str, &str, usize); 23] = [
    (
        "sudo",
        "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir --host --prompt --role --type",
        0,
    ),
    ("doas", "-u -C", 0),
    ("env", "-u -C -P -S -a --unset --chdir --split-string --argv0", 0),
    ("exec", "-a", 0),
    ("command", "", 0),
    ("builtin", "", 0),
    ("busybox", "", 0),
    ("nohup", "", 0),
    ("setsid", "", 0),
    ("nice", "-n --adjustment", 0),
    ("ionice", "-c -n --class --classdata", 0),
    ("stdbuf", "-i -o -e --input --output --error", 0),
    ("time", "-f -o --format --output", 0),
    ("timeout", "-s -k --signal --kill-after", 1),
    ("flock", "-w -E --wait --timeout --conflict-exit-code", 1),
    ("chroot", "--userspec --groups", 1),
    ("pkexec", "-u --user", 0),
    ("caffeinate", "-t -w", 0),
    ("taskset", "", 1),
    ("chrt", "", 1),
    ("strace", "-a -b -e -E -I -o -O -p -P -s -S -u -X", 0),
    ("unshare", "-R -w -S -G", 0),
    (
        "xargs",
        "-a -d -E -I -L -n -P -s -e? -i? -l? --arg-file --delimiter --max-args --max-procs --max-chars",
        0,
    ),
];

/// Package managers that start a package's program, with the verbs by which they do.
const LAUNCHERS: [(&str, &str); 3] = [
    ("npx bunx pnpx uvx", ""),
    ("npm pnpm yarn bundle", "exec dlx"),
    ("uv poetry pipenv pipx pdm hatch", "run"),
];

/// The launchers' options that take a value.
const LAUNCHER_OPTIONS: &str = "-p -C --package --from --with --python --project --directory \
    --env-file --extra --group --with-requirements --prefix --filter --dir --cwd";

pub fn of(program: &str, words: &[String]) -> Vec<Effect> {
    if let Some(command) = launched(program, words) {
        // `uv run` and its kin take a script for a program.
        let script = command.first().filter(|name| name.ends_with(".py"));
        let mut effects = Vec::from_iter(script.map(|path| Effect::Touch(Execute, path.clone())));
        effects.push(Effect::Imply(command));
        return effects;
    }
    let first = words.iter().find(|word| !word.starts_with('-'));
    match (program, first) {
        ("eval", _) => vec![Effect::Eval(words.join(" "))],
        ("watch", _) => {
            vec![Effect::Script(Args::leading(words, "-n -q --interval --equexit").1.join(" "))]
        }
        ("trap", Some(text)) => vec![Effect::Script(text.clone())],
        ("source" | ".", Some(file)) if file == PIPE || file == "/dev/stdin" => {
            vec![Effect::ScriptFromInput]
        }
        ("source" | ".", Some(file)) => effects::sourced(file),
        ("su" | "runuser", _) => as_other_user(program, words),
        ("script" | "sg", _) => {
            let args = Args::of(program, words);
            let operand = if program == "sg" { args.operands.get(1).copied() } else { None };
            Vec::from_iter(
                args.value("-c --command").or(operand).map(|text| Effect::Script(text.into())),
            )
        }
        _ => interpreters::of(program, words).unwrap_or_else(|| wrapped(program, words)),
    }
}

/// Whether a command prints the lines that set a tool up in a shell, as `pyenv init -` does.
pub fn prints_setup(program: &str, words: &[String]) -> bool {
    let verbs = "init env shellenv hook shell.bash activate export completion completions \
        docker-env bash zsh";
    let is_verb = |word: &String| is_one_of(word.trim_start_matches('-'), verbs);
    // These print what they are given, or what they fetch.
    let is_relay = is_one_of(program, "echo printf curl wget ssh nc")
        || !effects::of(program, words).is_empty()
        || !of(program, words).is_empty();
    is_one_of(program, "ssh-agent dircolors keychain lesspipe path_helper")
        || (words.iter().any(is_verb) && !is_relay)
}

fn launched(program: &str, words: &[String]) -> Option<Vec<String>> {
    let verbs = LAUNCHERS.iter().find(|(programs, _)| is_one_of(program, programs))?.1;
    let (verb, after_verb) = Args::leading(words, LAUNCHER_OPTIONS).1.split_first()?;
    if !verbs.is_empty() && !is_one_of(verb, verbs) {
        return None;
    }
    let rest = if verbs.is_empty() { words } else { after_verb };
    let mut command = Args::leading(rest, LAUNCHER_OPTIONS).1.to_vec();
    let package = command.first_mut()?;
    if let Some(version) = package.rfind('@')
        && version > 0
    {
        package.truncate(version);
    }
    // The launcher was allowed to run whatever this turns out to be.
    if package.contains([UNKNOWN, '*', '?', '[']) { None } else { Some(command) }
}

fn wrapped(program: &str, words: &[String]) -> Vec<Effect> {
    let Some((_, valued, skipped)) = WRAPPERS.iter().find(|(name, ..)| *name == program) else {
        return Vec::new();
    };
    let split_string = if program == "env" { "-S --split-string" } else { "" };
    let (options, rest) = Args::leading_until(words, valued, split_string);
    if let Some(text) = options.value(split_string) {
        return vec![Effect::Script(format!("env {text} {}", rest.join(" ")))];
    }
    let is_setting = |word: &&String| *word == "-" || (word.contains('=') && !word.contains(' '));
    let mut command: Vec<_> = rest.iter().skip(*skipped).skip_while(is_setting).cloned().collect();
    match program {
        "command" if options.has("-v -V") => return Vec::new(),
        "flock" if command.first().is_some_and(|word| is_one_of(word, "-c --command")) => {
            return vec![Effect::Script(command[1..].join(" "))];
        }
        "xargs" if !command.is_empty() => command.push(UNKNOWN.into()),
        _ => {}
    }
    let run = vec![Effect::Run(command)];
    match options.value(if program == "env" { "-C --chdir" } else { "--chdir" }) {
        Some(folder) => vec![Effect::In(folder.into(), run)],
        None => run,
    }
}

/// `su` and `runuser`.
fn as_other_user(program: &str, words: &[String]) -> Vec<Effect> {
    let args = Args::of(program, words);
    if args.has("-u --user") {
        let (_, command) = Args::leading(words, "-u -g -G -w --user --group --supp-group");
        return vec![Effect::Run(command.into())];
    }
    if let Some(text) = args.value("-c --command --session-command") {
        return vec![Effect::Script(text.into())];
    }
    // What follows the user's name goes to that user's shell.
    let after_user = args.operands.iter().skip_while(|word| **word == "-").skip(1);
    let for_shell: Vec<String> = after_user.map(|word| (*word).into()).collect();
    if for_shell.is_empty() { Vec::new() } else { interpreters::shell(&for_shell) }
}
