extends OutriggerManagerPage
## The data that uninstalled mods have left. The page is hidden while there is none.


func get_title() -> String:
	return "" if _model.state.left_data.is_empty() else OutriggerText.translate("Old data")


func render(view: OutriggerView) -> void:
	var list := view.add_scroll("Scroll")
	var hint := "These mods were uninstalled. One that is installed again gets its data back."
	list.add_note("Hint", OutriggerText.translate(hint))
	for data: Dictionary in _model.state.left_data:
		var key := "%s %s" % [data.mod_id, data.name]
		var row := list.add_card(key, view.style.text_color).add_flow("Row")
		var mod_name := OutriggerText.join_facts([data.name, data.mod_id])
		var request := {"mod_id": data.mod_id, "name": data.name}
		row.add_label("Name", mod_name).custom_minimum_size.x = view.style.to_pixels(10.0)
		if _model.mods_by_id.has(data.mod_id):
			var restore := _model.send_request.bind("Game/RestoreModData", request)
			row.add_button("Restore", OutriggerText.translate("Restore"), restore)
		var remove := _model.confirm_data_removal.bind(mod_name, request)
		row.add_button("RemoveData", OutriggerText.translate("Delete data"), remove)
