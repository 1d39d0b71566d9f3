extends "../suite.gd"
## A mod in an endless loop delays neither frames nor other mods.


func test_frames_continue_while_a_mod_hangs() -> void:
	var host := create_host()
	host.mods_directories = ["res://mods", "res://hanging_mods"]
	var missed_ids := []
	host.hook_missed.connect(func(_name: String, ids: Array) -> void: missed_ids.append_array(ids))
	await start_host(host)
	var process_id: int = get_mod(host, "hanger").info.pid
	await host.ask("market.haggle", {}, 100)
	check_equal(missed_ids.has("hanger"), true)
	# Each round trip takes at least one frame.
	for index in 20:
		check_equal((await echo_sample(host, {"max_hp": index})).max_hp, index)
	# Its budgets are so large that it is still in the loop.
	check_equal(get_mod(host, "hanger").info.pid, process_id)
	check_equal(DirAccess.dir_exists_absolute("/proc/%d" % process_id), true)


func test_a_hanging_mod_is_stopped_at_its_budget() -> void:
	var host := create_host()
	host.mods_directories = ["res://hanging_mods"]
	host.budgets = {"setup_ms": TIMEOUT_MSEC}
	await start_host(host)
	check_equal(await host.ask("market.haggle", {}, TIMEOUT_MSEC), [])
	await wait_until("a fault", func() -> bool: return get_mod(host, "hanger").info.fault != null)
