//! The several ways in which a path can be written on Windows, brought to one.

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic())
}

/// The path with forward slashes, with its drive if it starts at a root, and with each name as
/// the file system reads it.
pub fn plain(cwd: &str, path: &str) -> String {
    if path.eq_ignore_ascii_case("nul") {
        return "/dev/null".into();
    }
    let path = path.replace('\\', "/");
    let (drive, rest) = split_drive(cwd, &path);
    let names: Vec<_> = rest.split('/').map(without_decoration).collect();
    drive + &names.join("/")
}

fn split_drive<'p>(cwd: &str, path: &'p str) -> (String, &'p str) {
    if has_drive(path) {
        return (path[..2].into(), &path[2..]);
    }
    // What is left of `\\?\UNC\server\share`.
    if let Some(share) = path.strip_prefix("UNC/") {
        return ("/".into(), share);
    }
    let Some(below_root) = path.strip_prefix('/') else { return (String::new(), path) };
    let first = below_root.split('/').next().unwrap_or_default();
    let is_letter = first.len() == 1 && first.starts_with(|c: char| c.is_ascii_alphabetic());
    // Git Bash writes `/c/Users`, and a URL `/C:/Users`.
    if is_letter || (first.len() == 2 && has_drive(first)) {
        return (format!("{}:", &first[..1]), &below_root[first.len()..]);
    }
    // Git Bash has a `/dev` and a `/tmp` of its own, and `//` starts a share.
    let is_on_no_drive = ["dev", "tmp"].contains(&first) || below_root.starts_with('/');
    if is_on_no_drive || !has_drive(cwd) {
        return (String::new(), path);
    }
    (cwd[..2].into(), path)
}

/// `.env.`, `.env ` and `.env::$DATA` all open `.env`.
fn without_decoration(name: &str) -> &str {
    if name == "." || name == ".." {
        return name;
    }
    name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' '])
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_spelling_of_a_path_comes_to_the_plain_one() {
        for (written, plain) in [
            (r"C:\shop\.env", "C:/shop/.env"),
            ("/c/shop/.env", "c:/shop/.env"),
            ("/C:/shop/.env", "C:/shop/.env"),
            (r"\shop\.env", "D:/shop/.env"),
            (r"..\a.\.env::$DATA", "../a/.env"),
            (".env. ", ".env"),
            (r"\\nas\shop", "//nas/shop"),
            (r"UNC\nas\shop", "/nas/shop"),
            ("/tmp/a", "/tmp/a"),
            ("NUL", "/dev/null"),
        ] {
            assert_eq!(super::plain("D:/work", written), plain);
        }
    }
}
