extends RefCounted
## The icons that a mod can give a tab, and those of a mod's state.

## SVG paths on a grid of 16 by 16.
const PATHS: Dictionary[String, String] = {
	"gauge": "M3 13a6.5 6.5 0 1 1 10 0M8 9.5l3-3.5",
	"chart": "M2 2v12h12M5 10l3-4 2 2 3.5-4",
	"trophy": "M5 2h6v4a3 3 0 0 1-6 0zM8 9v5M5 14h6M5 3H2q0 4 3 4M11 3h3q0 4-3 4",
	"star": "M8 1.5l2 4.3 4.5.6-3.3 3.2.8 4.6-4-2.3-4 2.3.8-4.6L1.5 6.4 6 5.8z",
	"clock": "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8zM8 4.5V8l2.5 1.5",
	"target": "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8zM6 8a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
	"list": "M2 4h1M6 4h8M2 8h1M6 8h8M2 12h1M6 12h8",
	"book": "M8 4Q5 2 2 3v9q3-1 6 1 3-2 6-1V3q-3-1-6 1v9",
	"music": "M6 12V3.5L13 2v9M2 12a2 2 0 1 0 4 0 2 2 0 1 0-4 0M9 11a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
	"flame": "M8 1.5C9 5 12.5 6 12.5 10a4.5 4.5 0 0 1-9 0q0-2 1.5-3.5L6.5 8Q6 4 8 1.5z",
	"info": "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8zM8 7.5V11M8 5v.1",
	"puzzle": "M2 5h3a2 2 0 1 1 3 0h3v3a2 2 0 1 1 0 3v3H2z",
	"on": "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8zM5.5 8.2l1.8 1.8 3.2-3.7",
	"off": "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8z",
	"warning": "M8 2l6.5 11.5h-13zM8 6.5V9M8 11.3v.1",
	"download": "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
}
const SVG := (
	'<svg width="16" height="16" viewBox="0 0 16 16"><path d="%s" fill="none" stroke="#%s"'
	+ ' stroke-width="1.4" stroke-linecap="round" stroke-linejoin="round"/></svg>'
)

var _textures: Dictionary[String, Texture2D] = {}
var _style_revision := -1


## Returns null for a null or unknown [param icon_name]. Each name has one colour for a theme.
func get_icon(icon_name: Variant, color: Color, style: OutriggerStyle) -> Texture2D:
	if icon_name == null or not PATHS.has(icon_name):
		return null
	if _style_revision != style.revision:
		_style_revision = style.revision
		_textures.clear()
	if not _textures.has(icon_name):
		var source := SVG % [PATHS[icon_name], color.to_html(false)]
		_textures[icon_name] = DPITexture.create_from_string(source, style.font_size / 16.0)
	return _textures[icon_name]
