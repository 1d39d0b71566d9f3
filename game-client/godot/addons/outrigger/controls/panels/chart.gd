@abstract
extends Control
## The base of the controls that draw a panel's content, within the work queue's budget.

const OutriggerWorkQueue := preload("../common/work_queue.gd")

var _style: OutriggerStyle


func _init() -> void:
	mouse_filter = MOUSE_FILTER_PASS


func _draw() -> void:
	OutriggerWorkQueue.draw_within_budget(self, _paint)


@abstract func _paint() -> void


## Call it after each change of the content.
func _invalidate(style: OutriggerStyle, height_em: float) -> void:
	_style = style
	custom_minimum_size.y = style.to_pixels(height_em)
	OutriggerWorkQueue.request_redraw(self)
