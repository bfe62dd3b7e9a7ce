//! Builds the programs that are measured.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::library;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Bench {
    pub folder: PathBuf,
    release: PathBuf,
}

impl Bench {
    pub fn new() -> Self {
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let bench =
            Self { folder: scratch.join("bench"), release: scratch.with_file_name("release") };
        std::fs::create_dir_all(&bench.folder).unwrap();
        // As `packaging/build` compiles it.
        let command = ["rustc", "--release", "--package", "skillbake", "--bin", "skillbake"];
        run(cargo().args(command).args(["--", "-Ctarget-feature=+crt-static"]));
        bench
    }

    pub fn skillbake(&self) -> Command {
        let mut command = Command::new(self.release.join("skillbake"));
        command.env("SKILLBAKE_CACHE", self.folder.with_file_name("cache"));
        command
    }

    /// A generated library of this many skills.
    pub fn library(&self, skills: usize) -> PathBuf {
        let folder = self.folder.join(format!("library-{skills}"));
        if !folder.join("skillbake.toml").exists() {
            library::generate(&folder, skills);
        }
        folder
    }

    pub fn server(&self, library: &Path, flags: &[&str]) -> PathBuf {
        let server = self.folder.join(format!(
            "{}{}.server",
            library.file_name().unwrap().display(),
            flags.concat()
        ));
        run(self.skillbake().arg("build").arg(library).args(flags).arg("-o").arg(&server));
        server
    }

    /// The same library on rmcp's own loop.
    pub fn stock(&self, library: &Path) -> PathBuf {
        let build =
            ["rustc", "--release", "--example", "stock_loop", "--", "-Ctarget-feature=+crt-static"];
        run(cargo().args(build).env("SKILLBAKE_SKILLS", library));
        self.release.join("examples/stock_loop")
    }

    /// One of `programs/`, linked statically.
    pub fn program(&self, name: &str) -> PathBuf {
        let (source, built) =
            (format!("{ROOT}/benches/ratios/programs/{name}.rs"), self.folder.join(name));
        run(Command::new("rustc")
            .args([
                "--edition=2024",
                "-O",
                "-Cstrip=symbols",
                "-Ctarget-feature=+crt-static",
                &source,
                "-o",
            ])
            .arg(&built));
        built
    }
}

/// FastMCP's skills provider on a library, if it is installed.
pub fn fastmcp(library: &Path) -> Option<Command> {
    peer("python3", &["-c", "import fastmcp"], "FastMCP")?;
    let mut command = Command::new("python3");
    command
        .arg(format!("{ROOT}/benches/ratios/programs/fastmcp_server.py"))
        .arg(library)
        .env("FASTMCP_CHECK_FOR_UPDATES", "off");
    Some(command)
}

/// Says so if a peer is missing.
pub fn peer(program: &str, probe: &[&str], name: &str) -> Option<()> {
    let output = Command::new(program).args(probe).output();
    let is_there = output.is_ok_and(|output| output.status.success() || program != "python3");
    if !is_there {
        println!("({name} is not installed, and is left out)");
    }
    is_there.then_some(())
}

/// The folder of real libraries, if one is named.
pub fn corpus() -> Option<PathBuf> {
    let corpus = std::env::var_os("SKILLBAKE_CORPUS").map(PathBuf::from);
    if corpus.is_none() {
        println!("(SKILLBAKE_CORPUS is not set, so generated skills stand in for real ones)");
    }
    corpus
}

pub fn run(command: &mut Command) {
    let output = command.stdin(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(ROOT);
    cargo
}
