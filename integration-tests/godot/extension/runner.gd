extends Node
## Runs each `test_` method of the suites that the command line names, and fails on any error that
## a test has not expected.

const Suite := preload("suite.gd")


func _ready() -> void:
	var error_log := Suite.ErrorLog.new()
	OS.add_logger(error_log)
	var test_count := 0
	var failure_count := 0
	for suite_name in OS.get_cmdline_user_args():
		var script: GDScript = load("res://suites/%s.gd" % suite_name)
		for method in script.get_script_method_list():
			if not method.name.begins_with("test_"):
				continue
			var suite: Suite = script.new()
			suite.error_log = error_log
			add_child(suite)
			await suite.call(method.name)
			suite.queue_free()
			await suite.tree_exited
			# A host that has stopped reports its pending hooks in the next frame.
			await get_tree().process_frame
			var errors := error_log.failures + error_log.take_errors()
			error_log.failures.clear()
			print("ok " if errors.is_empty() else "FAILED %s " % [errors], method.name)
			test_count += 1
			failure_count += errors.size()
	OS.remove_logger(error_log)
	if test_count > 0 and failure_count == 0:
		print("every test passed")
	get_tree().quit(mini(failure_count, 1))
