//! Follows a command line through its shell, and lists the programs that it runs and the files
//! that it touches. `bash` and `powershell` know the syntax, and tell this what they find.

use std::collections::HashMap;
use std::rc::Rc;

use skillbake_catalog::policy::Operation;
use skillbake_files::paths;

use super::effects::{self, Effect, PIPE, UNKNOWN};
use super::project::{MAX_PATH, Project};
use super::wrappers;

// Work is counted in units of about the time that a byte takes.
const WORD_COST: usize = 16;
const RUN_COST: usize = 64;
/// A path is held against every rule, and a hook asks the disk about each of its parts.
const TOUCH_COST: usize = 256;
const PATH_BYTE_COST: usize = 8;

const MAX_DEPTH: usize = 48;
/// Of those that the shell may be in, and of those that `pushd` keeps.
const MAX_FOLDERS: usize = 8;

pub const TOO_INVOLVED: &str = "it is too long or too involved";

#[derive(Default)]
pub struct Script {
    pub runs: Vec<Run>,
    pub touches: Vec<Touch>,
    /// Why some of it cannot be told.
    pub unclear: Option<&'static str>,
}

/// The working folders that the shell may be in. There are several after a `cd` that may not run.
pub type Folders = Rc<[Rc<str>]>;

pub struct Run {
    /// Without its folder, in lower case.
    pub program: String,
    pub args: Vec<String>,
    pub folders: Folders,
    /// Whether the command does not name it as a program, but comes to the same.
    pub is_implied: bool,
}

impl Run {
    pub fn new(program: String, args: &[String], cwd: &str) -> Self {
        Self { program, args: args.into(), folders: [cwd.into()].into(), is_implied: false }
    }
}

pub struct Touch {
    pub operation: Operation,
    pub path: String,
    pub cwd: Rc<str>,
    /// Whether it takes in all that is below the path.
    pub recursive: bool,
}

impl Touch {
    pub fn new(operation: Operation, path: String, cwd: &str) -> Self {
        Self { operation, path, cwd: cwd.into(), recursive: operation == Operation::Delete }
    }
}

/// How each shell's text is read, for a command that starts another shell.
#[derive(Clone, Copy)]
pub struct Grammars {
    pub bash: Grammar,
    pub powershell: Grammar,
}

pub type Grammar = fn(&mut Reader<'_>, &str);

pub struct Reader<'p> {
    grammars: Grammars,
    project: &'p Project,
    script: Script,
    pub folders: Folders,
    /// Where `cd -` leads.
    previous: Folders,
    /// Where `popd` leads.
    stack: Vec<Folders>,
    pub variables: HashMap<String, String>,
    depth: usize,
    work_left: usize,
}

impl Script {
    pub fn extend(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.touches.extend(other.touches);
    }
}

impl<'p> Reader<'p> {
    pub fn new(project: &'p Project, grammars: Grammars, budget: usize) -> Self {
        let folders: Folders = [project.cwd.as_str().into()].into();
        Self {
            grammars,
            project,
            script: Script::default(),
            previous: folders.clone(),
            folders,
            stack: Vec::new(),
            variables: HashMap::from([("HOME".into(), "~".into())]),
            depth: 0,
            work_left: budget,
        }
    }

    /// What was found, and whether the work ran out.
    pub fn finish(self) -> (Script, bool) {
        (self.script, self.work_left == 0)
    }

    /// `input` is the command's standard input, if that is known not to come down a pipe.
    pub fn run(&mut self, words: &[String], input: Option<&str>) {
        self.start(words, input, false);
    }

    pub fn apply(&mut self, effect: Effect, input: Option<&str>) {
        let Grammars { bash, powershell } = self.grammars;
        match effect {
            Effect::Touch(operation, path) => {
                self.touch(operation, &path, operation == Operation::Delete)
            }
            Effect::Fill(path) => self.touch(Operation::Write, &path, true),
            Effect::Run(words) => self.nested(|reader| reader.start(&words, input, false)),
            Effect::Imply(words) => self.nested(|reader| reader.start(&words, input, true)),
            Effect::Script(text) => self.in_child(|reader| bash(reader, &text)),
            Effect::Eval(text) => self.nested(|reader| bash(reader, &text)),
            Effect::ScriptFromInput => match input {
                Some(text) => self.in_child(|reader| bash(reader, text)),
                None => self.unclear("a shell reads its commands from a pipe"),
            },
            Effect::PowerShell(text) => self.in_child(|reader| powershell(reader, &text)),
            Effect::Enter(path) => self.enter(&path),
            Effect::Push(_) if self.stack.len() == MAX_FOLDERS => self.unclear(TOO_INVOLVED),
            Effect::Push(path) => {
                self.stack.push(self.folders.clone());
                self.enter(&path);
            }
            Effect::Pop => self.folders = self.stack.pop().unwrap_or(self.folders.clone()),
            Effect::In(folder, effects) => self.in_child(|reader| {
                reader.enter(&folder);
                for effect in effects {
                    reader.apply(effect, input);
                }
            }),
            Effect::Assign(text) => {
                if let Some((name, value)) = text.split_once('=') {
                    self.variables.insert(name.into(), value.into());
                }
            }
            Effect::Unclear(cause) => self.unclear(cause),
        }
    }

    /// Lists a program whose effects the caller sees to. Returns whether there was work left.
    pub fn list(&mut self, program: String, args: &[String], is_implied: bool) -> bool {
        let folders: usize = self.folders.iter().map(|folder| folder.len()).sum();
        let each_word = WORD_COST * self.folders.len() + folders / WORD_COST;
        if !self.spend(RUN_COST + args.iter().map(|arg| arg.len() + each_word).sum::<usize>()) {
            return false;
        }
        let folders = self.folders.clone();
        self.script.runs.push(Run { program, args: args.into(), folders, is_implied });
        true
    }

    pub fn last_run(&self) -> Option<&Run> {
        self.script.runs.last()
    }

    /// The first of the working folders.
    pub fn cwd(&self) -> String {
        self.folders[0].to_string()
    }

    pub fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if self.descend() {
            read(self);
            self.ascend();
        }
    }

    /// Returns whether there is room for one more level. If there is, `ascend` must follow.
    pub fn descend(&mut self) -> bool {
        if self.depth == MAX_DEPTH {
            self.unclear("it is nested too deeply");
            return false;
        }
        if !self.spend(WORD_COST) {
            return false;
        }
        self.depth += 1;
        true
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// What a child process does to its working folder stays with it.
    pub fn in_child(&mut self, read: impl FnOnce(&mut Self)) {
        let saved = (self.folders.clone(), self.previous.clone(), self.stack.clone());
        self.nested(read);
        (self.folders, self.previous, self.stack) = saved;
    }

    /// After what may not run, the shell may also be where it was before.
    pub fn perhaps(&mut self, read: impl FnOnce(&mut Self)) {
        let before = self.folders.clone();
        read(self);
        self.may_be_in(&before);
    }

    pub fn may_be_in(&mut self, others: &Folders) {
        if Rc::ptr_eq(&self.folders, others) {
            return;
        }
        let mut all = others.to_vec();
        all.extend(self.folders.iter().filter(|folder| !others.contains(folder)).cloned());
        if all.len() > MAX_FOLDERS {
            self.unclear("it may be in too many folders");
            all.truncate(MAX_FOLDERS);
        }
        self.folders = all.into();
    }

    /// Takes work from the budget, and returns whether it was there.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 {
            self.unclear(TOO_INVOLVED);
        }
        self.work_left > 0
    }

    pub fn spend_on_words(&mut self, count: usize, bytes: usize) -> bool {
        self.spend(count * WORD_COST + bytes)
    }

    pub fn unclear(&mut self, cause: &'static str) {
        self.script.unclear.get_or_insert(cause);
    }

    fn start(&mut self, words: &[String], input: Option<&str>, is_implied: bool) {
        let Some((written, args)) = words.split_first() else { return };
        let program = paths::program(written);
        if program.contains([UNKNOWN, '*', '?']) || (program.contains('[') && program != "[") {
            self.unclear("a program's name is known only when it runs");
        }
        if !self.list(program.clone(), args, is_implied) {
            return;
        }
        if written.contains(['/', '\\']) {
            self.touch(Operation::Execute, written, false);
        }
        for effect in effects::of(&program, args).into_iter().chain(wrappers::of(&program, args)) {
            self.apply(effect, input);
        }
    }

    pub fn enter(&mut self, path: &str) {
        if path.contains(UNKNOWN) {
            return;
        }
        let next = if path == "-" {
            self.previous.clone()
        } else {
            self.folders.iter().map(|cwd| self.project.enter(cwd, path).into()).collect()
        };
        if next.iter().any(|folder| folder.len() > MAX_PATH || !self.spend(folder.len())) {
            return self.unclear(TOO_INVOLVED);
        }
        self.previous = std::mem::replace(&mut self.folders, next);
    }

    fn touch(&mut self, operation: Operation, path: &str, recursive: bool) {
        if path == PIPE {
            return;
        }
        // Where the start is unknown, the end may still be a name that a rule protects anywhere.
        let path = if path.starts_with(UNKNOWN) { format!("./{path}") } else { path.into() };
        for cwd in self.folders.clone().iter() {
            if self.spend(TOUCH_COST + cwd.len() * 2 + path.len() * PATH_BYTE_COST) {
                self.script.touches.push(Touch {
                    operation,
                    path: path.clone(),
                    cwd: cwd.clone(),
                    recursive,
                });
            }
        }
    }
}
