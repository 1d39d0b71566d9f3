extends "../suite.gd"
## The conversions between Variants and the contract's types.


func test_every_type_survives_a_round_trip() -> void:
	var host := await start_host()
	var empty := await echo_sample(host, {})
	check_equal(
		[empty.max_hp, empty.text, empty.season, empty.at, empty.floats, empty.tags, empty.next],
		[0, "", null, {"x": 0.0, "y": 0.0}, PackedFloat32Array(), [], null]
	)
	var sample := {
		"max_hp": 999,
		"offset": -(1 << 53) + 1,
		"object_id": Resource.new().get_instance_id(),
		"speed": 0.1,
		"weight": 1e300,
		"is_ripe": true,
		"text": "Grünkohl 🥬\n".repeat(2000),
		"tint": "#ff000080",
		"data": PackedByteArray([0, 255]),
		"season": "earlySpring",
		"at": {"x": 1.5, "y": -2.0},
		"floats": PackedFloat32Array([0.1, 2.0]),
		"doubles": PackedFloat64Array([0.1, -1e-300]),
		"integers": PackedInt32Array([-(1 << 31), 1]),
		"ids": PackedInt64Array([(1 << 32) - 1]),
		"flags": [true, false],
		"tags": ["", "a"],
		"path": [{"x": 0.0, "y": 0.0}, {"x": 1.0, "y": 2.0}],
		"counts": {"": 0, "kale": 2},
		"slots": {-1: {"x": 3.0, "y": 4.0}},
		"extra": {"list": [1.0, null, "a", true, {}, []]},
		"level": 0,
		"time": {"seconds": 1, "nanos": 2},
		"coins": 0,
		"item": null,
		"next": empty,
	}
	var echoed := await echo_sample(host, sample)
	check_equal(echoed, sample)
	check_equal(echoed.speed == 0.1, true)


func test_the_usual_types_of_a_godot_game_are_accepted() -> void:
	var host := await start_host()
	var counts: Dictionary[StringName, int] = {&"kale": 1}
	var floats: Array[int] = [1, 2]
	var sample := {
		maxHp = 3.0,
		weight = 2,
		text = &"name",
		tint = Color.RED,
		season = "EARLY_SPRING",
		at = Vector2i(1, 2),
		floats = floats,
		tags = PackedStringArray(["a"]),
		path = PackedVector2Array([Vector2(0.5, 1)]),
		counts = counts,
		slots = {"7": {}},
		next = {season = 2},
	}
	var echoed := await echo_sample(host, sample)
	check_equal(
		[echoed.max_hp, echoed.weight, echoed.text, echoed.tint, echoed.season, echoed.at],
		[3, 2.0, "name", "#ff0000ff", "earlySpring", {"x": 1.0, "y": 2.0}]
	)
	check_equal(
		[echoed.floats, echoed.tags, echoed.path, echoed.counts, echoed.slots.keys()],
		[PackedFloat32Array([1, 2]), ["a"], [{"x": 0.5, "y": 1.0}], {"kale": 1}, [7]]
	)
	check_equal(echoed.next.season, "winter")


func test_an_invalid_value_is_an_error_that_names_its_field() -> void:
	var host := await start_host()
	var freed := Node.new()
	var with_freed := {"at": freed}
	freed.free()
	var cycle := {}
	cycle.next = cycle
	var cases: Array[Array] = [
		[5, "must be Dictionary, got int 5"],
		[{"max_hp": "3"}, 'max_hp: must be int, got String "3"'],
		[{"max_hp": 1.5}, "max_hp: must be int, got float 1.5"],
		[{"max_hp": -1}, "max_hp: must be from 0 to 4294967295, got -1"],
		[{"max_hp": 1000}, "999"],
		[{"max_hp": 1, "maxHp": 2}, "max_hp: is set twice"],
		[{"max_hq": 1}, 'unknown field "max_hq"; did you mean "max_hp"?'],
		[{1: 1}, "must be keys of type String, got int 1"],
		[{"weight": NAN}, "weight"],
		[{"is_ripe": 1}, "is_ripe: must be bool, got int 1"],
		[{"text": self}, "text: must be String, got Object"],
		[{"text": print}, "text: must be String, got Callable"],
		[{"text": "a".repeat(2 << 20)}, "at most 1048576 bytes"],
		[{"data": "text"}, "data: must be PackedByteArray"],
		[{"season": "summer"}, 'season: unknown value "summer"'],
		[{"season": 9}, "season"],
		[{"at": Vector3.ONE}, "at: must be Dictionary, got Vector3"],
		[with_freed, "at: must be Dictionary, got Object"],
		[{"tags": "a"}, "tags: must be Array"],
		[{"path": [{}, {"x": []}]}, "path[1].x: must be float, got Array"],
		[{"path": [null]}, "path[0]: must be Dictionary, got Nil"],
		[{"slots": {"a": {}}}, "slots: a key must be int"],
		[{"extra": [Vector2.ONE]}, "extra[0]: must be a JSON value, got Vector2"],
		[{"coins": 1, "item": "a"}, "item: is set twice, or with another field of its oneof"],
		[cycle, "contains itself"],
	]
	for case in cases:
		check_equal(host.emit_event("sample.sent", case[0]), false)
		check_error(['OutriggerHost.emit_event("sample.sent")', case[1]])
	cycle.clear()
	check_equal((await echo_sample(host, {"text": "valid"})).text, "valid")
