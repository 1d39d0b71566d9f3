//! A place in a JSON text. Reading on from it builds no tree and allocates nothing.

use std::borrow::Cow;
use std::fmt::Display;

use hifijson::escape::Lex as _;
use hifijson::num::{Lex as _, LexWrite as _};
use hifijson::str::{Lex as _, LexAlloc as _, LexWrite as _};
use hifijson::token::Lex as _;
use hifijson::{Expect, Read as _, SliceLexer};

use crate::check::{Failure, quote};

/// How the worker marks a value that JSON cannot carry, such as `NaN` or a function, so that
/// the refusal can name it and its path.
const NOT_JSON: &[u8] = br#"{"\u0000notJson":"#;
/// How it marks a `Uint8Array`. Base64 follows.
const BYTES: &[u8] = br#"{"\u0000bytes":"#;
/// Whitespace with which a binding marks what only the contract can decide. Unlike a marker
/// value, it leaves the text plain JSON for every other reader.
///
/// - After `{` or `[`: a Lua table, which may be meant as a list or as a map.
/// - Before a property's value: a computed C# property, which is skipped if no field matches it.
const HINT: &[u8] = b"\t\r\t";
const DEEPEST: usize = 128;
/// An `f64` holds every integer with this many digits exactly.
const MAX_EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; MAX_EXACT_DIGITS] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
];

pub(crate) struct JsonText<'a>(SliceLexer<'a>);

/// The type of the next value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Object,
    Array,
    Text,
    Number,
    Flag,
    Null,
    Bytes,
    /// Not JSON, or nothing.
    Other,
}

impl Clone for JsonText<'_> {
    fn clone(&self) -> Self {
        Self(SliceLexer::new(self.rest()))
    }
}

impl<'a> JsonText<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(SliceLexer::new(text.as_bytes()))
    }

    pub fn rest(&self) -> &'a [u8] {
        self.0.as_slice()
    }

    #[inline(always)]
    pub fn peek(&mut self) -> Next {
        match self.0.ws_peek() {
            Some(b'{') if self.rest().starts_with(NOT_JSON) => Next::Other,
            Some(b'{') if self.rest().starts_with(BYTES) => Next::Bytes,
            Some(b'{') => Next::Object,
            Some(b'[') => Next::Array,
            Some(b'"') => Next::Text,
            Some(b'0'..=b'9' | b'-') => Next::Number,
            Some(b't' | b'f') => Next::Flag,
            Some(b'n') => Next::Null,
            _ => Next::Other,
        }
    }

    /// Whether the next value is an object or array that encodes a Lua table.
    pub fn is_lua_table(&mut self) -> bool {
        matches!(self.peek(), Next::Object | Next::Array) && self.rest()[1..].starts_with(HINT)
    }

    /// Directly after a property's name, whether that is a computed C# property.
    pub fn is_computed_property(&self) -> bool {
        self.rest().starts_with(HINT)
    }

    /// Refuses a next value of another type.
    pub fn expect<F: Failure>(&mut self, next: Next, name: &str) -> Result<(), F> {
        match self.peek() == next {
            true => Ok(()),
            false => Err(self.wrong_type(name)),
        }
    }

    pub fn wrong_type<F: Failure>(&self, expected: impl Display) -> F {
        F::because(|| match self.clone().describe() {
            Some(got) => format!("must be {expected}, got {got}"),
            None => format!("must be JSON: expected {expected}"),
        })
    }

    fn describe(&mut self) -> Option<String> {
        Some(match self.peek() {
            Next::Object => "an object".to_owned(),
            Next::Array => "an array".to_owned(),
            Next::Bytes => "a Uint8Array".to_owned(),
            Next::Text => quote(&self.text::<()>().ok()?),
            Next::Number => format!("{:.64}", self.0.num_string().validated().ok()?.0),
            Next::Flag | Next::Null => self
                .word::<()>()
                .ok()?
                .map_or("null".into(), |flag| flag.to_string()),
            Next::Other => {
                self.0.strip_prefix(NOT_JSON).then_some(())?;
                format!("{:.64}", self.text::<()>().ok()?)
            }
        })
    }

    /// Enters the next object or array, or goes on in it. False at its end.
    #[inline(always)]
    pub fn has_more<F: Failure>(&mut self, end: u8, is_first: bool) -> Result<bool, F> {
        if is_first {
            self.0.take_next();
        }
        match self.0.ws_peek() {
            Some(next) if next == end => self.0.take_next(),
            Some(_) if is_first => return Ok(true),
            Some(b',') => return Ok(self.0.take_next().is_some()),
            _ => return Err(missing(Expect::CommaOrEnd)),
        };
        Ok(false)
    }

    /// Passes a property's name and its colon, and gives the place of the name.
    #[inline]
    pub fn key<F: Failure>(&mut self) -> Result<Self, F> {
        self.quote()?;
        let key = self.clone();
        self.skip_text()?;
        self.colon().map(|()| key)
    }

    /// As [`key`](Self::key), giving the name itself.
    pub fn name<F: Failure>(&mut self) -> Result<Cow<'a, str>, F> {
        let name = self.text()?;
        self.colon().map(|()| name)
    }

    /// Passes `"name":` if exactly that comes next, which is faster than reading any name.
    #[inline]
    pub fn strip_name(&mut self, name: &str) -> bool {
        let rest = self.rest().strip_prefix(b"\"");
        let rest = rest.and_then(|it| it.strip_prefix(name.as_bytes())?.strip_prefix(b"\":"));
        rest.map(|rest| self.0 = SliceLexer::new(rest)).is_some()
    }

    /// Passes a number with few digits and no exponent, if one comes next and `is_allowed`
    /// accepts it. The result is that of `str::parse`, since it divides two exact values.
    #[inline(always)]
    pub fn take_short_number(&mut self, is_allowed: impl FnOnce(f64) -> bool) -> Option<f64> {
        let (sign, text) = match self.rest() {
            [b'-', rest @ ..] => (-1.0, rest),
            text => (1.0, text),
        };
        let (mut digits, mut rest) = split_digits(0, text);
        let (integer_length, mut fraction_length) = (text.len() - rest.len(), 0);
        if let [b'.', fraction @ ..] = rest {
            (digits, rest) = split_digits(digits, fraction);
            fraction_length = Some(fraction.len() - rest.len()).filter(|&it| it > 0)?;
        }
        if integer_length == 0
            || (integer_length > 1 && text[0] == b'0')
            || integer_length + fraction_length > MAX_EXACT_DIGITS
            || matches!(rest, [b'e' | b'E', ..])
        {
            return None;
        }
        let number = sign * digits as f64 / POWERS_OF_TEN[fraction_length];
        is_allowed(number).then(|| {
            self.0 = SliceLexer::new(rest);
            number
        })
    }

    /// Passes the string that starts here. Most have no escape, and need no lexer.
    #[inline(always)]
    fn skip_text<F: Failure>(&mut self) -> Result<(), F> {
        let text = self.0.discarded().as_slice();
        match (text.iter()).position(|byte| matches!(byte, b'"' | b'\\' | 0..=0x1f)) {
            Some(index) if text[index] == b'"' => {
                self.0 = SliceLexer::new(&text[index + 1..]);
                Ok(())
            }
            _ => self.0.str_ignore().map_err(malformed),
        }
    }

    fn colon<F: Failure>(&mut self) -> Result<(), F> {
        let colon = self.0.expect(SliceLexer::ws_peek, b':');
        colon.ok_or_else(|| missing(Expect::Colon))
    }

    fn quote<F: Failure>(&mut self) -> Result<(), F> {
        let is_quote = self.0.ws_peek() == Some(b'"');
        is_quote
            .then_some(())
            .ok_or_else(|| missing(Expect::String))
    }

    /// Allocates only if the text has escapes.
    pub fn text<F: Failure>(&mut self) -> Result<Cow<'a, str>, F> {
        self.quote()?;
        self.0.discarded().str_string().map_err(malformed)
    }

    pub fn append_text<F: Failure>(&mut self, out: &mut Vec<u8>) -> Result<(), F> {
        self.quote()?;
        let appended: Result<_, hifijson::str::Error> = self.0.discarded().str_fold(
            out,
            |plain, out| {
                out.extend_from_slice(plain);
                Ok(())
            },
            |lexer, out| {
                let letter = lexer.take_next().ok_or(hifijson::str::Error::Eof)?;
                out.extend(lexer.escape(letter)?.encode_utf8(&mut [0; 4]).as_bytes());
                Ok(())
            },
        );
        appended.map(drop).map_err(malformed)
    }

    /// The base64 of a marked `Uint8Array`.
    pub fn append_marked<F: Failure>(&mut self, out: &mut Vec<u8>) -> Result<(), F> {
        self.0.strip_prefix(BYTES);
        self.append_text(out)?;
        match self.has_more(b'}', false)? {
            true => Err(missing(Expect::CommaOrEnd)),
            false => Ok(()),
        }
    }

    /// Returns the next number as it is written.
    pub fn number_literal<F: Failure>(&mut self) -> Result<&'a str, F> {
        Ok(self.0.num_string().validated().map_err(malformed)?.0)
    }

    /// `true`, `false` or `null`.
    pub fn word<F: Failure>(&mut self) -> Result<Option<bool>, F> {
        self.0.null_or_bool().ok_or_else(|| missing(Expect::Value))
    }

    /// Passes any plain JSON value, and gives its levels of arrays and objects.
    pub fn skip<F: Failure>(&mut self) -> Result<usize, F> {
        self.skip_within(DEEPEST, true)
    }

    /// Passes any value, marked ones included.
    pub fn skip_any<F: Failure>(&mut self) -> Result<usize, F> {
        self.skip_within(DEEPEST, false)
    }

    /// Inlined, so that only an array or an object costs a call.
    #[inline(always)]
    fn skip_within<F: Failure>(&mut self, levels: usize, is_plain: bool) -> Result<usize, F> {
        let end = match self.peek() {
            Next::Text => return self.skip_text().map(|()| 0),
            Next::Number if self.take_short_number(|_| true).is_some() => return Ok(0),
            Next::Number => return self.0.num_ignore().validate().map(|_| 0).map_err(malformed),
            Next::Flag | Next::Null => return self.word().map(|_| 0),
            Next::Array => b']',
            Next::Object => b'}',
            _ if !is_plain && self.rest().starts_with(b"{") => b'}',
            _ => return Err(self.wrong_type("a JSON value")),
        };
        self.skip_items(end, levels, is_plain)
    }

    fn skip_items<F: Failure>(
        &mut self,
        end: u8,
        levels: usize,
        is_plain: bool,
    ) -> Result<usize, F> {
        let levels = levels.checked_sub(1).ok_or_else(|| {
            F::because(|| format!("must be JSON that is nested under {DEEPEST} levels deep"))
        })?;
        let (mut index, mut depth) = (0, 0);
        while self.has_more(end, index == 0)? {
            let key = (end == b'}').then(|| self.key()).transpose()?;
            let inner = self.skip_within(levels, is_plain);
            depth = depth.max(inner.map_err(|failure: F| match key {
                // A path down to the limit of nesting would hide the problem.
                _ if levels < DEEPEST - 8 => failure,
                Some(key) => failure.within(key),
                None => failure.at(index),
            })?);
            index += 1;
        }
        Ok(depth + 1)
    }

    /// Refuses anything after the value.
    pub fn finish<F: Failure>(&mut self) -> Result<(), F> {
        self.0
            .ws_peek()
            .map_or(Ok(()), |_| Err(missing(Expect::Eof)))
    }
}

/// The text at this place, for a path.
impl Display for JsonText<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.clone().text::<()>().unwrap_or_default())
    }
}

/// Appends the leading digits of `text` to `number`, which wraps, and returns it with the rest.
#[inline(always)]
fn split_digits(mut number: i64, mut text: &[u8]) -> (i64, &[u8]) {
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
        text = rest;
    }
    (number, text)
}

fn malformed<F: Failure>(error: impl Display) -> F {
    F::because(|| format!("must be JSON: {error}"))
}

fn missing<F: Failure>(expected: Expect) -> F {
    malformed(format_args!("expected {expected}"))
}
