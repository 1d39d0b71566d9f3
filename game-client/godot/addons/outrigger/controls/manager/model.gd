class_name OutriggerManagerModel
extends RefCounted
## Internal to [OutriggerModManager]. The state that its pages share, and their requests.

## Emitted when an install or an uninstall has changed which mods are installed.
signal mods_changed
## A signal, since a pending request can outlive the control.
signal render_requested

var host: OutriggerHost
## The host's GameState.
var state: Dictionary
var mods_by_id: Dictionary[String, Dictionary] = {}
var is_narrow := false
## The error of the last request, until the player dismisses it or makes another.
var error := ""
## The question that the player must answer, with its effect, action and callback, or empty.
var confirmation: Dictionary = {}
## The id of the last install that the player started here, until it is dismissed.
var install_id := -1
## That install's InstallRequest.
var install_request: Dictionary

## By mod, field and id: the values that the player has chosen and the host has not yet stored.
var _pending_values: Dictionary[Array, Variant] = {}
var _reported_install_id := -1


func _init(render_callback: Callable) -> void:
	render_requested.connect(render_callback)


func queue_render() -> void:
	render_requested.emit()


func read_host(running_host: OutriggerHost) -> void:
	host = running_host
	if is_same(state, host.get_state()):
		return
	state = host.get_state()
	mods_by_id.clear()
	for mod: Dictionary in state.mods:
		mods_by_id[mod.info.id] = mod
	var install: Variant = state.install
	if install != null and install.phase == "done" and install.install_id != _reported_install_id:
		_reported_install_id = install.install_id
		mods_changed.emit()


func get_mod_name(mod_id: String) -> String:
	if mod_id.is_empty():
		return OutriggerText.translate("The game")
	if not mods_by_id.has(mod_id):
		return mod_id
	var info: Dictionary = mods_by_id[mod_id].info
	var mod_name := OutriggerText.choose_language(info.names, info.name)
	return OutriggerText.to_line(mod_id if mod_name.is_empty() else mod_name)


func get_permission_label(permission_id: String) -> String:
	for permission: Dictionary in host.get_game_info().permissions:
		if permission.id == permission_id and permission_id != "stage":
			# This is the game's own text, which it may translate.
			return tr(permission.label)
	if permission_id == "stage":
		return OutriggerText.translate("Draw over the game")
	return permission_id


func is_installing() -> bool:
	return state.install != null and state.install.phase not in ["done", "failed"]


func set_error(message: String) -> void:
	error = message
	queue_render()


## Calls a control method of the host, shows its error, if any, and returns the signal of its
## result. It is no coroutine, since Godot leaks nested ones whose object is freed while they wait.
func send_request(method: String, request: Dictionary) -> Signal:
	set_error("")
	var completed: Signal = host.control(method, request)
	completed.connect(_show_result)
	return completed


func start_install(request: Dictionary) -> void:
	install_request = request
	var result: OutriggerResult = await send_request(
		"Mods/Install", request.merged({"background": true})
	)
	install_id = result.value.get("install_id", -1)


## Returns the value that the player last chose, which may not have been stored yet.
func get_mod_value(mod_id: String, field: String, id: String, stored_value: Variant) -> Variant:
	return _pending_values.get([mod_id, field, id], stored_value)


## Sets [param field] of a ModUpdate, or its entry [param id]. A dragged slider sends one request
## at a time, each with the latest value.
func set_mod_value(value: Variant, mod_id: String, field: String, id: String) -> void:
	var key := [mod_id, field, id]
	var is_sending := _pending_values.has(key)
	_pending_values[key] = value
	queue_render()
	if not is_sending:
		_send_mod_value(mod_id, field, id)


## Shows [param question] in place of the page, and calls [param callback] if the player agrees.
func ask_confirmation(question: String, effect: String, action: String, callback: Callable) -> void:
	confirmation = {"question": question, "effect": effect, "action": action, "callback": callback}
	queue_render()


func close_confirmation(is_confirmed: bool) -> void:
	var callback: Callable = confirmation.get("callback", Callable())
	confirmation = {}
	queue_render()
	if is_confirmed and callback.is_valid():
		callback.call()


## Asks before it deletes the data that [param request], a RemoveModDataRequest, names.
func confirm_data_removal(mod_name: String, request: Dictionary) -> void:
	ask_confirmation(
		OutriggerText.translate("Delete the data of %s?", mod_name),
		OutriggerText.translate("Its options and stored data are deleted. This cannot be undone."),
		OutriggerText.translate("Delete data"),
		send_request.bind("Game/RemoveModData", request)
	)


func _show_result(result: OutriggerResult) -> void:
	if not result.ok:
		error = result.error
	queue_render()


func _send_mod_value(mod_id: String, field: String, id: String) -> void:
	var key := [mod_id, field, id]
	var value: Variant = _pending_values[key]
	var request := {"mod_id": mod_id, field: value}
	if not id.is_empty():
		request[field] = {id: value}
	# The lambda retains this object, so the last value is sent even if the control is freed.
	var send_next := func(result: OutriggerResult) -> void:
		if result.ok and is_instance_valid(host) and _pending_values[key] != value:
			_send_mod_value(mod_id, field, id)
		else:
			_pending_values.erase(key)
	send_request("Game/UpdateMod", request).connect(send_next)
