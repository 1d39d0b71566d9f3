@abstract
extends MarginContainer
## The base of the ready controls. It finds the host, and renders at most once a frame.
##
## It uses only [method Object._notification], so a subclass may override any other callback.

const OutriggerWorkQueue := preload("work_queue.gd")
## The host's changes are rendered less often while that would take more than this share of the
## time, so that no mod can lower the game's frame rate with large panels.
const MAX_TIME_SHARE := 0.2

## The host to show. If it is null, the first [OutriggerHost] in the scene tree is used.
@export var host: OutriggerHost:
	set(value):
		host = value
		if is_inside_tree():
			_attach_host()

var _active_host: OutriggerHost
var _view: OutriggerView
var _work_queue: OutriggerWorkQueue
var _focus_path: Array[Node] = []
var _is_first_focus_pending := false
var _is_render_queued := false
var _last_render_frame := -1
var _next_render_usec := 0


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			if _view == null:
				_initialize()
			_attach_host()
		NOTIFICATION_EXIT_TREE:
			_set_active_host(null)
			_watch_tree(false)
		NOTIFICATION_THEME_CHANGED, NOTIFICATION_TRANSLATION_CHANGED:
			if _view != null:
				_view.style.read_theme(self)
			_queue_render()
		NOTIFICATION_VISIBILITY_CHANGED, NOTIFICATION_RESIZED:
			_queue_render()


## Moves the keyboard and gamepad focus into this control. Call it after showing the control.
func grab_first_focus() -> void:
	_render_now()
	_focus_first_control()


## Returns the callback to connect to each signal of the host.
@abstract func _get_host_callbacks() -> Dictionary[StringName, Callable]

## Describes the control's content. [member _active_host] may be null.
@abstract func _render(view: OutriggerView) -> void


func _initialize() -> void:
	if size == Vector2.ZERO and anchor_right == 0.0 and get_parent() is not Container:
		set_anchors_and_offsets_preset(PRESET_FULL_RECT)
	var content := MarginContainer.new()
	content.name = "Content"
	content.mouse_filter = MOUSE_FILTER_IGNORE
	# Every descendant inherits this, so no text of a mod is looked up as a translation key.
	content.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	# A game usually pauses the tree while it shows a menu.
	content.process_mode = PROCESS_MODE_ALWAYS
	add_child(content, false, INTERNAL_MODE_FRONT)
	_work_queue = OutriggerWorkQueue.new(content)
	_work_queue.job_started.connect(_save_focus)
	_work_queue.job_finished.connect(_restore_focus)
	_view = OutriggerView.new(content, OutriggerStyle.new())
	_view.style.read_theme(self)
	OutriggerNodes.set_container_margin(content, 0)


func _attach_host() -> void:
	var found_host := host if is_instance_valid(host) else null
	if found_host == null:
		var hosts := get_tree().root.find_children("*", "OutriggerHost", true, false)
		found_host = hosts.front() if not hosts.is_empty() else null
	_set_active_host(found_host)


func _set_active_host(new_host: OutriggerHost) -> void:
	var callbacks := _get_host_callbacks()
	callbacks[&"tree_exiting"] = _set_active_host_to_null
	for signal_name in callbacks:
		if is_instance_valid(_active_host):
			_active_host.disconnect(signal_name, callbacks[signal_name])
		if new_host != null:
			new_host.connect(signal_name, callbacks[signal_name])
	_active_host = new_host
	_watch_tree(new_host == null)
	_queue_render()


func _set_active_host_to_null() -> void:
	_set_active_host(null)


func _watch_tree(is_enabled: bool) -> void:
	var node_added := get_tree().node_added
	if is_enabled and not node_added.is_connected(_on_node_added):
		node_added.connect(_on_node_added)
	elif not is_enabled and node_added.is_connected(_on_node_added):
		node_added.disconnect(_on_node_added)


func _on_node_added(node: Node) -> void:
	if node is OutriggerHost and (node == host or not is_instance_valid(host)):
		_set_active_host(node as OutriggerHost)


func _queue_render() -> void:
	if not _is_render_queued:
		_is_render_queued = true
		_render_if_queued.call_deferred()


func _queue_throttled_render() -> void:
	var is_new_frame := Engine.get_process_frames() != _last_render_frame
	if is_new_frame and Time.get_ticks_usec() >= _next_render_usec:
		_queue_render()
	elif is_inside_tree() and not get_tree().process_frame.is_connected(_retry_throttled_render):
		get_tree().process_frame.connect(_retry_throttled_render, CONNECT_ONE_SHOT)


func _retry_throttled_render() -> void:
	_queue_throttled_render.call_deferred()


## Layout and drawing are deferred calls, so this follows them [param remaining_rounds] times.
func _measure_render(start_usec: int, remaining_rounds: int) -> void:
	if remaining_rounds > 0:
		_measure_render.call_deferred(start_usec, remaining_rounds - 1)
	else:
		var elapsed_usec := Time.get_ticks_usec() - start_usec
		_next_render_usec = start_usec + roundi(elapsed_usec / MAX_TIME_SHARE)


func _render_if_queued() -> void:
	if _is_render_queued:
		_render_now()


func _render_now() -> void:
	_is_render_queued = false
	if not is_visible_in_tree() or _view == null:
		return
	var start_usec := Time.get_ticks_usec()
	_save_focus()
	_view.begin()
	_render(_view)
	_view.end()
	_last_render_frame = Engine.get_process_frames()
	_measure_render(start_usec, 3)
	_work_queue.resume_jobs()
	_restore_focus()


func _focus_first_control() -> void:
	var first_control := OutriggerNodes.find_focusable(self)
	# A pending job may add the first control.
	_is_first_focus_pending = first_control == null and _view != null and _work_queue.has_jobs()
	if first_control != null:
		first_control.grab_focus()


func _save_focus() -> void:
	_focus_path = _get_focus_path()


func _restore_focus() -> void:
	if _is_first_focus_pending:
		_focus_first_control()
	if get_viewport().gui_get_focus_owner() != null:
		return
	# The focused control was removed, so focus the first one in its nearest remaining ancestor.
	for ancestor in _focus_path:
		var replacement := OutriggerNodes.find_focusable(ancestor)
		if replacement != null:
			replacement.grab_focus()
			return


## Returns the focused control and its ancestors within this one, the innermost first.
func _get_focus_path() -> Array[Node]:
	var path: Array[Node] = []
	var node: Node = get_viewport().gui_get_focus_owner()
	while node != null and is_ancestor_of(node):
		path.append(node)
		node = node.get_parent()
	return path
