extends Control
## One mod's layer of an [OutriggerStage]. It redraws only when it changes or while it fades.
##
## Each child is the canvas of one batch of shapes, which is one job of the work queue.

## Emitted when a shape was drawn that is still fading, and so needs another frame.
signal fade_drawn

const OutriggerWorkQueue := preload("common/work_queue.gd")
## Larger text is scaled from a power of two, which bounds the glyph caches that a mod can fill.
const MAX_EXACT_FONT_SIZE := 32
const MAX_FONT_SIZE := 128

## The version that the canvases draw, and the one that the next job switches to. Null is empty.
var _layer: OutriggerLayer
var _latest_layer: OutriggerLayer
var _host: OutriggerHost
var _are_canvases_stale := false
var _style: OutriggerStyle
## By asset key. The value is null while the texture loads, and if it is invalid.
var _textures: Dictionary[String, Texture2D] = {}
## The indexes of the batches that were fading when they were last drawn.
var _fading_indexes: Dictionary[int, bool] = {}


func _init() -> void:
	mouse_filter = MOUSE_FILTER_IGNORE


func set_layer(layer: OutriggerLayer, host: OutriggerHost, style: OutriggerStyle) -> void:
	_host = host
	_style = style
	for index in _fading_indexes:
		if index < get_child_count():
			OutriggerWorkQueue.request_redraw(get_child(index) as Control)
	_fading_indexes.clear()
	if layer != _latest_layer:
		_latest_layer = layer
		_invalidate_canvases()


func _invalidate_canvases() -> void:
	_are_canvases_stale = true
	OutriggerWorkQueue.submit_job(self, _update_canvases)


func _update_canvases() -> void:
	if _layer != _latest_layer:
		_layer = _latest_layer
		_discard_unused_textures()
	var batch_count := 0 if _layer == null else _layer.get_batch_count()
	for canvas: Node in get_children().slice(batch_count):
		canvas.free()
	if _are_canvases_stale:
		_are_canvases_stale = false
		for canvas: Control in get_children():
			OutriggerWorkQueue.request_redraw(canvas)
	if get_child_count() < batch_count:
		_add_canvas()
		OutriggerWorkQueue.submit_job(self, _update_canvases)


func _discard_unused_textures() -> void:
	var previous_textures := _textures
	_textures = {}
	if _layer != null and not previous_textures.is_empty():
		for key in _layer.get_assets():
			if previous_textures.has(key):
				_textures[key] = previous_textures[key]


func _add_canvas() -> void:
	var canvas := Control.new()
	canvas.mouse_filter = MOUSE_FILTER_IGNORE
	canvas.set_anchors_preset(PRESET_FULL_RECT)
	canvas.draw.connect(
		OutriggerWorkQueue.draw_within_budget.bind(canvas, _draw_batch.bind(canvas))
	)
	add_child(canvas)


func _draw_batch(canvas: Control) -> void:
	# The drawing can outlast this version of the layer, and does not keep its textures alive.
	canvas.set_meta(&"textures", _textures)
	var index := canvas.get_index()
	var age_msec: int = Time.get_ticks_msec() - _layer.drawn_at_msec
	for shape: Dictionary in _layer.get_shapes(index):
		var color := Color.WHITE if shape.kind == "image" else _style.text_color
		if shape.get("color") != null:
			color = Color.html(shape.color)
		if shape.fade_ms != null:
			if age_msec >= shape.fade_ms:
				continue
			color.a *= minf(1.0 - age_msec / shape.fade_ms, 1.0)
			_fading_indexes[index] = true
		_draw_shape(canvas, shape, color)
	if _fading_indexes.has(index):
		fade_drawn.emit()


func _load_texture(key: String) -> void:
	_textures[key] = null
	var texture: Texture2D = await _host.load_texture(key)
	if _textures.has(key):
		_textures[key] = texture
		_invalidate_canvases()


func _draw_shape(canvas: Control, shape: Dictionary, color: Color) -> void:
	match shape.kind:
		"rect":
			canvas.draw_rect(_get_shape_rect(shape), color)
		"image":
			if not _textures.has(shape.asset) and is_instance_valid(_host) and _host.is_running():
				_load_texture(shape.asset)
			if _textures.get(shape.asset) != null:
				canvas.draw_texture_rect(
					_textures[shape.asset], _get_shape_rect(shape), false, color
				)
		"line":
			var width: float = 0.005 if shape.width == null else shape.width
			var start := Vector2(shape.x1, shape.y1) * size
			canvas.draw_line(start, Vector2(shape.x2, shape.y2) * size, color, width * size.x, true)
		"text":
			_draw_text(canvas, shape, color)


func _draw_text(canvas: Control, shape: Dictionary, color: Color) -> void:
	var height: float = size.y * (0.03 if shape.size == null else shape.size)
	var font_size := maxi(roundi(height), 1)
	var text_scale := 1.0
	if font_size > MAX_EXACT_FONT_SIZE:
		font_size = mini(nearest_po2(font_size), MAX_FONT_SIZE)
		text_scale = height / font_size
	var font := _style.font
	var text := OutriggerText.to_line(shape.text)
	var origin := Vector2(
		-font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size).x / 2.0,
		(font.get_ascent(font_size) - font.get_descent(font_size)) / 2.0
	)
	canvas.draw_set_transform(Vector2(shape.x, shape.y) * size, 0.0, Vector2.ONE * text_scale)
	canvas.draw_string(font, origin, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, color)
	canvas.draw_set_transform(Vector2.ZERO)


func _get_shape_rect(shape: Dictionary) -> Rect2:
	return Rect2(Vector2(shape.x, shape.y) * size, Vector2(shape.width, shape.height) * size)
