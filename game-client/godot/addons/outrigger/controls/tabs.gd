class_name OutriggerTabs
extends "common/host_control.gd"
## Shows mods' tabs, or the panels that mods add to one of the game's own tabs.

## Emitted when the player has saved a file that a mod offered.
signal file_saved(path: String)

enum Slot { BOTH, TOP, BOTTOM }

const OutriggerGamepad := preload("common/gamepad.gd")
const OutriggerFileDialog := preload("common/file_dialog.gd")
const OutriggerIcons := preload("common/icons.gd")
const OutriggerPanels := preload("panels/panels.gd")

## One of the contract's [code]tabs[/code]. With it, the control shows only the panels that mods
## add to that tab, with no tab bar, and is as tall as they are.
@export var game_tab := "":
	set(value):
		game_tab = value
		_queue_render()
## Which of a game tab's panels to show: those above the game's own content, below it, or both.
@export var slot := Slot.BOTH:
	set(value):
		slot = value
		_queue_render()

## The key of the chosen tab. The first tab is shown while no tab has this key.
var current_tab := "":
	set(value):
		current_tab = value
		_queue_render()

var _icons := OutriggerIcons.new()
## The mod of the last click in this control, until it has offered a file.
var _clicked_mod_id := ""
var _last_offer_id := 0


func _get_host_callbacks() -> Dictionary[StringName, Callable]:
	return {&"tabs_changed": _queue_throttled_render, &"state_changed": _take_offered_file}


func _render(view: OutriggerView) -> void:
	view.add_control("Gamepad", OutriggerGamepad)
	if not game_tab.is_empty():
		_render_panels(view.add_column("Panels"), game_tab)
		return
	var column := view.add_column("Tabs")
	var headers := _list_tabs()
	if headers.is_empty():
		column.add_note("Empty", OutriggerText.translate("No mod has added a tab."))
		return
	var titles: Dictionary[String, String] = {}
	for header in headers:
		# The title of a game's own tab is the game's text, which it may translate.
		titles[header.key] = tr(header.title) if header.mod_id.is_empty() else header.title
	var key: String = current_tab if titles.has(current_tab) else headers[0].key
	var tab_bar := column.add_tab_bar("TabBar", titles, key, _select_tab)
	for index in headers.size():
		var icon := _icons.get_icon(headers[index].icon, view.style.text_color, view.style)
		tab_bar.set_tab_icon(index, icon)
	_render_panels(column.add_scroll("Tab " + key), key)


## Returns the headers of the game's tabs that mods have extended, and of mods' tabs.
func _list_tabs() -> Array[Dictionary]:
	var headers: Array[Dictionary] = []
	if _active_host != null:
		var tab_list := _active_host.get_tabs()
		for header: Dictionary in tab_list.game_tabs:
			if not _list_panels(header.key).is_empty():
				headers.append(header)
		headers.append_array(tab_list.tabs)
	return headers


func _list_panels(key: String) -> Array:
	var tab := _active_host.get_tab(key) if _active_host != null else {}
	var top: Array = [] if slot == Slot.BOTTOM else tab.get("top", [])
	var bottom: Array = [] if slot == Slot.TOP else tab.get("bottom", [])
	return tab.get("panels", top + bottom)


func _render_panels(view: OutriggerView, key: String) -> void:
	var panel_counts: Dictionary[String, int] = {}
	for panel: OutriggerPanel in _list_panels(key):
		# Counting by mod keeps a panel's nodes when another mod's panels come or go.
		var index: int = panel_counts.get(panel.mod_id, 0)
		panel_counts[panel.mod_id] = index + 1
		var panel_view := view.add_column("%s %d" % [panel.mod_id, index])
		panel_view.container.set_meta(OutriggerWorkQueue.MOD_ID_META, panel.mod_id)
		if not panel_view.reuse_if_same(panel):
			panel_view.render_later(_render_panel.bind(panel))


func _render_panel(view: OutriggerView, panel: OutriggerPanel) -> void:
	if _active_host != null:
		OutriggerPanels.render(view, panel, _active_host, _send_click.bind(panel.mod_id))


func _select_tab(key: String) -> void:
	current_tab = key


func _send_click(id: String, row: Variant, mod_id: String) -> void:
	if _active_host == null or not _active_host.is_running():
		return
	var offers: Array = _active_host.get_state().file_offers
	_last_offer_id = 0 if offers.is_empty() else offers.back().id
	_clicked_mod_id = mod_id
	_active_host.control("Tabs/Act", {"mod_id": mod_id, "id": id, "row": row})


func _take_offered_file() -> void:
	if _clicked_mod_id.is_empty():
		return
	for offer: Dictionary in _active_host.get_state().file_offers:
		if offer.mod_id == _clicked_mod_id and offer.id > _last_offer_id:
			_clicked_mod_id = ""
			var result: OutriggerResult = await _active_host.control(
				"Tabs/TakeFile", {"id": offer.id}
			)
			if result.ok and is_inside_tree():
				_prompt_for_path(result.value, OutriggerText.translate("Save a mod's file"))
			return


func _prompt_for_path(file: Dictionary, title: String) -> void:
	var dialog := OutriggerFileDialog.new(FileDialog.FILE_MODE_SAVE_FILE, title)
	dialog.add_filter("*." + file.name.get_extension())
	dialog.current_file = file.name
	dialog.file_selected.connect(_save_file.bind(file), CONNECT_DEFERRED)
	dialog.open(self)


func _save_file(path: String, file: Dictionary) -> void:
	var output := FileAccess.open(path, FileAccess.WRITE)
	if output != null and output.store_string(file.text):
		output.close()
		file_saved.emit(path)
	else:
		# The offer is gone from the host, so ask again rather than lose the text.
		_prompt_for_path(file, OutriggerText.translate("Cannot write %s", path))
