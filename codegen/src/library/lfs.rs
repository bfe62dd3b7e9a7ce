//! The small file that a repository holds in the place of one that Git LFS keeps.

/// The values of `version` that git-lfs reads.
const VERSIONS: [&str; 3] = [
    "https://git-lfs.github.com/spec/v1",
    "https://hawser.github.com/spec/v1",
    "http://git-media.io/v/2",
];
/// Every pointer is shorter.
const SIZE_LIMIT: usize = 1024;

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `add` fetches the file"))]
pub struct Pointer {
    /// The real file's SHA-256, in hexadecimal.
    pub digest: String,
    pub size: u64,
}

impl Pointer {
    /// A pointer is lines of a key and a value: `version`, and then at least `oid` and `size`.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        if bytes.len() >= SIZE_LIMIT {
            return None;
        }
        let is_key =
            |key: &str| key.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-'));
        let lines =
            str::from_utf8(bytes).ok()?.lines().map(str::trim).filter(|line| !line.is_empty());
        let pairs: Option<Vec<_>> =
            lines.map(|line| line.split_once(' ').filter(|(key, _)| is_key(key))).collect();
        let Some([("version", version), rest @ ..]) = pairs.as_deref() else { return None };
        let value =
            |wanted: &str| rest.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
        let digest = value("oid")?.strip_prefix("sha256:")?;
        let is_digest = digest.len() == 64 && digest.bytes().all(|b| b.is_ascii_hexdigit());
        if !VERSIONS.contains(version) || !is_digest {
            return None;
        }
        Some(Self { digest: digest.into(), size: value("size")?.parse().ok()? })
    }
}
