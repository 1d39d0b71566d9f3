extends "suite.gd"
## The base of the controls' suites, which send real key and gamepad events.

var host: OutriggerHost
var log_lines := PackedStringArray()

var _translation := Translation.new()


func _enter_tree() -> void:
	# A mod's text with this key must not be translated.
	_translation.locale = "en"
	_translation.add_message("GAME_KEY", "translated")
	TranslationServer.add_translation(_translation)
	TranslationServer.set_locale("en")
	get_window().size = Vector2i(900, 600)


func _exit_tree() -> void:
	TranslationServer.remove_translation(_translation)


## Starts a host with these of the project's mods, in a mods directory of its own.
func start_with_mods(mod_ids: PackedStringArray, index := "") -> void:
	host = create_host()
	var mods_directory := "user://mods-%d" % _host_count
	DirAccess.make_dir_recursive_absolute(mods_directory)
	for mod_id in mod_ids:
		var directory := mods_directory.path_join(mod_id)
		DirAccess.make_dir_absolute(directory)
		for file_name in DirAccess.get_files_at("res://mods/" + mod_id):
			var source := "res://mods/%s/%s" % [mod_id, file_name]
			DirAccess.copy_absolute(source, directory.path_join(file_name))
		var image := Image.create_empty(32, 32, false, Image.FORMAT_RGB8)
		image.fill(Color.GREEN)
		image.save_png(directory.path_join("green.png"))
	host.mods_directories = [mods_directory]
	host.index = index
	host.log_received.connect(
		func(_mod_id: String, _level: String, text: String) -> void: log_lines.append(text)
	)
	await start_host(host)


func press_key(keycode: Key) -> void:
	for is_pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = keycode
		event.physical_keycode = keycode
		event.unicode = keycode if keycode > KEY_SPACE and keycode < KEY_SPECIAL else KEY_NONE
		event.pressed = is_pressed
		Input.parse_input_event(event)
		await wait_frames(2)


func press_button(button: JoyButton) -> void:
	for is_pressed: bool in [true, false]:
		var event := InputEventJoypadButton.new()
		event.button_index = button
		event.pressed = is_pressed
		Input.parse_input_event(event)
		await wait_frames(2)


## Returns the first visible control with the last of [param names], below those with the others.
func find_control(names: String) -> Control:
	var nodes: Array[Node] = [self]
	for node_name in names.split("/"):
		var matches: Array[Node] = []
		for node in nodes:
			matches.append_array(node.find_children(node_name, "Control", true, false))
		nodes = matches.filter(func(control: Control) -> bool: return control.is_visible_in_tree())
	return null if nodes.is_empty() else nodes[0]


func wait_for_control(names: String) -> Control:
	await wait_until(names, func() -> bool: return find_control(names) != null)
	await wait_frames(2)
	return find_control(names)


## Focuses a control, and presses the gamepad's bottom button.
func activate(names: String) -> void:
	(await wait_for_control(names)).grab_focus()
	await press_button(JOY_BUTTON_A)


## Returns what the visible labels and buttons display, after any translation.
func list_texts() -> PackedStringArray:
	var texts := PackedStringArray()
	for control: Control in find_children("*", "Control", true, false):
		if control.is_visible_in_tree() and "text" in control:
			texts.append(control.atr(control.get("text")))
			check_equal(control is RichTextLabel, false)
	return texts


func wait_for_text(part: String) -> void:
	await wait_until(part, func() -> bool: return "\n".join(list_texts()).contains(part))


func wait_for_log(line: String) -> void:
	await wait_until(line, func() -> bool: return line in log_lines)


func get_focus_name() -> String:
	var focused := get_viewport().gui_get_focus_owner()
	return "" if focused == null else String(focused.name)


## Presses [param button] until the control with [param control_name] has the focus.
func move_focus_to(control_name: String, button: JoyButton) -> void:
	for _step in 40:
		if get_focus_name() == control_name:
			return
		await press_button(button)
	push_error("the focus stopped at %s, before %s" % [get_focus_name(), control_name])


func choose_file(path: String) -> void:
	var find_dialogs := find_children.bind("*", "FileDialog", true, false)
	await wait_until("a file dialog", func() -> bool: return not find_dialogs.call().is_empty())
	var dialog: FileDialog = find_dialogs.call()[0]
	path = ProjectSettings.globalize_path(path)
	dialog.current_dir = path.get_base_dir()
	if not path.get_file().is_empty():
		dialog.current_file = path.get_file()
	await wait_frames(2)
	dialog.get_ok_button().pressed.emit()
