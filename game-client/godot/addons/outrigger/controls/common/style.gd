class_name OutriggerStyle
extends RefCounted
## Internal to Outrigger's controls. The fonts, colours and sizes that follow from a theme.

## The theme type whose colours replace the derived ones.
const THEME_TYPE := &"Outrigger"
## Successive series of a plot are this far apart in hue, which keeps 12 of them distinct.
const HUE_STEP := 0.382

## Rises with each change of the theme or the locale.
var revision := 0
var font: Font
var font_size := 16
var text_color: Color
var muted_color: Color
var grid_color: Color
var accent_color: Color
var success_color: Color
var warning_color: Color
var error_color: Color

var _card_backgrounds: Dictionary[Color, StyleBox] = {}
var _card_override: StyleBox


func read_theme(control: Control) -> void:
	revision += 1
	font = control.get_theme_font(&"font", &"Label")
	font_size = control.get_theme_font_size(&"font_size", &"Label")
	text_color = control.get_theme_color(&"font_color", &"Label")
	muted_color = Color(text_color, 0.68)
	grid_color = Color(text_color, 0.14)
	accent_color = _read_color(control, &"accent_color", Color("7cc4ff"))
	success_color = _read_color(control, &"success_color", Color("74d99f"))
	warning_color = _read_color(control, &"warning_color", Color("ffcf70"))
	error_color = _read_color(control, &"error_color", Color("ff9088"))
	_card_backgrounds.clear()
	_card_override = null
	if control.has_theme_stylebox(&"card", THEME_TYPE):
		_card_override = control.get_theme_stylebox(&"card", THEME_TYPE)


## Converts a multiple of the font size to pixels.
func to_pixels(em: float) -> int:
	return roundi(em * font_size)


func get_text_width(text: String, size_em := 1.0) -> float:
	return font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, to_pixels(size_em)).x


func get_series_color(index: int) -> Color:
	if index == 0:
		return accent_color
	var hue := fposmod(accent_color.h + index * HUE_STEP, 1.0)
	return Color.from_hsv(hue, maxf(accent_color.s, 0.5), accent_color.v)


func get_card_background(color: Color) -> StyleBox:
	if _card_override != null and color == text_color:
		return _card_override
	if not _card_backgrounds.has(color):
		var background := StyleBoxFlat.new()
		background.bg_color = Color(color, 0.06 if color == text_color else 0.13)
		background.set_corner_radius_all(to_pixels(0.35))
		background.set_content_margin_all(to_pixels(0.65))
		_card_backgrounds[color] = background
	return _card_backgrounds[color]


## Draws one line, vertically centred in [param rect], with an ellipsis if it does not fit.
func draw_text(
	canvas: CanvasItem,
	text: String,
	rect: Rect2,
	color: Color,
	alignment: HorizontalAlignment,
	size_em := 0.75
) -> void:
	var line := TextLine.new()
	line.add_string(OutriggerText.to_line(text), font, to_pixels(size_em))
	line.width = maxf(rect.size.x, 1.0)
	line.alignment = alignment
	var offset := Vector2(0.0, (rect.size.y - line.get_size().y) / 2.0)
	line.draw(canvas.get_canvas_item(), (rect.position + offset).round(), color)


func _read_color(control: Control, color_name: StringName, color_on_dark: Color) -> Color:
	if control.has_theme_color(color_name, THEME_TYPE):
		return control.get_theme_color(color_name, THEME_TYPE)
	if text_color.get_luminance() > 0.5:
		return color_on_dark
	return Color.from_hsv(color_on_dark.h, 0.95, 0.58)
