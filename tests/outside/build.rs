//! Compiles this program's own library.

fn main() -> std::process::ExitCode {
    skillbake::build_script("library")
}
