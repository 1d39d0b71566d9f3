class_name OutriggerNodes
extends RefCounted
## Internal to Outrigger's controls. Operations on nodes that a render repeats.


## Returns the first visible control at or below [param node] that accepts the focus, or null.
## With [param clip], only one that overlaps that control counts.
static func find_focusable(node: Node, clip: Control = null) -> Control:
	var control := node as Control
	if control == null or not control.is_visible_in_tree() or control is ScrollBar:
		return null
	if clip != null and not clip.get_global_rect().intersects(control.get_global_rect()):
		return null
	if control.focus_mode == Control.FOCUS_ALL:
		return control
	for child in control.get_children(true):
		var focusable := find_focusable(child, clip)
		if focusable != null:
			return focusable
	return null


## Returns whether [param control] is within [param margin] screen heights of the screen.
static func is_on_screen(control: Control, margin := 0.0) -> bool:
	var rect := control.get_global_transform_with_canvas() * Rect2(Vector2.ZERO, control.size)
	var screen := control.get_viewport_rect()
	return screen.grow(screen.size.y * margin).intersects(rect)


## Makes [param callback] the one that a render connects to [param source].
static func bind_signal(source: Signal, callback: Callable) -> void:
	var object := source.get_object()
	var meta_name := StringName("outrigger_" + source.get_name())
	if object.has_meta(meta_name):
		source.disconnect(object.get_meta(meta_name))
	source.connect(callback)
	object.set_meta(meta_name, callback)


## Overrides a theme constant. An unchanged value is skipped, since each override forces a layout.
static func set_constant(control: Control, constant_name: StringName, value: int) -> void:
	var is_overridden := control.has_theme_constant_override(constant_name)
	if not is_overridden or control.get_theme_constant(constant_name) != value:
		control.add_theme_constant_override(constant_name, value)


static func set_container_margin(control: Control, pixels: int) -> void:
	for side: StringName in [&"margin_left", &"margin_top", &"margin_right", &"margin_bottom"]:
		set_constant(control, side, pixels)
