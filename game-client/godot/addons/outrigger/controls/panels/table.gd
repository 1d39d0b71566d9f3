extends RefCounted
## Renders a ResolvedTable, with one node for each row.

const OutriggerScroll := preload("../common/scroll.gd")
const OutriggerTableRow := preload("table_row.gd")
const OutriggerTableRows := preload("table_rows.gd")
## A text column shrinks to this before the table scrolls sideways.
const MIN_TEXT_WIDTH_EM := 5.0
const MAX_TEXT_WIDTH_EM := 24.0
## The width of a longer text is extrapolated, since measuring rasterizes its glyphs.
const MAX_MEASURED_LENGTH := 32


static func render(view: OutriggerView, panel: OutriggerPanel, on_click: Callable) -> void:
	var table: Dictionary = panel.get_content().table
	var scroll_view := view.add_view("Table", OutriggerScroll)
	var scroll: OutriggerScroll = scroll_view.container
	scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_AUTO
	scroll.vertical_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	var rows: OutriggerTableRows = scroll_view.add_control("Rows", OutriggerTableRows)
	var columns := _measure_columns(table, panel.get_longest_cells(), view.style)
	rows.set_table(panel, columns, view.style, on_click)
	if table.rows.is_empty():
		var fallback := OutriggerText.translate("Nothing to show yet.")
		view.add_note("Empty", fallback if table.empty.is_empty() else table.empty)


static func _measure_columns(
	table: Dictionary, longest_cells: PackedStringArray, style: OutriggerStyle
) -> Array[OutriggerTableRow.Column]:
	var columns: Array[OutriggerTableRow.Column] = []
	for index: int in table.columns.size():
		var longest_text: String = table.columns[index].label
		if longest_cells[index].length() > longest_text.length():
			longest_text = longest_cells[index]
		var column := OutriggerTableRow.Column.new()
		column.is_numeric = table.columns[index].is_numeric
		var sample := longest_text.left(MAX_MEASURED_LENGTH)
		var width := style.get_text_width(sample, OutriggerTableRow.TEXT_SIZE_EM)
		width *= float(longest_text.length()) / maxi(sample.length(), 1)
		column.preferred_width = minf(width, style.to_pixels(MAX_TEXT_WIDTH_EM))
		column.preferred_width += style.to_pixels(OutriggerTableRow.PADDING_EM * 2.0 + 0.4)
		column.min_width = column.preferred_width
		if not column.is_numeric:
			column.min_width = minf(column.min_width, style.to_pixels(MIN_TEXT_WIDTH_EM))
		columns.append(column)
	return columns
