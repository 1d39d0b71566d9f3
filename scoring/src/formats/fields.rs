//! The binary fields of a replay file: little-endian numbers, strings and blocks.

use std::borrow::Cow;

use crate::formats::FormatError;

const NO_STRING: u8 = 0x00;
const STRING: u8 = 0x0b;

/// The unread rest of a file. Each method takes the field's name, for its error.
pub(super) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn array<const N: usize>(&mut self, field: &str) -> Result<[u8; N], FormatError> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N, field)?);
        Ok(array)
    }

    pub fn take(&mut self, length: usize, field: &str) -> Result<&'a [u8], FormatError> {
        let taken = self.0.split_off(..length);
        taken.ok_or_else(|| FormatError::truncated(format_args!("in its {field}")))
    }

    /// Bytes after a 32-bit length, where -1 stands for none.
    pub fn block(&mut self, field: &str) -> Result<&'a [u8], FormatError> {
        match i32::from_le_bytes(self.array(field)?) {
            -1 => Ok(&[]),
            length @ 0.. => self.take(length as usize, field),
            length => Err(FormatError::damaged(format_args!(
                "the length of its {field} is {length}"
            ))),
        }
    }

    /// A marker, then [text](Self::text) unless the marker says that there is none.
    pub fn string(&mut self, field: &str) -> Result<Cow<'a, str>, FormatError> {
        match self.array(field)? {
            [NO_STRING] => Ok(Cow::Borrowed("")),
            [STRING] => self.text(field),
            _ => Err(not_text(field)),
        }
    }

    /// Text after a length in groups of seven bits, as .NET writes it.
    pub fn text(&mut self, field: &str) -> Result<Cow<'a, str>, FormatError> {
        let mut length = 0;
        for shift in (0..32).step_by(7) {
            let [byte] = self.array(field)?;
            length |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(String::from_utf8_lossy(self.take(length, field)?));
            }
        }
        Err(not_text(field))
    }
}

fn not_text(field: &str) -> FormatError {
    FormatError::damaged(format_args!("its {field} is not text"))
}

pub(super) fn write_string(file: &mut Vec<u8>, text: &str) {
    file.push(STRING);
    let mut length = text.len();
    while length >= 0x80 {
        file.push(length as u8 | 0x80);
        length >>= 7;
    }
    file.push(length as u8);
    file.extend(text.as_bytes());
}

pub(super) fn write_block(file: &mut Vec<u8>, block: &[u8]) {
    file.extend((block.len() as u32).to_le_bytes());
    file.extend(block);
}
