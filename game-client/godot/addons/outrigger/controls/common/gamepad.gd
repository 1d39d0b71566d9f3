extends Control
## Makes a gamepad's bottom and right buttons accept and cancel within the parent control.
##
## Godot's default input map binds no gamepad button to ui_accept or ui_cancel. An action to which
## the game has bound one is left alone.

const ACTIONS: Dictionary[JoyButton, StringName] = {
	JOY_BUTTON_A: &"ui_accept", JOY_BUTTON_B: &"ui_cancel"
}


func _init() -> void:
	hide()


## Sends the action that [param event] stands for, if any, to the focused control or window.
static func translate_event(event: InputEvent) -> bool:
	var button := event as InputEventJoypadButton
	if button == null or not button.pressed or not ACTIONS.has(button.button_index):
		return false
	var action := ACTIONS[button.button_index]
	for bound_event in InputMap.action_get_events(action):
		if bound_event is InputEventJoypadButton:
			return false
	for is_pressed: bool in [true, false]:
		var action_event := InputEventAction.new()
		action_event.action = action
		action_event.pressed = is_pressed
		Input.parse_input_event.call_deferred(action_event)
	return true


## A popup receives input in place of its parent's viewport.
static func attach_to_window(window: Window) -> void:
	OutriggerNodes.bind_signal(window.window_input, translate_event)


func _input(event: InputEvent) -> void:
	var focused := get_viewport().gui_get_focus_owner()
	if focused == null or not get_parent().is_ancestor_of(focused):
		return
	if translate_event(event) or _toggle_editing(focused as LineEdit, event):
		get_viewport().set_input_as_handled()


## A LineEdit starts and stops editing by itself only for a key.
func _toggle_editing(field: LineEdit, event: InputEvent) -> bool:
	if field == null or event is InputEventKey:
		return false
	if not event.is_action_pressed(&"ui_cancel" if field.is_editing() else &"ui_accept"):
		return false
	if field.is_editing():
		field.unedit()
	else:
		field.edit()
	field.editing_toggled.emit(field.is_editing())
	return true
