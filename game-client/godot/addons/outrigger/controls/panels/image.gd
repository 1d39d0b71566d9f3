extends TextureRect
## The image of an image panel. It shows the alternative text while it has no texture.

const MAX_HEIGHT_EM := 18.0

var _image: Dictionary = {"key": "", "width": 1, "height": 1, "alt": ""}
var _style: OutriggerStyle


func _init() -> void:
	expand_mode = EXPAND_IGNORE_SIZE
	stretch_mode = STRETCH_KEEP_ASPECT_CENTERED
	resized.connect(_update_height)


func _draw() -> void:
	if texture == null:
		var rect := Rect2(Vector2.ZERO, size)
		_style.draw_text(self, _image.alt, rect, _style.muted_color, HORIZONTAL_ALIGNMENT_CENTER)


func set_image(image: Dictionary, host: OutriggerHost, style: OutriggerStyle) -> void:
	var is_new: bool = image.key != _image.key
	_image = image
	_style = style
	tooltip_text = image.alt
	accessibility_name = image.alt
	_update_height()
	if is_new:
		_load_texture(host, image.key)


func _load_texture(host: OutriggerHost, key: String) -> void:
	texture = null
	var loaded_texture: Texture2D = await host.load_panel_image(key)
	if key == _image.key:
		texture = loaded_texture


func _update_height() -> void:
	if _style == null:
		return
	var height: float = _image.height * minf(size.x / _image.width, 1.0)
	# A small change is ignored, or a scroll bar that it adds could change the width back forever.
	height = minf(height, _style.to_pixels(MAX_HEIGHT_EM))
	if absf(height - custom_minimum_size.y) > height * 0.1:
		custom_minimum_size.y = height
