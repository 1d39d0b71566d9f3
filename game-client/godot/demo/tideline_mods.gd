# `outrigger bindings` wrote this from the contract of tideline 1.0.0. Do not edit.
# gdlint: disable=max-file-lines,max-line-length,max-public-methods,function-arguments-number,class-definitions-order
class_name TidelineMods
extends RefCounted
## The events, calls, hooks, rules and content of tideline 1.0.0.

@warning_ignore_start("confusable_identifier")
@warning_ignore_start("incompatible_ternary")
@warning_ignore_start("inferred_declaration")
@warning_ignore_start("return_value_discarded")
@warning_ignore_start("shadowed_global_identifier")
@warning_ignore_start("shadowed_variable")
@warning_ignore_start("shadowed_variable_base_class")
@warning_ignore_start("unsafe_call_argument")
@warning_ignore_start("unused_parameter")

## Brings fish near the hook. The sea holds at most 40.
## A mod called school.summon.
signal school_summon_called(argument: SchoolMessage, mod_id: String)

## How many coins the player has.
## A mod called purse.count.
signal purse_count_called(argument: PurseRequestMessage, query: CoinsQuery)

## The host, for all that the contract does not define.
var host: OutriggerHost

func _init(mod_host: OutriggerHost) -> void:
	host = mod_host
	host.call_received.connect(_on_call_received)

func _on_call_received(mod_call: OutriggerCall) -> void:
	match mod_call.name:
		"school.summon" when school_summon_called.has_connections():
			school_summon_called.emit(SchoolMessage.from_dictionary(mod_call.argument), mod_call.mod_id)
		"purse.count" when purse_count_called.has_connections():
			purse_count_called.emit(PurseRequestMessage.from_dictionary(mod_call.argument), CoinsQuery.new(mod_call))

## A fish was landed and sold.
## Queues the event fish.sold. Returns false if it is not sent.
func emit_fish_sold(message: CatchMessage) -> bool:
	return host.emit_event("fish.sold", message.to_dictionary() if message else {})

## A fish was landed and sold.
## Queues the event fish.sold for one mod. Returns false if it is not sent.
func emit_fish_sold_to(mod_id: String, message: CatchMessage) -> bool:
	return host.emit_event_to(mod_id, "fish.sold", message.to_dictionary() if message else {})

var _source_1000: Array
var _entries_1000: Array[SpeciesFromMod]

## Adds a species to the sea. The game's own are "sardine", "snapper" and "tuna".
## The entries of species.register, in load order. They are cached, so do not change them.
func get_species_register() -> Array[SpeciesFromMod]:
	var source: Array = host.get_declarations("species.register")
	if not is_same(source, _source_1000):
		_source_1000 = source
		_entries_1000 = SpeciesFromMod.from_array(source)
		_entries_1000.make_read_only()
	return _entries_1000

## Bids for a catch. The highest bid within half a second wins, if it beats the catch's `coins`.
## Asks mods the hook market.bid. Await the answers that came in time, in load order.
func ask_market_bid(message: CatchMessage, timeout_ms: int = 100) -> Array[CoinsFromMod]:
	var answers: Array = await host.ask("market.bid", message.to_dictionary() if message else {}, timeout_ms)
	return CoinsFromMod.from_array(answers)

## What the scales show for a catch, from which its price follows.
## Applies mods' rules for fish.weighed to the message, and returns it. They can change weight_kg.
func apply_fish_weighed(message: CatchMessage) -> CatchMessage:
	var source: Dictionary = message.to_dictionary() if message else {}
	if host.apply_in_place("fish.weighed", source):
		message.weight_kg = source["weight_kg"]
	return message

## A mod's query. Answer or refuse it once, in this frame or a later one.
class CoinsQuery:
	## The mod that made it.
	var mod_id: String
	var _mod_call: OutriggerCall

	func _init(mod_call: OutriggerCall) -> void:
		mod_id = mod_call.mod_id
		_mod_call = mod_call

	## Resolves the mod's promise.
	func answer(message: CoinsMessage) -> bool:
		return _mod_call.answer(message.to_dictionary() if message else {})

	## Rejects the mod's promise.
	func refuse(reason: String = "") -> bool:
		return _mod_call.refuse(reason)

## One mod's declaration, or its answer to a hook.
class CoinsFromMod:
	## Empty for an entry of the game's own content.
	var mod_id: String
	var value: CoinsMessage
	## For an entry of content, the mods whose patches changed it, in load order.
	var patched_by: Array[String]

	static func from_array(source: Array) -> Array[CoinsFromMod]:
		var results: Array[CoinsFromMod] = []
		for item: Dictionary in source:
			var result := CoinsFromMod.new()
			result.mod_id = item["mod"]
			result.value = CoinsMessage.from_dictionary(item["value"])
			result.patched_by.assign(item.get("patched_by", []))
			results.append(result)
		return results

## One mod's declaration, or its answer to a hook.
class SpeciesFromMod:
	## Empty for an entry of the game's own content.
	var mod_id: String
	var value: SpeciesMessage
	## For an entry of content, the mods whose patches changed it, in load order.
	var patched_by: Array[String]

	static func from_array(source: Array) -> Array[SpeciesFromMod]:
		var results: Array[SpeciesFromMod] = []
		for item: Dictionary in source:
			var result := SpeciesFromMod.new()
			result.mod_id = item["mod"]
			result.value = SpeciesMessage.from_dictionary(item["value"])
			result.patched_by.assign(item.get("patched_by", []))
			results.append(result)
		return results

class CatchMessage:
	## The id of its species.
	var species: String
	## The name of its species.
	var name: String
	## Bounds: from 0 to 1000.
	var weight_kg: float
	## Its price. Zero until it has been weighed.
	var coins: int
	## Where the canoe is, as on the stage: 0 is the left edge and 1 the right.
	## Bounds: from 0 to 1.
	var x: float

	func _init(
		_species: String = "",
		_name: String = "",
		_weight_kg: float = 0.0,
		_coins: int = 0,
		_x: float = 0.0,
	) -> void:
		species = _species
		name = _name
		weight_kg = _weight_kg
		coins = _coins
		x = _x

	## Takes a Dictionary as the host returns it, with every field.
	static func from_dictionary(source: Dictionary) -> CatchMessage:
		return CatchMessage.new(
			source["species"],
			source["name"],
			source["weight_kg"],
			source["coins"],
			source["x"],
		)

	## Returns a Dictionary that the host takes.
	func to_dictionary() -> Dictionary:
		return {
			"species": species,
			"name": name,
			"weight_kg": weight_kg,
			"coins": coins,
			"x": x,
		}

class CoinsMessage:
	## Bounds: at most 1000000000.
	var coins: int

	func _init(
		_coins: int = 0,
	) -> void:
		coins = _coins

	## Takes a Dictionary as the host returns it, with every field.
	static func from_dictionary(source: Dictionary) -> CoinsMessage:
		return CoinsMessage.new(
			source["coins"],
		)

	## Returns a Dictionary that the host takes.
	func to_dictionary() -> Dictionary:
		return {
			"coins": coins,
		}

class PurseRequestMessage:

	## Takes a Dictionary as the host returns it, with every field.
	static func from_dictionary(source: Dictionary) -> PurseRequestMessage:
		return PurseRequestMessage.new()

	## Returns a Dictionary that the host takes.
	func to_dictionary() -> Dictionary:
		return {}

class SchoolMessage:
	## The id of a species. An unknown one summons nothing.
	## Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
	var species: String
	## Bounds: from 1 to 12.
	var count: int

	func _init(
		_species: String = "",
		_count: int = 0,
	) -> void:
		species = _species
		count = _count

	## Takes a Dictionary as the host returns it, with every field.
	static func from_dictionary(source: Dictionary) -> SchoolMessage:
		return SchoolMessage.new(
			source["species"],
			source["count"],
		)

	## Returns a Dictionary that the host takes.
	func to_dictionary() -> Dictionary:
		return {
			"species": species,
			"count": count,
		}

class SpeciesMessage:
	## Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
	var id: String
	## Bounds: 1 to 24 characters.
	var name: String
	## Bounds: a colour of the form #rrggbb or #rrggbbaa.
	var color: String
	## Where it swims: 0 is the surface and 1 the seabed.
	## Bounds: from 0 to 1.
	var depth: float
	## The weight of an average one.
	## Bounds: from 0.1 to 100.
	var weight_kg: float
	## Bounds: at most 1000.
	var coins_per_kg: int
	## A PNG or WebP image that faces right, drawn in place of the plain body.
	## Bounds: a file's path from a mod, and its key from the game.
	var sprite: Variant

	func _init(
		_id: String = "",
		_name: String = "",
		_color: String = "",
		_depth: float = 0.0,
		_weight_kg: float = 0.0,
		_coins_per_kg: int = 0,
		_sprite: Variant = null,
	) -> void:
		id = _id
		name = _name
		color = _color
		depth = _depth
		weight_kg = _weight_kg
		coins_per_kg = _coins_per_kg
		sprite = _sprite

	## Takes a Dictionary as the host returns it, with every field.
	static func from_dictionary(source: Dictionary) -> SpeciesMessage:
		return SpeciesMessage.new(
			source["id"],
			source["name"],
			source["color"],
			source["depth"],
			source["weight_kg"],
			source["coins_per_kg"],
			source["sprite"],
		)

	## Returns a Dictionary that the host takes.
	func to_dictionary() -> Dictionary:
		return {
			"id": id,
			"name": name,
			"color": color,
			"depth": depth,
			"weight_kg": weight_kg,
			"coins_per_kg": coins_per_kg,
			"sprite": sprite,
		}
