extends "../suite.gd"
## Mistakes of the game's. Each is one error, and the game continues.


class Listener:
	extends Node

	func receive(_value: Variant) -> void:
		push_error("a freed listener was called")


class DerivedHost:
	extends OutriggerHost

	var frame_count := 0

	func _init() -> void:
		contract = "res://contract/game.proto"
		mods_directories = ["res://mods"]

	func _enter_tree() -> void:
		frame_count = 0

	func _process(_delta: float) -> void:
		frame_count += 1


func test_an_unknown_name_is_an_error() -> void:
	var host := await start_host()
	check_equal(host.emit_event("crop.harvest"), false)
	check_error(['did you mean "crop.harvested"?'])
	check_equal(await host.ask("absent"), [])
	check_error(['unknown hook "absent"'])
	check_equal(await host.ask("market.haggle", {}, -1), [])
	check_error(["timeout_ms", "-1"])
	check_equal(host.apply("absent", {"amount": 1}), {"amount": 1})
	check_error(['unknown rule "absent"'])
	check_equal(host.get_declarations("sample.echo"), [])
	check_error(["call_received"])
	check_equal((await host.control("Game/UpdateMods")).code, "invalid_argument")
	check_error(['did you mean "Game/UpdateMod"?'])
	check_equal((await host.control("Game/UpdateMod", {"mod_id": 1})).ok, false)
	check_error(["mod_id: must be String"])


func test_a_query_is_answered_once() -> void:
	var host := await start_host()
	host.emit_event("price.requested")
	var query: OutriggerCall = await host.call_received
	check_equal(query.answer({"coins": "many"}), false)
	check_error(['OutriggerCall.answer("market.price")', "coins: must be int"])
	check_equal([query.answer(), query.refuse()], [true, false])
	check_error(["has an answer already"])
	var call: OutriggerCall = await host.call_received
	check_equal([call.is_query(), call.answer()], [false, false])
	check_error(["no `answer` in the contract"])


func test_a_freed_callback_is_an_error() -> void:
	var host := await start_host()
	var listener := Listener.new()
	host.ask("market.haggle", {}, TIMEOUT_MSEC).connect(listener.receive)
	host.call_received.connect(listener.receive)
	listener.free()
	await host.ask("market.haggle", {}, TIMEOUT_MSEC)
	check_error(['ask("market.haggle")', "no receiver"])

	var reports := PackedStringArray()
	host.call_received.connect(
		func(call: OutriggerCall) -> void: reports.append(call.argument.get("text", ""))
	)
	host.emit_event("price.requested")
	host.emit_event("price.requested")
	await wait_until("two refusals", func() -> bool: return reports.size() == 4)
	check_equal(reports[3].contains("the game did not answer"), true)
	check_error(['the query "market.price" was freed with no answer'])


func test_removing_the_host_completes_what_is_pending() -> void:
	var host := await start_host()
	host.emit_event("price.requested")
	var query: OutriggerCall = await host.call_received
	await wait_frames(1)
	var pending_hook := host.ask("market.haggle", {}, TIMEOUT_MSEC)
	remove_child(host)
	check_equal(await pending_hook, [])
	check_error(['ask("market.haggle")', "left the scene tree while the hook was pending"])

	check_equal([host.is_running(), host.get_state().mods, host.get_stage()], [false, [], []])
	check_equal(host.emit_event("crop.harvested"), false)
	check_equal((await host.export_save()).code, "unavailable")
	check_equal(await host.load_texture("key"), null)
	check_error(["the host is not running"])
	host.free()
	check_equal(query.answer(), false)
	check_error(["the host is not running"])


func test_a_handler_may_call_restart_and_free_the_host() -> void:
	var host := await start_host()
	var amounts := []
	var handle_call := func(_call: OutriggerCall) -> void:
		amounts.append(host.apply("damage.taken", {"amount": 1}).amount)
		host.emit_event("crop.harvested")
		remove_child(host)
		add_child(host)
	host.call_received.connect(handle_call, CONNECT_ONE_SHOT)
	host.emit_event("sample.sent")
	host.emit_event("sample.sent")
	await host.mods_ready
	check_equal(amounts, [2.0])
	# This resumes inside the host's poll.
	await host.ask("market.haggle", {}, TIMEOUT_MSEC)
	host.free()
	check_equal(is_instance_valid(host), false)


func test_a_script_may_extend_the_host() -> void:
	var host := DerivedHost.new()
	host.budgets = LARGE_BUDGETS
	await start_host(host)
	check_equal((await echo_sample(host, {"max_hp": 1})).max_hp, 1)
	check_equal(host.frame_count > 0, true)


func test_a_host_that_cannot_start_still_emits_mods_ready() -> void:
	var file := FileAccess.open("user://invalid.proto", FileAccess.WRITE)
	file.store_string('syntax = "proto3";\nmessage {')
	file.close()
	var cases: Array[Array] = [
		["contract", "", "the contract property is empty"],
		["contract", "res://absent.proto", '"res://absent.proto" does not exist'],
		["contract", "user://invalid.proto", "invalid.proto:2"],
		["mods_directories", ["res://absent"], '"res://absent" does not exist'],
		["data_directory", "user://invalid.proto", "invalid.proto"],
		["budgets", {"memory": 1}, 'budgets: unknown field "memory"'],
		["base_content", {"items.register": [{"id": 1}]}, "[0].id: must be String"],
	]
	for case in cases:
		var host := create_host()
		host.set(case[0], case[1])
		await start_host(host)
		check_equal([host.is_running(), host.emit_event("crop.harvested")], [false, false])
		check_error(["OutriggerHost cannot start", case[2]])
	var result := OutriggerHost.check_contract("res://contract/game.proto")
	check_equal(result.value.files[1], "res://contract/types/sample.proto")


func test_a_game_with_no_sidecar_runs_without_mods() -> void:
	var host := create_host()
	host.sidecar = "user://absent"
	await start_host(host)
	await wait_frames(10)
	check_error(["the sidecar cannot start", "absent"])
	check_equal(host.get_state().sidecar.state, "quarantined")
	check_equal(await host.ask("market.haggle"), [])
	check_equal(host.apply("damage.taken", {"amount": 1}).amount, 1.0)


func test_the_game_survives_the_sidecar() -> void:
	var host := await start_host()
	var process_id: int = host.get_state().sidecar.pid
	OS.kill(process_id)
	await wait_until(
		"a new worker",
		func() -> bool:
			host.emit_event("sample.sent", {"text": "a".repeat(1000)})
			var state := host.get_state()
			return state.sidecar.restarts == 1 and state.sidecar.state == "running"
	)
	await wait_frames(10)
	check_error(["the sidecar", "starting it again"])
