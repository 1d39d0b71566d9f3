//! What a plan's schematic holds: its blocks, its size, and how it looks from above.

use std::cmp::Reverse;
use std::collections::HashMap;

use outrigger_proto::check::{Refusal, quote};
use outrigger_proto::v1;

use super::litematic::{Litematic, inflate};
use super::{TextSet, each};

/// The most bytes of decompressed NBT in one schematic.
const MAX_NBT_BYTES: usize = 64 << 20;
/// The same for all the schematics of one catalogue together.
const MAX_TOTAL_NBT_BYTES: usize = 256 << 20;

const AIR: [&str; 3] = ["minecraft:air", "minecraft:cave_air", "minecraft:void_air"];
const MOST_KINDS: usize = 4096;
const LONGEST_BLOCK_ID: usize = 128;
const LONGEST_SIDE: i64 = 1_000_000;
/// A larger plan is drawn with several blocks to a cell.
const PICTURE_SIDE: u32 = 128;

/// A checked schematic.
#[derive(Debug)]
pub struct Schematic {
    /// Blocks along x, y and z, of the box around all of its regions.
    pub size: [u32; 3],
    /// Each kind of block but air, the most numerous first.
    pub materials: Vec<Material>,
    corner: [i64; 3],
}

/// The blocks of one kind, whatever their states.
#[derive(Debug)]
pub struct Material {
    /// Such as `minecraft:oak_planks`.
    pub block: String,
    /// How many there are, over all regions.
    pub count: u32,
    /// The position of the entry that names the block, if one does.
    pub entry: Option<usize>,
}

/// A schematic from above, north at the top.
#[derive(Debug)]
pub struct TopView {
    /// Cells in a row.
    pub columns: u32,
    /// Row by row: the height of the highest block that is shown, and its position in the materials.
    pub cells: Vec<Option<(u32, usize)>>,
}

/// The schematic of each plan that has one.
pub(super) fn link(declared: &v1::CatalogueDeclaration) -> Result<Vec<Option<Schematic>>, Refusal> {
    let (mut entries, mut position) = (HashMap::new(), 0..);
    each("entries", &declared.entries, |entry| {
        let (position, block) = (position.next(), entry.block.as_deref().map(block_id));
        match block {
            Some(block) if entries.contains_key(&block) => {
                let problem = format!("must be named by one entry, got {} again", quote(&block));
                return Err(Refusal::new("block", problem));
            }
            block => entries.extend(block.zip(position)),
        }
        Ok(())
    })?;
    let mut room = MAX_TOTAL_NBT_BYTES;
    each("plans", &declared.plans, |plan| {
        match (&plan.schematic, plan.materials.is_empty()) {
            (None, false) => Ok(None),
            (None, true) => Err(Refusal::new(
                "materials",
                "is required without a schematic, got none",
            )),
            (Some(_), false) => Err(Refusal::new(
                "materials",
                "must be left out beside a schematic",
            )),
            (Some(file), true) => Schematic::read(file, &entries, &mut room)
                .map(Some)
                .map_err(|problem| Refusal::new("schematic", problem)),
        }
    })
}

impl Schematic {
    fn read(
        file: &[u8],
        entries: &HashMap<String, usize>,
        room: &mut usize,
    ) -> Result<Self, String> {
        let damaged = |cause: String| format!("must be a Litematica file, but {cause}");
        let too_large = || {
            let (one, all) = (MAX_NBT_BYTES >> 20, MAX_TOTAL_NBT_BYTES >> 20);
            format!("must unpack to at most {one} MiB, and a catalogue's together to {all} MiB")
        };
        let nbt = inflate(file, MAX_NBT_BYTES.min(*room)).map_err(damaged)?;
        let nbt = nbt.ok_or_else(too_large)?;
        *room -= nbt.len();
        let litematic = Litematic::parse(&nbt).map_err(damaged)?;
        let (corner, size) = enclose(&litematic)?;

        let (mut blocks, mut counts) = (TextSet::default(), Vec::new());
        for (name, region) in &litematic.regions {
            let mut by_state = vec![0u32; region.palette.len()];
            let counted = region.visit(|_, state| by_state[state] += 1);
            counted.map_err(|cause| damaged(format!("in the region {} {cause}", quote(name))))?;
            for (state, count) in region.palette.iter().zip(by_state).filter(|(_, n)| *n > 0) {
                let (kind, is_new) = blocks.insert(&block_id(&state.name));
                if kind >= MOST_KINDS || state.name.len() > LONGEST_BLOCK_ID {
                    return Err(format!(
                        "must have at most {MOST_KINDS} kinds of block, with ids of at most {LONGEST_BLOCK_ID} bytes"
                    ));
                }
                counts.extend(is_new.then_some(0));
                counts[kind] += count;
            }
        }
        let solid = blocks
            .iter()
            .zip(counts)
            .filter(|(it, _)| !AIR.contains(it));
        let mut materials = Vec::from_iter(solid.map(|(block, count)| Material {
            block: block.to_owned(),
            count,
            entry: entries.get(block).copied(),
        }));
        materials.sort_by(|a, b| (Reverse(a.count), &a.block).cmp(&(Reverse(b.count), &b.block)));
        materials.shrink_to_fit();
        Ok(Self {
            size,
            materials,
            corner,
        })
    }

    /// Reads its `file` again, as if every material that is not `shown` were air.
    pub fn top_view(&self, file: &[u8], shown: &[usize]) -> TopView {
        const CHECKED: &str = "the file was checked";
        let nbt = inflate(file, MAX_NBT_BYTES).expect(CHECKED).expect(CHECKED);
        let shown = shown
            .iter()
            .map(|&it| (self.materials[it].block.as_str(), it));
        let shown: HashMap<&str, usize> = shown.collect();
        let [width, _, depth] = self.size;
        let scale = width.max(depth).div_ceil(PICTURE_SIDE).max(1);
        let columns = width.div_ceil(scale);
        let mut cells = vec![None; (columns * depth.div_ceil(scale)) as usize];
        for region in Litematic::parse(&nbt).expect(CHECKED).regions.values() {
            let states = region.palette.iter();
            let materials = Vec::from_iter(states.map(|it| shown.get(&*block_id(&it.name))));
            let corner = region.corner();
            let draw = |place: [i64; 3], state: usize| {
                if let Some(&material) = materials[state] {
                    let [x, y, z] =
                        [0, 1, 2].map(|it| (corner[it] - self.corner[it] + place[it]) as u32);
                    let cell = &mut cells[(z / scale * columns + x / scale) as usize];
                    *cell = Some((y, material)).max(*cell);
                }
            };
            region.visit(draw).expect(CHECKED);
        }
        TopView { columns, cells }
    }
}

/// The least corner and the size of the box around every region.
fn enclose(litematic: &Litematic) -> Result<([i64; 3], [u32; 3]), String> {
    if litematic.regions.is_empty() {
        return Err("must have a region, got none".to_owned());
    }
    let (mut least, mut most) = ([i64::MAX; 3], [i64::MIN; 3]);
    for region in litematic.regions.values() {
        let (corner, size) = (region.corner(), region.size());
        for axis in 0..3 {
            least[axis] = least[axis].min(corner[axis]);
            most[axis] = most[axis].max(corner[axis] + size[axis]);
        }
    }
    let size @ [x, y, z] = [0, 1, 2].map(|axis| most[axis] - least[axis]);
    if size.iter().any(|&side| side > LONGEST_SIDE) {
        return Err(format!(
            "must be at most {LONGEST_SIDE} blocks a side, got {x} x {y} x {z}"
        ));
    }
    Ok((least, size.map(|side| side as u32)))
}

/// As Minecraft reads an id: its namespace may be left out.
fn block_id(id: &str) -> String {
    let namespace = if id.contains(':') { "" } else { "minecraft:" };
    [namespace, id].concat().to_ascii_lowercase()
}
