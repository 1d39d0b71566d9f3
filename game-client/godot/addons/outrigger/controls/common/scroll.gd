extends ScrollContainer
## A scroll container whose whole content can be reached by keyboard and gamepad.
##
## A direction scrolls until the next focusable control is near, and only then moves the focus.
## While nothing focusable is in view, the container itself takes the focus.

## The distance of one step, as a fraction of the container's size.
const STEP_RATIO := 0.4
const SIDES: Dictionary[StringName, Side] = {
	&"ui_left": SIDE_LEFT, &"ui_up": SIDE_TOP, &"ui_right": SIDE_RIGHT, &"ui_down": SIDE_BOTTOM
}


func _init() -> void:
	horizontal_scroll_mode = SCROLL_MODE_DISABLED
	follow_focus = true
	sort_children.connect(_update_focus_mode, CONNECT_DEFERRED)


func _enter_tree() -> void:
	get_viewport().gui_focus_changed.connect(_update_focus_mode.unbind(1))


func _exit_tree() -> void:
	get_viewport().gui_focus_changed.disconnect(_update_focus_mode.unbind(1))


func _input(event: InputEvent) -> void:
	var focused := _find_focus_owner()
	if focused == null:
		return
	for action in SIDES:
		if event.is_action_pressed(action, true, true) and _scroll_toward(SIDES[action], focused):
			get_viewport().set_input_as_handled()


func _draw() -> void:
	if has_focus(true):
		draw_style_box(get_theme_stylebox(&"focus", &"Button"), Rect2(Vector2.ZERO, size).grow(-2))


## Scrolls one step and returns true, unless the focus should move instead.
func _scroll_toward(side: Side, focused: Control) -> bool:
	if focused == self:
		var first_control := OutriggerNodes.find_focusable(get_child(0), self)
		if first_control != null:
			first_control.grab_focus()
			focus_mode = FOCUS_NONE
			return true
	var is_vertical := side in [SIDE_TOP, SIDE_BOTTOM]
	var step := (size.y if is_vertical else size.x) * STEP_RATIO
	var neighbor := focused.find_valid_focus_neighbor(side)
	if neighbor != null and is_ancestor_of(neighbor):
		if get_global_rect().grow_side(side, step).intersects(neighbor.get_global_rect()):
			return false
	var bar: ScrollBar = get_h_scroll_bar()
	if is_vertical:
		bar = get_v_scroll_bar()
	var previous_value := bar.value
	bar.value += step if side in [SIDE_RIGHT, SIDE_BOTTOM] else -step
	return bar.value != previous_value


func _update_focus_mode() -> void:
	if get_child_count() == 0 or not is_inside_tree() or _find_focus_owner() != null:
		return
	var content: Control = get_child(0)
	var overflows := content.size.x > size.x or content.size.y > size.y
	var needs_focus := overflows and OutriggerNodes.find_focusable(content, self) == null
	focus_mode = FOCUS_ALL if needs_focus else FOCUS_NONE


## Returns the focused control if it is this one or a descendant, and otherwise null.
func _find_focus_owner() -> Control:
	var focused := get_viewport().gui_get_focus_owner()
	return focused if focused != null and (focused == self or is_ancestor_of(focused)) else null
