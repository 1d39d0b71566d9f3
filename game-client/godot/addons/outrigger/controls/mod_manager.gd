class_name OutriggerModManager
extends "common/host_control.gd"
## A complete Mods screen: state, permissions, options, order, profiles, conflicts and installing.

const OutriggerGamepad := preload("common/gamepad.gd")
const OutriggerBanners := preload("manager/banners.gd")
const PAGE_SCRIPTS: Dictionary[String, GDScript] = {
	"installed": preload("manager/installed_page.gd"),
	"browse": preload("manager/browse_page.gd"),
	"updates": preload("manager/updates_page.gd"),
	"profiles": preload("manager/profiles_page.gd"),
	"conflicts": preload("manager/conflicts_page.gd"),
	"data": preload("manager/data_page.gd"),
}
## Below this width, a list and its details take turns.
const NARROW_WIDTH_EM := 38.0
## Past this width, the content is centred.
const MAX_WIDTH_EM := 68.0

## The page to show: "installed", "browse", "updates", "profiles", "conflicts" or "data". The
## first is shown while this one has nothing to offer.
var current_page := "installed":
	set(value):
		current_page = value
		_queue_render()

var _model := OutriggerManagerModel.new(_queue_render)
var _pages: Dictionary[String, OutriggerManagerPage] = {}
var _shown_page := ""
var _focus_before_confirmation: Control


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_action_pressed(&"ui_cancel") or _get_focus_path().is_empty():
		return
	if not _model.confirmation.is_empty():
		_model.close_confirmation(false)
	elif not _pages.has(_shown_page) or not _pages[_shown_page].go_back():
		return
	get_viewport().set_input_as_handled()


## Shows the details of an installed mod.
func select_mod(mod_id: String) -> void:
	current_page = "installed"
	_get_page(current_page).open_details(mod_id)


func _get_host_callbacks() -> Dictionary[StringName, Callable]:
	return {&"state_changed": _queue_throttled_render}


func _render(view: OutriggerView) -> void:
	view.add_control("Gamepad", OutriggerGamepad)
	var margin := view.add_view("Background", PanelContainer).add_view("Margin", MarginContainer)
	_set_margins(margin)
	if _active_host == null or not _active_host.is_running():
		margin.add_label("Unavailable", OutriggerText.translate("Mods are unavailable."))
		return
	_model.read_host(_active_host)
	var screen := margin.add_column("Screen")
	var is_confirming := not _model.confirmation.is_empty()
	if is_confirming and screen.container.visible:
		_focus_before_confirmation = get_viewport().gui_get_focus_owner()
	screen.container.visible = not is_confirming
	_render_screen(screen)
	if is_confirming:
		_render_confirmation(margin.add_scroll("Confirmation", 1.0))
	elif is_instance_valid(_focus_before_confirmation):
		if _focus_before_confirmation.is_visible_in_tree():
			_focus_before_confirmation.grab_focus()
		_focus_before_confirmation = null


func _set_margins(view: OutriggerView) -> void:
	_model.is_narrow = size.x < view.style.to_pixels(NARROW_WIDTH_EM)
	var margin := view.style.to_pixels(0.4 if _model.is_narrow else 1.0)
	# Half of the excess at most, or the margins would keep the control from shrinking.
	var excess := clampf(size.x - view.style.to_pixels(MAX_WIDTH_EM), 0.0, size.x / 2.0)
	for side: StringName in [&"margin_top", &"margin_bottom"]:
		OutriggerNodes.set_constant(view.container, side, margin)
	for side: StringName in [&"margin_left", &"margin_right"]:
		OutriggerNodes.set_constant(view.container, side, margin + roundi(excess / 2.0))


func _render_screen(view: OutriggerView) -> void:
	var titles: Dictionary[String, String] = {}
	for key in PAGE_SCRIPTS:
		var title := _get_page(key).get_title()
		if not title.is_empty():
			titles[key] = title
	var page_key := current_page if titles.has(current_page) else "installed"
	view.add_tab_bar("Pages", titles, page_key, _select_page)
	if page_key != _shown_page:
		_shown_page = page_key
		_pages[page_key].refresh()
	_pages[page_key].render(view.add_column(page_key.to_pascal_case()).expand_vertically())
	OutriggerBanners.render(view, _model)


func _render_confirmation(view: OutriggerView) -> void:
	var card := view.add_card("Card", view.style.warning_color)
	card.add_label("Question", _model.confirmation.question, view.style.text_color, 1.25)
	card.add_label("Effect", _model.confirmation.effect)
	var buttons := view.add_flow("Buttons")
	var cancel := buttons.add_button(
		"Cancel", OutriggerText.translate("Cancel"), _model.close_confirmation.bind(false)
	)
	buttons.add_button("Confirm", _model.confirmation.action, _model.close_confirmation.bind(true))
	if _get_focus_path().is_empty():
		cancel.grab_focus()


func _get_page(key: String) -> OutriggerManagerPage:
	if not _pages.has(key):
		_pages[key] = PAGE_SCRIPTS[key].new(_model)
	return _pages[key]


func _select_page(key: String) -> void:
	current_page = key
