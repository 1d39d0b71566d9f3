//! A mod's pictures: each is decoded once, so that no game is handed a broken one.

use std::error::Error;
use std::io::Cursor;

use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::Refusal;
use crate::limits::{IMAGE_SIDE, IMAGES_PER_MOD};
use crate::v1;

/// The pictures that one mod has declared.
#[derive(Clone, Debug, Default)]
pub struct Images(Vec<v1::Image>);

type Size = (u32, u32);

impl Images {
    /// The picture with this key.
    pub fn get(&self, key: &str) -> Option<&v1::Image> {
        self.0.iter().find(|image| image.key == key)
    }

    /// The picture that a checked panel shows.
    pub fn of(&self, panel: &v1::ImagePanel) -> Option<&v1::Image> {
        // Panels share their picture's bytes, so there is no need to compare those.
        self.0
            .iter()
            .find(|image| image.data.as_ptr() == panel.file.as_ptr())
    }

    /// Checks a file, unless it is known, and leaves it sharing its bytes with the picture.
    pub(super) fn add(&mut self, file: &mut Bytes) -> Result<(), Refusal> {
        if let Some(known) = self.0.iter().find(|image| image.data == *file) {
            file.clone_from(&known.data);
            return Ok(());
        }
        let refuse = |problem| Refusal::new("file", problem);
        if self.0.len() == IMAGES_PER_MOD {
            return Err(refuse(format!(
                "is one picture too many: a mod may show at most {IMAGES_PER_MOD}"
            )));
        }
        let (format, decoded) = if file.starts_with(b"\x89PNG") {
            ("png", decode_png(file))
        } else if file.starts_with(b"RIFF") && file.get(8..12) == Some(b"WEBP") {
            ("webp", decode_webp(file))
        } else {
            return Err(refuse(
                "must be a PNG or a WebP; save the picture as one".into(),
            ));
        };
        let (width, height) = decoded.map_err(|error| match error.downcast::<Refusal>() {
            Ok(refusal) => *refusal,
            Err(error) => refuse(format!(
                "is a damaged {format} file ({error:.100}); save the picture again"
            )),
        })?;
        // A copy, or it would keep the whole of the call that it came in.
        *file = Bytes::copy_from_slice(file);
        self.0.push(v1::Image {
            key: hex::encode(&Sha256::digest(&file)[..16]),
            media_type: format!("image/{format}"),
            width,
            height,
            data: file.clone(),
        });
        Ok(())
    }
}

fn decode_png(file: &[u8]) -> Result<Size, Box<dyn Error>> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size = check_size(decoder.read_header_info()?.size())?;
    let mut reader = decoder.read_info()?;
    while reader.next_row()?.is_some() {}
    reader.finish()?;
    Ok(size)
}

fn decode_webp(file: &[u8]) -> Result<Size, Box<dyn Error>> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(file))?;
    let size = check_size(decoder.dimensions())?;
    decoder.read_image(&mut vec![0; decoder.output_buffer_size().unwrap_or(0)])?;
    Ok(size)
}

fn check_size((width, height): Size) -> Result<Size, Refusal> {
    if width.max(height) <= IMAGE_SIDE {
        return Ok((width, height));
    }
    let problem = format!(
        "must be at most {IMAGE_SIDE} by {IMAGE_SIDE} pixels, got {width} by {height}; scale it down"
    );
    Err(Refusal::new("file", problem))
}
