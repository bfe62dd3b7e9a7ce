//! Runs a program of the toolchain for what it prints.

use std::ffi::OsString;
use std::process::Command;
use std::{env, io};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run `{name}` ({cause})")]
    Start { name: String, cause: io::Error },
    #[error("`{name}` failed: {said}")]
    Failed { name: String, said: String },
}

pub fn cargo() -> OsString {
    named_by("CARGO").unwrap_or("cargo".into())
}

pub fn rustc() -> OsString {
    named_by("RUSTC").unwrap_or("rustc".into())
}

pub fn output(command: &mut Command) -> Result<String, Error> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|cause| Error::Start { name: name.clone(), cause })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr).trim().into();
        return Err(Error::Failed { name, said });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

fn named_by(variable: &str) -> Option<OsString> {
    env::var_os(variable).filter(|path| !path.is_empty())
}
