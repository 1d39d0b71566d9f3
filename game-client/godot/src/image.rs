//! Decodes a mod's image in safe Rust, off the main thread, and makes a texture of it.

use std::io::Cursor;

use godot::classes::ClassDb;
use godot::prelude::*;

/// Uploading a larger texture would stall several frames.
const MAX_SIDE: u32 = 4096;

pub struct Pixels {
    width: u32,
    height: u32,
    format: Format,
    data: Vec<u8>,
}

/// The values of Godot's `Image.Format`.
#[derive(Clone, Copy)]
enum Format {
    L8 = 0,
    La8 = 1,
    Rgb8 = 4,
    Rgba8 = 5,
}

#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    #[error("it is not a PNG or WebP image")]
    UnknownFormat,
    #[error("it must be 1 to {MAX_SIDE} pixels a side, got {0} by {1}")]
    InvalidSize(u32, u32),
    #[error("it is a corrupt PNG image: {0}")]
    Png(#[from] png::DecodingError),
    #[error("it is a corrupt WebP image: {0}")]
    WebP(#[from] image_webp::DecodingError),
}

impl Pixels {
    pub fn decode(file: &[u8]) -> Result<Self, ImageError> {
        match file {
            [0x89, b'P', b'N', b'G', ..] => decode_png(file),
            [b'R', b'I', b'F', b'F', ..] => decode_webp(file),
            _ => Err(ImageError::UnknownFormat),
        }
    }

    pub fn get_byte_count(&self) -> usize {
        self.data.len()
    }

    pub fn create_texture(&self) -> Variant {
        let mut classes = ClassDb::singleton();
        let data = PackedByteArray::from(&self.data[..]);
        let arguments = vslice![self.width, self.height, false, self.format as i32, data];
        let image = classes.class_call_static("Image", "create_from_data", arguments);
        classes.class_call_static("ImageTexture", "create_from_image", &[image])
    }
}

fn decode_png(file: &[u8]) -> Result<Pixels, ImageError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    check_size(decoder.read_header_info()?.size())?;
    let mut reader = decoder.read_info()?;
    let mut data = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut data)?;
    data.truncate(frame.buffer_size());
    Ok(Pixels {
        width: frame.width,
        height: frame.height,
        format: match frame.color_type.samples() {
            1 => Format::L8,
            2 => Format::La8,
            3 => Format::Rgb8,
            _ => Format::Rgba8,
        },
        data,
    })
}

fn decode_webp(file: &[u8]) -> Result<Pixels, ImageError> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(file))?;
    let (width, height) = check_size(decoder.dimensions())?;
    let mut data = vec![0; decoder.output_buffer_size().unwrap_or(0)];
    decoder.read_image(&mut data)?;
    Ok(Pixels {
        width,
        height,
        format: if decoder.has_alpha() {
            Format::Rgba8
        } else {
            Format::Rgb8
        },
        data,
    })
}

fn check_size((width, height): (u32, u32)) -> Result<(u32, u32), ImageError> {
    match width.min(height) > 0 && width.max(height) <= MAX_SIDE {
        true => Ok((width, height)),
        false => Err(ImageError::InvalidSize(width, height)),
    }
}
