//! An ad hoc code signature: the hash of each page, with no key. macOS on arm64 runs nothing
//! without one. The layout is that of `osfmk/kern/cs_blobs.h` in Apple's kernel, and big-endian.

use skillbake_files::digest::Digest;

const EMBEDDED_SIGNATURE: u32 = 0xfade_0cc0;
const CODE_DIRECTORY: u32 = 0xfade_0c02;
/// The first version that names the executable segment.
const VERSION: u32 = 0x2_0400;
const AD_HOC: u32 = 0x2;
/// Lets `codesign` and `strip` replace the signature without being forced to.
const LINKER_SIGNED: u32 = 0x2_0000;
const SHA_256: u8 = 2;
const MAIN_BINARY: u64 = 1;

const PAGE_BITS: u8 = 12;
const PAGE: usize = 1 << PAGE_BITS;
const HASH_LEN: usize = 32;
/// The outer blob's header and its index of one entry, padded to eight bytes.
const INDEX_LEN: usize = 24;
const DIRECTORY_HEADER_LEN: usize = 88;
/// Padded, so that the hashes after it are aligned.
const IDENTIFIER: &[u8; 32] = b"skillbake-server\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// The length of the signature of this many bytes.
pub fn len(signed: usize) -> usize {
    INDEX_LEN + DIRECTORY_HEADER_LEN + IDENTIFIER.len() + signed.div_ceil(PAGE) * HASH_LEN
}

/// The signature of `signed`, which is under 4 GiB and has its `__TEXT` segment where given.
pub fn ad_hoc(signed: &[u8], text_offset: u64, text_len: u64) -> Vec<u8> {
    let total = len(signed.len());
    let (entries, directory_kind, padding) = (1, 0, 0);
    let index =
        [EMBEDDED_SIGNATURE, total as u32, entries, directory_kind, INDEX_LEN as u32, padding];
    let hashes_at = DIRECTORY_HEADER_LEN + IDENTIFIER.len();
    let (identifier_at, special_hashes) = (DIRECTORY_HEADER_LEN, 0);
    let directory = [
        CODE_DIRECTORY,
        (total - INDEX_LEN) as u32,
        VERSION,
        AD_HOC | LINKER_SIGNED,
        hashes_at as u32,
        identifier_at as u32,
        special_hashes,
        signed.len().div_ceil(PAGE) as u32,
        signed.len() as u32,
    ];
    let platform = 0;

    let mut signature = Vec::with_capacity(total);
    signature.extend(index.into_iter().chain(directory).flat_map(u32::to_be_bytes));
    signature.extend([HASH_LEN as u8, SHA_256, platform, PAGE_BITS]);
    // No scatter vector, no team and no 64-bit length, and two spare fields.
    signature.extend([0; 24]);
    signature.extend([text_offset, text_len, MAIN_BINARY].into_iter().flat_map(u64::to_be_bytes));
    signature.extend(IDENTIFIER);
    for page in signed.chunks(PAGE) {
        signature.extend(Digest::of(page).0);
    }
    signature
}
