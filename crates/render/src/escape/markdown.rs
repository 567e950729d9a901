//! Keeps text from a file as text in GitHub-flavoured Markdown, inside a table cell or not.

use crate::escape::plain;

/// Prose that makes no markup, link, mention or reference to an issue.
pub fn text(text: &str) -> String {
    let text = plain::safe(text.trim());
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' | '#' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '-' | '+' | '=' => at == 0,
            ':' => after.starts_with("//"),
            '.' | ')' => ends_with_www(before) || is_list_number(before),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(c);
        // Mentions are found after escapes are resolved, so only a zero-width space stops them.
        if matches!(c, '@' | '#') {
            escaped += "&#8203;";
        }
    }
    escaped
}

fn ends_with_www(text: &str) -> bool {
    text.as_bytes().last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b"www"))
}

fn is_list_number(text: &str) -> bool {
    (1..=9).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A name or type in a monospaced font. Empty text stays empty.
pub fn code(name: &str) -> String {
    let name = plain::safe(name);
    if name.trim().is_empty() {
        String::new()
    } else if name.contains(['`', '|']) {
        // A code span has no spelling of a pipe that works both in a table and outside one.
        format!("<code>{}</code>", text(&name))
    } else {
        format!("`{name}`")
    }
}

/// A link whose address cannot end early, whatever `url` holds.
pub fn link(title: &str, url: &str) -> String {
    let spell = |byte: u8| match byte {
        b'!'..=b'~' if !b"()<>\\|`\"".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("[{}]({})", text(title), url.bytes().map(spell).collect::<String>())
}
