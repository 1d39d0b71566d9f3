extends RefCounted
## Renders a panel of any kind.

const OutriggerBar := preload("bar.gd")
const OutriggerImage := preload("image.gd")
const OutriggerPlot := preload("plot.gd")
const OutriggerRadar := preload("radar.gd")
const OutriggerTable := preload("table.gd")


## A click calls [param on_click] with the action's id, and the row's id or null.
static func render(
	view: OutriggerView, source: OutriggerPanel, host: OutriggerHost, on_click: Callable
) -> void:
	var panel := source.get_content()
	var card := view.add_card("Card", view.style.text_color)
	card.add_heading("Title", panel.title)
	if panel.text != null:
		card.add_label("Text", panel.text)
	elif panel.metrics != null:
		_render_metrics(card.add_flow("Metrics", 1.0), panel.metrics)
	elif panel.bars != null:
		_render_bars(card, panel.bars)
	elif panel.radar != null:
		var radar: OutriggerRadar = card.add_control("Radar", OutriggerRadar)
		radar.set_fields(panel.radar, view.style)
	elif panel.timeline != null:
		_render_timeline(card, panel.timeline)
	elif panel.plot != null:
		var all_points: Array[PackedVector2Array] = []
		for index: int in panel.plot.series.size():
			all_points.append(source.get_points(index))
		_render_plot(card, panel.plot, all_points)
	elif panel.table != null:
		OutriggerTable.render(card, source, on_click)
	elif panel.image != null:
		var image: OutriggerImage = card.add_control("Image", OutriggerImage)
		image.set_image(panel.image, host, view.style)
	elif panel.buttons != null:
		var flow := card.add_flow("Buttons")
		for button: Dictionary in panel.buttons.buttons:
			flow.add_button(button.id, button.label, on_click.bind(button.id, null))


static func _render_metrics(view: OutriggerView, metrics: Dictionary) -> void:
	for index: int in metrics.fields.size():
		var field: Dictionary = metrics.fields[index]
		var cell := view.add_column(str(index), 0.0)
		var text := OutriggerText.format_field(field)
		cell.container.custom_minimum_size.x = view.style.to_pixels(
			5.0 if text.length() <= 6 else 11.0
		)
		cell.container.size_flags_horizontal = Control.SIZE_FILL
		cell.render_later(_render_metric.bind(text, field.label))


static func _render_metric(view: OutriggerView, text: String, label: String) -> void:
	view.add_label("Value", text, view.style.text_color, 1.4 if text.length() < 14 else 1.0)
	view.add_note("Label", OutriggerText.to_line(label))


static func _render_bars(view: OutriggerView, bars: Dictionary) -> void:
	for index: int in bars.fields.size():
		var bar: OutriggerBar = view.add_control("Bar %d" % index, OutriggerBar)
		bar.set_field(bars.fields[index], bars.min, bars.max, view.style)


static func _render_plot(
	view: OutriggerView, plot: Dictionary, all_points: Array[PackedVector2Array]
) -> void:
	view.add_note("YAxis", _format_axis(plot.y))
	var canvas: OutriggerPlot = view.add_control("Plot", OutriggerPlot)
	canvas.set_plot(plot, all_points, view.style)
	view.add_note("XAxis", _format_axis(plot.x)).horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	var legend := view.add_flow("Legend", 1.0)
	for index: int in plot.series.size():
		var text := OutriggerText.to_line(plot.series[index].label)
		var label := legend.add_label(str(index), text, view.style.get_series_color(index), 0.875)
		var width := view.style.get_text_width(text, 0.875) + 2.0
		label.custom_minimum_size.x = minf(width, view.style.to_pixels(12.0))
		label.size_flags_horizontal = Control.SIZE_FILL


static func _format_axis(axis: Dictionary) -> String:
	var is_complete: bool = not axis.label.is_empty() and not axis.unit.is_empty()
	return OutriggerText.to_line(("%s (%s)" if is_complete else "%s%s") % [axis.label, axis.unit])


## Renders a ResolvedTimeline as a plot whose x runs from 0 to 1.
static func _render_timeline(view: OutriggerView, timeline: Dictionary) -> void:
	var y_min: float = timeline.min
	var y_max: float = timeline.max if timeline.max > y_min else y_min + 1.0
	var all_points: Array[PackedVector2Array] = []
	for series: Dictionary in timeline.series:
		var values: PackedFloat64Array = series.points
		var points := PackedVector2Array()
		var last_index := maxf(values.size() - 1.0, 1.0)
		for index in values.size():
			points.append(Vector2(index / last_index, inverse_lerp(y_min, y_max, values[index])))
		all_points.append(points)
	var ticks: Array[Dictionary] = []
	for value: float in [y_min, y_max]:
		ticks.append({"value": value, "text": String.num(value, 2).trim_suffix(".0")})
	var plot := {
		"style": "line",
		"series": timeline.series,
		"x": {"label": "", "unit": "", "min": 0.0, "max": 1.0, "ticks": []},
		"y": {"label": "", "unit": "", "min": y_min, "max": y_max, "ticks": ticks},
	}
	_render_plot(view, plot, all_points)
