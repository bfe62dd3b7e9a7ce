//! The branches of a text with braces, such as `*.{md,pem}`.

pub const TOO_MANY: &str = "its braces expand to too much";

const MAX_BRANCHES: usize = 1024;
/// Of all the texts that are made on the way.
const MAX_BYTES: usize = 256 << 10;

/// Every branch in order, unless there are too many.
pub fn expand(text: &str) -> Option<Vec<String>> {
    let (mut pending, mut branches, mut bytes) = (vec![text.to_owned()], Vec::new(), 0);
    while let Some(text) = pending.pop() {
        let Some((before, group, after)) = first_group(&text) else {
            branches.push(text);
            continue;
        };
        for choice in split(group, |c| c == ',').into_iter().rev() {
            let branch = [before, choice, after].concat();
            bytes += branch.len();
            pending.push(branch);
            if bytes > MAX_BYTES || pending.len() + branches.len() > MAX_BRANCHES {
                return None;
            }
        }
    }
    Some(branches)
}

/// Every branch of the globs in a list, but for those that exclude. Commas divide the list, and
/// for some clients so do spaces.
pub fn expand_list(list: &str) -> Option<Vec<String>> {
    let mut branches = Vec::new();
    for item in split(list, |c| c == ',') {
        let mut globs = split(item.trim(), char::is_whitespace);
        if globs.len() > 1 {
            globs.push(item.trim());
        }
        for glob in globs.into_iter().filter(|glob| !glob.is_empty() && !glob.starts_with('!')) {
            branches.extend(expand(glob)?.iter().map(|branch| branch.trim().to_owned()));
            if branches.len() > MAX_BRANCHES {
                return None;
            }
        }
    }
    Some(branches)
}

/// What stands before, in and after the outermost of the first braces that are closed.
fn first_group(text: &str) -> Option<(&str, &str, &str)> {
    let (mut open, mut first) = (Vec::new(), None);
    for (at, brace) in text.match_indices(['{', '}']) {
        if brace == "{" {
            open.push(at);
        } else if let Some(start) = open.pop()
            && first.is_none_or(|(earlier, _)| start < earlier)
        {
            first = Some((start, at));
        }
    }
    let (start, end) = first?;
    Some((&text[..start], &text[start + 1..end], &text[end + 1..]))
}

/// Splits at the dividers that stand outside braces.
fn split(text: &str, is_divider: impl Fn(char) -> bool) -> Vec<&str> {
    let mut depth = 0_usize;
    let divides = |c: char| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && is_divider(c)
    };
    text.split(divides).collect()
}
