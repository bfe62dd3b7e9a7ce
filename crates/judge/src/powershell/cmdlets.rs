//! What PowerShell's file and process commands do. Each is judged under its own name, and as the
//! POSIX command that does the same, so that one rule covers both.

use skillbake_catalog::policy::Operation::{Delete, Read, Write};
use skillbake_files::paths;

use crate::args::is_one_of;
use crate::effects;
use crate::effects::{Effect, UNKNOWN};
use crate::reader::Reader;

/// Each cmdlet's name, its aliases, and the POSIX program that does the same to its paths.
const CMDLETS: [(&str, &str, &str); 32] = [
    ("remove-item", "ri rm rmdir rd del erase", "rm"),
    ("get-content", "gc cat type", "cat"),
    ("import-csv", "ipcsv", "cat"),
    ("format-hex", "fhx", "cat"),
    ("select-string", "sls findstr", "cat"),
    ("set-content", "sc", "tee"),
    ("add-content", "ac", "tee"),
    ("clear-content", "clc", "tee"),
    ("out-file", "", "tee"),
    ("tee-object", "tee", "tee"),
    ("export-csv", "epcsv", "tee"),
    ("new-item", "ni md mkdir", "touch"),
    ("copy-item", "cpi cp copy", "cp"),
    ("compress-archive", "", "cp"),
    ("expand-archive", "", "cp"),
    ("move-item", "mi mv move", "mv"),
    ("rename-item", "rni ren", "mv"),
    ("set-location", "sl cd chdir", "cd"),
    ("push-location", "pushd", "pushd"),
    ("pop-location", "popd", "popd"),
    ("stop-process", "spps kill", "kill"),
    ("invoke-webrequest", "iwr", "curl"),
    ("invoke-restmethod", "irm", "curl"),
    ("start-process", "saps start", ""),
    ("invoke-expression", "iex", ""),
    ("get-childitem", "gci ls dir", ""),
    ("get-item", "gi", ""),
    ("resolve-path", "rvpa", ""),
    ("join-path", "", ""),
    ("get-location", "gl pwd", ""),
    ("where-object", "? where", ""),
    ("foreach-object", "%", ""),
];

/// The parameters of those that take a value. Of two that start alike, the likelier is first.
const VALUED: &str = "path literalpath lp filepath destination destinationpath newname name value \
    itemtype type filter include exclude pattern encoding totalcount head tail context outfile \
    infile uri method headers body argumentlist args verb workingdirectory command childpath \
    inputobject erroraction ea id";

pub struct Word {
    /// Several, where commas make it a list.
    pub values: Vec<String>,
    /// Whether it starts as plain text, and so may name a command or a parameter.
    pub is_bare: bool,
}

/// A cmdlet's arguments.
#[derive(Default)]
struct Bound<'w> {
    named: Vec<(&'static str, &'w [String])>,
    /// In lower case, without the dash.
    switches: Vec<String>,
    positional: Vec<&'w [String]>,
}

/// Runs a command, and returns the paths that it gives to the next in a pipeline.
pub fn run(reader: &mut Reader<'_>, words: &[Word], input: &[String]) -> Vec<String> {
    let flat: Vec<_> = words.iter().flat_map(|word| &word.values).cloned().collect();
    let name = flat.first().map(|name| name.to_lowercase()).unwrap_or_default();
    let known = CMDLETS
        .iter()
        .find(|(own, aliases, _)| *own == name || (!name.is_empty() && is_one_of(&name, aliases)));
    let Some(&(cmdlet, _, program)) = known else {
        reader.run(&as_program(flat), None);
        return vec![UNKNOWN.into()];
    };
    // `allow_commands` knows it by the name that was written.
    reader.list(name, &flat[1..], is_one_of(program, "cd pushd popd"));
    let mut bound = Bound::of(&words[1..]);
    if bound.has("whatif") || !reader.list(cmdlet.into(), &flat[1..], true) {
        return vec![UNKNOWN.into()];
    }
    if cmdlet == "select-string" {
        bound.take("pattern");
    }
    let mut paths = bound.take("path literalpath lp filepath command uri").to_vec();
    if paths.is_empty() && is_one_of(program, "rm cat cp mv") {
        paths = input.to_vec();
    }
    if let Some(effect) = effect(cmdlet, program, &mut bound, &paths) {
        reader.apply(effect, None);
    }
    let inside = |names: &[String]| {
        let folder = paths.first().map_or(".", String::as_str);
        names.iter().map(|name| format!("{folder:.512}/{name}")).collect()
    };
    match cmdlet {
        "get-item" | "resolve-path" => paths,
        "get-location" => vec![reader.cwd()],
        "join-path" => inside(bound.take("childpath")),
        "get-childitem" => match bound.take("filter include") {
            [] => inside(&["*".into()]),
            names => inside(names),
        },
        _ => vec![UNKNOWN.into()],
    }
}

/// Sees to what a method of .NET does to a file, as in `[IO.File]::Delete("a")`.
pub fn call_method(reader: &mut Reader<'_>, callee: &str, arguments: &[String]) {
    let callee = callee.to_lowercase();
    let (Some((class, method)), Some(path)) = (callee.split_once("]::"), arguments.first()) else {
        return;
    };
    if !class.ends_with("io.file") && !class.ends_with("io.directory") {
        return;
    }
    let starts = |verbs: &str| verbs.split(' ').any(|verb| method.starts_with(verb));
    let effects = match method {
        "delete" => effects::each(Delete, &[path]),
        "move" => effects::of("mv", &arguments[..arguments.len().min(2)]),
        "copy" => effects::of("cp", &arguments[..arguments.len().min(2)]),
        _ if starts("write append create openwrite") => effects::each(Write, &[path]),
        _ if starts("read open") => effects::each(Read, &[path]),
        _ => Vec::new(),
    };
    for effect in effects {
        reader.apply(effect, None);
    }
}

fn effect(cmdlet: &str, program: &str, bound: &mut Bound<'_>, paths: &[String]) -> Option<Effect> {
    let mut words = vec![program.to_owned()];
    let first = paths.first().map_or("", String::as_str);
    match cmdlet {
        "invoke-expression" if paths.is_empty() || first.starts_with(UNKNOWN) => {
            return Some(Effect::Unclear("it runs text that is known only when it runs"));
        }
        "invoke-expression" => return Some(Effect::PowerShell(paths.join(" "))),
        "start-process" => {
            let is_elevated =
                bound.named("verb").iter().any(|verb| verb.eq_ignore_ascii_case("runas"));
            let mut command = if is_elevated { vec!["sudo".into()] } else { Vec::new() };
            command.push(first.into());
            let arguments = bound.take("argumentlist args").iter();
            command.extend(arguments.flat_map(|text| text.split_whitespace()).map(str::to_owned));
            return Some(Effect::Run(as_program(command)));
        }
        _ if program.is_empty() => return None,
        "invoke-webrequest" | "invoke-restmethod" => {
            for (parameter, option) in [("outfile", "-o"), ("infile", "-T")] {
                words.extend(
                    bound.named(parameter).iter().flat_map(|path| [option.into(), path.clone()]),
                );
            }
        }
        "remove-item" => {
            // Outside Windows, `rm` is the real program. `/s` is how cmd.exe says it.
            for (switch, others, flag) in
                [("recurse", "rf fr /s", "-r"), ("force", "rf fr /q", "-f")]
            {
                if bound.has(switch) || bound.switches.iter().any(|given| is_one_of(given, others))
                {
                    words.push(flag.into());
                }
            }
        }
        _ => {}
    }
    words.push("--".into());
    let names = bound.named("name filter include");
    if names.is_empty() || program == "kill" {
        words.extend(paths.iter().chain(names).cloned());
    } else {
        let folder = if first.is_empty() { "." } else { first.trim_end_matches('*') };
        words.extend(names.iter().map(|name| format!("{folder:.512}/{name}")));
    }
    if cmdlet == "rename-item" {
        words.extend(bound.take("newname").iter().map(|name| format!("{first:.512}/../{name}")));
    } else if is_one_of(program, "cp mv") {
        words
            .push(bound.take("destination destinationpath").first().cloned().unwrap_or(".".into()));
    } else if is_one_of(program, "rm cat") {
        words.extend(bound.positional.concat());
    }
    Some(Effect::Imply(words))
}

/// On Windows, `npm` is `npm.cmd` or `npm.ps1`.
fn as_program(mut words: Vec<String>) -> Vec<String> {
    if let Some(first) = words.first_mut()
        && !first.contains(['/', '\\'])
        && let Some((name, "cmd" | "ps1" | "bat")) = paths::program(first).rsplit_once('.')
    {
        *first = name.into();
    }
    words
}

impl<'w> Bound<'w> {
    fn of(words: &'w [Word]) -> Self {
        let mut bound = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.values.first().map(|text| text.to_lowercase()).unwrap_or_default();
            if word.is_bare && is_one_of(&text, "/s /q /f /y") {
                bound.switches.push(text);
                continue;
            }
            let (true, Some(name)) = (word.is_bare, text.strip_prefix('-')) else {
                bound.positional.push(&word.values);
                continue;
            };
            // A parameter may be cut short. `-r` and `-f` are switches.
            let valued = VALUED
                .split_whitespace()
                .find(|full| *full == name || (name.len() > 2 && full.starts_with(name)));
            match valued {
                Some(full) => {
                    bound.named.extend(words.next().map(|value| (full, &value.values[..])))
                }
                None if name.ends_with(":false") => {}
                None => bound.switches.push(name.trim_end_matches(":true").into()),
            }
        }
        bound
    }

    fn has(&self, switch: &str) -> bool {
        self.switches.iter().any(|given| !given.is_empty() && switch.starts_with(given))
    }

    fn named(&self, names: &str) -> &'w [String] {
        let found = self.named.iter().find(|(name, _)| is_one_of(name, names));
        found.map_or(&[], |(_, values)| values)
    }

    /// The parameter of one of these names, or else the next that has none.
    fn take(&mut self, names: &str) -> &'w [String] {
        match self.named(names) {
            [] if !self.positional.is_empty() => self.positional.remove(0),
            values => values,
        }
    }
}
