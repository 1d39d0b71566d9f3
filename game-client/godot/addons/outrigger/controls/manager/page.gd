@abstract class_name OutriggerManagerPage
extends RefCounted
## Internal to [OutriggerModManager]. One of its pages.

var _model: OutriggerManagerModel
var _selected_id := ""
## On a narrow screen, whether the details are shown in place of the list.
var _is_details_open := false
var _should_move_focus := false


func _init(model: OutriggerManagerModel) -> void:
	_model = model


## Returns the tab's title, or an empty string to hide the page.
@abstract func get_title() -> String

@abstract func render(view: OutriggerView) -> void


## Called each time that the page is opened.
func refresh() -> void:
	pass


func open_details(id: String) -> void:
	_selected_id = id
	_set_details_open(true)


## Handles ui_cancel, and returns whether it had an effect.
func go_back() -> bool:
	if not _model.is_narrow or not _is_details_open:
		return false
	_set_details_open(false)
	return true


## Renders [param items], each {id, text, color, icon}, beside the selected one's details.
## [param render_header] fills the view above the list, and [param render_details] takes a view and
## an id.
func _render_list(
	view: OutriggerView, items: Array[Dictionary], render_header: Callable, render_details: Callable
) -> void:
	var ids := items.map(func(item: Dictionary) -> String: return item.id)
	if not ids.has(_selected_id):
		_selected_id = "" if ids.is_empty() else ids[0]
		_is_details_open = false
	var split := view.add_row("Split", 1.0).expand_vertically()
	var list_column := split.add_column("ListColumn")
	list_column.container.visible = not (_model.is_narrow and _is_details_open)
	list_column.container.size_flags_stretch_ratio = 0.6
	render_header.call(list_column)
	var list := _add_item_list(list_column, items, ids.find(_selected_id))
	var focus_target: Control = list
	if not _selected_id.is_empty() and (_is_details_open or not _model.is_narrow):
		var details := split.add_scroll("Details " + _selected_id, 0.6)
		if _model.is_narrow:
			details.add_button("Back", OutriggerText.translate("Back"), go_back)
		render_details.call(details, _selected_id)
		if _is_details_open:
			focus_target = OutriggerNodes.find_focusable(details.container)
	if _should_move_focus and focus_target != null and focus_target.is_visible_in_tree():
		focus_target.grab_focus()
	_should_move_focus = false


func _add_item_list(view: OutriggerView, items: Array[Dictionary], selected_index: int) -> ItemList:
	var list: ItemList = view.add_control("List", ItemList)
	list.size_flags_vertical = Control.SIZE_EXPAND_FILL
	list.visible = not items.is_empty()
	list.custom_minimum_size.y = view.style.to_pixels(2.5)
	list.allow_reselect = true
	OutriggerNodes.set_constant(list, &"v_separation", view.style.to_pixels(0.6))
	OutriggerNodes.set_constant(list, &"h_separation", view.style.to_pixels(0.6))
	list.item_count = items.size()
	for index in items.size():
		list.set_item_text(index, items[index].text)
		list.set_item_icon(index, items[index].icon)
		list.set_item_icon_modulate(index, items[index].color)
	if selected_index >= 0 and not list.is_selected(selected_index):
		list.select(selected_index)
		list.ensure_current_is_visible()
	OutriggerNodes.bind_signal(list.item_selected, _on_item_selected.bind(items))
	OutriggerNodes.bind_signal(list.item_activated, _on_item_activated.bind(items))
	OutriggerNodes.bind_signal(list.item_clicked, _on_item_clicked.bind(items))
	return list


func _on_item_selected(index: int, items: Array[Dictionary]) -> void:
	_selected_id = items[index].id
	_model.queue_render()


func _on_item_activated(index: int, items: Array[Dictionary]) -> void:
	open_details(items[index].id)


func _on_item_clicked(index: int, _at: Vector2, button: int, items: Array[Dictionary]) -> void:
	if _model.is_narrow and button == MOUSE_BUTTON_LEFT:
		open_details(items[index].id)


func _set_details_open(is_open: bool) -> void:
	_is_details_open = is_open
	_should_move_focus = true
	_model.queue_render()
