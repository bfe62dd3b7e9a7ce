//! Any event gets silence, or one line of JSON that names at most three skills.
#![no_main]

include!(env!("SKILLBAKE_CATALOG"));

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let as_prompt = serde_json::json!({"prompt": String::from_utf8_lossy(data)}).to_string();
    for event in [data, as_prompt.as_bytes()] {
        let Some(output) = skillbake_server::answer_prompt(&CATALOG, event) else { continue };
        let reply: serde_json::Value = serde_json::from_str(&output).unwrap();
        let said = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        assert!((2..=4).contains(&said.lines().count()) && !said.contains('<'), "{said}");
    }
});
