extends OutriggerManagerPage
## Saves, applies and deletes profiles.

const MAX_NAME_LENGTH := 64


func get_title() -> String:
	return OutriggerText.translate("Profiles")


func render(view: OutriggerView) -> void:
	var list := view.add_scroll("Scroll")
	var hint := "A profile saves which mods are on, their order and their options."
	list.add_note("Hint", OutriggerText.translate(hint))
	var row := list.add_row("New")
	# The placeholder is the default name, since a gamepad cannot type one.
	var field := row.add_line_edit("Name", _get_unused_name(), MAX_NAME_LENGTH)
	OutriggerNodes.bind_signal(field.text_submitted, _save_profile.bind(field).unbind(1))
	row.add_button("Save", OutriggerText.translate("Save"), _save_profile.bind(field))
	for profile: Dictionary in _model.state.profiles:
		var color := view.style.accent_color if profile.is_active else view.style.text_color
		_render_profile(list.add_card("Profile " + profile.name, color).add_flow("Row"), profile)


func _render_profile(view: OutriggerView, profile: Dictionary) -> void:
	var text := view.add_column("Text", 0.0)
	text.container.custom_minimum_size.x = view.style.to_pixels(10.0)
	text.add_label("Name", OutriggerText.to_line(profile.name))
	var facts := [OutriggerText.translate("Mods: %s", profile.mod_ids.size())]
	if profile.is_active:
		facts.append(OutriggerText.translate("In use"))
	text.add_note("Facts", OutriggerText.join_facts(facts))
	var request := {"name": profile.name}
	var apply := _model.send_request.bind("Game/ApplyProfile", request)
	view.add_button("Apply", OutriggerText.translate("Use"), apply).disabled = profile.is_active
	var confirm_deletion := _model.ask_confirmation.bind(
		OutriggerText.translate("Delete the profile %s?", profile.name),
		OutriggerText.translate("The mods stay as they are."),
		OutriggerText.translate("Delete"),
		_model.send_request.bind("Game/DeleteProfile", request)
	)
	view.add_button("Delete", OutriggerText.translate("Delete"), confirm_deletion)


func _save_profile(field: LineEdit) -> void:
	var profile_name := field.text.strip_edges()
	if profile_name.is_empty():
		profile_name = field.placeholder_text
	field.clear()
	var save := _model.send_request.bind("Game/SaveProfile", {"name": profile_name})
	if _has_profile(profile_name):
		var question := OutriggerText.translate("Replace the profile %s?", profile_name)
		_model.ask_confirmation(question, "", OutriggerText.translate("Save"), save)
	else:
		save.call()


func _get_unused_name() -> String:
	var number := 1
	while _has_profile(OutriggerText.translate("Profile %s", number)):
		number += 1
	return OutriggerText.translate("Profile %s", number)


func _has_profile(profile_name: String) -> bool:
	return _model.state.profiles.any(
		func(profile: Dictionary) -> bool: return profile.name.nocasecmp_to(profile_name) == 0
	)
