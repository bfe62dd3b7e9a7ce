//! Tells a file whose content a scan of its bytes cannot see from text, images and fonts.

use skillbake_text::binary::is_binary;

/// PDF, bzip2, xz, zstd, 7z, RAR, the older or encrypted Office files, and what OpenSSL and age
/// encrypt.
const PACKED: [&[u8]; 9] = [
    b"%PDF-",
    b"BZh91AY",
    b"\xfd7zXZ\0",
    b"\x28\xb5\x2f\xfd",
    b"7z\xbc\xaf\x27\x1c",
    b"Rar!\x1a\x07",
    b"\xd0\xcf\x11\xe0",
    b"Salted__",
    b"age-encryption.org/v1\n",
];
/// PNG, JPEG, GIF, TIFF and ICO.
const IMAGES: [&[u8]; 6] =
    [b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*", b"\0\0\x01\0"];
const FONTS: [&[u8]; 5] = [b"\0\x01\0\0", b"OTTO", b"ttcf", b"wOFF", b"wOF2"];

pub(super) fn is_opaque(name: &str, bytes: &[u8]) -> bool {
    let starts_as = |starts: &[&[u8]]| starts.iter().any(|start| bytes.starts_with(start));
    if starts_as(&PACKED) {
        return true;
    }
    let is_image = starts_as(&IMAGES)
        || matches!(bytes.get(8..12), Some(b"WEBP" | b"avif" | b"heic"))
        || matches!(bytes, [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..]);
    !is_image && !starts_as(&FONTS) && is_binary(name, bytes)
}
