//! The `#NAME:value;` syntax of StepMania files, as its `MsdFile.cpp` reads it.

/// One tag. Its parts are slices of the file's text, with escapes still in them.
#[derive(Clone, Copy)]
pub(super) struct Tag<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// Removes `//` comments and keeps every line, so that line numbers stay right.
pub(super) fn strip_comments(text: &str) -> String {
    let mut stripped = String::with_capacity(text.len());
    let comment = memchr::memmem::Finder::new("//");
    let mut rest = text;
    while let Some(start) = comment.find(rest.as_bytes()) {
        stripped.push_str(&rest[..start]);
        let end = rest[start..].find('\n').map_or(rest.len(), |n| start + n);
        rest = &rest[end..];
    }
    stripped + rest
}

/// The tags of a file that has no comments.
pub(super) fn tags(mut text: &str) -> impl Iterator<Item = Tag<'_>> {
    std::iter::from_fn(move || {
        let (_, body) = text.split_once('#')?;
        let end = end_of_tag(body);
        let (tag, rest) = body.split_at(end.unwrap_or(body.len()));
        text = rest;
        let (name, value) = split_field(tag).unwrap_or((tag, &tag[tag.len()..]));
        Some(Tag {
            name: name.trim_ascii(),
            value,
        })
    })
}

/// A tag ends at `;` or, since many files forget that, at a `#` that starts a line.
fn end_of_tag(body: &str) -> Option<usize> {
    let bytes = body.as_bytes();
    unescaped(body, b';', b'#').find(|&at| {
        let mut before = bytes[..at].iter().rev();
        bytes[at] == b';' || before.find(|byte| !b" \t".contains(byte)) == Some(&b'\n')
    })
}

/// Splits at the first `:`.
pub(super) fn split_field(value: &str) -> Option<(&str, &str)> {
    let at = unescaped(value, b':', b':').next()?;
    Some((&value[..at], &value[at + 1..]))
}

/// What stands before the first `:`.
pub(super) fn first_field(value: &str) -> &str {
    split_field(value).map_or(value, |(field, _)| field)
}

/// The number that the text starts with, or else zero, as the game's `StringToFloat` gives.
pub(super) fn number(text: &str) -> f64 {
    const LONGEST: usize = 64;
    let text = text.trim_ascii_start();
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
    let length = text.bytes().take(LONGEST).take_while(is_numeric).count();
    let value = (1..=length).rev().find_map(|end| text[..end].parse().ok());
    value
        .filter(|value: &f64| value.abs() <= f32::MAX.into())
        .unwrap_or(0.0)
}

/// Where either byte stands without a backslash that makes it plain text.
fn unescaped(text: &str, first: u8, second: u8) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(first, second, bytes).filter(|&at| {
        let backslashes = bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\');
        backslashes.count() % 2 == 0
    })
}

/// The text that a value stands for.
pub(super) fn unescape(value: &str) -> String {
    let mut chars = value.chars();
    let plain = std::iter::from_fn(|| match chars.next()? {
        '\\' => chars.next(),
        other => Some(other),
    });
    plain.collect()
}
