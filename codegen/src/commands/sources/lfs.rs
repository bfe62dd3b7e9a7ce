//! The small file that a repository holds in the place of one that Git LFS keeps.

const START: &str = "version https://git-lfs.github.com/spec/v1";
/// The specification's limit.
const MAX_SIZE: usize = 1024;

#[derive(Clone)]
pub struct Pointer {
    /// The real file's SHA-256, in hexadecimal.
    pub digest: String,
    pub size: u64,
}

impl Pointer {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        if bytes.len() > MAX_SIZE || !bytes.starts_with(START.as_bytes()) {
            return None;
        }
        let text = str::from_utf8(bytes).ok()?;
        let value = |key| text.lines().find_map(|line| line.strip_prefix(key));
        let is_digest = |it: &&str| it.len() == 64 && it.bytes().all(|it| it.is_ascii_hexdigit());
        let digest = value("oid sha256:").filter(is_digest)?.into();
        Some(Self { digest, size: value("size ")?.parse().ok()? })
    }
}
