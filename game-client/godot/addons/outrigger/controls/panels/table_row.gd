extends BaseButton
## One row of a table, which draws its own cells.

const OutriggerWorkQueue := preload("../common/work_queue.gd")
const TEXT_SIZE_EM := 0.875
const HEIGHT_EM := 1.7
const PADDING_EM := 0.35

## Returns a PackedStringArray. Only a row that is drawn converts its cells.
var _get_cells: Callable
var _columns: Array[Column] = []
var _color: Color
var _style: OutriggerStyle
var _is_selected := false
var _is_drawn := false


class Column:
	var is_numeric: bool
	var min_width: float
	var preferred_width: float


func _init() -> void:
	mouse_filter = MOUSE_FILTER_PASS
	set_state(false, false)


func _draw() -> void:
	# Shaping text is the main cost of a long table, so a row waits until it is scrolled into view.
	_is_drawn = _style != null and OutriggerNodes.is_on_screen(self)
	if _is_drawn:
		OutriggerWorkQueue.draw_within_budget(self, _paint)


func _paint() -> void:
	var rect := Rect2(Vector2.ZERO, size)
	if _is_selected or (is_hovered() and not disabled):
		draw_rect(rect, Color(_style.accent_color, 0.22 if _is_selected else 0.1))
	draw_rect(Rect2(0.0, size.y - 1.0, size.x, 1.0), _style.grid_color)
	if has_focus(true):
		draw_style_box(get_theme_stylebox(&"focus", &"Button"), rect.grow(-2))
	var padding := _style.to_pixels(PADDING_EM)
	var widths := _distribute_width()
	var cells: PackedStringArray = _get_cells.call()
	var x := 0.0
	for index in _columns.size():
		var cell := Rect2(x + padding, 0.0, widths[index] - 2 * padding, size.y)
		var is_numeric := _columns[index].is_numeric
		var alignment := HORIZONTAL_ALIGNMENT_RIGHT if is_numeric else HORIZONTAL_ALIGNMENT_LEFT
		# No more characters than this fit, and shaping the rest would only take time.
		var text := cells[index].left(ceili(cell.size.x * 5.0 / _style.font_size) + 1)
		_style.draw_text(self, text, cell, _color, alignment, TEXT_SIZE_EM)
		x += widths[index]


func _get_tooltip(_at_position: Vector2) -> String:
	return OutriggerText.to_line(" · ".join(_get_cells.call())) if _is_drawn else ""


func _make_custom_tooltip(text: String) -> Object:
	var label := Label.new()
	label.text = text
	label.theme_type_variation = &"TooltipLabel"
	label.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	label.custom_minimum_size.x = minf(size.x, _style.get_text_width(text) + 2.0)
	return label


func set_cells(
	get_cells: Callable, columns: Array[Column], color: Color, style: OutriggerStyle
) -> void:
	_get_cells = get_cells
	_columns = columns
	_color = color
	_style = style
	var min_width := 0.0
	for column in columns:
		min_width += column.min_width
	custom_minimum_size = Vector2(min_width, style.to_pixels(HEIGHT_EM))
	_request_redraw()


func set_state(is_clickable: bool, is_selected: bool) -> void:
	disabled = not is_clickable
	focus_mode = FOCUS_ALL if is_clickable else FOCUS_NONE
	if _is_selected != is_selected:
		_is_selected = is_selected
		_request_redraw()


## Draws a row that has moved into view.
func redraw_if_revealed() -> void:
	if not _is_drawn and OutriggerNodes.is_on_screen(self):
		queue_redraw()


func _request_redraw() -> void:
	if _is_drawn and OutriggerNodes.is_on_screen(self):
		OutriggerWorkQueue.request_redraw(self)
	else:
		queue_redraw()


## Grows the columns toward their preferred widths, and past them in proportion.
func _distribute_width() -> PackedFloat32Array:
	var min_total := 0.0
	var preferred_total := 0.0
	for column in _columns:
		min_total += column.min_width
		preferred_total += column.preferred_width
	var widths := PackedFloat32Array()
	for column in _columns:
		if size.x >= preferred_total:
			widths.append(column.preferred_width * size.x / preferred_total)
		else:
			var ratio := maxf(size.x - min_total, 0.0) / maxf(preferred_total - min_total, 1.0)
			widths.append(lerpf(column.min_width, column.preferred_width, ratio))
	return widths
