extends "../suite.gd"
## What differs in an exported game.


## A pack has no empty directories.
func test_a_mods_directory_with_no_exported_mod_is_empty() -> void:
	var host := create_host()
	host.mods_directories = ["res://empty", "res://mods"]
	await start_host(host)
	check_equal(get_mod(host).info.state, "running")
