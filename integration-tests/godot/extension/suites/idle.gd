extends "../suite.gd"
## Runs until the process is killed.


func test_mods_run_until_the_game_ends() -> void:
	await start_host()
	printerr("the mods are running")
	await tree_exiting
