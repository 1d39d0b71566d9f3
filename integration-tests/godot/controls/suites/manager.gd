extends "../control_suite.gd"

const IndexServer := preload("../index_server.gd")

var _manager := OutriggerModManager.new()


func test_options_and_permissions_change_by_gamepad_while_paused() -> void:
	await _show_manager(["tuner"])
	get_tree().paused = true
	_manager.grab_first_focus()
	await move_focus_to("List", JOY_BUTTON_DPAD_DOWN)
	await press_button(JOY_BUTTON_A)
	check_equal(get_focus_name(), "Enabled")
	for control_name: String in ["Permission camera", "Toggle"]:
		await move_focus_to(control_name, JOY_BUTTON_DPAD_DOWN)
		await press_button(JOY_BUTTON_A)
	await move_focus_to("Slider", JOY_BUTTON_DPAD_DOWN)
	await press_key(KEY_RIGHT)
	await press_key(KEY_RIGHT)
	await _wait_for_option("level", 7.0)
	check_equal(get_focus_name(), "Slider")
	await move_focus_to("Choice", JOY_BUTTON_DPAD_DOWN)
	await press_button(JOY_BUTTON_A)
	(find_control("Choice") as OptionButton).get_popup().set_focused_item(1)
	await press_button(JOY_BUTTON_A)
	await _wait_for_option("side", "right")
	await move_focus_to("RemoveData", JOY_BUTTON_DPAD_DOWN)
	await move_focus_to("Uninstall", JOY_BUTTON_DPAD_LEFT)
	check_equal(get_mod(host, "tuner").permissions, {"camera": true})
	await _wait_for_option("loud", true)
	get_tree().paused = false


func test_typing_survives_a_refresh_and_a_key_is_rebound() -> void:
	await _show_manager(["tuner"])
	await activate("text title/Text")
	await press_key(KEY_A)
	await host.control("Game/UpdateMod", {"mod_id": "tuner", "options": {"level": 9}})
	await wait_for_text("9")
	await press_key(KEY_B)
	await press_key(KEY_ENTER)
	await _wait_for_option("title", "AB")

	await activate("Key")
	await press_key(KEY_ESCAPE)
	check_equal((find_control("Key") as Button).text, "K")
	await activate("Key")
	await press_key(KEY_F7)
	await _wait_for_option("key", "F7")
	await press_key(KEY_F7)
	await wait_for_log("key pressed")


func test_a_narrow_screen_follows_the_locale_and_keeps_text_as_written() -> void:
	_manager.size = Vector2(320, 240)
	await _show_manager(["tuner"])
	check_equal(find_control("Enabled"), null)
	await activate("List")
	await wait_for_text("[b]Loud[/b]")
	check_equal([list_texts().count("GAME_KEY"), "translated" in list_texts()], [2, false])
	TranslationServer.set_locale("fr")
	await wait_for_text("Accordeur")
	await wait_for_text("Autorisations")
	check_equal(_manager.size, Vector2(320, 240))
	await press_button(JOY_BUTTON_B)
	check_equal(get_focus_name(), "List")


func test_a_quarantined_mod_shows_its_fault_and_is_retried() -> void:
	await _show_manager(["crasher"])
	while get_mod(host, "crasher").info.state != "quarantined":
		host.emit_event("command.sent", {"name": "throw"})
		await get_tree().create_timer(0.1).timeout
	await wait_for_text("[color=red]on purpose[/color]")
	await activate("Fault/Retry")
	await wait_for_text("Running")
	check_equal(_manager.is_ancestor_of(get_viewport().gui_get_focus_owner()), true)


func test_a_profile_restores_the_order_and_the_enabled_mods() -> void:
	await _show_manager(["crasher", "swords", "tuner"])
	_manager.current_page = "profiles"
	await activate("Save")
	await wait_for_text("In use")
	_manager.select_mod("tuner")
	await activate("Earlier")
	await wait_for_text("do not allow that order")
	_manager.select_mod("crasher")
	await activate("Details crasher/Last")
	await wait_for_text("Load order: 3 of 3")
	await activate("Enabled")
	await wait_for_text("Off")

	_manager.current_page = "profiles"
	await activate("Apply")
	await wait_for_text("In use")
	var first_mod: Dictionary = host.get_state().mods[0]
	check_equal([first_mod.info.id, first_mod.enabled], ["crasher", true])
	await activate("Delete")
	check_equal(get_focus_name(), "Cancel")
	await press_key(KEY_ESCAPE)
	check_equal([get_focus_name(), host.get_state().profiles.size()], ["Delete", 1])
	await activate("Delete")
	await activate("Confirm")
	await wait_until("no profile", func() -> bool: return host.get_state().profiles.is_empty())


func test_mods_are_installed_updated_accepted_and_uninstalled() -> void:
	await _show_manager([], "res://packages/index")
	await activate("InstallFile")
	await choose_file("res://packages/index/bank-1.0.0.zip")
	await wait_for_text("Installed Bank 1.0.0.")
	await wait_for_text("Signed with the key")

	_manager.current_page = "updates"
	await wait_for_text("From 1.0.0 to 1.1.0")
	await activate("Update")
	await wait_for_text("Every mod is up to date.")

	_manager.current_page = "browse"
	await activate("Query")
	for keycode: Key in [KEY_S, KEY_H, KEY_O, KEY_ENTER]:
		await press_key(keycode)
	await activate("Details shop/Install")
	await wait_for_text("Installed Shop 1.0.0.")
	check_equal((find_control("List") as ItemList).item_count, 1)

	_write_file(host.mods_directories[0].path_join("shop/items.json"), '{"id": "edited"}')
	_manager.select_mod("shop")
	await activate("AcceptPublisher")
	await activate("Confirm")
	await wait_for_text("Running")
	await wait_for_text("Invalid signature")

	await activate("Uninstall")
	await activate("Confirm")
	await wait_for_text("this may be their only copy")
	await activate("Confirm")
	await wait_until("the uninstall", func() -> bool: return get_mod(host, "shop").is_empty())


func test_a_download_shows_its_progress_and_a_downgrade_can_be_forced() -> void:
	var server := IndexServer.new()
	add_child(server)
	await _show_manager([], server.start_serving("res://packages/index"))
	_manager.current_page = "browse"
	await activate("Details bank/Install")
	await wait_for_text("Downloading bank…")
	var bar: ProgressBar = await wait_for_control("InstallProgress")
	await wait_until("half a download", func() -> bool: return bar.ratio > 0.45)
	server.is_throttled = false
	await wait_for_text("Installed Bank 1.1.0.")

	_manager.current_page = "installed"
	await activate("InstallFile")
	await choose_file("res://packages/index/bank-1.0.0.zip")
	await activate("Force")
	await activate("Confirm")
	await wait_for_text("Installed Bank 1.0.0.")


func test_an_invalid_archive_and_a_missing_index_show_their_errors() -> void:
	await _show_manager([], "user://absent")
	_write_file("user://invalid.zip", "not a zip")
	await activate("InstallFile")
	await choose_file("user://invalid.zip")
	await wait_for_text("invalid.zip")
	_manager.current_page = "browse"
	await wait_for_text("absent")
	host.queue_free()
	await wait_for_text("Mods are unavailable.")


func test_the_manager_may_be_freed_while_requests_are_pending() -> void:
	await _show_manager(["tuner"], "res://packages/index")
	var slider: HSlider = await wait_for_control("Slider")
	slider.value = 6.0
	slider.value = 8.0
	_manager.current_page = "browse"
	_manager.grab_first_focus()
	_manager.free()
	await _wait_for_option("level", 8.0)


func test_200_mods_take_no_more_nodes_than_a_few() -> void:
	await _show_manager(["swords"])
	var initial_node_count := _manager.find_children("*", "", true, false).size()
	var manifest := FileAccess.get_file_as_string("res://mods/swords/mod.json")
	for index in 199:
		var directory := host.mods_directories[0].path_join("pack-%d" % index)
		DirAccess.make_dir_absolute(directory)
		_write_file(directory.path_join("items.json"), '{"id": "swords"}')
		_write_file(directory.path_join("mod.json"), manifest.replace("swords", "pack-%d" % index))
	var list: ItemList = find_control("List")
	await wait_until("200 mods", func() -> bool: return list.item_count == 200)
	var node_count := _manager.find_children("*", "", true, false).size()
	check_equal(node_count < initial_node_count + 20, true)
	await activate("Filter")
	for keycode: Key in [KEY_1, KEY_9, KEY_8]:
		await press_key(keycode)
	check_equal(list.item_count, 1)
	_manager.current_page = "conflicts"
	await wait_for_control("Conflicts/Message")


func _show_manager(mod_ids: PackedStringArray, index := "") -> void:
	process_mode = PROCESS_MODE_PAUSABLE
	await start_with_mods(mod_ids, index)
	add_child(_manager)
	await wait_for_control("Pages")


func _wait_for_option(id: String, expected: Variant) -> void:
	await wait_until(
		"%s to be %s" % [id, expected],
		func() -> bool: return get_mod(host, "tuner")["values"].get(id) == expected
	)


func _write_file(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
