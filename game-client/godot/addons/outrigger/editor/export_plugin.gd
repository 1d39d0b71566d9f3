@tool
extends EditorExportPlugin
## Adds the contracts and the project's mods to an export's pack, and puts the sidecar, the engine
## and their licences beside its executable.

const OutriggerProjectFiles := preload("project_files.gd")
const EXECUTABLES_BY_PLATFORM: Dictionary[String, Array] = {
	"linux": ["outrigger", "deno"], "windows": ["outrigger.exe", "deno.exe"]
}
## rwxr-xr-x
const EXECUTABLE_MODE := 0b111_101_101

var _mod_paths := PackedStringArray()
var _exported_executables := PackedStringArray()


func _get_name() -> String:
	return "Outrigger"


func _export_begin(features: PackedStringArray, _is_debug: bool, path: String, _flags: int) -> void:
	var files := OutriggerProjectFiles.new()
	files.scan_directory()
	# A set, since two contracts may import one file.
	var raw_paths: Dictionary[String, bool] = {}
	for contract in files.contracts:
		if not _is_excluded(contract):
			var result := OutriggerHost.check_contract(contract)
			for file_path: String in result.value.get("files", []):
				raw_paths[file_path] = true
			if not result.ok:
				_add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, result.error)
	_mod_paths = files.mod_paths
	for mod_path in _mod_paths:
		for file_path in OutriggerProjectFiles.list_files(mod_path):
			if not _is_excluded(file_path):
				raw_paths[file_path] = true
	for raw_path in raw_paths:
		add_file(raw_path, FileAccess.get_file_as_bytes(raw_path), false)
	_add_executables(features, path.get_base_dir())


## A mod's files are in the pack as they are, so Godot's imported forms of them are left out.
func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	for mod_path in _mod_paths:
		if path.begins_with(mod_path + "/"):
			skip()


func _export_end() -> void:
	# Godot copies a shared object without its mode.
	for path in _exported_executables:
		if OS.get_name() != "Windows" and FileAccess.file_exists(path):
			FileAccess.set_unix_permissions(path, EXECUTABLE_MODE)


func _add_executables(features: PackedStringArray, output_directory: String) -> void:
	_exported_executables.clear()
	var platform := "linux" if "linux" in features else "windows"
	if platform not in features or "x86_64" not in features:
		var warning := "The addon has libraries for Linux and Windows on x86-64 only."
		_add_message(EditorExportPlatform.EXPORT_MESSAGE_WARNING, warning)
		return
	var script: Script = get_script()
	var addon_directory := script.resource_path.get_base_dir().get_base_dir()
	var paths: PackedStringArray = [addon_directory.path_join("licenses")]
	for file_name: String in EXECUTABLES_BY_PLATFORM[platform]:
		paths.append(addon_directory.path_join("bin/%s-x86_64/%s" % [platform, file_name]))
		_exported_executables.append(output_directory.path_join(file_name))
	for path in paths:
		if FileAccess.file_exists(path) or DirAccess.dir_exists_absolute(path):
			add_shared_object(path, [], "")
		else:
			var error := "%s is missing; unpack the addon again." % path
			_add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, error)


func _is_excluded(path: String) -> bool:
	for filter in get_export_preset().get_exclude_filter().split(",", false):
		var pattern := filter.strip_edges()
		if path.matchn(pattern) or path.trim_prefix("res://").matchn(pattern):
			return true
	return false


func _add_message(type: EditorExportPlatform.ExportMessageType, text: String) -> void:
	get_export_platform().add_message(type, "Outrigger", text)
