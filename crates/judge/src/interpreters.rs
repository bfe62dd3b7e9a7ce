//! Which script, or which text, an interpreter or a shell runs.

use skillbake_catalog::policy::Operation::Execute;

use super::args::{Args, is_one_of};
use super::effects::{self, Effect, UNKNOWN};

const SHELLS: &str = "sh bash rbash zsh dash ksh mksh ash yash csh tcsh";

/// Each field is a list that spaces divide.
struct Interpreter {
    /// Without a version, so that `python` stands for `python3.12`.
    programs: &'static str,
    /// The options that take a value. One that ends in `?` takes it only when it is attached.
    valued: &'static str,
    /// The options after which no operand is run as a script.
    scriptless: &'static str,
    /// The options whose value is a file that is run.
    loading: &'static str,
    /// The words that may stand before the script.
    verbs: &'static str,
}

const PLAIN: Interpreter =
    Interpreter { programs: "", valued: "", scriptless: "", loading: "", verbs: "" };

const PYTHON: Interpreter = Interpreter {
    programs: "python pythonw py pypy ipython",
    valued: "-c -m -W -X -Q --check-hash-based-pycs",
    scriptless: "-c -m",
    ..PLAIN
};

const INTERPRETERS: [Interpreter; 12] = [
    PYTHON,
    // Python's modules that run a script.
    Interpreter {
        programs: "pdb cprofile profile trace coverage",
        valued: "-c -o -s --source --rcfile --include --omit",
        scriptless: "-m",
        verbs: "run",
        ..PLAIN
    },
    Interpreter {
        programs: "node nodejs tsx",
        valued: "-r -C --require --import --loader --experimental-loader --conditions --env-file \
            --env-file-if-exists --watch-path --openssl-config --redirect-warnings --tsconfig",
        scriptless: "-e -p -c --eval --print --check",
        loading: "-r --require --import --loader --experimental-loader",
        verbs: "inspect watch",
    },
    Interpreter {
        programs: "ts-node",
        valued: "-r -P -O -C -I -D --require --project",
        scriptless: "-e --eval",
        loading: "-r --require",
        ..PLAIN
    },
    Interpreter {
        programs: "deno",
        valued: "-c -L --config --import-map --cert --location --log-level --preload",
        loading: "--preload",
        verbs: "run serve test bench",
        ..PLAIN
    },
    Interpreter {
        programs: "bun",
        valued: "-r -d -l --preload --require --import --define --loader --env-file --cwd \
            --tsconfig-override",
        scriptless: "-e -p --eval --print",
        loading: "-r --preload --require --import",
        verbs: "run test",
    },
    Interpreter {
        programs: "ruby jruby",
        valued: "-e -r -C -E -I -F? -K? -W? -i? -x? --encoding",
        scriptless: "-e -c",
        loading: "-r",
        ..PLAIN
    },
    Interpreter {
        programs: "perl",
        valued: "-e -E -I -C? -D? -F? -M? -V? -i? -m? -x?",
        scriptless: "-e -E",
        ..PLAIN
    },
    Interpreter {
        programs: "php",
        valued: "-c -d -f -r -t -z -B -E -F -R -S --php-ini --define --file",
        scriptless: "-r -f -F -R --run --file",
        loading: "-f -F --file",
        ..PLAIN
    },
    Interpreter { programs: "lua luajit", valued: "-e -l -j", ..PLAIN },
    Interpreter { programs: "rscript", scriptless: "-e", ..PLAIN },
    Interpreter {
        programs: "julia",
        valued: "-e -E -C -J -L -p -t --load",
        scriptless: "-e -E --eval --print",
        loading: "-L --load",
        ..PLAIN
    },
];

/// What a program runs, if it is an interpreter or a shell.
pub fn of(program: &str, words: &[String]) -> Option<Vec<Effect>> {
    let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match program {
        "pwsh" | "powershell" => Some(powershell(words)),
        "cmd" => Some(cmd(words)),
        "fish" => Some(fish(words)),
        _ if is_one_of(program, SHELLS) => Some(shell(words)),
        _ => {
            let known = INTERPRETERS.iter().find(|known| is_one_of(program, known.programs));
            known.map(|interpreter| interpreter.effects(words))
        }
    }
}

impl Interpreter {
    fn effects(&self, mut words: &[String]) -> Vec<Effect> {
        let mut effects = Vec::new();
        loop {
            let (options, rest) = Args::leading_until(words, self.valued, self.scriptless);
            effects.extend(effects::each(Execute, &options.values(self.loading)));
            if self.programs == PYTHON.programs
                && let Some(module) = options.value("-m")
                && !module.contains([UNKNOWN, '*', '?', '['])
            {
                effects.push(Effect::Imply([&[module.to_owned()], rest].concat()));
            }
            let Some((operand, after)) = rest.split_first() else { return effects };
            if options.has(self.scriptless) {
                return effects;
            }
            if !is_one_of(operand, self.verbs) {
                effects.extend(effects::each(Execute, &[operand]));
                // It may be the value of an option that is not known here.
                let option = words[..words.len() - rest.len()].last();
                let may_be_value =
                    option.is_some_and(|word| word.starts_with("--") && !word.contains('='));
                if !may_be_value || has_extension(operand) {
                    return effects;
                }
            }
            words = after;
        }
    }
}

fn has_extension(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic))
}

/// `sh` and its kin. Their options may start with `+`, and each `o` in a cluster takes a word.
pub fn shell(words: &[String]) -> Vec<Effect> {
    let (mut words, mut letters, mut effects) = (words.iter(), String::new(), Vec::new());
    let operand = loop {
        let Some(word) = words.next() else { break None };
        match word.as_str() {
            "-" | "--" => break words.next(),
            "--version" => return effects,
            "--rcfile" | "--init-file" => {
                effects.extend(words.next().map(|file| Effect::Touch(Execute, file.clone())))
            }
            "--emulate" => _ = words.next(),
            long if long.starts_with("--") => {}
            cluster if cluster.starts_with(['-', '+']) => {
                letters += cluster;
                for _ in cluster.matches(['o', 'O']) {
                    words.next();
                }
            }
            _ => break Some(word),
        }
    };
    effects.push(match operand {
        Some(text) if letters.contains('c') => Effect::Script(text.clone()),
        _ if letters.contains('s') => Effect::ScriptFromInput,
        _ => script_file(operand),
    });
    effects
}

fn fish(words: &[String]) -> Vec<Effect> {
    let texts = "-c -C --command --init-command";
    let (options, rest) =
        Args::leading(words, &format!("{texts} -d -f -o -p --debug --features --profile"));
    let mut effects =
        Vec::from_iter(options.values(texts).into_iter().map(|text| Effect::Script(text.into())));
    if !options.has("-c --command --version") {
        effects.push(script_file(rest.first()));
    }
    effects
}

fn script_file(operand: Option<&String>) -> Effect {
    match operand {
        Some(name) if !name.starts_with("/dev/") && name != "-" && !name.chars().eq([UNKNOWN]) => {
            Effect::Touch(Execute, name.clone())
        }
        _ => Effect::ScriptFromInput,
    }
}

/// The file commands of cmd.exe have the names of PowerShell's aliases.
fn cmd(words: &[String]) -> Vec<Effect> {
    let mut switches = words.iter().take_while(|word| word.starts_with('/'));
    let runs =
        |switch: &String| ["/c", "/k"].iter().any(|end| switch.to_lowercase().ends_with(end));
    Vec::from_iter(switches.position(runs).map(|at| Effect::PowerShell(words[at + 1..].join(" "))))
}

fn powershell(words: &[String]) -> Vec<Effect> {
    /// Each may be cut short.
    const VALUED: &str = "executionpolicy workingdirectory windowstyle inputformat outputformat \
        configurationname configurationfile custompipename settingsfile psconsolefile version";
    let mut rest = words;
    while let Some((word, after)) = rest.split_first()
        && word.starts_with('-')
    {
        let name = &word.trim_start_matches('-').to_lowercase();
        // `-i` and `-s` are switches.
        let starts = |full: &str| full.starts_with(name) && !is_one_of(name, "i in s");
        rest = after;
        if starts("command") || is_one_of(name, "commandwithargs cwa") {
            break;
        } else if starts("file") {
            return effects::each(Execute, &Vec::from_iter(rest.first().map(String::as_str)));
        } else if starts("encodedcommand") || name == "ec" {
            return vec![Effect::Unclear("its commands are encoded")];
        } else if VALUED.split(' ').any(starts) || is_one_of(name, "ep wd if of") {
            rest = rest.get(1..).unwrap_or_default();
        }
    }
    let script = rest.first().filter(|word| word.to_lowercase().ends_with(".ps1"));
    let mut effects = Vec::from_iter(script.map(|path| Effect::Touch(Execute, path.clone())));
    effects.push(Effect::PowerShell(rest.join(" ")));
    effects
}
