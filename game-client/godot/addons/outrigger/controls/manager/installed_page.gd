extends OutriggerManagerPage
## The installed mods in load order, and the selected one's details.

const OutriggerFileDialog := preload("../common/file_dialog.gd")
const OutriggerIcons := preload("../common/icons.gd")
const OutriggerModDetails := preload("mod_details.gd")
## With more mods than this, the list has a filter.
const MAX_UNFILTERED_COUNT := 8

var _filter := ""
var _icons := OutriggerIcons.new()
var _details := OutriggerModDetails.new()


func get_title() -> String:
	return OutriggerText.translate("Installed")


func render(view: OutriggerView) -> void:
	if _model.mods_by_id.size() <= MAX_UNFILTERED_COUNT:
		_filter = ""
	var items: Array[Dictionary] = []
	for mod_id in _model.mods_by_id:
		var text := _model.get_mod_name(mod_id)
		if not (_filter.is_empty() or text.containsn(_filter) or mod_id.containsn(_filter)):
			continue
		var info: Dictionary = _model.mods_by_id[mod_id].info
		var icon_name := "on"
		if info.state != "running":
			text = "%s · %s" % [text, OutriggerModDetails.format_state(info.state)]
			icon_name = "off" if info.state in ["disabled", "starting"] else "warning"
		var icon := _icons.get_icon(icon_name, Color.WHITE, view.style)
		var color := OutriggerModDetails.get_state_color(info.state, view.style)
		items.append({"id": mod_id, "text": text, "color": color, "icon": icon})
	_render_list(view, items, _render_header.bind(items.is_empty()), _details.render.bind(_model))


func _render_header(view: OutriggerView, is_empty: bool) -> void:
	var row := view.add_flow("Header")
	if _model.mods_by_id.size() > MAX_UNFILTERED_COUNT:
		var filter := row.add_line_edit("Filter", OutriggerText.translate("Filter"), 64)
		if filter.text != _filter:
			filter.text = _filter
		OutriggerNodes.bind_signal(filter.text_changed, _set_filter)
	var label := OutriggerText.translate("Install a file…")
	row.add_button("InstallFile", label, _prompt_for_archive.bind(view.container))
	if _model.mods_by_id.is_empty() and _model.state.ready:
		view.add_label("Empty", OutriggerText.translate("No mods are installed."))
	elif is_empty and not _filter.is_empty():
		view.add_label("Empty", OutriggerText.translate("Nothing matches."))


func _set_filter(text: String) -> void:
	_filter = text
	_model.queue_render()


func _prompt_for_archive(control: Control) -> void:
	var title := OutriggerText.translate("Install a file…")
	var dialog := OutriggerFileDialog.new(FileDialog.FILE_MODE_OPEN_FILE, title)
	dialog.add_filter("*.zip")
	dialog.file_selected.connect(func(path: String) -> void: _model.start_install({"path": path}))
	dialog.open(control)
