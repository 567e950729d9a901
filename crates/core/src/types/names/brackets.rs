//! The bracket structure of a demangled name.

/// Whether a byte is a bracket or a separator. Names reach 100 KB, so this is a table.
static IS_PUNCTUATION: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = matches!(
            byte as u8,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b',' | b':'
        );
        byte += 1;
    }
    table
};

/// Every bracket, comma and colon, with its place.
pub(super) fn punctuation(text: &str) -> impl Iterator<Item = (usize, u8)> {
    text.bytes().enumerate().filter(|&(_, c)| IS_PUNCTUATION[usize::from(c)])
}

/// The commas and colons outside all brackets, with the brackets that open from there.
pub(super) fn top_level(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut round, mut angle, mut operator_end) = (0u32, 0u32, 0);
    punctuation(text).filter(move |&(at, c)| {
        let outside = round == 0 && angle == 0;
        match c {
            b'(' | b'[' | b'{' => round += 1,
            b')' | b']' | b'}' => round = round.saturating_sub(1),
            b'<' | b'>' if round == 0 => {
                if at >= operator_end {
                    operator_end = at + operator_length(text.split_at(at));
                }
                if at < operator_end {
                    return false;
                }
                angle = if c == b'<' { angle + 1 } else { angle.saturating_sub(1) };
            }
            _ => {}
        }
        outside
    })
}

/// Where the round brackets that end `text` open.
pub(super) fn last_group(text: &str) -> Option<usize> {
    let inside = text.strip_suffix(')')?.as_bytes();
    let mut depth = 1usize;
    memchr::memrchr2_iter(b'(', b')', inside).find(|&at| {
        depth = if inside[at] == b')' { depth + 1 } else { depth - 1 };
        depth == 0
    })
}

/// How much of `rest`, which starts with an angle bracket, is an operator and so no bracket.
fn operator_length((before, rest): (&str, &str)) -> usize {
    // An expression with a plain `>` is printed in round brackets of its own.
    const IN_EXPRESSIONS: [&str; 6] = ["<(", "<=(", "<<(", ">=(", ">>(", "<=>("];
    const IN_NAMES: [&str; 7] = ["<=>", "<<=", ">>=", "<<", ">>", "<", ">"];
    let follows = |word| before.strip_suffix(word).is_some_and(|it| !it.ends_with(is_in_word));
    let symbols: &[&str] = match before.as_bytes().last() {
        Some(b')') => &IN_EXPRESSIONS,
        Some(b'r') if follows("operator") => &IN_NAMES,
        Some(b'-') if follows("operator-") => &[">"],
        _ => return 0,
    };
    symbols.iter().find(|symbol| rest.starts_with(**symbol)).map_or(0, |symbol| symbol.len())
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
