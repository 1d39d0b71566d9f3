extends "../control_suite.gd"

const WorkQueue := preload("res://addons/outrigger/controls/common/work_queue.gd")
const MARKUP := "[b]bold[/b] [url=x]%s[/url]"

var _tabs := OutriggerTabs.new()


func test_text_stays_text_and_clicks_reach_the_mod() -> void:
	await _show_tab("gallery/main")
	var texts := list_texts()
	for expected: String in [MARKUP, "GAME_KEY", "Two lines", "8", "-3", "–"]:
		check_equal([expected, expected in texts], [expected, true])
	check_equal("translated" in texts, false)
	var tab_bar: TabBar = find_control("TabBar")
	check_equal(tab_bar.atr(tab_bar.get_tab_title(1)), "GAME_KEY")

	check_equal(await _has_color(find_control("Row 3_0"), Color.MAGENTA), true)

	_tabs.grab_first_focus()
	await press_key(KEY_DOWN)
	await move_focus_to("first", JOY_BUTTON_DPAD_LEFT)
	await press_key(KEY_ENTER)
	await wait_for_log("clicked first null")
	await move_focus_to("Row 2_0", JOY_BUTTON_DPAD_DOWN)
	await press_button(JOY_BUTTON_A)
	await wait_for_log("clicked choose 2")
	check_equal(log_lines.count("clicked choose 2"), 1)

	host.emit_event("command.sent", {"name": "reverse"})
	await wait_for_control("Row 4_0")
	check_equal(get_focus_name(), "Row 2_0")
	host.emit_event("command.sent", {"name": "remove"})
	await wait_until("the focus to move", func() -> bool: return get_focus_name() == "Row 1_0")

	await activate("offer")
	await choose_file("user://")
	check_equal(FileAccess.get_file_as_string(await _wait_for_saved_path()), "déjà vu\n")


func test_charts_are_drawn_and_scroll_by_gamepad() -> void:
	await _show_tab("gallery/main")
	_tabs.grab_first_focus()
	await press_button(JOY_BUTTON_DPAD_RIGHT)
	check_equal(_tabs.current_tab, "gallery/charts")
	var image: TextureRect = await wait_for_control("Image")
	await wait_until("the image", func() -> bool: return image.texture != null)
	var scroll: ScrollContainer = find_control("Tab gallery*")
	var names: PackedStringArray = ["0/Bar 0", "1/Radar", "2/Plot", "3/Plot", "4/Plot", "5/Plot"]
	for index in names.size():
		await _scroll_to(scroll, find_control("gallery " + names[index]))
		var has_accent := await _has_color(find_control("gallery " + names[index]), Color.MAGENTA)
		check_equal([names[index], has_accent], [names[index], true])
	await _scroll_to(scroll, image)
	check_equal(await _has_color(image, Color.GREEN), true)

	host.emit_event("command.sent", {"name": "spike"})
	var get_points := func() -> PackedVector2Array:
		return host.get_tab(_tabs.current_tab).panels[4].get_points(0)
	await wait_until("a long series", func() -> bool: return get_points.call().size() > 4)
	var points := Array(get_points.call() as PackedVector2Array)
	var peaks := points.filter(func(point: Vector2) -> bool: return point.y == 0.75)
	check_equal([points.size(), peaks.size()], [1000, 1])


func test_a_game_tab_shows_one_slot_until_the_mod_is_disabled() -> void:
	_tabs.game_tab = "inventory"
	_tabs.slot = OutriggerTabs.Slot.BOTTOM
	# The host comes later than the control.
	add_child(_tabs)
	await start_with_mods(["gallery"])
	await wait_for_text("bottom")
	check_equal(list_texts(), PackedStringArray(["bottom"]))
	await host.control("Game/UpdateMod", {"mod_id": "gallery", "enabled": false})
	await wait_until("no panels", func() -> bool: return list_texts().is_empty())


func test_every_shape_is_drawn_and_fades() -> void:
	_tabs.free()
	await start_with_mods(["gallery"])
	var stage := OutriggerStage.new()
	add_child(stage)
	await host.control("Game/UpdateMod", {"mod_id": "gallery", "permissions": {"stage": true}})
	host.emit_event("command.sent", {"name": "draw"})
	await _wait_for_pixel(Vector2(0.25, 0.25), Color.RED)
	await _wait_for_pixel(Vector2(0.75, 0.25), Color.GREEN)
	await _wait_for_pixel(Vector2(0.25, 0.75), Color.BLUE)
	check_equal(await _has_color(stage, Color.YELLOW), true)
	var background := _capture_screen().get_pixel(1, 599)
	host.emit_event("command.sent", {"name": "fade"})
	await _wait_for_pixel(Vector2(0.05, 0.05), Color.CYAN)
	await _wait_for_pixel(Vector2(0.25, 0.25), background)
	host.queue_free()
	await _wait_for_pixel(Vector2(0.05, 0.05), background)


## Godot's memory counts the converted values, and does not depend on the machine's speed.
func test_tabs_and_layers_are_converted_only_in_the_parts_that_are_read() -> void:
	_tabs.free()
	await start_with_mods(["costly"])
	await host.control("Game/UpdateMod", {"mod_id": "costly", "permissions": {"stage": true}})
	host.emit_event("command.sent", {"name": "draw"})
	var has_content := func() -> bool:
		var previous_bytes := OS.get_static_memory_usage()
		var panels: Array = host.get_tab("inventory").get("top", [])
		var layers := host.get_stage()
		check_equal(OS.get_static_memory_usage() - previous_bytes < 20_000, true)
		return not layers.is_empty() and _has_all_rows(panels)
	await wait_until("the rows and the layer", has_content)
	var start_bytes := OS.get_static_memory_usage()
	var panel: OutriggerPanel = host.get_tab("inventory").top[0]
	var layer: OutriggerLayer = host.get_stage()[0]
	check_equal([layer.get_batch_count(), layer.get_shapes(255).size()], [256, 1])
	check_equal(OS.get_static_memory_usage() - start_bytes < 20_000, true)
	var all_cells := range(100).map(panel.get_cells)
	check_equal([all_cells[99].size(), all_cells[99][11].length()], [12, 1024])
	check_equal(OS.get_static_memory_usage() - start_bytes > 4_000_000, true)


## With a budget of zero, a frame runs one job on a machine of any speed.
func test_costly_panels_are_spread_over_frames_and_a_healthy_one_shows() -> void:
	await start_with_mods(["costly", "gallery"])
	await wait_until(
		"the rows", func() -> bool: return _has_all_rows(host.get_tab("inventory").get("top", []))
	)
	var default_budget_usec := WorkQueue.budget_usec
	WorkQueue.budget_usec = 0
	_tabs.game_tab = "inventory"
	add_child(_tabs)
	# Three tables are far from the screen, and have one row each.
	await _wait_for_row_count(103)
	check_equal("top" in list_texts(), true)
	var last_table := find_control("costly 3/Rows")
	_tabs.position.y = -last_table.global_position.y
	await wait_until("the last table", func() -> bool: return last_table.get_child_count() == 101)
	host.emit_event("command.sent", {"name": "clear"})
	await _wait_for_row_count(0)
	WorkQueue.budget_usec = default_budget_usec


func test_costly_shapes_are_spread_over_frames_and_healthy_ones_show() -> void:
	_tabs.free()
	await start_with_mods(["costly", "gallery"])
	for mod_id: String in ["costly", "gallery"]:
		await host.control("Game/UpdateMod", {"mod_id": mod_id, "permissions": {"stage": true}})
	host.emit_event("command.sent", {"name": "draw"})
	await wait_until("both layers", func() -> bool: return host.get_stage().size() == 2)
	var default_budget_usec := WorkQueue.budget_usec
	WorkQueue.budget_usec = 0
	var stage := OutriggerStage.new()
	add_child(stage)
	var layer := await wait_for_control("costly")
	await _wait_for_pixel(Vector2(0.25, 0.25), Color.RED)
	check_equal(layer.get_child_count() < 256, true)
	_take_drawn_batch_count(layer)
	var batch_counts: Array[int] = []
	for frame in 30:
		if frame == 20:
			# Godot then redraws every canvas.
			stage.hide()
			stage.show()
		await wait_frames(1)
		batch_counts.append(_take_drawn_batch_count(layer))
	check_equal(batch_counts.max(), 1)
	await host.control("Game/UpdateMod", {"mod_id": "costly", "permissions": {"stage": false}})
	await wait_until("no canvases", func() -> bool: return layer.get_child_count() == 0)
	WorkQueue.budget_usec = default_budget_usec


## Returns whether the first four panels, which are the costly mod's, have their rows.
func _has_all_rows(panels: Array) -> bool:
	var is_full := func(panel: OutriggerPanel) -> bool:
		var table: Variant = panel.get_content().table
		return table != null and table.rows.size() == 100
	return panels.size() >= 4 and panels.slice(0, 4).all(is_full)


## Checks that no frame adds or removes more rows than one job may.
func _wait_for_row_count(expected_count: int) -> void:
	var count_rows := func() -> int: return _tabs.find_children("Row ?*", "", true, false).size()
	var row_counts: Array[int] = [count_rows.call()]
	var has_expected_count := func() -> bool:
		row_counts.append(count_rows.call())
		check_equal(absi(row_counts[-1] - row_counts[-2]) <= 10, true)
		return row_counts[-1] == expected_count
	await wait_until("%d rows" % expected_count, has_expected_count)


## Returns how many of the batches of [param layer] were drawn since the last call.
func _take_drawn_batch_count(layer: Control) -> int:
	var batch_count := 0
	for canvas in layer.get_children():
		batch_count += int(canvas.has_meta(&"textures"))
		canvas.remove_meta(&"textures")
	return batch_count


func _show_tab(key: String) -> void:
	await start_with_mods(["gallery"])
	_tabs.theme = Theme.new()
	_tabs.theme.set_color("accent_color", "Outrigger", Color.MAGENTA)
	_tabs.current_tab = key
	_tabs.file_saved.connect(func(path: String) -> void: set_meta("saved_path", path))
	add_child(_tabs)
	await wait_for_control("Row 3_0")


func _wait_for_saved_path() -> String:
	await wait_until("the saved file", has_meta.bind("saved_path"))
	return get_meta("saved_path")


func _scroll_to(scroll: ScrollContainer, control: Control) -> void:
	for _step in 10:
		if scroll.get_global_rect().encloses(control.get_global_rect()):
			return
		await press_button(JOY_BUTTON_DPAD_DOWN)
	push_error("cannot scroll to %s" % control.get_path())


func _capture_screen() -> Image:
	return get_viewport().get_texture().get_image()


func _has_color(control: Control, color: Color) -> bool:
	await RenderingServer.frame_post_draw
	var image := _capture_screen().get_region(control.get_global_rect())
	for y in image.get_height():
		for x in image.get_width():
			var pixel := image.get_pixel(x, y)
			if Vector3(pixel.r - color.r, pixel.g - color.g, pixel.b - color.b).length() < 0.25:
				return true
	return false


func _wait_for_pixel(point: Vector2, color: Color) -> void:
	var pixel := Vector2i(point * Vector2(get_window().size))
	await wait_until(
		"%s at %s" % [color, point],
		func() -> bool: return _capture_screen().get_pixelv(pixel).is_equal_approx(color)
	)
