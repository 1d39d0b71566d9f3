extends RefCounted
## Renders what the player can see and change of one installed mod.

const OutriggerOptionsForm := preload("options_form.gd")
const STATE_LABELS: Dictionary[String, String] = {
	"starting": "Starting",
	"running": "Running",
	"restarting": "Restarting",
	"quarantined": "Quarantined",
	"disabled": "Off",
	"failed": "Failed",
	"blocked": "Blocked",
}
const RELATION_LABELS: Dictionary[String, String] = {
	"dependency": "Needs %s",
	"optionalDependency": "Can use %s",
	"conflict": "Conflicts with %s",
	"loadAfter": "Loads after %s",
}

var _model: OutriggerManagerModel


static func format_state(state: String) -> String:
	return OutriggerText.translate(STATE_LABELS.get(state, "Starting"))


static func get_state_color(state: String, style: OutriggerStyle) -> Color:
	match state:
		"running":
			return style.success_color
		"restarting", "blocked":
			return style.warning_color
		"quarantined", "failed":
			return style.error_color
	return style.muted_color


func render(view: OutriggerView, mod_id: String, model: OutriggerManagerModel) -> void:
	_model = model
	var mod := model.mods_by_id[mod_id]
	var info: Dictionary = mod.info
	var header := view.add_column("Header", 0.0)
	header.add_label("Name", model.get_mod_name(mod_id), view.style.text_color, 1.4)
	header.add_note("Facts", OutriggerText.join_facts([info.version, info.author, info.license]))
	view.add_label(
		"Description", OutriggerText.choose_language(info.descriptions, info.description)
	)
	var card := view.add_card("State", view.style.text_color)
	card.add_toggle(
		"Enabled",
		OutriggerText.join_facts([OutriggerText.translate("Enabled"), format_state(info.state)]),
		model.get_mod_value(mod_id, "enabled", "", mod.enabled),
		model.set_mod_value.bind(mod_id, "enabled", "")
	)
	if info.block != null:
		_render_block(view.add_card("Block", view.style.warning_color), info)
	elif info.fault != null and mod.enabled:
		_render_fault(view, info)
	if not info.permissions.is_empty():
		_render_permissions(view.add_card("Permissions", view.style.text_color), mod)
	if not mod.options.is_empty():
		OutriggerOptionsForm.render(view.add_card("Options", view.style.text_color), mod, model)
	_render_order(view.add_card("Order", view.style.text_color), info)
	_render_files(view.add_card("Files", view.style.text_color), info)


func _render_block(view: OutriggerView, info: Dictionary) -> void:
	view.add_label("Message", info.block.message)
	if info.block.reason == "publisher":
		var label := OutriggerText.translate("Accept this version…")
		view.add_button("AcceptPublisher", label, _confirm_publisher.bind(info))


func _render_fault(view: OutriggerView, info: Dictionary) -> void:
	var is_stopped: bool = info.state in ["quarantined", "failed"]
	var color := view.style.error_color if is_stopped else view.style.warning_color
	var card := view.add_card("Fault", color)
	card.add_label("Title", OutriggerText.translate("Last fault"), color)
	card.add_label("Message", info.fault.message)
	card.add_note("Location", OutriggerText.join_facts([info.fault.location, info.fault.during]))
	if info.state == "quarantined":
		var retry := _model.send_request.bind("Game/Retry", {"mod_id": info.id})
		card.add_button("Retry", OutriggerText.translate("Try again"), retry)


func _render_permissions(view: OutriggerView, mod: Dictionary) -> void:
	view.add_heading("Title", OutriggerText.translate("Permissions"))
	for id: String in mod.info.permissions:
		view.add_toggle(
			"Permission " + id,
			_model.get_permission_label(id),
			_model.get_mod_value(mod.info.id, "permissions", id, mod.permissions.get(id, false)),
			_model.set_mod_value.bind(mod.info.id, "permissions", id)
		)


func _render_order(view: OutriggerView, info: Dictionary) -> void:
	var mod_count := _model.mods_by_id.size()
	var index := _model.mods_by_id.keys().find(info.id)
	view.add_heading("Title", OutriggerText.translate("Load order: %s of %s", index + 1, mod_count))
	var lines := PackedStringArray()
	for relation: Dictionary in info.relations:
		var other_mod: String = _model.get_mod_name(relation.mod_id) + " " + relation.range
		lines.append(OutriggerText.translate(RELATION_LABELS[relation.kind], other_mod))
	view.add_note("Relations", "\n".join(lines))
	var buttons := view.add_flow("Buttons")
	var moves: Dictionary[String, int] = {
		"First": 0, "Earlier": index - 1, "Later": index + 1, "Last": mod_count - 1
	}
	for label in moves:
		var new_index := clampi(moves[label], 0, mod_count - 1)
		var move := _move_mod.bind(info.id, new_index)
		buttons.add_button(label, OutriggerText.translate(label), move).disabled = (
			new_index == index
		)


func _render_files(view: OutriggerView, info: Dictionary) -> void:
	view.add_heading("Title", OutriggerText.translate("Files"))
	if info.signature == "invalid":
		var text := OutriggerText.translate("Invalid signature: %s", info.signature_error)
		view.add_label("Signature", text, view.style.error_color, 0.875)
	elif not info.signature.is_empty():
		view.add_note("Signature", OutriggerText.format_publisher(info.publisher_key))
	view.add_note("Homepage", OutriggerText.to_line(info.homepage))
	var buttons := view.add_flow("Buttons")
	var label := OutriggerText.translate("Uninstall")
	buttons.add_button("Uninstall", label, _confirm_uninstall.bind(info.id))
	buttons.add_button(
		"RemoveData",
		OutriggerText.translate("Delete data"),
		_model.confirm_data_removal.bind(_model.get_mod_name(info.id), {"mod_id": info.id})
	)


func _move_mod(mod_id: String, new_index: int) -> void:
	var previous_ids := _model.mods_by_id.keys()
	var mod_ids := previous_ids.duplicate()
	mod_ids.erase(mod_id)
	mod_ids.insert(new_index, mod_id)
	var result: OutriggerResult = await _model.send_request(
		"Game/SetLoadOrder", {"mod_ids": mod_ids}
	)
	var get_id := func(mod: Dictionary) -> String: return mod.info.id
	if result.ok and result.value.mods.map(get_id) == Array(previous_ids):
		_model.set_error(OutriggerText.translate("The mods' dependencies do not allow that order."))


func _confirm_publisher(info: Dictionary) -> void:
	var effect := OutriggerText.translate(
		"Its publisher cannot be verified. It keeps its data, and loses its permissions."
	)
	_model.ask_confirmation(
		OutriggerText.translate("Run this version of %s?", _model.get_mod_name(info.id)),
		effect + "\n" + OutriggerText.format_publisher(info.publisher_key),
		OutriggerText.translate("Accept"),
		_model.send_request.bind("Game/UpdateMod", {"mod_id": info.id, "accept_publisher": true})
	)


func _confirm_uninstall(mod_id: String, force := false) -> void:
	var effect := "Its files are deleted. Its options and stored data are kept."
	if force:
		effect = "Its files were copied in or edited by hand, so this may be their only copy."
	_model.ask_confirmation(
		OutriggerText.translate("Uninstall %s?", _model.get_mod_name(mod_id)),
		OutriggerText.translate(effect),
		OutriggerText.translate("Delete them anyway" if force else "Uninstall"),
		_uninstall.bind(mod_id, force)
	)


func _uninstall(mod_id: String, force: bool) -> void:
	var result: OutriggerResult = await _model.send_request(
		"Mods/Uninstall", {"mod_id": mod_id, "force": force}
	)
	if result.ok:
		_model.mods_changed.emit()
	elif result.code == "failed_precondition" and not force:
		_model.set_error("")
		_confirm_uninstall(mod_id, true)
