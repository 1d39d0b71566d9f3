extends "chart.gd"
## One field of a bars panel: its label, its value, and a bar that starts at zero.

var _field: Dictionary
var _min_value: float
var _max_value: float


func _paint() -> void:
	var value := OutriggerText.format_field(_field)
	var value_width := minf(_style.get_text_width(value, 0.875) + 2.0, size.x / 2.0)
	var line := Rect2(0.0, 0.0, size.x, _style.to_pixels(1.3))
	var label_rect := line.grow_side(SIDE_RIGHT, -value_width - _style.to_pixels(0.5))
	var value_rect := line.grow_side(SIDE_LEFT, value_width - size.x)
	var color := _style.text_color
	_style.draw_text(self, _field.label, label_rect, color, HORIZONTAL_ALIGNMENT_LEFT, 0.875)
	_style.draw_text(self, value, value_rect, color, HORIZONTAL_ALIGNMENT_RIGHT, 0.875)
	var track := Rect2(0.0, line.end.y + 1.0, size.x, _style.to_pixels(0.35))
	draw_rect(track, _style.grid_color)
	if _field.number != null:
		var zero_x := _to_x(0.0)
		var bar := Rect2(zero_x, track.position.y, _to_x(_field.number) - zero_x, track.size.y)
		draw_rect(bar.abs(), _style.accent_color)


func set_field(
	field: Dictionary, min_value: float, max_value: float, style: OutriggerStyle
) -> void:
	_field = field
	_min_value = min_value
	_max_value = max_value
	tooltip_text = "%s: %s" % [field.label, OutriggerText.format_field(field)]
	accessibility_name = tooltip_text
	_invalidate(style, 1.8)


func _to_x(value: float) -> float:
	return size.x * clampf(inverse_lerp(_min_value, _max_value, value), 0.0, 1.0)
