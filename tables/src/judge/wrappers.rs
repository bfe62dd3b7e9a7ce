//! Programs that run other programs.

use super::args::{Args, is_one_of};
use super::effects::{self, Effect, PIPE, UNKNOWN};
use crate::policy::Operation::Execute;

/// Each has its options that take a value, and the number of its operands before the command.
const WRAPPERS: [(&str, &str, usize); 17] = [
    ("sudo", "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir", 0),
    ("doas", "-u -C", 0),
    ("env", "-u -C --unset --chdir", 0),
    ("exec", "-a", 0),
    ("command", "", 0),
    ("builtin", "", 0),
    ("busybox", "", 0),
    ("nohup", "", 0),
    ("setsid", "", 0),
    ("nice", "-n --adjustment", 0),
    ("ionice", "-c -n", 0),
    ("stdbuf", "-i -o -e", 0),
    ("time", "-f -o", 0),
    ("timeout", "-s -k --signal --kill-after", 1),
    ("flock", "-w -E", 1),
    ("chroot", "", 1),
    ("xargs", "-a -d -E -I -L -n -P -s", 0),
];

/// Package managers that start a package's program, with the verbs by which they do.
const LAUNCHERS: [(&str, &str); 4] = [
    ("npx bunx pnpx uvx", ""),
    ("npm pnpm yarn bundle", "exec dlx"),
    ("uv poetry pipenv pipx pdm hatch", "run"),
    ("python python3 py", "-m"),
];

const SHELLS: &str = "sh bash zsh dash ksh ash fish";
const INTERPRETERS: &str = "python python3 py node ruby php deno bun";

pub fn of(program: &str, words: &[String]) -> Vec<Effect> {
    if let Some(command) = launched(program, words) {
        return vec![Effect::Imply(command)];
    }
    let first = words.iter().find(|word| !word.starts_with('-'));
    match (program, first) {
        ("eval", _) => vec![Effect::Eval(words.join(" "))],
        ("watch", _) => vec![Effect::Script(Args::leading(words, "-n --interval").1.join(" "))],
        ("trap", Some(text)) => vec![Effect::Script(text.clone())],
        ("su", _) => match words.windows(2).find(|pair| is_one_of(&pair[0], "-c --command")) {
            Some(pair) => vec![Effect::Script(pair[1].clone())],
            None => Vec::new(),
        },
        ("source" | ".", Some(file)) if file == PIPE || file == "/dev/stdin" => {
            vec![Effect::ScriptFromInput]
        }
        ("source" | ".", Some(file)) => effects::sourced(file),
        ("pwsh" | "powershell", _) => powershell(words),
        // The file commands of cmd.exe have the names of PowerShell's aliases.
        ("cmd", Some(switch)) if is_one_of(&switch.to_lowercase(), "/c //c /k") => {
            vec![Effect::PowerShell(words[1..].join(" "))]
        }
        _ if is_one_of(program, SHELLS) => shell(words),
        (_, Some(file)) if is_one_of(program, INTERPRETERS) => {
            let is_inline = words.iter().any(|word| is_one_of(word, "-c -e -m"));
            if is_inline { Vec::new() } else { vec![Effect::Touch(Execute, file.clone())] }
        }
        _ => wrapped(program, words),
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
    let (verb, after_verb) = words.split_first()?;
    if !verbs.is_empty() && !is_one_of(verb, verbs) {
        return None;
    }
    let rest = if verbs.is_empty() { words } else { after_verb };
    let mut command = Args::leading(rest, "-p --package --from --with --python").1.to_vec();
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
    let (options, rest) = Args::leading(words, valued);
    let is_setting = |word: &&String| *word == "-" || (word.contains('=') && !word.contains(' '));
    let mut command: Vec<_> = rest.iter().skip(*skipped).skip_while(is_setting).cloned().collect();
    match program {
        "command" if options.has("-v -V") => return Vec::new(),
        "env" if options.has("-S") => return vec![Effect::Script(command.join(" "))],
        "flock" if command.first().is_some_and(|word| word == "-c") => {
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

fn shell(words: &[String]) -> Vec<Effect> {
    let (options, rest) = Args::leading(words, "-o -O --rcfile");
    let is_file =
        |name: &str| !name.starts_with("/dev/") && name != "-" && !name.chars().eq([UNKNOWN]);
    match rest.first() {
        Some(text) if options.has("-c") => vec![Effect::Script(text.clone())],
        Some(file) if !options.has("-s") && is_file(file) => {
            vec![Effect::Touch(Execute, file.clone())]
        }
        None if options.has("--version") => Vec::new(),
        _ => vec![Effect::ScriptFromInput],
    }
}

fn powershell(words: &[String]) -> Vec<Effect> {
    let mut rest = words;
    while let Some((word, after)) = rest.split_first()
        && let Some(name) = word.to_lowercase().strip_prefix('-')
    {
        rest = after;
        if "command".starts_with(name) {
            break;
        } else if "file".starts_with(name) {
            return effects::each(Execute, &Vec::from_iter(rest.first().map(String::as_str)));
        } else if "encodedcommand".starts_with(name) || name == "ec" {
            return vec![Effect::Unclear("its commands are encoded")];
        } else if is_one_of(name, "executionpolicy ep ex workingdirectory wd windowstyle") {
            rest = rest.get(1..).unwrap_or_default();
        }
    }
    vec![Effect::PowerShell(rest.join(" "))]
}
