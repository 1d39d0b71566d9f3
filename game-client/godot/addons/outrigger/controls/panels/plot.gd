extends "chart.gd"
## The axes and the points of a ResolvedPlot.

## Antialiasing multiplies the primitives that Godot renders in every frame.
const MAX_ANTIALIASED_POINT_COUNT := 1000

var _plot: Dictionary
## By series, as ratios of the axes.
var _all_points: Array[PackedVector2Array]
var _area: Rect2
var _point_count := 0


func _init() -> void:
	super()
	resized.connect(_update_area)


func set_plot(
	plot: Dictionary, all_points: Array[PackedVector2Array], style: OutriggerStyle
) -> void:
	_plot = plot
	_all_points = all_points
	_invalidate(style, 6.0 if plot.x.ticks.is_empty() else 9.0)
	_point_count = 0
	for points in all_points:
		_point_count += points.size()
	_update_area()
	# Each series has a canvas of its own, so that it is a job of its own.
	for index in range(get_child_count(), plot.series.size()):
		var canvas := Control.new()
		canvas.mouse_filter = MOUSE_FILTER_IGNORE
		canvas.set_anchors_preset(PRESET_FULL_RECT)
		var paint := _draw_series.bind(canvas, index)
		canvas.draw.connect(OutriggerWorkQueue.draw_within_budget.bind(canvas, paint))
		add_child(canvas)
	for canvas: Control in get_children():
		OutriggerWorkQueue.request_redraw(canvas)


func _draw_series(canvas: Control, index: int) -> void:
	if index >= _plot.series.size():
		return
	var origin := Vector2(_area.position.x, _area.end.y)
	var axes := Transform2D(Vector2(_area.size.x, 0.0), Vector2(0.0, -_area.size.y), origin)
	var positions := axes * _all_points[index]
	var color := _style.get_series_color(index)
	if _plot.style == "histogram":
		_draw_bars(canvas, positions, color)
	elif _plot.style == "line" and positions.size() > 1:
		_draw_curve(canvas, positions, color)
	else:
		_draw_dots(canvas, positions, color)


func _update_area() -> void:
	if _style == null:
		return
	var gap := _style.to_pixels(0.4)
	var label_width := 0.0
	for tick: Dictionary in _plot.y.ticks:
		label_width = maxf(label_width, _style.get_text_width(tick.text, 0.75) + 2.0)
	label_width = minf(label_width, size.x / 3.0)
	var bottom_margin := gap if _plot.x.ticks.is_empty() else gap * 3
	_area = Rect2(Vector2.ZERO, size).grow_individual(-label_width - gap, -gap, 0.0, -bottom_margin)
	_area.size = _area.size.max(Vector2.ONE)


func _paint() -> void:
	var gap := _style.to_pixels(0.4)
	var label_width := _area.position.x - gap
	var bottom_margin := size.y - _area.end.y
	if _point_count == 0:
		var text := OutriggerText.translate("Nothing to show yet.")
		_style.draw_text(self, text, _area, _style.muted_color, HORIZONTAL_ALIGNMENT_CENTER)
	for tick: Dictionary in _plot.y.ticks:
		var y := roundf(_to_position(_plot.x.min, tick.value).y)
		draw_line(Vector2(_area.position.x, y), Vector2(_area.end.x, y), _style.grid_color)
		var rect := Rect2(0.0, y, label_width, 0.0)
		_style.draw_text(self, tick.text, rect, _style.muted_color, HORIZONTAL_ALIGNMENT_RIGHT)
	var next_free_x := 0.0
	for tick: Dictionary in _plot.x.ticks:
		var x := roundf(_to_position(tick.value, _plot.y.min).x)
		draw_line(Vector2(x, _area.position.y), Vector2(x, _area.end.y), _style.grid_color)
		var width := _style.get_text_width(tick.text, 0.75) + 2.0
		var rect := Rect2(minf(x - width / 2.0, size.x - width), _area.end.y, width, bottom_margin)
		if rect.position.x >= next_free_x:
			_style.draw_text(self, tick.text, rect, _style.muted_color, HORIZONTAL_ALIGNMENT_CENTER)
			next_free_x = rect.end.x + gap


func _draw_bars(canvas: Control, positions: PackedVector2Array, color: Color) -> void:
	var width: float = _area.size.x * _plot.bin_width / (_plot.x.max - _plot.x.min)
	var zero_y := clampf(_to_position(_plot.x.min, 0.0).y, _area.position.y, _area.end.y)
	for top in positions:
		var bar := Rect2(top.x - width / 2.0, zero_y, width, 0.0)
		bar = bar.expand(Vector2(top.x, clampf(top.y, _area.position.y, _area.end.y)))
		bar = bar.intersection(_area)
		if bar.size.x > 3.0:
			bar.size.x -= 1.0
		canvas.draw_rect(bar, Color(color, 0.9 if _plot.series.size() == 1 else 0.6))


func _draw_curve(canvas: Control, positions: PackedVector2Array, color: Color) -> void:
	var segments := PackedVector2Array()
	var bounds := _area.grow(0.5)
	for index in positions.size() - 1:
		var start := positions[index]
		var end := positions[index + 1]
		if bounds.has_point(start) and bounds.has_point(end):
			segments.append_array([start, end])
		else:
			segments.append_array(_clip_segment(start, end))
	if not segments.is_empty():
		var is_antialiased := _point_count <= MAX_ANTIALIASED_POINT_COUNT
		canvas.draw_multiline(segments, color, _style.font_size / 14.0, is_antialiased)


func _draw_dots(canvas: Control, positions: PackedVector2Array, color: Color) -> void:
	var dot_size := Vector2.ONE * _style.to_pixels(0.25)
	var bounds := _area.grow(0.5)
	for center in positions:
		if bounds.has_point(center):
			canvas.draw_rect(Rect2(center - dot_size / 2.0, dot_size), color)


## Returns the ends of the part of a segment that lies within the axes, or no points.
func _clip_segment(start: Vector2, end: Vector2) -> PackedVector2Array:
	var entry_ratio := 0.0
	var exit_ratio := 1.0
	for axis in 2:
		var first := (_area.position[axis] - start[axis]) / (end[axis] - start[axis])
		var second := (_area.end[axis] - start[axis]) / (end[axis] - start[axis])
		entry_ratio = maxf(entry_ratio, minf(first, second))
		exit_ratio = minf(exit_ratio, maxf(first, second))
	if not entry_ratio < exit_ratio:
		return []
	var ends: PackedVector2Array = [start.lerp(end, entry_ratio), start.lerp(end, exit_ratio)]
	return [ends[0].clamp(_area.position, _area.end), ends[1].clamp(_area.position, _area.end)]


func _to_position(x: float, y: float) -> Vector2:
	# The ratios are computed first, since a Vector2 has too few digits for a date.
	var x_ratio := inverse_lerp(_plot.x.min, _plot.x.max, x)
	var y_ratio := inverse_lerp(_plot.y.max, _plot.y.min, y)
	return _area.position + _area.size * Vector2(x_ratio, y_ratio)
