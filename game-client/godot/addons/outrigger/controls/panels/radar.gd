extends "chart.gd"
## The chart of a radar panel, with its spokes clockwise from the top.

var _radar: Dictionary


func _paint() -> void:
	var center := size / 2.0
	var radius := minf(center.y - _style.to_pixels(1.4), center.x * 0.5)
	var rim := PackedVector2Array()
	var outline := PackedVector2Array()
	for index: int in _radar.fields.size():
		var field: Dictionary = _radar.fields[index]
		var direction := Vector2.UP.rotated(TAU * index / _radar.fields.size())
		var ratio := 0.0 if field.number == null else clampf(field.number / _radar.max, 0.0, 1.0)
		rim.append(center + direction * radius)
		outline.append(center + direction * radius * ratio)
		draw_line(center, rim[index], _style.grid_color, 1.0, true)
		_draw_label(field, rim[index] + direction * _style.to_pixels(0.6), direction)
	rim.append(rim[0])
	outline.append(outline[0])
	draw_polyline(rim, _style.grid_color, 1.0, true)
	# Triangles need no triangulation, which fails for a polygon with a zero spoke.
	var fill_colors := PackedColorArray([Color(_style.accent_color, 0.25)])
	for index in outline.size() - 1:
		draw_primitive([center, outline[index], outline[index + 1]], fill_colors, [])
	draw_polyline(outline, _style.accent_color, 1.5, true)


func set_fields(radar: Dictionary, style: OutriggerStyle) -> void:
	_radar = radar
	tooltip_text = "\n".join(radar.fields.map(_format_field))
	accessibility_name = tooltip_text
	_invalidate(style, 11.0)


func _draw_label(field: Dictionary, anchor: Vector2, direction: Vector2) -> void:
	var rect := Rect2(0.0, anchor.y, size.x, 0.0)
	var alignment := HORIZONTAL_ALIGNMENT_CENTER
	if direction.x > 0.1:
		rect = rect.grow_side(SIDE_LEFT, -anchor.x)
		alignment = HORIZONTAL_ALIGNMENT_LEFT
	elif direction.x < -0.1:
		rect.size.x = anchor.x
		alignment = HORIZONTAL_ALIGNMENT_RIGHT
	_style.draw_text(self, _format_field(field), rect, _style.muted_color, alignment)


func _format_field(field: Dictionary) -> String:
	return "%s: %s" % [field.label, OutriggerText.format_field(field)]
