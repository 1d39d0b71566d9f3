extends "../control_suite.gd"
## Plays the demo with the player's own input. The test copies this into the demo's project.

const Main := preload("res://main.gd")

var _game: Main
var _missed_bid_count := 0


func test_a_trip_uses_every_mod() -> void:
	_game = preload("res://main.tscn").instantiate()
	host = _game.host
	host.budgets = LARGE_BUDGETS
	host.hook_missed.connect(_count_missed_bids)
	add_child(_game)
	await host.mods_ready
	for mod: Dictionary in host.get_state().mods:
		check_equal([mod.info.id, mod.info.state], [mod.info.id, "running"])
	check_equal(_game.mods.get_species_register().size(), 5)
	await wait_until("the sprite", func() -> bool: return _game.sea.sprites.size() == 1)
	check_equal(_game.sea.sprites.values()[0].get_width(), 192)

	await _use_mods_screen()
	await press_key(KEY_C)
	await wait_until("a school", func() -> bool: return _game.sea.fishes.size() > 20)

	(find_control("Tabs") as OutriggerTabs).current_tab = "logbook/log"
	await _check_first_sale()
	await wait_until(
		"the price on the stage", func() -> bool: return not host.get_stage().is_empty()
	)
	var saved_coins := _game.coins
	await activate("SaveButton")
	await wait_for_text("Saved.")
	await activate("NewButton")
	await wait_for_text("Lower the hook to catch a fish.")
	await activate("LoadButton")
	await wait_for_text("Loaded.")
	await wait_for_control("Index 0")
	check_equal(_game.coins, saved_coins)


## Another mod may miss the hook too, which does not change the price.
func _count_missed_bids(_hook: String, mod_ids: Array) -> void:
	_missed_bid_count += mod_ids.count("fishmonger")


func _use_mods_screen() -> void:
	await press_button(JOY_BUTTON_START)
	var manager: OutriggerModManager = find_control("Manager")
	for mod_id: String in ["chum-bucket", "logbook"]:
		manager.select_mod(mod_id)
		await activate("Details %s/Permission *" % mod_id)
		await wait_until(
			mod_id, func() -> bool: return true in get_mod(host, mod_id).permissions.values()
		)
	manager.current_page = "browse"
	(await wait_for_control("Browse/List")).grab_focus()
	await press_key(KEY_DOWN)
	await activate("Details lucky-lure/Install")
	await wait_until("the conflict", func() -> bool: return host.get_state().conflicts.size() == 1)
	var is_running := func(mod: Dictionary) -> bool: return mod.info.state == "running"
	await wait_until("every mod", func() -> bool: return host.get_state().mods.all(is_running))
	await press_key(KEY_ESCAPE)
	check_equal(get_tree().paused, false)


## The rule adds a fifth to the weight, and the hook doubles the price of the first catch.
func _check_first_sale() -> void:
	await wait_until("a bite", _steer_hook)
	Input.action_release(&"ui_up")
	Input.action_release(&"ui_down")
	var fish := _game.sea.hooked_fish
	var price := ceili(fish.weight_kg * 1.2 * fish.species.coins_per_kg)
	await wait_until("the sale", func() -> bool: return _game.coins > 0)
	check_equal(_game.coins, price * (2 if _missed_bid_count == 0 else 1))


## Moves the hook toward the depth of the nearest fish, and returns whether one has bitten.
func _steer_hook() -> bool:
	var offset := Vector2.INF
	for fish in _game.sea.fishes:
		if (fish.position - _game.sea.hook).length() < offset.length():
			offset = fish.position - _game.sea.hook
	Input.action_release(&"ui_up" if offset.y > 0.0 else &"ui_down")
	Input.action_press(&"ui_down" if offset.y > 0.0 else &"ui_up")
	return _game.sea.hooked_fish != null
