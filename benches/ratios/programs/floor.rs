//! The cost of the pipe: for each line that it reads, one line of a given length, and no parsing.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;

fn main() -> std::io::Result<()> {
    let length: usize = std::env::args().nth(1).and_then(|n| n.parse().ok()).expect("a length");
    let mut reply = vec![b'x'; length];
    reply[length - 1] = b'\n';
    let mut input = File::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    let mut output = File::from(std::io::stdout().as_fd().try_clone_to_owned()?);
    let mut request = [0; 16 << 10];
    while input.read(&mut request)? > 0 {
        output.write_all(&reply)?;
    }
    Ok(())
}
