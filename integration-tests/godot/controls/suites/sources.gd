extends "../suite.gd"


## The test that runs this suite turns the editor's warnings into errors.
func test_every_script_compiles_and_every_string_is_translated() -> void:
	var call_pattern := RegEx.create_from_string(r'translate\(\s*"([^"]+)"')
	var all_source := ""
	for path in _list_scripts("res://addons/outrigger/controls"):
		var script: GDScript = load(path)
		all_source += script.source_code
	var messages := call_pattern.search_all(all_source)
	check_equal(messages.size() > 50, true)
	for translation in OutriggerText.TRANSLATIONS:
		for found in messages:
			var message := found.get_string(1)
			var text := String(translation.get_message(message, OutriggerText.CONTEXT))
			check_equal(
				[message, text.is_empty(), text.count("%")], [message, false, message.count("%")]
			)


func _list_scripts(directory: String) -> PackedStringArray:
	var paths := PackedStringArray()
	for file_name in DirAccess.get_files_at(directory):
		if file_name.get_extension() == "gd":
			paths.append(directory.path_join(file_name))
	for child_name in DirAccess.get_directories_at(directory):
		paths.append_array(_list_scripts(directory.path_join(child_name)))
	return paths
