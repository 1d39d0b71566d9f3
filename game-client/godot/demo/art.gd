extends RefCounted
## Draws the things in the sea.

const ROD_TIP := Vector2(104.0, -66.0)
const SILHOUETTE := Color("1c1630")
const HULL: PackedVector2Array = [
	Vector2(-88, -24),
	Vector2(-62, -11),
	Vector2(62, -11),
	Vector2(88, -24),
	Vector2(72, 0),
	Vector2(48, 9),
	Vector2(-48, 9),
	Vector2(-72, 0),
]
const SAIL: PackedVector2Array = [
	Vector2(-14, -14),
	Vector2(-58, -52),
	Vector2(-84, -100),
	Vector2(-56, -96),
	Vector2(-30, -108),
	Vector2(-10, -134),
	Vector2(-4, -72),
]


## Draws a fish that is 64 long and faces right. [param tail_swing] runs from -1 to 1.
static func draw_fish(canvas: CanvasItem, color: Color, tail_swing: float) -> void:
	var tail_end := Vector2(-36.0, tail_swing * 3.0)
	var tail: PackedVector2Array = [
		Vector2(-17, 0),
		tail_end + Vector2(0, -12),
		tail_end + Vector2(5, 0),
		tail_end + Vector2(0, 12)
	]
	_fill_polygon(canvas, tail, color.darkened(0.25))
	_fill_polygon(
		canvas, [Vector2(12, -9), Vector2(-4, -19), Vector2(-10, -6)], color.darkened(0.25)
	)
	var body := PackedVector2Array()
	var colors := PackedColorArray()
	for index in 24:
		var point := Vector2.from_angle(TAU * index / 24.0)
		body.append(Vector2(4.0 + point.x * 27.0, point.y * (11.0 + point.x * 3.5)))
		colors.append(color.lightened(point.y * 0.45))
	canvas.draw_polygon(body, colors)
	canvas.draw_polyline_colors(body + body.slice(0, 1), colors + colors.slice(0, 1), 0.6, true)
	canvas.draw_arc(Vector2(24, 0), 11.0, PI - 0.7, PI + 0.7, 8, color.darkened(0.25), 0.6, true)
	canvas.draw_circle(Vector2(21, -3), 2.0, SILHOUETTE, true, -1.0, true)


static func draw_canoe(canvas: CanvasItem, canoe_transform: Transform2D) -> void:
	canvas.draw_set_transform_matrix(canoe_transform)
	_fill_polygon(canvas, SAIL, Color("ffe9c7"))
	canvas.draw_polyline([SAIL[2], SAIL[1], SAIL[0], SAIL[6], SAIL[5]], SILHOUETTE, 1.5, true)
	canvas.draw_polyline([Vector2(36, -24), Vector2(74, -54), ROD_TIP], SILHOUETTE, 1.2, true)
	_fill_polygon(
		canvas, [Vector2(18, -8), Vector2(25, -38), Vector2(36, -36), Vector2(44, -8)], SILHOUETTE
	)
	canvas.draw_circle(Vector2(32, -45), 7.0, SILHOUETTE, true, -1.0, true)
	_fill_polygon(canvas, [Vector2(17, -47), Vector2(33, -58), Vector2(47, -46)], SILHOUETTE)
	_fill_polygon(canvas, HULL, Color("5a2a2e"))
	canvas.draw_polyline(HULL.slice(0, 4), Color("f2a65a"), 1.5, true)
	for x: float in [-28.0, 24.0]:
		canvas.draw_polyline(
			[Vector2(x, -12), Vector2(x - 8, -4), Vector2(x - 11, 15)], SILHOUETTE, 2.0, true
		)
	canvas.draw_line(Vector2(-58, 16), Vector2(36, 16), Color("d98a4e"), 4.0, true)
	canvas.draw_set_transform(Vector2.ZERO)


static func draw_hook(canvas: CanvasItem, point: Vector2) -> void:
	canvas.draw_circle(point, 3.5, Color("ffc773"), true, -1.0, true)
	canvas.draw_line(point, point + Vector2(0, 11), Color.WHITE, 1.2, true)
	canvas.draw_arc(point + Vector2(-5, 11), 5.0, 0.0, PI * 1.15, 10, Color.WHITE, 1.2, true)


static func draw_kelp(canvas: Control, seconds: float) -> void:
	for stalk in 22:
		var root := Vector2(fmod(stalk * 211.0, canvas.size.x), canvas.size.y)
		var height := 50.0 + fmod(stalk * 67.0, 110.0)
		var outline := PackedVector2Array()
		for step in 21:
			var ratio := 1.0 - absf(step - 10) / 10.0
			var sway := sin(seconds * 0.8 + stalk + ratio * 4.0) * 12.0 * ratio
			outline.append(
				root + Vector2(sway + signi(step - 10) * (8.0 - ratio * 6.0), -height * ratio)
			)
		canvas.draw_colored_polygon(outline, Color("0c4a55" if stalk % 2 == 0 else "08303f"))


## A polygon has no antialiasing of its own, so it gets an outline.
static func _fill_polygon(canvas: CanvasItem, points: PackedVector2Array, color: Color) -> void:
	canvas.draw_colored_polygon(points, color)
	canvas.draw_polyline(points + points.slice(0, 1), color, 0.6, true)
