//! Limits the values in a caller's JSON. Each takes up to a hundred times its bytes once it is parsed.

pub const MAX_VALUES: usize = 50_000;
pub const TOO_MANY: &str = "the request holds more than 50,000 JSON values; send less in one call";

pub fn are_too_many(json: &[u8]) -> bool {
    json.len() > MAX_VALUES && count(json) > MAX_VALUES
}

/// It does not parse. `{` and `[` each stand for the first value in them.
pub fn count(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut is_escaped) = (0, false, false);
    for &byte in json {
        if in_string {
            in_string = is_escaped || byte != b'"';
            is_escaped = !is_escaped && byte == b'\\';
        } else if byte == b'"' {
            in_string = true;
        } else if matches!(byte, b',' | b'[' | b'{') {
            count += 1;
        }
    }
    count
}
