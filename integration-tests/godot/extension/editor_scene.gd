@tool
extends Node
## Quits once its host has had time to start a sidecar, in the editor or in a game.


func _ready() -> void:
	var host: OutriggerHost = $Host
	print("the scene has a host for ", host.contract)
	if Engine.is_editor_hint():
		await get_tree().create_timer(2.0).timeout
	else:
		await host.mods_ready
	get_tree().quit()
