extends Control
## Tideline, a small fishing game. This file holds all that it does with mods.

const Sea := preload("sea.gd")
const SAVE_PATH := "user://tideline.save"
const INDEX_DIRECTORY := "res://index"
const BID_TIMEOUT_MS := 500
const MAX_COINS := 1_000_000_000

var host := OutriggerHost.new()
var mods := TidelineMods.new(host)
var coins := 0:
	set(value):
		coins = clampi(value, 0, MAX_COINS)
		_coins_label.text = "%d coins" % coins

@onready var sea: Sea = %Sea
@onready var _coins_label: Label = %Coins
@onready var _status_label: Label = %Status
@onready var _menu: Control = %Menu
@onready var _manager: OutriggerModManager = %Manager


func _ready() -> void:
	var base_species: Array[TidelineMods.SpeciesMessage] = [
		TidelineMods.SpeciesMessage.new("sardine", "Sardine", "#bfe6f2", 0.15, 0.4, 10),
		TidelineMods.SpeciesMessage.new("snapper", "Snapper", "#ff8a70", 0.42, 2.5, 6),
		TidelineMods.SpeciesMessage.new("tuna", "Tuna", "#6f9fe8", 0.66, 12.0, 3),
	]
	var entries: Array[Dictionary] = []
	for species in base_species:
		entries.append(species.to_dictionary())
	host.contract = "res://tideline.proto"
	host.mods_directories = ["user://mods", "res://mods"]
	host.base_content = {"species.register": entries}
	if DirAccess.dir_exists_absolute(INDEX_DIRECTORY):
		host.index = INDEX_DIRECTORY
	host.declarations_changed.connect(_read_species.unbind(1))
	mods.school_summon_called.connect(_summon_school)
	mods.purse_count_called.connect(_count_coins)
	sea.set_species(base_species)
	coins = 0
	add_child(host)
	_bind_button(&"ui_accept", JOY_BUTTON_A)
	_bind_button(&"ui_cancel", JOY_BUTTON_B)


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventJoypadButton
	var is_start := button != null and button.pressed and button.button_index == JOY_BUTTON_START
	var has_focus_owner := get_viewport().gui_get_focus_owner() != null
	if event.is_action_pressed(&"ui_cancel") and has_focus_owner and not _menu.visible:
		get_viewport().gui_release_focus()
	elif event.is_action_pressed(&"ui_cancel") or is_start:
		toggle_menu()
	elif event.is_action_pressed(&"ui_select") and not has_focus_owner:
		(%ModsButton as Button).grab_focus()


func toggle_menu() -> void:
	_menu.visible = not _menu.visible
	($Sidebar as Control).focus_behavior_recursive = (
		FOCUS_BEHAVIOR_DISABLED if _menu.visible else FOCUS_BEHAVIOR_INHERITED
	)
	get_tree().paused = _menu.visible
	host.forward_keys = not _menu.visible
	host.control("Game/SetTimeScale", {"scale": 0.0 if _menu.visible else 1.0})
	if _menu.visible:
		_manager.grab_first_focus()


func start_game() -> void:
	await host.new_save(randi())
	coins = 0
	_show_status("A new trip begins.")


func save_game() -> void:
	var saved_coins := coins
	var result: OutriggerResult = await host.export_save()
	var file := ConfigFile.new()
	file.set_value("game", "coins", saved_coins)
	file.set_value("game", "mods", result.value.get("data", PackedByteArray()))
	if not result.ok:
		_show_status("Not saved: " + result.error)
	else:
		_show_status(
			"Saved." if file.save(SAVE_PATH) == OK else "Not saved: cannot write the file."
		)


func load_game() -> void:
	var file := ConfigFile.new()
	if file.load(SAVE_PATH) != OK:
		_show_status("There is no saved trip.")
		return
	var result: OutriggerResult = await host.load_save(file.get_value("game", "mods"))
	if not result.ok:
		_show_status("Not loaded: " + result.error)
		return
	coins = file.get_value("game", "coins")
	var missing_mods := ", ".join(result.value.missing_mods)
	_show_status("Loaded." if missing_mods.is_empty() else "Loaded without %s." % missing_mods)


func _bind_button(action: StringName, button: JoyButton) -> void:
	var event := InputEventJoypadButton.new()
	event.device = -1
	event.button_index = button
	InputMap.action_add_event(action, event)


func _read_species() -> void:
	var all_species: Array[TidelineMods.SpeciesMessage] = []
	for entry in mods.get_species_register():
		all_species.append(entry.value)
		if entry.value.sprite != null:
			_load_sprite(entry.value.sprite)
	sea.set_species(all_species)


func _load_sprite(key: String) -> void:
	sea.sprites[key] = await host.load_texture(key)


func _summon_school(school: TidelineMods.SchoolMessage, _mod_id: String) -> void:
	sea.summon_school(school.species, school.count)


func _count_coins(
	_request: TidelineMods.PurseRequestMessage, query: TidelineMods.CoinsQuery
) -> void:
	query.answer(TidelineMods.CoinsMessage.new(coins))


func _sell_fish(species: TidelineMods.SpeciesMessage, weight_kg: float, x: float) -> void:
	var fish := TidelineMods.CatchMessage.new(species.id, species.name, weight_kg, 0, x)
	mods.apply_fish_weighed(fish)
	fish.coins = ceili(fish.weight_kg * species.coins_per_kg)
	for bid: TidelineMods.CoinsFromMod in await mods.ask_market_bid(fish, BID_TIMEOUT_MS):
		fish.coins = maxi(fish.coins, bid.value.coins)
	coins += fish.coins
	mods.emit_fish_sold(fish)
	_status_label.text = "%s, %.1f kg, sold for %d" % [fish.name, fish.weight_kg, fish.coins]


func _show_status(text: String) -> void:
	_status_label.text = text
	get_viewport().gui_release_focus()
