//! Litematica's file format: gzipped NBT, with regions of packed palette indexes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;

use fastnbt::borrow::LongArray;
use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// Minecraft's own limit.
const NBT_DEPTH: usize = 512;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Litematic<'a> {
    #[serde(borrow)]
    pub regions: BTreeMap<String, Region<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Region<'a> {
    position: Vector,
    /// Negative along an axis where the region extends backwards from its position.
    size: Vector,
    #[serde(borrow, rename = "BlockStatePalette")]
    pub palette: Vec<BlockState<'a>>,
    #[serde(borrow)]
    block_states: LongArray<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct BlockState<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
}

#[derive(Clone, Copy, Deserialize)]
struct Vector {
    x: i32,
    y: i32,
    z: i32,
}

/// The NBT in a file, or `None` if there is more than `most` bytes of it.
pub fn inflate(file: &[u8], most: usize) -> Result<Option<Vec<u8>>, String> {
    let mut nbt = Vec::new();
    let mut reader = MultiGzDecoder::new(file).take(most as u64 + 1);
    (reader.read_to_end(&mut nbt)).map_err(|error| format!("its gzip is damaged ({error})"))?;
    Ok((nbt.len() <= most).then_some(nbt))
}

impl<'a> Litematic<'a> {
    pub fn parse(nbt: &'a [u8]) -> Result<Self, String> {
        // Where fastnbt skips a field, it recurses with no limit and panics on a list of end tags.
        // Walking every value first refuses both.
        let mut reader = fastnbt::de::Deserializer::from_bytes(nbt, fastnbt::DeOpts::new());
        let parsed =
            (Walk(NBT_DEPTH).deserialize(&mut reader)).and_then(|()| fastnbt::from_bytes(nbt));
        parsed.map_err(|error| format!("its NBT does not fit ({:.120})", error.to_string()))
    }
}

impl Region<'_> {
    /// Its least x, y and z.
    pub fn corner(&self) -> [i64; 3] {
        let (at, size) = (self.position.axes(), self.size.axes());
        [0, 1, 2].map(|axis| at[axis] + (size[axis] + 1).min(0))
    }

    pub fn size(&self) -> [i64; 3] {
        self.size.axes().map(i64::abs)
    }

    /// Visits each place, relative to the corner, with its position in the palette. It does so
    /// layer by layer from the bottom, and takes time in proportion to the data that is there.
    pub fn visit(&self, mut visit: impl FnMut([i64; 3], usize)) -> Result<(), String> {
        let [width, height, depth] = self.size();
        if width == 0 || depth == 0 {
            return Ok(());
        }
        let bits = self.palette.len().next_power_of_two().ilog2().max(2);
        // An index may start in one long and end in the next.
        let (mut longs, mut buffer, mut buffered) = (self.block_states.iter(), 0u128, 0);
        for y in 0..height {
            for z in 0..depth {
                for x in 0..width {
                    if buffered < bits {
                        let long = longs.next().ok_or("it has fewer blocks than its size")?;
                        buffer |= u128::from(long as u64) << buffered;
                        buffered += u64::BITS;
                    }
                    let state = buffer as usize & ((1 << bits) - 1);
                    (buffer, buffered) = (buffer >> bits, buffered - bits);
                    if state >= self.palette.len() {
                        return Err("it has a block that is not in its palette".to_owned());
                    }
                    visit([x, y, z], state);
                }
            }
        }
        Ok(())
    }
}

impl Vector {
    fn axes(self) -> [i64; 3] {
        [self.x, self.y, self.z].map(i64::from)
    }
}

/// Reads any value that is nested at most this deep, and keeps nothing.
#[derive(Clone, Copy)]
struct Walk(usize);

impl Walk {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        let too_deep = || E::custom(format_args!("nested over {NBT_DEPTH} levels deep"));
        self.0.checked_sub(1).map(Self).ok_or_else(too_deep)
    }
}

impl<'de> DeserializeSeed<'de> for Walk {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("NBT")
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_bytes<E>(self, _: &[u8]) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(self.inner()?)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut compound: A) -> Result<(), A::Error> {
        while compound.next_key::<IgnoredAny>()?.is_some() {
            compound.next_value_seed(self.inner()?)?;
        }
        Ok(())
    }
}
