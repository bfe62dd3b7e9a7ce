//! Whether a rule's command covers one that is run.

use std::cell::OnceCell;

use fast_glob::glob_match;
use skillbake_files::paths::normalise;

use super::args::{Args, Flag, Name, is_one_of};
use super::project::Project;
use super::reader::Run;

/// As an operand of a rule's command, this stands for the project's root.
const ROOT: &str = "$ROOT";

/// Spellings of one flag, in the programs, or `PROGRAM-VERB`, that are known to have them all.
const SYNONYMS: [(&str, &[&str]); 8] = [
    ("rm cp mv ln git", &["-f", "--force"]),
    ("rm cp", &["-r", "-R", "--recursive"]),
    ("chmod chown chgrp", &["-R", "--recursive"]),
    ("git", &["-d", "--delete"]),
    ("git-commit", &["-n", "--no-verify"]),
    ("git-clean git-push git-rm git-mv git-add cargo-publish rsync", &["-n", "--dry-run"]),
    ("git-restore", &["-S", "--staged"]),
    ("git-restore", &["-W", "--worktree"]),
];

/// The shell's own words that only steer it.
const INERT: &str = "cd pushd popd pwd true false : test [ set export exit";

/// A command that is run. It is taken apart once, when a rule first names its program.
pub struct Given<'r> {
    project: &'r Project,
    run: &'r Run,
    parts: OnceCell<Parts<'r>>,
}

struct Parts<'r> {
    args: Args<'r>,
    /// Every word that is no flag, an option's value included.
    operands: Vec<Operand<'r>>,
}

struct Operand<'r> {
    text: &'r str,
    /// The folder, if the text names all that is in one.
    path: &'r str,
    normalised: String,
}

impl<'r> Given<'r> {
    pub fn new(project: &'r Project, run: &'r Run) -> Self {
        Self { project, run, parts: OnceCell::new() }
    }

    /// The program is the same, each of the pattern's flags is given in any order and clustered
    /// or not, and its operands are among those given, in order.
    pub fn matches(&self, pattern: &[String]) -> bool {
        let Some((program, wanted)) = pattern.split_first() else { return false };
        if !glob_match(program, &self.run.program) {
            return false;
        }
        let parts = self.parts();
        if wanted.last().is_some_and(|word| word == "--") && parts.args.before_dashes.is_none() {
            return false;
        }
        let mut given = parts.operands.iter();
        let mut flags = wanted.iter().filter(|word| word.starts_with('-') && *word != "--");
        without_flags(wanted).all(|wanted| given.any(|given| self.is_operand(wanted, given)))
            && flags.all(|flag| self.has_flags(flag))
    }

    /// Whether a flag is given, and neither its value nor a later `--no-FLAG` turns it off.
    pub fn turns_on(&self, wanted: &str) -> bool {
        let spellings = self.spellings(wanted);
        let opposite = format!("--no-{}", wanted.trim_start_matches('-'));
        let is_off = |word: &str| ["false", "none", "no", "0"].contains(&word);
        // npm also reads `--dry-run false`.
        if self.run.args.windows(2).any(|pair| pair[0] == wanted && is_off(&pair[1])) {
            return false;
        }
        for flag in self.parts().args.flags.iter().rev() {
            if flag.name == Name::Word(&opposite) {
                return false;
            }
            if spellings.iter().any(|spelling| is_flag(spelling, flag)) {
                return !flag.value.is_some_and(is_off);
            }
        }
        false
    }

    fn parts(&self) -> &Parts<'r> {
        self.parts.get_or_init(|| Parts {
            args: Args::of(&self.run.program, &self.run.args),
            operands: without_flags(&self.run.args).map(Operand::new).collect(),
        })
    }

    fn has_flags(&self, flag: &str) -> bool {
        let is_cluster = !flag.starts_with("--")
            && (3..=5).contains(&flag.len())
            && flag[1..].bytes().all(|b| b.is_ascii_alphabetic());
        self.has_flag(flag)
            || (is_cluster && flag[1..].chars().all(|letter| self.has_flag(&format!("-{letter}"))))
    }

    fn has_flag(&self, wanted: &str) -> bool {
        let (args, spellings) = (&self.parts().args, self.spellings(wanted));
        // `git push origin +main` forces, and `git push origin :main` deletes.
        let has_refspec = |mark: char| {
            self.is_run("git-push")
                && args
                    .operands
                    .iter()
                    .any(|operand| operand.len() > 1 && operand.starts_with(mark))
        };
        args.flags.iter().any(|flag| spellings.iter().any(|spelling| is_flag(spelling, flag)))
            || (spellings.contains(&"--force") && has_refspec('+'))
            || (spellings.contains(&"--delete") && has_refspec(':'))
    }

    fn spellings<'f>(&self, flag: &'f str) -> Vec<&'f str> {
        let known = SYNONYMS.iter().find(|(programs, flags)| {
            flags.contains(&flag) && programs.split(' ').any(|name| self.is_run(name))
        });
        known.map_or(vec![flag], |(_, flags)| flags.to_vec())
    }

    /// `name` is `PROGRAM` or `PROGRAM-VERB`.
    fn is_run(&self, name: &str) -> bool {
        match name.split_once('-') {
            Some((program, verb)) => {
                program == self.run.program && self.parts().args.operands.first() == Some(&verb)
            }
            None => name == self.run.program,
        }
    }

    fn is_operand(&self, wanted: &str, given: &Operand<'_>) -> bool {
        if wanted == "*"
            || wanted == given.text.trim_start_matches('+')
            || glob_match(wanted, given.text)
        {
            return true;
        }
        if given.text.is_empty() {
            return false;
        }
        let mut targets = self.run.folders.iter().map(|cwd| self.project.enter(cwd, given.path));
        if wanted == ROOT {
            return targets.any(|target| self.project.is_root(&target));
        }
        let wanted = whole_folder(wanted);
        if wanted.starts_with(['/', '~']) {
            let wanted = self.project.enter(&self.project.cwd, wanted);
            // On Windows, `/` is the root of whichever drive is meant.
            let is_drive = |target: &str| wanted.ends_with('/') && target.ends_with(":/");
            return targets
                .any(|target| self.project.is_same(&target, &wanted) || is_drive(&target));
        }
        if given.path.starts_with('/') {
            return false;
        }
        if wanted.contains(['/', '.']) {
            normalise(wanted) == given.normalised
        } else {
            wanted == given.normalised
        }
    }
}

impl<'r> Operand<'r> {
    fn new(text: &'r str) -> Self {
        let path = whole_folder(text);
        Self { text, path, normalised: normalise(path) }
    }
}

/// Whether `allow_commands` has to name the program.
pub fn needs_allowance(run: &Run) -> bool {
    !run.is_implied && !is_one_of(&run.program, INERT)
}

/// `src/*` is as good as `src`.
fn whole_folder(path: &str) -> &str {
    match path.strip_suffix('*') {
        Some("") => ".",
        Some(folder) if folder.ends_with(['/', '\\']) => folder,
        _ => path,
    }
}

fn without_flags(words: &[String]) -> impl Iterator<Item = &str> {
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let before = words[..end].iter().filter(|word| !word.starts_with('-'));
    before.chain(words.iter().skip(end + 1)).map(String::as_str)
}

fn is_flag(wanted: &str, given: &Flag<'_>) -> bool {
    let (name, value) = match wanted.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (wanted, None),
    };
    let has_name = match (Name::of(name), given.name) {
        // PowerShell's parameters have one dash, and any letter case.
        (Name::Word(name), Name::Word(given)) => {
            glob_match(name, given) || (name.len() > 5 && name.eq_ignore_ascii_case(given))
        }
        (name, given) => name == given,
    };
    match (value, given.value) {
        (None, _) => has_name,
        (Some(value), Some(given)) => has_name && glob_match(value, given),
        (Some(_), None) => false,
    }
}
