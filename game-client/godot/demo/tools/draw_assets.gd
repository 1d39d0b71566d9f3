extends SceneTree
## Draws the example mods' images. Run it with: godot --headless --script tools/draw_assets.gd

const IMAGES: Dictionary[String, String] = {
	"res://mods/deep-water/angler.png":
	"""<svg width="192" height="144" viewBox="0 0 96 72">
		<radialGradient id="glow">
			<stop stop-color="#fff6b0"/><stop offset="1" stop-color="#fff6b0" stop-opacity="0"/>
		</radialGradient>
		<path d="M26 44L6 30q6 14 0 28zM36 28l-4-12 12 7 2-9 7 9z" fill="#5d4499"/>
		<path d="M20 44Q34 20 56 23q16 3 20 17L56 47l22 2Q72 67 50 66 32 64 20 44z" fill="#8465cf"/>
		<path d="M61 47l2-5 2 6 3-7 2 7 4-7 2 8z" fill="#fff"/>
		<path d="M42 46l-12 8 12 3z" fill="#5d4499"/>
		<path d="M58 24Q68 0 82 14" fill="none" stroke="#a991e6" stroke-width="1.6"/>
		<circle cx="82" cy="16" r="14" fill="url(#glow)"/><circle cx="82" cy="16" r="3.5" fill="#fff"/>
		<circle cx="60" cy="34" r="4.5" fill="#fff"/><circle cx="61" cy="34" r="2.2" fill="#1c1630"/>
	</svg>""",
}


func _init() -> void:
	for path in IMAGES:
		var image := Image.new()
		image.load_svg_from_string(IMAGES[path])
		image.save_png(path)
	quit()
