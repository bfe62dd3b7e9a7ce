//! Compiles the starter library for the targets that need one.

fn main() -> std::process::ExitCode {
    skillbake::build_script("../skills")
}
