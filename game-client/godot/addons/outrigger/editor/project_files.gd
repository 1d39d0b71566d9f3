@tool
extends RefCounted
## Finds a project's contracts and the mods that it ships, so that neither needs a setting.

var proto_paths := PackedStringArray()
## Those of [member proto_paths] that have the game option.
var contracts := PackedStringArray()
## Each mod's directory, and each packed mod in a directory named "mods".
var mod_paths := PackedStringArray()

var _game_option := RegEx.create_from_string(
	r"(?m)^[^/\n]*\boption\s*\(\s*\.?outrigger\.v1\.game\b"
)


## Returns every file at or below [param path], without hidden ones and the editor's own.
static func list_files(path: String) -> PackedStringArray:
	var directory := DirAccess.open(path)
	if directory == null:
		return [path]
	var paths := PackedStringArray()
	for file_name in directory.get_files():
		if not file_name.begins_with(".") and file_name.get_extension() not in ["import", "uid"]:
			paths.append(path.path_join(file_name))
	for child_name in directory.get_directories():
		if not child_name.begins_with(".") and not directory.is_link(child_name):
			paths.append_array(list_files(path.path_join(child_name)))
	return paths


func scan_directory(path := "res://") -> void:
	var directory := DirAccess.open(path)
	if directory == null:
		return
	if _is_mod(path):
		mod_paths.append(path)
		return
	# Mods often lie in an ignored directory, so that Godot does not import their files.
	var is_ignored := directory.file_exists(".gdignore")
	for file_name in directory.get_files():
		var file_path := path.path_join(file_name)
		var extension := file_name.get_extension().to_lower()
		if extension == "proto":
			proto_paths.append(file_path)
			if _game_option.search(FileAccess.get_file_as_string(file_path)) != null:
				contracts.append(file_path)
		elif extension == "zip" and path.get_file().to_lower() == "mods":
			mod_paths.append(file_path)
	for child_name in directory.get_directories():
		var child_path := path.path_join(child_name)
		if child_name.begins_with(".") or child_name == "node_modules":
			continue
		if _is_mod(child_path) or not (is_ignored or directory.is_link(child_name)):
			scan_directory(child_path)


func _is_mod(path: String) -> bool:
	var manifest_path := path.path_join("mod.json")
	return (
		FileAccess.file_exists(manifest_path)
		and FileAccess.get_file_as_string(manifest_path).contains("apiVersion")
	)
