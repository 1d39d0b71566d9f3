extends RefCounted
## Renders the notices below every page: the sidecar, the store, an install and the last error.

## A longer message scrolls, so that it leaves space for the page.
const MAX_UNSCROLLED_LENGTH := 160
const PHASE_LABELS: Dictionary[String, String] = {
	"downloading": "Downloading %s…", "unpacking": "Unpacking %s…"
}


static func render(view: OutriggerView, model: OutriggerManagerModel) -> void:
	var state := model.state
	var error_color := view.style.error_color
	if state.sidecar != null and state.sidecar.state == "quarantined":
		var text: String = (
			OutriggerText.translate("Mods are unavailable.") + "\n" + state.sidecar.fault
		)
		var retry := model.send_request.bind("Game/Retry", {})
		var row := _add_banner(view, "Sidecar", text, error_color)
		row.add_button("Retry", OutriggerText.translate("Try again"), retry)
	elif not state.ready:
		view.add_note("Starting", OutriggerText.translate("Mods are starting…"))
		view.add_progress("StartProgress", float(state.ready_count) / maxi(state.enabled_count, 1))
	if state.store != null and not state.store.save_error.is_empty():
		var text := OutriggerText.translate("Settings cannot be saved: %s", state.store.save_error)
		_add_banner(view, "Store", text, error_color)
	if model.is_installing():
		_render_progress(view, state.install)
	elif state.install != null and state.install.install_id == model.install_id:
		_render_install_result(view, model)
	if not model.error.is_empty():
		var row := _add_banner(view, "Error", model.error, error_color)
		row.add_button("Dismiss", OutriggerText.translate("Close"), model.set_error.bind(""))


static func _render_progress(view: OutriggerView, install: Dictionary) -> void:
	var text := OutriggerText.translate("Preparing to install…")
	if PHASE_LABELS.has(install.phase):
		text = OutriggerText.translate(PHASE_LABELS[install.phase], install.mod_id)
	view.add_note("Installing", text)
	var ratio := -1.0
	if install.total_bytes > 0.0:
		ratio = install.downloaded_bytes / install.total_bytes
	view.add_progress("InstallProgress", ratio)


static func _render_install_result(view: OutriggerView, model: OutriggerManagerModel) -> void:
	var install: Dictionary = model.state.install
	var text := OutriggerText.translate("Every mod is up to date.")
	var color := view.style.success_color
	if install.phase == "failed":
		text = install.error
		color = view.style.error_color
	elif not install.changes.is_empty():
		var names := PackedStringArray()
		for change: Dictionary in install.changes:
			names.append(OutriggerText.to_line("%s %s" % [change.name, change.version]))
		text = OutriggerText.translate("Installed %s.", ", ".join(names))
	var dismiss := func() -> void:
		model.install_id = -1
		model.queue_render()
	var row := _add_banner(view, "InstallResult", text, color)
	if install.needs_force:
		var label := OutriggerText.translate("Install anyway")
		var force := model.start_install.bind(model.install_request.merged({"force": true}))
		var question := OutriggerText.translate("Replace the installed files?")
		row.add_button("Force", label, model.ask_confirmation.bind(question, text, label, force))
	row.add_button("Dismiss", OutriggerText.translate("Close"), dismiss)


## Returns the banner's row, to which a button can be added.
static func _add_banner(
	view: OutriggerView, key: String, text: String, color: Color
) -> OutriggerView:
	var row := view.add_card(key, color).add_row("Row")
	var text_view := row
	if text.length() > MAX_UNSCROLLED_LENGTH or text.count("\n") > 2:
		row.container.custom_minimum_size.y = view.style.to_pixels(4.0)
		text_view = row.add_scroll("Scroll")
	text_view.add_label("Message", text, view.style.text_color, 0.875)
	return row
