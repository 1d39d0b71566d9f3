extends FileDialog
## A dialog for one file of the player's, which frees itself when it closes.

const OutriggerGamepad := preload("gamepad.gd")


func _init(dialog_mode: FileMode, dialog_title: String) -> void:
	mode_overrides_title = false
	file_mode = dialog_mode
	title = dialog_title
	access = ACCESS_FILESYSTEM
	use_native_dialog = true
	auto_translate_mode = AUTO_TRANSLATE_MODE_ALWAYS
	process_mode = PROCESS_MODE_ALWAYS
	var documents_directory := OS.get_system_dir(OS.SYSTEM_DIR_DOCUMENTS)
	if DirAccess.dir_exists_absolute(documents_directory):
		current_dir = documents_directory
	file_selected.connect(queue_free.unbind(1))
	canceled.connect(queue_free)
	OutriggerGamepad.attach_to_window(self)


func open(parent: Node) -> void:
	parent.add_child(self)
	popup_centered_clamped(Vector2i(800, 520), 0.9)
