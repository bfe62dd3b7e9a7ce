//! Generates a library of any size from the starter library's words, the same every time.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::bench::ROOT;

/// The skill whose reply is measured. Its body has 8 KB, and the others' 4.
pub const MEASURED: &str = "measured";

pub fn generate(folder: &Path, skills: usize) {
    let text: String = files(&Path::new(ROOT).join("skills"))
        .iter()
        .map(|file| fs::read_to_string(file).unwrap())
        .collect();
    let words: Vec<_> = text
        .split_whitespace()
        .filter(|word| word.bytes().all(|b| b.is_ascii_lowercase()))
        .collect();
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut word = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        words[(state >> 33) as usize % words.len()]
    };
    for number in 0..skills {
        let name =
            if number == 0 { MEASURED.into() } else { format!("{}-{}-{number}", word(), word()) };
        let mut line = |words: usize| (0..words).map(|_| word()).collect::<Vec<_>>().join(" ");
        let (description, mut body) = (line(30), format!("# {}\n", line(3)));
        while body.len() < if number == 0 { 8000 } else { 4000 } {
            body += &format!("\n## {}\n\n{}.\n- \"{}\"\n", line(2), line(50), line(8));
        }
        fs::create_dir_all(folder.join(&name)).unwrap();
        fs::write(
            folder.join(&name).join("SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\n{body}"),
        )
        .unwrap();
    }
    fs::write(folder.join("skillbake.toml"), "profile = \"standard\"\n").unwrap();
}

/// Every file below a folder, sorted.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

/// Copies a library. With a `suffix` on each name, several copies make one larger library.
pub fn copy(from: &Path, to: &Path, suffix: &str) {
    for file in files(from) {
        let target = to.join(file.strip_prefix(from).unwrap());
        let mut bytes = fs::read(&file).unwrap();
        if file.ends_with("SKILL.md") {
            bytes = String::from_utf8_lossy(&bytes)
                .replacen("\nname: ", &format!("\nname: {suffix}"), 1)
                .into();
        }
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(target, bytes).unwrap();
    }
}
