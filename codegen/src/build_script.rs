//! The front end as a cargo build script runs it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use skillbake_exit::ExitStatus;

use crate::emit::{self, NoRustc, Toolchain, emit};
use crate::gate;
use crate::library::selection::{Selection, UnknownProfile};
use crate::report::text;

/// Compiles the library in `default_dir`, or in the path list `SKILLBAKE_SKILLS`, for
/// `include!(env!("SKILLBAKE_CATALOG"))`. A violation fails the build, with every diagnostic.
pub fn build_script(default_dir: impl AsRef<Path>) -> ExitCode {
    match run(default_dir.as_ref()) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("{error}");
            ExitStatus::Error.into()
        }
    }
}

/// Why a build script could not finish.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("error: SKILLBAKE_PROFILE: {0}")]
    Profile(#[from] UnknownProfile),
    #[error(transparent)]
    Check(#[from] crate::error::Error),
    #[error("error: OUT_DIR is not set; call this from build.rs")]
    NoOutDir,
    #[error("error: {0}")]
    Toolchain(#[from] NoRustc),
    #[error("error: {0}")]
    Emit(#[from] emit::Error),
}

#[expect(clippy::print_stdout, reason = "cargo reads its directives there")]
fn run(default_dir: &Path) -> Result<ExitCode, Error> {
    let setting = |name: &str| {
        println!("cargo::rerun-if-env-changed={name}");
        env::var_os(name).filter(|value| !value.is_empty())
    };
    let dirs = match setting("SKILLBAKE_SKILLS") {
        Some(list) => env::split_paths(&list).filter(|dir| dir != Path::new("")).collect(),
        None => vec![default_dir.to_owned()],
    };
    let profile =
        setting("SKILLBAKE_PROFILE").map(|name| name.to_string_lossy().parse()).transpose()?;
    let outcome =
        gate::check(&Selection { dirs, profile, uses_no_cache: true, ..Selection::default() })?;
    for path in outcome.inputs() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    eprint!("{}", text::render(&outcome.report, text::AddedForm::InFull, false));
    let remarks = outcome.report.diagnostics.len();
    let Some(library) = outcome.passed() else { return Ok(ExitCode::FAILURE) };
    if remarks > 0 {
        let remarks = text::counted(remarks, "finding");
        println!("cargo::warning=the skills pass with {remarks}; `skillbake check` shows them");
    }
    let out = env::var_os("OUT_DIR").ok_or(Error::NoOutDir)?;
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let toolchain = Toolchain::detect(&rustc, env::var("TARGET").ok())?;
    let catalog = emit(&library, &toolchain, &PathBuf::from(out))?;
    println!("cargo::rustc-env=SKILLBAKE_CATALOG={}", catalog.display());
    Ok(ExitCode::SUCCESS)
}
