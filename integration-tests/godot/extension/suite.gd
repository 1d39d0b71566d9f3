extends Node
## The base of every suite. A release export has no `assert`, so a failed check is recorded.

const TIMEOUT_MSEC := 60_000
## Budgets that a busy machine does not exhaust.
const LARGE_BUDGETS: Dictionary[String, int] = {
	"handler_cpu_ms": 600_000,
	"handler_wall_ms": 600_000,
	"setup_ms": 600_000,
	"sustained_cores": 64
}

static var _host_count := 0

var error_log: ErrorLog


class ErrorLog:
	extends Logger

	## Failed checks, which no later check can take for an expected error.
	var failures := PackedStringArray()
	var _errors := PackedStringArray()
	var _mutex := Mutex.new()

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		error_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		if error_type != ERROR_TYPE_WARNING:
			_mutex.lock()
			_errors.append(code + rationale)
			_mutex.unlock()

	func take_errors() -> PackedStringArray:
		_mutex.lock()
		var errors := _errors
		_errors = PackedStringArray()
		_mutex.unlock()
		return errors


## Returns a host that is not in the tree yet, with a data directory of its own.
func create_host() -> OutriggerHost:
	_host_count += 1
	var host := OutriggerHost.new()
	host.contract = "res://contract/game.proto"
	host.mods_directories = ["user://mods", "res://mods"]
	host.budgets = LARGE_BUDGETS
	if _host_count > 1:
		host.data_directory = "user://data-%d" % _host_count
	return host


func start_host(host: OutriggerHost = create_host()) -> OutriggerHost:
	add_child(host)
	await host.mods_ready
	return host


func get_mod(host: OutriggerHost, mod_id := "echo") -> Dictionary:
	for status: Dictionary in host.get_state().mods:
		if status.info.id == mod_id:
			return status
	return {}


## Returns the argument with which the echo mod answers an event.
func echo_sample(host: OutriggerHost, sample: Dictionary) -> Dictionary:
	if not host.emit_event("sample.sent", sample):
		return {}
	var call: OutriggerCall = await host.call_received
	return call.argument


func wait_frames(count: int) -> void:
	for _index in count:
		await get_tree().process_frame


func wait_until(description: String, condition: Callable) -> void:
	var deadline := Time.get_ticks_msec() + TIMEOUT_MSEC
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			fail("timeout while waiting for " + description)
			return
		await get_tree().process_frame


func fail(message: String) -> void:
	error_log.failures.append(message)
	push_warning(message)


## Compares by `var_to_str`, so that types must match too.
func check_equal(actual: Variant, expected: Variant) -> void:
	if var_to_str(actual) != var_to_str(expected):
		fail("expected %s, got %s" % [var_to_str(expected), var_to_str(actual)])


## Checks that exactly one error was logged since the last check, and that it has each of `parts`.
func check_error(parts: PackedStringArray) -> void:
	var errors := error_log.take_errors()
	if errors.size() != 1 or not Array(parts).all(errors[0].contains):
		fail("expected one error with %s, got %s" % [parts, errors])
