extends "../suite.gd"
## Starting and stopping leaves no process, thread, file descriptor or object.

const WARM_UP_COUNT := 2
const CYCLE_COUNT := 50

var _process_ids := PackedInt64Array()


func test_starting_and_stopping_leaks_nothing() -> void:
	# These create what is allocated once, such as the states of this coroutine.
	for _index in WARM_UP_COUNT:
		await _run_cycle()
	var initial_counts := _count_resources()
	for _index in CYCLE_COUNT:
		await _run_cycle()
	check_equal(_process_ids.size(), 2 * (WARM_UP_COUNT + CYCLE_COUNT))
	for process_id in _process_ids:
		await wait_until("the end of process %d" % process_id, _has_ended.bind(process_id))
	check_equal(_count_resources(), initial_counts)


func _run_cycle() -> void:
	var host := await start_host()
	_process_ids.append_array([host.get_state().sidecar.pid, get_mod(host).info.pid])
	await echo_sample(host, {})
	var items := host.get_declarations("items.register")
	await host.load_texture(items[0].value.file)
	# These are still pending when the host stops.
	host.load_audio(items[2].value.file)
	host.control("Mods/List")
	host.emit_event("price.requested")
	host.free()
	await wait_frames(2)


## A worker's zombie belongs to init, which may be slow to reap it. The game must reap its own.
func _has_ended(process_id: int) -> bool:
	var file := FileAccess.open("/proc/%d/stat" % process_id, FileAccess.READ)
	var line := file.get_line() if file != null else ""
	var fields := line.get_slice(") ", 1).split(" ", false)
	return fields.is_empty() or (fields[0] == "Z" and int(fields[1]) != OS.get_process_id())


func _count_resources() -> Dictionary[String, int]:
	return {
		"threads": DirAccess.get_directories_at("/proc/self/task").size(),
		"descriptors": DirAccess.get_files_at("/proc/self/fdinfo").size(),
		"objects": int(Performance.get_monitor(Performance.OBJECT_COUNT)),
	}
