//! Findings in any bytes are in order, apart, and between characters.
#![no_main]

include!(env!("SKILLBAKE_CATALOG"));

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let scanner = CATALOG.scanner();
    let findings = scanner.scan(data);
    assert!(findings.iter().all(|found| !found.range.is_empty() && found.range.end <= data.len()));
    assert!(findings.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
    if let Ok(text) = str::from_utf8(data) {
        assert!(findings.iter().all(|found| text.get(found.range.clone()).is_some()));
        let (key, value) = text.split_once('=').unwrap_or(("password", text));
        skillbake_secrets::redact(value, &scanner.scan_field(key, value));
    }
});
