extends Control
## The canoe, its hook and the fish.

## [param x] runs from 0 to 1 across the sea.
signal fish_landed(species: TidelineMods.SpeciesMessage, weight_kg: float, x: float)

const Art := preload("art.gd")
const SURFACE_Y := 252.0
const USUAL_FISH_COUNT := 18
const MAX_FISH_COUNT := 40
const CANOE_SPEED := 260.0
const HOOK_SPEED := 280.0

## By asset key.
var sprites: Dictionary[String, Texture2D] = {}
var fishes: Array[Fish] = []
var hook := Vector2(470.0, SURFACE_Y + 20.0)
var hooked_fish: Fish

var _species: Dictionary[String, TidelineMods.SpeciesMessage] = {}
var _canoe_x := 380.0
var _seconds := 0.0


class Fish:
	var species: TidelineMods.SpeciesMessage
	var weight_kg: float
	var position: Vector2
	var speed: float
	var phase := randf() * TAU

	func get_length() -> float:
		return 44.0 * pow(weight_kg, 0.3)


func _process(delta: float) -> void:
	_seconds += delta
	var direction := Vector2.ZERO
	if get_viewport().gui_get_focus_owner() == null:
		direction = Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	_canoe_x = clampf(_canoe_x + direction.x * CANOE_SPEED * delta, -40.0, size.x - 120.0)
	hook.x = lerpf(hook.x, _get_rod_tip().x, 1.0 - exp(-6.0 * delta))
	hook.y += (direction.y if hooked_fish == null else -1.4) * HOOK_SPEED * delta
	hook.y = clampf(hook.y, SURFACE_Y, size.y - 40.0)
	_move_fishes(delta)
	if hooked_fish != null and hook.y <= SURFACE_Y:
		fish_landed.emit(hooked_fish.species, hooked_fish.weight_kg, hook.x / size.x)
		hooked_fish = null
	if fishes.size() < USUAL_FISH_COUNT and not _species.is_empty():
		var fish := _add_fish(_species.values().pick_random(), randf() * size.x)
		if _seconds > 1.0:
			fish.position.x = -90.0 if fish.speed > 0.0 else size.x + 90.0
	queue_redraw()


func _draw() -> void:
	Art.draw_kelp(self, _seconds)
	for fish in fishes:
		_draw_fish(fish, Transform2D(0.0, Vector2(signf(fish.speed), 1.0), 0.0, fish.position))
	draw_line(_get_rod_tip(), hook, Color(1.0, 1.0, 1.0, 0.55), 1.0, true)
	Art.draw_hook(self, hook)
	if hooked_fish != null:
		var center := hook + Vector2(0.0, hooked_fish.get_length() / 2.0 + 8.0)
		_draw_fish(hooked_fish, Transform2D(-PI / 2.0 + sin(_seconds * 18.0) * 0.15, center))
	Art.draw_canoe(self, _get_canoe_transform())


## Replaces the species. Fish of one that is gone leave the sea.
func set_species(all_species: Array[TidelineMods.SpeciesMessage]) -> void:
	_species.clear()
	for species in all_species:
		_species[species.id] = species
	fishes = fishes.filter(func(fish: Fish) -> bool: return _species.has(fish.species.id))
	for fish in fishes:
		fish.species = _species[fish.species.id]


func summon_school(species_id: String, count: int) -> void:
	if _species.has(species_id):
		for index in mini(count, MAX_FISH_COUNT - fishes.size()):
			_add_fish(_species[species_id], hook.x + randf_range(-160.0, 160.0))


func _add_fish(species: TidelineMods.SpeciesMessage, x: float) -> Fish:
	var fish := Fish.new()
	fish.species = species
	fish.weight_kg = species.weight_kg * randf_range(0.6, 1.5)
	var y := lerpf(SURFACE_Y + 40.0, size.y - 70.0, species.depth) + randf_range(-36.0, 36.0)
	fish.position = Vector2(x, y)
	fish.speed = randf_range(35.0, 80.0) * (1.0 if randf() < 0.5 else -1.0)
	fishes.append(fish)
	return fish


func _move_fishes(delta: float) -> void:
	for fish: Fish in fishes.duplicate():
		fish.position += Vector2(fish.speed, sin(_seconds + fish.phase) * 6.0) * delta
		if hooked_fish == null and fish.position.distance_to(hook) < 12.0 + fish.get_length() / 4.0:
			hooked_fish = fish
		if fish == hooked_fish or absf(fish.position.x - size.x / 2.0) > size.x / 2.0 + 100.0:
			fishes.erase(fish)


func _draw_fish(fish: Fish, fish_transform: Transform2D) -> void:
	draw_set_transform_matrix(fish_transform.scaled_local(Vector2.ONE * fish.get_length() / 64.0))
	var sprite: Texture2D = (
		null if fish.species.sprite == null else sprites.get(fish.species.sprite)
	)
	if sprite != null:
		var sprite_size := sprite.get_size() * 88.0 / maxi(sprite.get_width(), sprite.get_height())
		draw_texture_rect(sprite, Rect2(-sprite_size / 2.0, sprite_size), false)
	else:
		Art.draw_fish(self, Color.html(fish.species.color), sin(_seconds * 7.0 + fish.phase))
	draw_set_transform(Vector2.ZERO)


func _get_canoe_transform() -> Transform2D:
	var origin := Vector2(_canoe_x, SURFACE_Y + sin(_seconds * 1.6) * 2.5)
	return Transform2D(sin(_seconds * 1.3) * 0.025, origin)


func _get_rod_tip() -> Vector2:
	return _get_canoe_transform() * Art.ROD_TIP
