class_name OutriggerStage
extends "common/host_control.gd"
## Draws the shapes of the mods that have the "stage" permission.
##
## Mods' coordinates run from 0 to 1 across this control, so lay it over the playfield. It takes
## no input.

const OutriggerStageLayer := preload("stage_layer.gd")

## The mods that have drawn. A cleared layer's node stays, so that a job frees its canvases.
var _mod_ids: Dictionary[String, bool] = {}


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		mouse_filter = MOUSE_FILTER_IGNORE
		clip_contents = true
		OutriggerNodes.set_container_margin(self, 0)


func _get_host_callbacks() -> Dictionary[StringName, Callable]:
	return {&"stage_changed": _queue_throttled_render}


func _render(view: OutriggerView) -> void:
	if _active_host == null:
		return
	var layers: Dictionary[String, OutriggerLayer] = {}
	for layer: OutriggerLayer in _active_host.get_stage():
		layers[layer.mod_id] = layer
		_mod_ids[layer.mod_id] = true
	for mod_id in _mod_ids:
		layers.get_or_add(mod_id, null)
	for mod_id in layers:
		var canvas: OutriggerStageLayer = view.add_control(mod_id, OutriggerStageLayer)
		canvas.set_meta(OutriggerWorkQueue.MOD_ID_META, mod_id)
		OutriggerNodes.bind_signal(canvas.fade_drawn, _queue_throttled_render)
		canvas.set_layer(layers[mod_id], _active_host, view.style)
