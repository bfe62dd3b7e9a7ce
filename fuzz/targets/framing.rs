//! Any input gets at most one line of JSON a line, and never an internal error.
#![no_main]

include!(env!("SKILLBAKE_CATALOG"));

const OPENING: &[u8] = br#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"fuzz","version":"1"}}}"#;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let input = [OPENING, data, br#"{"jsonrpc":"2.0","id":"last","method":"ping"}"#].join(&b'\n');
    let output = String::from_utf8(skillbake_server::converse(&CATALOG, &input)).unwrap();
    assert!(output.lines().count() <= input.split(|byte| *byte == b'\n').count());
    for line in output.lines() {
        serde_json::from_str::<&serde_json::value::RawValue>(line).unwrap();
        assert!(!line.contains(r#""error":{"code":-32603"#), "{line}");
    }
    assert!(output.lines().last().unwrap().contains(r#""id":"last""#));
});
