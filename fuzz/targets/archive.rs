//! Any bytes can be opened as an archive or a packed file, within the reader's limits.
#![no_main]

include!(env!("SKILLBAKE_CATALOG"));

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for name in ["notes.zip", "notes.tar"] {
        skillbake_secrets::unread(name, data);
        for secret in CATALOG.scanner().scan_file(name, data).secrets {
            assert!(!secret.fingerprint.is_empty());
        }
    }
});
