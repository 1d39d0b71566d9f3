//! `OutriggerLayer`: one version of a mod's layer, whose shapes are converted one batch at a time.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use godot::classes::Time;
use godot::prelude::*;
use outrigger_host::StageLayer;
use outrigger_host::v1::shape::Kind;
use outrigger_host::v1::{Shape, StageDrawing};
use outrigger_proto::schema::MessageSchema;
use prost::Message;

use crate::codec::{Access, SharedCodec};
use crate::error::get_checked;
use crate::panel::pack_strings;

/// docs/godot-api.md states both limits.
const MAX_BATCH_SHAPE_COUNT: usize = 32;
/// The length of the longest text shape. Each character may need a glyph to be rasterized.
const MAX_BATCH_CHARACTER_COUNT: usize = 64;

/// A layer that was split on the render thread.
pub struct PreparedLayer {
    /// Each is an encoded `StageDrawing`.
    batches: Vec<Vec<u8>>,
    assets: Vec<String>,
}

/// One version of what a mod has drawn. It never changes: a new drawing is a new object.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct OutriggerLayer {
    /// The mod that drew it.
    #[var(no_set)]
    mod_id: GString,
    /// When its shapes began to fade, on the clock of [method Time.get_ticks_msec].
    #[var(no_set)]
    drawn_at_msec: i64,
    source: Arc<PreparedLayer>,
    /// Cached, since a fading batch is drawn in every frame.
    batches: Vec<OnceCell<Variant>>,
    codec: SharedCodec,
}

#[godot_api]
impl OutriggerLayer {
    /// How many batches its shapes are divided into.
    #[func]
    fn get_batch_count(&self) -> i64 {
        self.batches.len() as i64
    }

    /// The shapes of one batch, in drawing order: at most 32, with at most 64 characters of text.
    #[func]
    fn get_shapes(&self, batch_index: i64) -> AnyArray {
        let Some(batch) = get_checked("OutriggerLayer.get_shapes", &self.batches, batch_index)
        else {
            return VarArray::new().upcast_any_array();
        };
        let decode = || {
            let schema = MessageSchema::of::<StageDrawing>();
            let encoded = &self.source.batches[batch_index as usize];
            let drawing = (self.codec.borrow_mut()).decode(schema, encoded, Access::ReadOnly);
            drawing.to::<AnyDictionary>().at("shapes")
        };
        batch.get_or_init(decode).to()
    }

    /// The asset keys of its images, each once.
    #[func]
    fn get_assets(&self) -> PackedStringArray {
        pack_strings(&self.source.assets)
    }
}

impl OutriggerLayer {
    pub fn create(layer: &StageLayer, source: Arc<PreparedLayer>, codec: &SharedCodec) -> Gd<Self> {
        let age_msec = layer.drawn_at.elapsed().as_millis() as i64;
        Gd::from_object(Self {
            mod_id: (&*layer.mod_id).into(),
            drawn_at_msec: Time::singleton().get_ticks_msec() as i64 - age_msec,
            batches: vec![OnceCell::new(); source.batches.len()],
            source,
            codec: codec.clone(),
        })
    }
}

impl PreparedLayer {
    pub fn new(shapes: &[Shape]) -> Self {
        let mut batches = Vec::<StageDrawing>::new();
        let (mut assets, mut character_count) = (BTreeSet::new(), 0);
        for shape in shapes {
            let length = match &shape.kind {
                Some(Kind::Text(text)) => text.text.chars().count(),
                _ => 0,
            };
            if let Some(Kind::Image(image)) = &shape.kind {
                assets.insert(image.asset.clone());
            }
            character_count += length;
            match batches.last_mut() {
                Some(batch)
                    if batch.shapes.len() < MAX_BATCH_SHAPE_COUNT
                        && character_count <= MAX_BATCH_CHARACTER_COUNT =>
                {
                    batch.shapes.push(shape.clone());
                }
                _ => {
                    let shapes = vec![shape.clone()];
                    batches.push(StageDrawing { shapes });
                    character_count = length;
                }
            }
        }
        Self {
            batches: batches.iter().map(Message::encode_to_vec).collect(),
            assets: assets.into_iter().collect(),
        }
    }
}
