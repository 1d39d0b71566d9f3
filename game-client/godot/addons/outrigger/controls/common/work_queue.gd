extends RefCounted
## Spreads a control's work over frames, and shares each frame's time budget among mods.
##
## A job is a small unit of work for one node. Its cost includes the layout and the drawing that it
## causes. The static methods find the queue and the mod in the metadata of the node's ancestors.

signal job_started
signal job_finished

const QUEUE_META := &"outrigger_work_queue"
const MOD_ID_META := &"outrigger_mod_id"
## Layout and drawing take one round of deferred calls for each level of the tree, up and down.
const LAYOUT_ROUND_COUNT := 24

## A frame starts no further job after this time.
static var budget_usec := 4000

var _root: Control
## By mod id, and then by the node's instance id, in the order of submission.
var _jobs: Dictionary[String, Dictionary] = {}
## By mod id: the time of its recent jobs. The mod with the least runs next.
var _usage_usec: Dictionary[String, float] = {}
var _is_running := false
var _frame := -1
var _spent_usec := 0
var _job_node_id := 0
var _job_start_usec := 0


func _init(root: Control) -> void:
	_root = root
	root.set_meta(QUEUE_META, self)


## Queues [param job], in place of any pending job of [param node].
static func submit_job(node: Node, job: Callable) -> void:
	var queue: Variant = _find_meta(node, QUEUE_META, null)
	# A node that was removed from its control has no queue.
	if queue != null:
		queue.add_job(node, job)


## Redraws [param item] within the budget. It keeps its previous drawing until then.
static func request_redraw(item: CanvasItem) -> void:
	submit_job(item, item.queue_redraw)


## Calls [param paint] from the draw callback of [param item], or postpones it if the budget is
## spent. Godot itself redraws every item at once when a control is resized or shown.
static func draw_within_budget(item: CanvasItem, paint: Callable) -> void:
	_find_meta(item, QUEUE_META, null).draw_item(item, paint)


static func _find_meta(node: Node, meta_name: StringName, default: Variant) -> Variant:
	while node != null and not node.has_meta(meta_name):
		node = node.get_parent()
	return default if node == null else node.get_meta(meta_name)


func add_job(node: Node, job: Callable) -> void:
	var mod_id: String = _find_meta(node, MOD_ID_META, "")
	_jobs.get_or_add(mod_id, {})[node.get_instance_id()] = job
	resume_jobs()


func draw_item(item: CanvasItem, paint: Callable) -> void:
	if item.get_instance_id() != _job_node_id and _is_budget_spent():
		add_job(item, item.queue_redraw)
		return
	var start_usec := Time.get_ticks_usec()
	paint.call()
	if _job_node_id == 0:
		_spent_usec += Time.get_ticks_usec() - start_usec


func has_jobs() -> bool:
	return not _jobs.is_empty()


## Starts the pending jobs, which wait while the control is hidden.
func resume_jobs() -> void:
	if has_jobs() and not _is_running:
		_is_running = true
		_call_after_layout(_run_next_job)


func _is_budget_spent() -> bool:
	if _frame != Engine.get_process_frames():
		_frame = Engine.get_process_frames()
		_spent_usec = 0
		for mod_id in _usage_usec:
			_usage_usec[mod_id] /= 2.0
	var job_usec := 0 if _job_node_id == 0 else Time.get_ticks_usec() - _job_start_usec
	return _spent_usec + job_usec > budget_usec


func _run_next_job() -> void:
	_is_running = false
	if not has_jobs() or not is_instance_valid(_root) or not _root.is_visible_in_tree():
		return
	if _is_budget_spent():
		if not _root.get_tree().process_frame.is_connected(resume_jobs):
			_root.get_tree().process_frame.connect(resume_jobs, CONNECT_ONE_SHOT)
		return
	_is_running = true
	var mod_id: String = _jobs.keys().reduce(_choose_mod)
	_job_node_id = _jobs[mod_id].keys()[0]
	_job_start_usec = Time.get_ticks_usec()
	var job: Callable = _jobs[mod_id][_job_node_id]
	_jobs[mod_id].erase(_job_node_id)
	if _jobs[mod_id].is_empty():
		_jobs.erase(mod_id)
	job_started.emit()
	var node := instance_from_id(_job_node_id) as Node
	if node != null and node.is_inside_tree():
		job.call()
	job_finished.emit()
	_call_after_layout(_finish_job.bind(mod_id))


func _choose_mod(first_id: String, second_id: String) -> String:
	var is_less: bool = _usage_usec.get(second_id, 0.0) < _usage_usec.get(first_id, 0.0)
	return second_id if is_less else first_id


func _finish_job(mod_id: String) -> void:
	var elapsed_usec := maxi(Time.get_ticks_usec() - _job_start_usec, 1)
	_job_node_id = 0
	_spent_usec += elapsed_usec
	_usage_usec[mod_id] = _usage_usec.get(mod_id, 0.0) + elapsed_usec
	_run_next_job()


func _call_after_layout(callback: Callable, remaining_rounds := LAYOUT_ROUND_COUNT) -> void:
	if remaining_rounds > 0:
		_call_after_layout.call_deferred(callback, remaining_rounds - 1)
	else:
		callback.call()
