//! The two texts that contain many parts: the whole snapshot and the `declarations` part. They are
//! joined only on request, so a game that reads parts one by one never pays for them.

use std::ffi::c_char;
use std::io::Write;

use crate::declarations::Declarations;
use crate::part::REFERENCE_PREFIX;
use crate::snapshot::Rendered;

/// Only a longer text makes the game thread allocate.
const INITIAL_BYTES: usize = 1 << 20;

/// The result of `outrigger_snapshot`.
pub struct WholeSnapshot {
    revision: u64,
    text: Vec<u8>,
    /// The number of the declarations in `text`, and where they start and end.
    declarations: (u64, usize, usize),
}

/// The outline's `declarations` part.
pub struct JoinedDeclarations {
    number: u64,
    text: Vec<u8>,
}

impl WholeSnapshot {
    pub fn new() -> Self {
        Self {
            revision: 0,
            text: Vec::with_capacity(INITIAL_BYTES),
            declarations: (0, 0, 0),
        }
    }

    /// The declarations come first and stay in place, so they are copied only when they change.
    pub fn update(&mut self, rendered: &Rendered) -> *const c_char {
        if std::mem::replace(&mut self.revision, rendered.revision) != rendered.revision {
            let (mut buffer, text) = (std::io::Cursor::new([0; 64]), &mut self.text);
            let _ = write!(
                buffer,
                r#"{{"revision":{},"declarations":"#,
                rendered.revision
            );
            let prefix = &buffer.get_ref()[..buffer.position() as usize];
            let (number, (previous_number, start, end)) =
                (rendered.declarations.joined_number, self.declarations);
            if (number, prefix.len()) == (previous_number, start) {
                text[..start].copy_from_slice(prefix);
                text.truncate(end);
            } else {
                text.clear();
                text.extend(prefix);
                rendered.declarations.write_joined(text);
                self.declarations = (number, prefix.len(), text.len());
            }
            text.push(b',');
            write_with_parts(text, rendered);
            text.extend(b"}\0");
        }
        self.text.as_ptr().cast()
    }
}

impl JoinedDeclarations {
    pub fn new() -> Self {
        let text = Vec::with_capacity(INITIAL_BYTES);
        Self { number: 0, text }
    }

    /// Returns the text, which a zero byte follows.
    pub fn update(&mut self, declarations: &Declarations) -> &[u8] {
        if std::mem::replace(&mut self.number, declarations.joined_number) != self.number {
            self.text.clear();
            declarations.write_joined(&mut self.text);
            self.text.push(0);
        }
        &self.text[..self.text.len() - 1]
    }
}

/// Writes the outline's properties with each part in place of its reference.
fn write_with_parts(output: &mut Vec<u8>, rendered: &Rendered) {
    let mut pieces = rendered.properties.split(REFERENCE_PREFIX);
    output.extend(pieces.next().unwrap_or_default().as_bytes());
    for (number, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
        let part = number.parse().ok().and_then(|it| rendered.find_part(it));
        output.extend(part.expect("the outline refers to it").as_bytes());
        output.extend(rest.as_bytes());
    }
}
