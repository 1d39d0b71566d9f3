extends OutriggerManagerPage
## The newer versions in the index. It reads the index only once it is opened.

## The last CheckUpdatesResponse, or empty if there is none.
var _response: Dictionary = {}
var _pending_check_count := 0


func get_title() -> String:
	return OutriggerText.translate("Updates") if _model.state.has_index else ""


func refresh() -> void:
	if not _model.mods_changed.is_connected(refresh):
		_model.mods_changed.connect(refresh)
	_pending_check_count += 1
	var result: OutriggerResult = await _model.send_request("Mods/CheckUpdates", {})
	_pending_check_count -= 1
	_response = result.value


func render(view: OutriggerView) -> void:
	var updates: Array = _response.get("updates", [])
	var buttons := view.add_flow("Buttons")
	buttons.add_button("Check", OutriggerText.translate("Check again"), refresh)
	if not updates.is_empty():
		var update_all := _model.start_install.bind({"update_all": true})
		var button := buttons.add_button(
			"UpdateAll", OutriggerText.translate("Update all"), update_all
		)
		button.disabled = _model.is_installing()
	if _pending_check_count > 0:
		view.add_progress("Progress", -1.0)
	var list := view.add_scroll("Scroll")
	if not list.reuse_if_same(_response):
		_render_response(list)


func _render_response(view: OutriggerView) -> void:
	if _response.is_empty():
		return
	if _response.updates.is_empty() and _response.blocked.is_empty():
		view.add_label("Empty", OutriggerText.translate("Every mod is up to date."))
	for update: Dictionary in _response.updates:
		var row := view.add_card("Update " + update.id, view.style.text_color).add_row("Row")
		var text := row.add_column("Text", 0.0)
		text.add_label("Name", OutriggerText.to_line(update.name))
		var version := OutriggerText.translate("Version %s", update.version)
		if not update.previous_version.is_empty():
			version = OutriggerText.translate(
				"From %s to %s", update.previous_version, update.version
			)
		text.add_note("Version", version)
		for id: String in update.new_permissions:
			var line := OutriggerText.translate("Asks to: %s", _model.get_permission_label(id))
			text.add_label("Permission " + id, line, view.style.warning_color, 0.875)
		var install := _model.start_install.bind({"mod_id": update.id})
		row.add_button("Update", OutriggerText.translate("Update"), install)
	for blocked: Dictionary in _response.blocked:
		var card := view.add_card("Blocked " + blocked.id, view.style.warning_color)
		card.add_label("Name", "%s %s" % [_model.get_mod_name(blocked.id), blocked.version])
		card.add_note("Reason", blocked.reason)
