//! Files that are a credential as a whole, so that no scan of their text would tell.

use super::name::file_name;

const SEQUENCE: u8 = 0x30;
const INTEGER: u8 = 0x02;
const OCTET_STRING: u8 = 0x04;
/// The start of the object identifiers of PKCS #5 and PKCS #12, with which a key is encrypted.
const ENCRYPTIONS: [&[u8]; 2] =
    [b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05", b"\x06\x0a\x2a\x86\x48\x86\xf7\x0d\x01\x0c"];

/// What kind of key store a file is, if it is one.
pub fn key_store(path: &str, bytes: &[u8]) -> Option<&'static str> {
    if bytes.is_empty() {
        return None;
    }
    by_name(file_name(path)).or_else(|| by_content(bytes))
}

fn by_name(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    match (name.as_str(), extension) {
        ("_netrc", _) | (_, "netrc") => Some("a netrc file"),
        ("pgpass.conf", _) | (_, "pgpass") => Some("a PostgreSQL password file"),
        (".git-credentials", _) => Some("a git credential store"),
        (".htpasswd", _) => Some("a web server's password file"),
        (_, "p12" | "pfx") => Some("a PKCS #12 key store"),
        (_, "jks" | "jceks" | "keystore") => Some("a Java key store"),
        (_, "kdbx") => Some("a KeePass database"),
        (_, "keytab") => Some("a Kerberos key table"),
        (_, "ppk") => Some("a PuTTY private key"),
        _ => None,
    }
}

fn by_content(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xfe, 0xed, 0xfe, 0xed, ..] | [0xce, 0xce, 0xce, 0xce, ..] => Some("a Java key store"),
        [0x03, 0xd9, 0xa2, 0x9a, ..] => Some("a KeePass database"),
        _ if bytes.starts_with(b"PuTTY-User-Key-File-") => Some("a PuTTY private key"),
        _ => by_der(sequence(bytes)?),
    }
}

/// A key opens with its version, which a certificate, a request and a public key do not.
fn by_der(fields: &[u8]) -> Option<&'static str> {
    match fields {
        [INTEGER, 1, 3, SEQUENCE, ..] => Some("a PKCS #12 key store"),
        // PKCS #8, then PKCS #1 and DSA, then SEC 1.
        [INTEGER, 1, 0 | 1, SEQUENCE, ..]
        | [INTEGER, 1, 0, INTEGER, ..]
        | [INTEGER, 1, 1, OCTET_STRING, ..] => Some("a private key in DER"),
        _ => {
            let algorithm = sequence(fields)?;
            let is_encrypted = ENCRYPTIONS.iter().any(|start| algorithm.starts_with(start));
            if is_encrypted { Some("an encrypted private key in DER") } else { None }
        }
    }
}

/// What follows the tag and the length of the ASN.1 sequence that the bytes open with.
fn sequence(bytes: &[u8]) -> Option<&[u8]> {
    match bytes {
        [SEQUENCE, 0..=0x80, rest @ ..] => Some(rest),
        [SEQUENCE, long @ 0x81..=0x84, rest @ ..] => rest.get(usize::from(long - 0x80)..),
        _ => None,
    }
}
