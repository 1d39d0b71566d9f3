extends "../suite.gd"
## Each feature of OutriggerHost, as a game uses it.


func test_hooks_queries_and_rules_work_while_the_tree_is_paused() -> void:
	get_tree().paused = true
	var host := create_host()
	var lines := []
	host.log_received.connect(func(...line: Array) -> void: lines.append(line))
	await start_host(host)
	var answers: Array = await host.ask("market.haggle", {"coins": 4}, TIMEOUT_MSEC)
	check_equal(answers, [{"mod": "echo", "value": {"coins": 5}}])
	check_equal(host.apply("damage.taken", {"amount": 10}), {"kind": "", "amount": 20.0})

	host.emit_event_to("echo", "price.requested")
	var query: OutriggerCall = await host.call_received
	check_equal([query.name, query.mod_id, query.argument], ["market.price", "echo", {"coins": 1}])
	await wait_frames(2)
	check_equal([query.is_query(), query.answer({"coins": 12})], [true, true])
	check_equal(await _receive_report(host), "12")
	host.emit_event("price.requested")
	(await host.call_received).refuse("closed")
	check_equal((await _receive_report(host)).contains("closed"), true)
	await wait_until("the log", lines.has.bind(["echo", "info", "[b]started[/b]"]))
	get_tree().paused = false


func test_rules_apply_in_place() -> void:
	var host := await start_host()
	var hit := {"kind": &"fire", "amount": 10}
	check_equal(host.apply_in_place("damage.taken", hit), true)
	check_equal(hit, {"kind": &"fire", "amount": 20.0})
	# A key keeps its spelling, and a field that no rule changes is not added.
	hit = {"Amount": 1}
	host.apply_in_place("damage.taken", hit)
	host.apply_in_place("damage.taken", hit)
	check_equal(hit, {"Amount": 4.0})
	hit.make_read_only()
	check_equal(host.apply_in_place("damage.taken", hit), false)
	check_error(['apply_in_place("damage.taken")', "read-only"])
	hit = {"amount": -1}
	check_equal([host.apply_in_place("damage.taken", hit), hit], [false, {"amount": -1}])
	check_error(["amount"])


func test_content_is_merged_and_its_assets_load() -> void:
	var host := create_host()
	host.base_content = {"items.register": [{"id": "hay"}, {"id": "kale", "max_count": 2}]}
	await start_host(host)
	var items := host.get_declarations("items.register")
	var hay := {"mod": "", "value": {"id": "hay", "max_count": 9, "file": null}, "patched_by": []}
	check_equal([items.size(), items[0], items[2].mod], [9, hay, "echo"])
	check_equal(is_same(items, host.get_declarations("items.register")), true)
	check_equal(items[0].value.is_read_only(), true)
	var keys: Dictionary[String, Variant] = {}
	for item: Dictionary in items:
		keys[item.value.id] = item.value.file

	var icon: Texture2D = await host.load_texture(keys["icon.png"])
	check_equal(icon.get_size(), Vector2(192, 192))
	check_equal(await host.load_texture(keys["icon.png"]) == icon, true)
	var bytes: PackedByteArray = await host.load_bytes(keys["large.webp"])
	var image := Image.new()
	image.load_webp_from_buffer(bytes)
	check_equal((await host.load_texture(keys["large.webp"])).get_size(), Vector2(image.get_size()))
	for file_name: String in ["sound.wav", "tone.ogg", "tone.mp3"]:
		var sound: AudioStream = await host.load_audio(keys[file_name])
		var playback := sound.instantiate_playback()
		playback.start()
		var peak := 0.0
		for frame in playback.mix_audio(1.0, 8192):
			peak = maxf(peak, frame.x)
		check_equal([file_name, sound.get_length() > 0.1, peak > 0.01], [file_name, true, true])
	for key: String in [keys["mod.json"], keys["opus.ogg"], "unknown", ""]:
		check_equal([await host.load_texture(key), await host.load_audio(key)], [null, null])

	host.control("Game/UpdateMod", {"mod_id": "echo", "enabled": false})
	check_equal(await host.declarations_changed, "items.register")
	await wait_until(
		"the game's own entries",
		func() -> bool: return host.get_declarations("items.register").size() == 2
	)


func test_a_save_has_the_effect_of_earlier_events() -> void:
	var host := await start_host()
	check_equal((await host.new_save(-1)).ok, true)
	host.emit_event("crop.harvested")
	var exported: OutriggerResult = await host.export_save(50_000)
	check_equal([exported.code, exported.value.late_mods], ["ok", []])
	# The second call takes effect last, although the first is not awaited.
	host.new_save()
	var loaded: OutriggerResult = await host.load_save(exported.value.data)
	check_equal(loaded.value.missing_mods, [])
	host.emit_event("crop.harvested")
	check_equal(await _receive_report(host), "2")
	var invalid: OutriggerResult = await host.inspect_save(PackedByteArray([1]))
	check_equal([invalid.ok, invalid.code, invalid.value], [false, "invalid_argument", {}])


func test_tabs_and_the_stage_follow_the_mod_and_the_locale() -> void:
	var host := await start_host()
	await wait_until("the tab", func() -> bool: return not host.get_tabs().tabs.is_empty())
	check_equal(host.get_tabs().tabs[0].key, "echo/main")
	check_equal(host.get_tab("barn").bottom[0].get_content().text, "Hay")
	check_equal(host.get_tab("absent"), {})
	var panels: Array = host.get_tab("echo/main").panels
	var image_key: String = panels[0].get_content().image.key
	check_equal((await host.load_panel_image(image_key)).get_width(), 192)

	await host.control("Game/UpdateMod", {"mod_id": "echo", "permissions": {"stage": true}})
	var start_msec := Time.get_ticks_msec()
	host.emit_event("crop.harvested")
	await wait_until("the layer", func() -> bool: return not host.get_stage().is_empty())
	var layer: OutriggerLayer = host.get_stage()[0]
	var shape: Dictionary = layer.get_shapes(0)[0]
	check_equal([layer.mod_id, shape.kind, shape.x], ["echo", "rect", 0.5])
	check_equal([layer.get_batch_count(), layer.get_shapes(1)], [1, []])
	check_error(["OutriggerLayer.get_shapes(1)", "out of range"])
	check_equal(panels[0].get_cells(-1), PackedStringArray())
	check_error(["OutriggerPanel.get_cells(-1)", "out of range"])
	check_equal(layer.drawn_at_msec >= start_msec - 1, true)
	await wait_until("a value", func() -> bool: return host.get_tab("echo/main").panels != panels)
	check_equal(host.get_tab("echo/main").panels[0] == panels[0], true)

	TranslationServer.set_locale("de_AT")
	await wait_until("German", func() -> bool: return host.get_tabs().tabs[0].title == "Ernte")
	TranslationServer.set_locale("en")


func test_keys_and_control() -> void:
	var host := await start_host()
	check_equal(host.get_game_info().id, "godot-tests")
	var event := InputEventKey.new()
	event.keycode = KEY_F3
	event.pressed = true
	check_equal(OutriggerHost.get_key_name(event), "F3")
	get_viewport().push_input(event)
	check_equal(await _receive_report(host), "toggle")

	for goal in 9:
		host.control("Game/UpdateMod", {"mod_id": "echo", "options": {"goal": goal}})
	await wait_until(
		"the last goal", func() -> bool: return get_mod(host)["values"].get("goal") == 8.0
	)
	var previous_status := get_mod(host)
	await host.control("Game/SaveProfile", {"name": "Farm"})
	# A mod's status is converted again only if it has changed.
	check_equal(is_same(get_mod(host), previous_status), get_mod(host) == previous_status)
	check_equal(host.get_state().is_read_only(), true)
	check_equal([get_mod(host).values.goal, host.get_state().profiles[0].name], [8.0, "Farm"])
	var listed: OutriggerResult = await host.control("Mods/List")
	check_equal([listed.value.mods[0].id, listed.value.mods[0].state], ["echo", "running"])
	var unknown: OutriggerResult = await host.control("Game/Retry", {"mod_id": "absent"})
	check_equal([unknown.code, unknown.error.contains("absent")], ["not_found", true])

	# A change that is requested just before the host stops is not lost.
	host.control("Game/UpdateMod", {"mod_id": "echo", "options": {"goal": 3}})
	remove_child(host)
	await start_host(host)
	check_equal(get_mod(host).values.goal, 3.0)


func _receive_report(host: OutriggerHost) -> String:
	var call: OutriggerCall = await host.call_received
	return call.argument.text
