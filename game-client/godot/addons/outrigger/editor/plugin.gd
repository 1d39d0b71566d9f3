@tool
extends EditorPlugin
## Keeps the typed GDScript beside each contract up to date, and installs the export plugin.

const OutriggerExportPlugin := preload("export_plugin.gd")
const OutriggerProjectFiles := preload("project_files.gd")
const MENU_ITEM := "Generate Outrigger Bindings"
const CHECK_INTERVAL_SECONDS := 1.0
const DUPLICATE_ID_ERROR := (
	"%s and %s have the same game id, and so the same generated class;"
	+ " move one into a directory that has a .gdignore file"
)
const MISSING_SIDECAR_ERROR := (
	"cannot generate the bindings of %s: the outrigger executable is missing;"
	+ " unpack the addon again"
)

var _export_plugin: OutriggerExportPlugin
var _timer: Timer
var _files: OutriggerProjectFiles
## The hash of each contract and import at the last generation.
var _source_hashes: Dictionary[String, String] = {}
var _errors := PackedStringArray()
## The generated files that the editor has not been told of, since it was scanning.
var _unregistered_paths: Array[String] = []
var _scan_task_id := -1
var _scanned_files: OutriggerProjectFiles


func _enter_tree() -> void:
	_export_plugin = OutriggerExportPlugin.new()
	add_export_plugin(_export_plugin)
	add_tool_menu_item(MENU_ITEM, _scan_and_generate)
	_timer = Timer.new()
	_timer.timeout.connect(_poll_changes)
	add_child(_timer)
	_timer.start(CHECK_INTERVAL_SECONDS)
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_on_filesystem_changed)
	_scan_and_generate()


func _exit_tree() -> void:
	EditorInterface.get_resource_filesystem().filesystem_changed.disconnect(_on_filesystem_changed)
	if _scan_task_id >= 0:
		WorkerThreadPool.wait_for_task_completion(_scan_task_id)
		_scan_task_id = -1
	_timer.queue_free()
	remove_tool_menu_item(MENU_ITEM)
	remove_export_plugin(_export_plugin)


func _notification(what: int) -> void:
	# The editor does not track .proto files, so it reports no change when one is added.
	if what == NOTIFICATION_APPLICATION_FOCUS_IN and is_inside_tree():
		_start_scan()


## The editor calls this before it runs the project.
func _build() -> bool:
	_generate_if_changed()
	return true


func _scan_and_generate() -> void:
	_files = OutriggerProjectFiles.new()
	_files.scan_directory()
	_generate_all()


func _on_filesystem_changed() -> void:
	_register_generated_files()
	_start_scan()


func _start_scan() -> void:
	if _scan_task_id < 0:
		_scanned_files = OutriggerProjectFiles.new()
		_scan_task_id = WorkerThreadPool.add_task(_scanned_files.scan_directory)


func _poll_changes() -> void:
	if _scan_task_id >= 0 and WorkerThreadPool.is_task_completed(_scan_task_id):
		WorkerThreadPool.wait_for_task_completion(_scan_task_id)
		_scan_task_id = -1
		if (
			_scanned_files.proto_paths != _files.proto_paths
			or _scanned_files.contracts != _files.contracts
		):
			_files = _scanned_files
			_generate_all()
	_generate_if_changed()
	_register_generated_files()


func _generate_if_changed() -> void:
	if _hash_files(_source_hashes.keys()) != _source_hashes:
		_generate_all()


## The editor's first scan lists the files before plugins start, and so misses a generated one.
func _register_generated_files() -> void:
	var filesystem := EditorInterface.get_resource_filesystem()
	while not filesystem.is_scanning() and not _unregistered_paths.is_empty():
		filesystem.update_file(_unregistered_paths.pop_back())


func _generate_all() -> void:
	var source_paths := PackedStringArray()
	var contracts_by_output: Dictionary[String, String] = {}
	_errors.clear()
	for contract in _files.contracts:
		var is_ignored := FileAccess.file_exists(contract.get_base_dir().path_join(".gdignore"))
		if is_ignored or not FileAccess.file_exists(contract):
			continue
		var result := OutriggerHost.check_contract(contract)
		# The imports of an invalid contract are unknown, so any file may hold the fix.
		source_paths.append_array(result.value.get("files", _files.proto_paths))
		if not result.ok:
			_errors.append(result.error)
			continue
		var output_name := _run_generator(contract)
		if contracts_by_output.has(output_name):
			_errors.append(DUPLICATE_ID_ERROR % [contracts_by_output[output_name], contract])
		elif not output_name.is_empty():
			contracts_by_output[output_name] = contract
			_unregistered_paths.append(contract.get_base_dir().path_join(output_name))
	_source_hashes = _hash_files(source_paths)
	_register_generated_files()
	_report_errors()


## Returns the name of the generated file, or an empty string after an error.
func _run_generator(contract: String) -> String:
	var sidecar := OutriggerHost.find_sidecar()
	if not FileAccess.file_exists(sidecar):
		_errors.append(MISSING_SIDECAR_ERROR % contract)
		return ""
	var path := ProjectSettings.globalize_path(contract)
	var arguments := ["bindings", "--language", "gdscript"]
	arguments.append_array(["--game", path, "--out", path.get_base_dir()])
	# OS.execute would pass the paths through a shell, which expands a "$" in them.
	var process := OS.execute_with_pipe(sidecar, arguments)
	if process.is_empty():
		_errors.append("cannot run %s" % sidecar)
		return ""
	var error_output := _read_to_end(process.stderr)
	var output_name := _read_to_end(process.stdio).get_file()
	while OS.is_process_running(process.pid):
		OS.delay_msec(1)
	if output_name.is_empty():
		_errors.append("cannot generate the bindings of %s: %s" % [contract, error_output])
	return output_name


func _read_to_end(pipe: FileAccess) -> String:
	var bytes := PackedByteArray()
	var chunk := pipe.get_buffer(4096)
	while not chunk.is_empty():
		bytes.append_array(chunk)
		chunk = pipe.get_buffer(4096)
	return bytes.get_string_from_utf8().strip_edges()


func _hash_files(paths: PackedStringArray) -> Dictionary[String, String]:
	var hashes: Dictionary[String, String] = {}
	for path in paths:
		hashes[path] = FileAccess.get_md5(path)
	return hashes


func _report_errors() -> void:
	for error in _errors:
		push_error("Outrigger: " + error)
		EditorInterface.get_editor_toaster().push_toast(error, EditorToaster.SEVERITY_ERROR)
