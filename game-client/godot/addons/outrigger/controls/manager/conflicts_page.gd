extends OutriggerManagerPage
## What mods disagree about. The page is hidden while there is nothing.

const PAGE_SIZE := 30

var _shown_count := PAGE_SIZE


func get_title() -> String:
	var conflict_count: int = _model.state.conflicts.size()
	return OutriggerText.translate("Conflicts (%s)", conflict_count) if conflict_count > 0 else ""


func refresh() -> void:
	_shown_count = PAGE_SIZE


func render(view: OutriggerView) -> void:
	var conflicts: Array = _model.state.conflicts
	var list := view.add_scroll("Scroll")
	list.add_note("Hint", OutriggerText.translate("The mod that loads later wins."))
	for index in mini(conflicts.size(), _shown_count):
		var card := list.add_card(str(index), view.style.text_color)
		card.add_heading("Mods", " · ".join(conflicts[index].mods.map(_model.get_mod_name)))
		card.add_label("Message", conflicts[index].message)
	if conflicts.size() > _shown_count:
		list.add_button("More", OutriggerText.translate("Show more"), _show_more)


func _show_more() -> void:
	_shown_count += PAGE_SIZE
	_model.queue_render()
