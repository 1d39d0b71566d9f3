//! `OutriggerPanel`: one version of a panel, whose parts are converted only when a script reads them.

use std::cell::OnceCell;
use std::sync::Arc;

use godot::prelude::*;
use outrigger_host::v1::ResolvedPanel;
use outrigger_host::v1::resolved_panel::Content;
use outrigger_proto::schema::MessageSchema;
use prost::Message;

use crate::codec::{Access, SharedCodec, convert_string};
use crate::error::get_checked;
use crate::plot::take_points;

/// A panel with its large parts split off, on the render thread.
#[derive(Default)]
pub struct PreparedPanel {
    mod_id: String,
    /// A `ResolvedPanel` with no cells and no plot points.
    encoded: Vec<u8>,
    /// By row, and then by column.
    cells: Vec<Vec<String>>,
    /// By column.
    longest_cells: Vec<String>,
    /// By series.
    points: Vec<Vec<Vector2>>,
}

/// One version of a mod's panel. It never changes: a changed panel is a new object.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct OutriggerPanel {
    /// The mod that declared it.
    #[var(no_set)]
    mod_id: GString,
    source: Arc<PreparedPanel>,
    content: OnceCell<Variant>,
    codec: SharedCodec,
}

#[godot_api]
impl OutriggerPanel {
    /// The ResolvedPanel, in which a table's rows have no cells and a plot's series no points.
    #[func]
    fn get_content(&self) -> AnyDictionary {
        let schema = MessageSchema::of::<ResolvedPanel>();
        let decode =
            || (self.codec.borrow_mut()).decode(schema, &self.source.encoded, Access::ReadOnly);
        self.content.get_or_init(decode).to()
    }

    /// The cells of one row of a table.
    #[func]
    fn get_cells(&self, row_index: i64) -> PackedStringArray {
        let cells = get_checked("OutriggerPanel.get_cells", &self.source.cells, row_index);
        pack_strings(cells.map_or(&[], Vec::as_slice))
    }

    /// The longest cell of each column of a table, from which to choose the columns' widths.
    #[func]
    fn get_longest_cells(&self) -> PackedStringArray {
        pack_strings(&self.source.longest_cells)
    }

    /// The points of one series of a plot, from (0, 0) at the axes' minimum to (1, 1) at their maximum.
    #[func]
    fn get_points(&self, series_index: i64) -> PackedVector2Array {
        let all_points = &self.source.points;
        let points = get_checked("OutriggerPanel.get_points", all_points, series_index);
        points.map_or_else(PackedVector2Array::new, |it| it.as_slice().into())
    }
}

impl OutriggerPanel {
    pub fn create(source: Arc<PreparedPanel>, codec: &SharedCodec) -> Gd<Self> {
        Gd::from_object(Self {
            mod_id: (&source.mod_id).into(),
            source,
            content: OnceCell::new(),
            codec: codec.clone(),
        })
    }
}

impl PreparedPanel {
    pub fn new(panel: &ResolvedPanel) -> Self {
        let (mut panel, mut prepared) = (panel.clone(), Self::default());
        match &mut panel.content {
            Some(Content::Plot(plot)) => prepared.points = take_points(plot),
            Some(Content::Table(table)) => {
                let rows = table.rows.iter_mut();
                prepared.cells = rows.map(|it| std::mem::take(&mut it.cells)).collect();
                let longest_cells = (0..table.columns.len()).map(|index| {
                    let column = prepared.cells.iter().filter_map(|row| row.get(index));
                    let longest = column.max_by_key(|cell| cell.chars().count());
                    longest.cloned().unwrap_or_default()
                });
                prepared.longest_cells = longest_cells.collect();
            }
            _ => {}
        }
        prepared.encoded = panel.encode_to_vec();
        prepared.mod_id = panel.mod_id;
        prepared
    }
}

pub fn pack_strings(strings: &[String]) -> PackedStringArray {
    strings.iter().map(|it| convert_string(it)).collect()
}
