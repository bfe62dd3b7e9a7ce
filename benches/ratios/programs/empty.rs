//! The least that a program can do and still be seen to have started.

fn main() {
    let _ = std::io::Write::write_all(&mut std::io::stdout(), b"\n");
}
