# The contract has a message of this name too.
class_name Item
extends Node
## Uses the script that `outrigger bindings` generates for engines/typed, and prints what the mod
## saw.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")

var _mods: TypedMods


func _ready() -> void:
	var host := OutriggerHost.new()
	host.contract = "res://typed/game.proto"
	host.mods_directories = ["res://typed/mods"]
	host.budgets = {"handler_cpu_ms": 600000, "handler_wall_ms": 600000, "setup_ms": 600000}
	host.base_content = {"items.register": [TypedMods.ItemMessage.new("dagger", 3).to_dictionary()]}
	_mods = TypedMods.new(host)
	add_child(host)
	await host.mods_ready
	await _check_every_type()
	await _check_names_and_bare_payloads()
	await _check_queries()
	await _check_hook()
	_check_rule_and_content()
	get_tree().quit()


func _create_scalars() -> TypedMods.ScalarsMessage:
	var scalars := TypedMods.ScalarsMessage.new(-1.5e300, 0.1, -2147483648, -9007199254740991)
	scalars.a_uint32 = 4294967295
	scalars.a_uint64 = 9007199254740991
	scalars.a_sint32 = -2147483648
	scalars.a_sint64 = -9007199254740991
	scalars.a_fixed32 = 4294967295
	scalars.a_fixed64 = 9007199254740991
	scalars.a_sfixed32 = -2
	scalars.a_sfixed64 = -3
	scalars.a_bool = true
	scalars.a_string = "é漢😀"
	scalars.a_bytes = [0, 255]
	scalars.steam_id = -1
	scalars.hash = -9223372036854775807 - 1
	return scalars


func _create_sample() -> TypedMods.SampleMessage:
	var sample := TypedMods.SampleMessage.new(_create_scalars())
	var collections := sample.collections
	collections.doubles = [0, 2.5]
	collections.floats = [0.5]
	collections.signed = [-1, 300]
	collections.unsigned = [7]
	collections.flags = [true, false]
	collections.strings = ["", "b"]
	collections.blobs = [PackedByteArray(), PackedByteArray([1])]
	collections.seasons = [TypedMods.SeasonEnum.ICE_AGE, TypedMods.SeasonEnum.FALL]
	collections.points = [TypedMods.PointMessage.new(), TypedMods.PointMessage.new(1, -1)]
	collections.counts = {"": 0, "a": 2}
	collections.places[-5] = TypedMods.PointMessage.new()
	collections.moods[true] = TypedMods.SeasonEnum.EARLY_SPRING
	collections.files[9] = PackedByteArray([3])

	sample.nullables = TypedMods.NullablesMessage.new(0, null, "", PackedByteArray())
	sample.nullables.season = TypedMods.SeasonEnum.EARLY_SPRING
	sample.nullables.point = TypedMods.PointMessage.new()
	sample.nullables.json = '{"a":[1]}'
	sample.nullables.flag = false

	var known := sample.well_known
	known.time = TypedMods.TimestampMessage.new(5, 6)
	known.object = {"a": [true]}
	known.values = [null, "s", 1.5]
	known.zero = 0
	known.text = "t"
	known.blob = PackedByteArray([4])
	known.numbers = [0.0, 1.5]
	known.switches["off"] = false
	known.empty = TypedMods.EmptyMessage.new()
	known.mask = TypedMods.FieldMaskMessage.new(["p"])
	known.any = TypedMods.AnyMessage.new("u", [8])
	known.lists = [[]]
	known.objects["o"] = {}

	var point := TypedMods.LegacyPointMessage.new("n")
	sample.record = TypedMods.RecordMessage.new(0, TypedMods.RecordGradeEnum.LOW, [1, 200], point)
	sample.next = TypedMods.SampleMessage.new()
	return sample


func _check_every_type() -> void:
	var sample := _create_sample()
	var print_text := func(note: TypedMods.NoteMessage, _mod_id: String) -> void: print(note.text)
	_mods.chat_say_called.connect(print_text, CONNECT_ONE_SHOT)
	_mods.emit_sample_sent(sample)
	var arguments: Array = await _mods.sample_echo_called
	var echoed: TypedMods.SampleMessage = arguments[0]
	_assert_equal([sample.to_dictionary(), "echo"], [echoed.to_dictionary(), arguments[1]])


func _check_names_and_bare_payloads() -> void:
	var names := TypedMods.NamesMessage.new()
	names.class_ = 1
	names.field_2nd = 2
	names.field_2nd_ = 3
	names.kind = TypedMods.NamesKindEnum.PI_
	_assert_equal(1, TypedMods.NamesMessage.new(1).to_dictionary()["class"])
	_mods.emit_signal_(names)
	_assert_equal('[1,2,3,"pi"]', await _receive_text())
	_mods.emit_number_sent(TypedMods.Int32ValueMessage.new(7))
	_assert_equal([7.0, "echo"], await _mods.value_echo_called)
	_mods.emit_list_sent(["a"])
	_assert_equal([["a"], "echo"], await _mods.value_echo_called)
	_mods.emit_object_sent({"value": "b"})
	_assert_equal([{"value": "b"}, "echo"], await _mods.value_echo_called)


func _check_queries() -> void:
	_mods.emit_item_shown_to("echo", TypedMods.ItemMessage.new("kale"))
	var arguments: Array = await _mods.shop_price_called
	var query: TypedMods.PriceQuery = arguments[1]
	await get_tree().process_frame
	_assert_equal("echo", query.mod_id)
	query.answer(TypedMods.PriceMessage.new(12))
	arguments = await _mods.shop_report_called
	var price: TypedMods.PriceMessage = arguments[0]
	_assert_equal(12, price.coins)

	var refuse := func(item: TypedMods.ItemMessage, next: TypedMods.PriceQuery) -> void:
		next.refuse("no " + item.id)
	_mods.shop_price_called.connect(refuse)
	_mods.emit_item_shown(TypedMods.ItemMessage.new("pear"))
	_assert_equal(true, "no pear" in await _receive_text())


func _check_hook() -> void:
	var answers := await _mods.ask_shop_haggle(TypedMods.ItemMessage.new("axe", 4), 60000)
	_assert_equal([1, "echo", 8], [answers.size(), answers[0].mod_id, answers[0].value.coins])


func _check_rule_and_content() -> void:
	var hit := TypedMods.HitMessage.new("fire", 10.0)
	_assert_equal(hit, _mods.apply_damage_taken(hit))
	var expected := [20.0, true, TypedMods.SeasonEnum.ICE_AGE, "burnt", -4]
	_assert_equal(expected, [hit.amount, hit.critical, hit.season, hit.label, hit.bonus])
	# The rule sets the enum to the value that it has already.
	_assert_equal(TypedMods.SeasonEnum.ICE_AGE, _mods.apply_damage_taken(hit).season)

	var items := _mods.get_items_register()
	_assert_equal(["", 5, ["echo"]], [items[0].mod_id, items[0].value.damage, items[0].patched_by])
	_assert_equal(["echo", "axe", 7], [items[1].mod_id, items[1].value.id, items[1].value.damage])
	_assert_equal(true, is_same(items, _mods.get_items_register()))
	_assert_equal([], _mods.get_script_())


func _receive_text() -> String:
	var arguments: Array = await _mods.chat_say_called
	var note: TypedMods.NoteMessage = arguments[0]
	return note.text


func _assert_equal(expected: Variant, actual: Variant) -> void:
	if expected != actual:
		push_error("expected %s, got %s" % [expected, actual])
