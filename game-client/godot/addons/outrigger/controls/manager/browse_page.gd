extends OutriggerManagerPage
## Searches the index, and installs from it. It reads the index only once it is opened.

const OutriggerIcons := preload("../common/icons.gd")
const PAGE_SIZE := 100

var _query := ""
var _packages: Dictionary[String, Dictionary] = {}
var _total_count := 0
## The number of the last search, whose result is the only one that is shown.
var _search_number := 0
var _is_searching := false
var _icons := OutriggerIcons.new()


func get_title() -> String:
	return OutriggerText.translate("Browse") if _model.state.has_index else ""


func refresh() -> void:
	_search(_query)


func render(view: OutriggerView) -> void:
	var items: Array[Dictionary] = []
	for id in _packages:
		var is_installed := _model.mods_by_id.has(id)
		var icon := _icons.get_icon("on" if is_installed else "download", Color.WHITE, view.style)
		var color := view.style.success_color if is_installed else view.style.accent_color
		var text := OutriggerText.to_line(_packages[id].name)
		items.append({"id": id, "text": text, "color": color, "icon": icon})
	_render_list(view, items, _render_header, _render_package)


func _render_header(view: OutriggerView) -> void:
	var row := view.add_row("Header")
	var field := row.add_line_edit("Query", OutriggerText.translate("Name or author"), 256)
	if not field.has_focus() and field.text.is_empty():
		field.text = _query
	OutriggerNodes.bind_signal(field.text_submitted, _search)
	row.add_button("Search", OutriggerText.translate("Search"), func() -> void: _search(field.text))
	if _is_searching:
		view.add_progress("Progress", -1.0)
	elif _packages.is_empty():
		view.add_label("Empty", OutriggerText.translate("Nothing matches."))
	if _packages.size() < _total_count:
		var label := OutriggerText.translate("Show more")
		view.add_button("More", label, _search.bind(_query, _packages.size()))


func _render_package(view: OutriggerView, id: String) -> void:
	var package := _packages[id]
	var facts := [package.version, package.author, String.humanize_size(package.size_bytes)]
	var header := view.add_column("Header", 0.0)
	header.add_label("Name", OutriggerText.to_line(package.name), view.style.text_color, 1.4)
	header.add_note("Facts", OutriggerText.join_facts(facts))
	view.add_label("Description", package.description)
	var installed_version := ""
	if _model.mods_by_id.has(id):
		installed_version = _model.mods_by_id[id].info.version
	var label := "Install" if installed_version.is_empty() else "Update"
	if installed_version == package.version:
		label = "This version is installed"
	var button := view.add_button(
		"Install", OutriggerText.translate(label), _model.start_install.bind({"mod_id": id})
	)
	button.disabled = installed_version == package.version or _model.is_installing()
	var card := view.add_card("Requirements", view.style.text_color)
	var lines := PackedStringArray()
	for permission: String in package.permissions:
		lines.append(
			OutriggerText.translate("Asks to: %s", _model.get_permission_label(permission))
		)
	for other_id: String in package.dependencies:
		var other_mod: String = _model.get_mod_name(other_id) + " " + package.dependencies[other_id]
		lines.append(OutriggerText.translate("Needs %s", other_mod))
	card.add_label("Lines", "\n".join(lines))
	card.add_note("Signature", OutriggerText.format_publisher(package.publisher_key))


func _search(query: String, offset := 0) -> void:
	_query = query
	_search_number += 1
	_is_searching = true
	var number := _search_number
	var request := {"text": query, "limit": PAGE_SIZE, "offset": offset}
	var result: OutriggerResult = await _model.send_request("Mods/Search", request)
	if number != _search_number:
		return
	_is_searching = false
	if offset == 0:
		_packages.clear()
	_total_count = result.value.get("total_count", 0)
	for package: Dictionary in result.value.get("packages", []):
		_packages[package.id] = package
