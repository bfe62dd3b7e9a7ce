//! Any frontmatter is read, repaired or refused, and what is read can be served.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    skillbake::fuzz::document(&format!("---\n{text}"));
    skillbake::fuzz::document(&format!("---\nname: tea\n{text}\n---\nSteep.\n"));
});
