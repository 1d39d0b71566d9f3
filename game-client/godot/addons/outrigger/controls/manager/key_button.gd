extends Button
## Shows a key binding. When pressed, it takes the next key as the new one.

signal key_chosen(new_key_name: String)

var key_name := "":
	set(value):
		key_name = value
		_update_text()

var _is_listening := false:
	set(value):
		_is_listening = value
		_update_text()


func _init() -> void:
	text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	pressed.connect(func() -> void: _is_listening = true)
	focus_exited.connect(func() -> void: _is_listening = false)


func _input(event: InputEvent) -> void:
	if not _is_listening or not event.is_pressed() or event.is_echo():
		return
	if event is not InputEventKey and event is not InputEventJoypadButton:
		return
	get_viewport().set_input_as_handled()
	_is_listening = false
	if event is InputEventKey and not event.is_action(&"ui_cancel"):
		key_chosen.emit(OutriggerHost.get_key_name(event as InputEventKey))


func _update_text() -> void:
	if _is_listening:
		text = OutriggerText.translate("Press a key…")
	elif key_name.is_empty():
		text = OutriggerText.translate("No key")
	else:
		text = OutriggerText.to_line(key_name.left(1).to_upper() + key_name.substr(1))
