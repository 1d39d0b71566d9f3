extends SceneTree
## Times rules and entities from GDScript, beside what a game would use without Outrigger, and
## prints the medians as one line of JSON. Its arguments, after "--", are CONTRACT, MODS_DIRECTORY,
## DATA_DIRECTORY and RUN_DIRECTORY, as absolute paths.

const WARM_UP_COUNT := 50
const SAMPLE_COUNT := 300
const APPLICATION_COUNT := 200
const ENTITY_COUNT := 500
const KINDS: PackedStringArray = ["fire", "ice", "blunt"]
const EXPECTED_X_SUM := ENTITY_COUNT * (ENTITY_COUNT - 1) * 0.25 + ENTITY_COUNT

var _host := OutriggerHost.new()
var _rules: Array[Callable] = [_double_fire_damage, _add_damage]
var _moves_text := ""
var _amount_sum := 0.0
var _poll_start_usec := 0


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	_host.contract = arguments[0]
	_host.mods_directories = [arguments[1]]
	_host.data_directory = arguments[2]
	_host.run_directory = arguments[3]
	_host.budgets = {"sustained_cores": 64, "setup_ms": 60_000}
	# Connected before the host's own poll, so it runs just before that.
	process_frame.connect(func() -> void: _poll_start_usec = Time.get_ticks_usec())
	root.add_child(_host)
	await _host.mods_ready
	var medians := {
		"rulesNs": await _measure_median(_time_rules),
		"inPlaceNs": await _measure_median(_time_rules_in_place),
		"callablesNs": await _measure_median(_time_callables),
		"entitiesNs": await _measure_median(_time_entities),
		"jsonNs": await _measure_median(_time_json),
	}
	print(JSON.stringify(medians))
	quit()


func _measure_median(time_round: Callable) -> int:
	var samples := PackedInt64Array()
	for index in WARM_UP_COUNT + SAMPLE_COUNT:
		var elapsed_usec: int = await time_round.call()
		if index >= WARM_UP_COUNT:
			samples.append(elapsed_usec * 1000)
	samples.sort()
	return samples[SAMPLE_COUNT >> 1]


func _time_rules() -> int:
	var start_usec := Time.get_ticks_usec()
	_amount_sum = 0.0
	for index in APPLICATION_COUNT:
		var hit := {"kind": KINDS[index % 3], "amount": float(index)}
		_amount_sum += _host.apply("damage.taken", hit).amount
	return Time.get_ticks_usec() - start_usec


func _time_rules_in_place() -> int:
	var start_usec := Time.get_ticks_usec()
	var amount_sum := 0.0
	for index in APPLICATION_COUNT:
		var hit := {"kind": KINDS[index % 3], "amount": float(index)}
		_host.apply_in_place("damage.taken", hit)
		amount_sum += hit.amount
	var elapsed_usec := Time.get_ticks_usec() - start_usec
	_check_sum(amount_sum, _amount_sum)
	return elapsed_usec


func _time_callables() -> int:
	var start_usec := Time.get_ticks_usec()
	var amount_sum := 0.0
	for index in APPLICATION_COUNT:
		var hit := {"kind": KINDS[index % 3], "amount": float(index)}
		for rule in _rules:
			rule.call(hit)
		amount_sum += hit.amount
	var elapsed_usec := Time.get_ticks_usec() - start_usec
	_check_sum(amount_sum, _amount_sum)
	return elapsed_usec


func _double_fire_damage(hit: Dictionary) -> void:
	if hit.kind == "fire":
		hit.amount *= 2.0


func _add_damage(hit: Dictionary) -> void:
	hit.amount += 5.0


func _time_entities() -> int:
	var start_usec := Time.get_ticks_usec()
	_host.emit_event("entities.moved", _create_entities())
	# The host would make this call at the end of the frame.
	_host.call(&"_outrigger_flush")
	var elapsed_usec := Time.get_ticks_usec() - start_usec
	var call: OutriggerCall = await _host.call_received
	_read_moves(call.argument)
	elapsed_usec += Time.get_ticks_usec() - _poll_start_usec
	if _moves_text.is_empty():
		_moves_text = JSON.stringify(call.argument, "", false)
	return elapsed_usec


func _time_json() -> int:
	var start_usec := Time.get_ticks_usec()
	JSON.stringify(_create_entities(), "", false)
	var parsed: Dictionary = JSON.parse_string(_moves_text)
	_read_moves(parsed)
	return Time.get_ticks_usec() - start_usec


func _create_entities() -> Dictionary:
	var entities := []
	entities.resize(ENTITY_COUNT)
	for index in ENTITY_COUNT:
		entities[index] = {"id": index, "x": index * 0.5, "y": index * 0.25, "health": 100}
	return {"entities": entities}


func _read_moves(argument: Dictionary) -> void:
	var x_sum := 0.0
	for move: Dictionary in argument.moves:
		x_sum += move.x
	_check_sum(x_sum, EXPECTED_X_SUM)


func _check_sum(actual: float, expected: float) -> void:
	if actual != expected:
		push_error("expected the sum %f, got %f" % [expected, actual])
		OS.kill(OS.get_process_id())
