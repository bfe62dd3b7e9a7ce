//! Any text around a Leeway header's marker is parsed into ranges that lie within it.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    skillbake::fuzz::document(&text.replacen('@', "LEEWAY HEADER - DO NOT REMOVE", 2));
});
