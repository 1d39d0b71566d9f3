extends VBoxContainer
## The header and the rows of a table. One job creates, updates or removes only a few rows.
##
## Far from the screen it has its full height but only its first row, so that the screen's size
## bounds the number of nodes. That row lets the focus enter the table, which scrolls it into view.

const OutriggerTableRow := preload("table_row.gd")
const OutriggerWorkQueue := preload("../common/work_queue.gd")
const ROWS_PER_JOB := 10

var _header := OutriggerTableRow.new()
var _rows: Dictionary[String, OutriggerTableRow] = {}
var _panel: OutriggerPanel
var _columns: Array[OutriggerTableRow.Column]
var _style: OutriggerStyle
var _on_click: Callable
var _has_all_rows := false
var _is_stale := false
## It is finished before the next one starts, so that a table that keeps changing shows every row.
var _update: Update


## One version of the table, and the progress of showing it.
class Update:
	var panel: OutriggerPanel
	var columns: Array[OutriggerTableRow.Column]
	var row_keys: Array[String] = []
	var stale_keys: Array[String] = []
	var next_index := 0


func _init() -> void:
	add_theme_constant_override(&"separation", 0)
	_header.name = "Header"
	add_child(_header)
	set_notify_transform(true)


func _notification(what: int) -> void:
	if what != NOTIFICATION_TRANSFORM_CHANGED and what != NOTIFICATION_SORT_CHILDREN:
		return
	if _panel != null and _has_all_rows != _needs_all_rows():
		_invalidate_rows()
	if OutriggerNodes.is_on_screen(self):
		for row: OutriggerTableRow in get_children():
			row.redraw_if_revealed()


## A click calls [param on_click] with the table's action and the row's id.
func set_table(
	panel: OutriggerPanel,
	columns: Array[OutriggerTableRow.Column],
	style: OutriggerStyle,
	on_click: Callable
) -> void:
	_panel = panel
	_columns = columns
	_style = style
	_on_click = on_click
	var row_count: int = panel.get_content().table.rows.size()
	custom_minimum_size.y = (row_count + 1) * style.to_pixels(OutriggerTableRow.HEIGHT_EM)
	_invalidate_rows()


func _needs_all_rows() -> bool:
	var focused := get_viewport().gui_get_focus_owner()
	return OutriggerNodes.is_on_screen(self, 1.0) or (focused != null and is_ancestor_of(focused))


func _invalidate_rows() -> void:
	_is_stale = true
	OutriggerWorkQueue.submit_job(self, _continue_update)


func _continue_update() -> void:
	if _update == null:
		_update = _start_update()
	var update := _update
	for _step in ROWS_PER_JOB:
		if update.next_index < update.row_keys.size():
			_update_row(update, update.next_index)
			update.next_index += 1
		else:
			_remove_stale_row(update)
	if update.next_index == update.row_keys.size() and update.stale_keys.is_empty():
		_update = null
	if _update != null or _is_stale:
		OutriggerWorkQueue.submit_job(self, _continue_update)


func _start_update() -> Update:
	_is_stale = false
	_has_all_rows = _needs_all_rows()
	var update := Update.new()
	update.panel = _panel
	update.columns = _columns
	var table: Dictionary = _panel.get_content().table
	var labels := PackedStringArray()
	for column: Dictionary in table.columns:
		labels.append(column.label)
	var get_labels := func() -> PackedStringArray: return labels
	_header.set_cells(get_labels, update.columns, _style.muted_color, _style)
	var used_keys: Dictionary[String, bool] = {}
	for row: Dictionary in table.rows if _has_all_rows else table.rows.slice(0, 1):
		# A row is keyed by its id, so that the focus follows it when the rows are reordered.
		var key := "Row " + var_to_str(row.id)
		if row.id == null or used_keys.has(key):
			key = "Index %d" % used_keys.size()
		used_keys[key] = true
		update.row_keys.append(key)
	for key in _rows:
		if not used_keys.has(key):
			update.stale_keys.append(key)
	return update


func _update_row(update: Update, index: int) -> void:
	var key := update.row_keys[index]
	if not _rows.has(key):
		# This keeps the table's height while its rows are replaced.
		_remove_stale_row(update)
		_rows[key] = OutriggerTableRow.new()
		_rows[key].name = key
		add_child(_rows[key])
	var control := _rows[key]
	if control.get_index() != index + 1:
		move_child(control, index + 1)
	var panel := update.panel
	var table: Dictionary = panel.get_content().table
	var row: Dictionary = table.rows[index]
	var is_clickable: bool = row.id != null and not table.action.is_empty()
	var color := _style.accent_color if is_clickable else _style.text_color
	# A lambda retains the panel, where a bound method would not.
	var get_cells := func() -> PackedStringArray: return panel.get_cells(index)
	control.set_cells(get_cells, update.columns, color, _style)
	control.set_state(is_clickable, row.is_selected)
	OutriggerNodes.bind_signal(control.pressed, _on_click.bind(table.action, row.id))


func _remove_stale_row(update: Update) -> void:
	if not update.stale_keys.is_empty():
		var key: String = update.stale_keys.pop_front()
		remove_child(_rows[key])
		_rows[key].queue_free()
		_rows.erase(key)
