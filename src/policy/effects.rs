//! What well-known programs do with their arguments.

use skillbake_tables::policy::Operation::{self, Delete, Execute, Read, Write};

use super::shell::UNKNOWN;

pub enum Effect {
    Touch(Operation, String),
    /// Writes this path and, if it is a folder, anything below it.
    Fill(String),
    /// Runs these words as a command.
    Run(Vec<String>),
    /// Runs this text in a shell.
    Script(String),
    ScriptFromInput,
    /// Changes the working folder. `-` is the previous one.
    Enter(String),
    Push(String),
    Pop,
    Assign(String),
}

/// Programs that run another: their options that take a value, and their operands before it.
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

const SHELLS: &str = "sh bash zsh dash ksh ash fish";
const INTERPRETERS: &str = "python python3 node ruby php deno bun";
const READERS: &str = "cat tac head tail less more bat nl od xxd hexdump strings base64 cut sort uniq diff cmp tar zip gzip";
/// Their first operand is a pattern or a program, and the others are files.
const FILTERS: &str = "grep egrep fgrep rg awk jq yq sed perl";

pub fn of(program: &str, args: &[String]) -> Vec<Effect> {
    let is = |names: &str| names.split(' ').any(|name| name == program);
    let args = &without_values(args, "--exclude --exclude-dir --include");
    let operands = operands(args);
    let each = |operation, paths: &[&String]| {
        paths.iter().map(|path| Effect::Touch(operation, (*path).clone())).collect()
    };
    let (first, others) = operands.split_at(operands.len().min(1));
    match program {
        "cd" => vec![Effect::Enter(
            args.iter()
                .find(|arg| *arg == "-" || !arg.starts_with('-'))
                .map_or("~".into(), String::clone),
        )],
        "pushd" => first.iter().map(|path| Effect::Push((*path).clone())).collect(),
        "popd" => vec![Effect::Pop],
        "export" | "declare" | "local" | "readonly" => {
            operands.iter().map(|text| Effect::Assign((*text).clone())).collect()
        }
        "eval" => vec![Effect::Script(args.join(" "))],
        "watch" => vec![Effect::Script(after_options(args, "-n --interval").join(" "))],
        "trap" => first.iter().map(|text| Effect::Script((*text).clone())).collect(),
        "su" => value_of(args, "-c --command").map(Effect::Script).into_iter().collect(),
        "source" | "." => [Read, Execute]
            .into_iter()
            .flat_map(|operation| -> Vec<_> { each(operation, first) })
            .collect(),
        "rm" | "rmdir" | "unlink" | "shred" => each(Delete, &operands),
        "tee" | "touch" | "mkdir" => each(Write, &operands),
        "truncate" => each(Write, &self::operands(after_options(args, "-s -r"))),
        "chmod" | "chown" | "chgrp" => each(
            Write,
            if args.iter().any(|arg| ["-x", "-w", "-r"].contains(&arg.as_str())) {
                &operands
            } else {
                others
            },
        ),
        "cp" | "install" | "ln" | "rsync" | "scp" => transfer(Read, args),
        "mv" => transfer(Delete, args),
        "dd" => args
            .iter()
            .flat_map(|arg| {
                [("if=", Read), ("of=", Write)].map(|(key, operation)| {
                    Some(Effect::Touch(operation, arg.strip_prefix(key)?.into()))
                })
            })
            .flatten()
            .collect(),
        "curl" => value_of(args, "-o --output")
            .map(|path| Effect::Touch(Write, path))
            .into_iter()
            .collect(),
        "wget" => value_of(args, "-O --output-document")
            .map(|path| Effect::Touch(Write, path))
            .into_iter()
            .collect(),
        "find" => find(args),
        "git" => git(args),
        _ if is(FILTERS) => filter(program, args),
        _ if is(SHELLS) => shell(args),
        _ if is(INTERPRETERS) => each(
            Execute,
            &first[..first.len()
                * usize::from(!args.iter().any(|arg| ["-c", "-e", "-m"].contains(&arg.as_str())))],
        ),
        _ if is(READERS) => each(Read, &operands),
        _ => wrapped(program, args),
    }
}

/// The arguments that are not options.
pub fn operands(args: &[String]) -> Vec<&String> {
    let end = args.iter().position(|arg| arg == "--").unwrap_or(args.len());
    args[..end]
        .iter()
        .filter(|arg| !arg.starts_with('-'))
        .chain(args.iter().skip(end + 1))
        .collect()
}

/// Whether a cluster of one-letter options, such as `-rf`, has this one.
pub fn has_letter(arg: &str, letter: char) -> bool {
    arg.strip_prefix('-').is_some_and(|letters| {
        letters.chars().take_while(char::is_ascii_alphabetic).any(|c| c == letter)
    })
}

fn git(args: &[String]) -> Vec<Effect> {
    let rest = after_options(args, "-C -c --git-dir --work-tree");
    let Some((verb, rest)) = rest.split_first() else { return Vec::new() };
    let has = |flag: &str| rest.iter().any(|arg| arg == flag);
    let each = |operation, args| {
        Vec::from_iter(
            operands(args).into_iter().map(|path| Effect::Touch(operation, path.clone())),
        )
    };
    let effects = match verb.as_str() {
        "rm" | "mv" if !has("--cached") => of(verb, rest),
        "add" => each(Read, rest),
        "restore" if !has("--staged") => each(Write, rest),
        "checkout" => {
            each(Write, &rest[rest.iter().position(|arg| arg == "--").unwrap_or(rest.len())..])
        }
        _ => Vec::new(),
    };
    let folder = value_of(&args[..args.len() - rest.len()], "-C").unwrap_or(".".into());
    [Effect::Push(folder)].into_iter().chain(effects).chain([Effect::Pop]).collect()
}

/// `grep`, `sed` and their kin, whose pattern or program is an option's value or the first operand.
fn filter(program: &str, args: &[String]) -> Vec<Effect> {
    // The rest of a cluster after these is a value: `perl -Mstrict` has no `-i`.
    let options =
        |arg: &'_ String| arg.split(['M', 'I', 'm']).next().unwrap_or_default().to_owned();
    let in_place = ["sed", "perl", "yq"].contains(&program)
        && args.iter().any(|arg| has_letter(&options(arg), 'i') || arg.starts_with("--in-place"));
    let names = "-e --regexp --expression";
    let skipped =
        usize::from(program == "jq" || program == "yq" || value_of(args, names).is_none());
    let valued = if skipped == 0 { names } else { "-A -B -C -m -g --glob" };
    let args = without_values(args, valued);
    let files = operands(&args).into_iter().filter(|arg| !arg.is_empty()).skip(skipped);
    files.map(|path| Effect::Touch(if in_place { Write } else { Read }, path.clone())).collect()
}

fn wrapped(program: &str, args: &[String]) -> Vec<Effect> {
    let Some((_, valued, skipped)) = WRAPPERS.iter().find(|(name, ..)| *name == program) else {
        return Vec::new();
    };
    let rest = after_options(args, valued);
    let options = &args[..args.len() - rest.len()];
    let mut words: Vec<_> = rest
        .iter()
        .skip(*skipped)
        .skip_while(|word| word.contains('=') && !word.contains(' '))
        .cloned()
        .collect();
    match program {
        "command"
            if options.iter().any(|option| has_letter(option, 'v') || has_letter(option, 'V')) =>
        {
            return Vec::new();
        }
        "env" if options.iter().any(|option| has_letter(option, 'S')) => {
            return vec![Effect::Script(words.join(" "))];
        }
        "flock" if words.first().is_some_and(|word| word == "-c") => {
            return vec![Effect::Script(words[1..].join(" "))];
        }
        "xargs" if !words.is_empty() => words.push(UNKNOWN.into()),
        _ => {}
    }
    vec![Effect::Run(words)]
}

fn shell(args: &[String]) -> Vec<Effect> {
    let rest = after_options(args, "-o -O --rcfile");
    let has =
        |letter| args[..args.len() - rest.len()].iter().any(|option| has_letter(option, letter));
    match rest.first() {
        Some(text) if has('c') => vec![Effect::Script(text.clone())],
        // A process substitution, or a device, is a pipe under another name.
        Some(file) if !has('s') && !file.starts_with("/dev/") && *file != UNKNOWN.to_string() => {
            vec![Effect::Touch(Execute, file.clone())]
        }
        None if args.iter().any(|arg| arg == "--version") => Vec::new(),
        _ => vec![Effect::ScriptFromInput],
    }
}

/// `cp` and its kin. The destination may be a folder, so the names in it count too.
fn transfer(on_source: Operation, args: &[String]) -> Vec<Effect> {
    let mut sources = operands(args);
    let Some(target) = value_of(args, "-t --target-directory").or_else(|| sources.pop().cloned())
    else {
        return Vec::new();
    };
    sources.retain(|source| **source != target);
    let names = sources.iter().filter_map(|source| source.trim_end_matches('/').rsplit('/').next());
    // What `a/.` holds has names that the command does not give, so only the target is judged.
    let named = names.filter(|name| !matches!(*name, "" | "." | ".."));
    let inside = named.map(|name| Effect::Fill(format!("{target}/{name}")));
    let written = inside.chain([Effect::Touch(Write, target.clone())]);
    sources
        .iter()
        .map(|source| Effect::Touch(on_source, (*source).clone()))
        .chain(written)
        .collect()
}

fn find(args: &[String]) -> Vec<Effect> {
    // With nothing to narrow it, all that is below the starting point is found.
    let is_narrowed = args.iter().any(|arg| {
        ["-path", "-regex", "-empty", "-mtime", "-newer", "-size"].contains(&arg.as_str())
    });
    let name = value_of(args, "-name -iname").unwrap_or(if is_narrowed {
        UNKNOWN.into()
    } else {
        ".".into()
    });
    let found: Vec<_> = args
        .iter()
        .take_while(|arg| !arg.starts_with(['-', '(', '!']))
        .map(|start| format!("{start}/{name}"))
        .collect();
    let mut effects = Vec::new();
    for (at, arg) in args.iter().enumerate().take(1000) {
        if arg == "-delete" {
            effects.extend(found.iter().map(|path| Effect::Touch(Delete, path.clone())));
        } else if ["-exec", "-execdir", "-ok", "-okdir"].contains(&arg.as_str()) {
            let words =
                args[at + 1..].iter().take_while(|word| !["+", ";"].contains(&word.as_str()));
            effects.push(Effect::Run(
                words
                    .flat_map(|word| if word == "{}" { found.clone() } else { vec![word.clone()] })
                    .collect(),
            ));
            if effects.len() > 8 {
                break;
            }
        }
    }
    effects
}

/// The arguments less the values of these options.
fn without_values(args: &[String], names: &str) -> Vec<String> {
    let is_value =
        |at: usize| at > 0 && names.split(' ').any(|name| is_option(&args[at - 1], name));
    args.iter().enumerate().filter(|(at, _)| !is_value(*at)).map(|(_, arg)| arg.clone()).collect()
}

/// Whether an argument is this option, or a cluster that ends in it.
fn is_option(arg: &str, name: &str) -> bool {
    arg == name
        || (name.len() == 2
            && arg.starts_with('-')
            && !arg.starts_with("--")
            && arg.ends_with(&name[1..]))
}

/// The arguments from the first operand on. `valued` lists the options that take the next one.
fn after_options<'a>(args: &'a [String], valued: &str) -> &'a [String] {
    let mut at = 0;
    while let Some(option) = args.get(at).filter(|arg| arg.starts_with('-')) {
        at += 1 + usize::from(valued.split(' ').any(|name| is_option(option, name)));
        if option == "--" {
            break;
        }
    }
    &args[at.min(args.len())..]
}

/// The value of an option, under any of its `names`: `-o FILE`, `-sLo FILE` or `--output=FILE`.
fn value_of(args: &[String], names: &str) -> Option<String> {
    args.iter().enumerate().find_map(|(at, arg)| {
        names.split(' ').find_map(|name| {
            if is_option(arg, name) {
                args.get(at + 1).cloned()
            } else {
                arg.strip_prefix(name)?.strip_prefix('=').map(str::to_owned)
            }
        })
    })
}
