class_name OutriggerView
extends RefCounted
## Internal to Outrigger's controls. Reconciles a container's children with a description.
##
## Between [method begin] and [method end], each [code]add_[/code] method returns the child that
## had its key in the last render, or creates one. A child therefore keeps its focus, its caret
## and its scroll position across renders. The key is also the child's node name.

const OutriggerScroll := preload("scroll.gd")
const OutriggerWorkQueue := preload("work_queue.gd")
## A button with more characters than this wraps its text, so that it fits a narrow screen.
const MAX_UNWRAPPED_LENGTH := 26

var container: Control
var style: OutriggerStyle

var _children: Dictionary[String, Control] = {}
var _stale_children: Dictionary[String, Control] = {}
var _views: Dictionary[String, OutriggerView] = {}
var _is_open := false
var _source: Variant
var _style_revision := -1


func _init(container_control: Control, shared_style: OutriggerStyle) -> void:
	container = container_control
	style = shared_style


func begin() -> void:
	_stale_children = _children
	_children = {}
	_is_open = true


## Removes the children that this render did not add, in this view and in the nested ones.
func end() -> void:
	if not _is_open:
		return
	_is_open = false
	for key in _stale_children:
		container.remove_child(_stale_children[key])
		_stale_children[key].queue_free()
		_views.erase(key)
	_stale_children.clear()
	for key in _views:
		_views[key].end()


## Keeps the last render's children, and returns true, if it had the same [param source].
func reuse_if_same(source: Variant) -> bool:
	if is_same(source, _source) and _style_revision == style.revision:
		_keep_children()
		return true
	_source = source
	_style_revision = style.revision
	return false


## Keeps the last render's children until a job of the work queue calls [param render] with this
## view.
func render_later(render: Callable) -> void:
	_keep_children()
	OutriggerWorkQueue.submit_job(container, _render_children.bind(render))


## Adds a control of [param type], which is a native class or a script.
func add_control(key: String, type: Variant) -> Control:
	var control: Control = _stale_children.get(key)
	if control == null:
		control = type.new()
		control.name = key
		control.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		container.add_child(control)
	_stale_children.erase(key)
	if control.get_index(false) != _children.size():
		container.move_child(control, _children.size())
	_children[key] = control
	return control


## Adds a container of [param type], and returns the view of its children.
func add_view(key: String, type: Variant) -> OutriggerView:
	var control := add_control(key, type)
	if not _views.has(key):
		_views[key] = OutriggerView.new(control, style)
	_views[key].begin()
	return _views[key]


func add_column(key: String, gap_em := 0.5) -> OutriggerView:
	var view := add_view(key, VBoxContainer)
	OutriggerNodes.set_constant(view.container, &"separation", style.to_pixels(gap_em))
	return view


func add_row(key: String, gap_em := 0.5) -> OutriggerView:
	var view := add_view(key, HBoxContainer)
	OutriggerNodes.set_constant(view.container, &"separation", style.to_pixels(gap_em))
	return view


## Adds a row that wraps.
func add_flow(key: String, gap_em := 0.5) -> OutriggerView:
	var view := add_view(key, HFlowContainer)
	OutriggerNodes.set_constant(view.container, &"h_separation", style.to_pixels(gap_em))
	OutriggerNodes.set_constant(view.container, &"v_separation", style.to_pixels(minf(gap_em, 0.5)))
	return view


## Adds a column that takes the remaining height and scrolls.
func add_scroll(key: String, gap_em := 0.5) -> OutriggerView:
	var view := add_view(key, OutriggerScroll).expand_vertically()
	# The margin leaves space for the outline of a focused control.
	var margin := view.add_view("Margin", MarginContainer)
	OutriggerNodes.set_container_margin(margin.container, style.to_pixels(0.25))
	return margin.add_column("Column", gap_em)


## Adds a column on a background that is tinted by [param color].
func add_card(key: String, color: Color) -> OutriggerView:
	var view := add_view(key, PanelContainer)
	var background := style.get_card_background(color)
	if view.container.get_theme_stylebox(&"panel") != background:
		view.container.add_theme_stylebox_override(&"panel", background)
	view.container.mouse_filter = Control.MOUSE_FILTER_PASS
	return view.add_column("Column", 0.4)


func expand_vertically() -> OutriggerView:
	container.size_flags_vertical = Control.SIZE_EXPAND_FILL
	return self


## Adds plain text that wraps. Empty text takes no space.
func add_label(key: String, text: String, color := style.text_color, size_em := 1.0) -> Label:
	var label: Label = add_control(key, Label)
	label.text = text
	label.visible = not text.is_empty()
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	if label.get_theme_color(&"font_color") != color:
		label.add_theme_color_override(&"font_color", color)
	if label.get_theme_font_size(&"font_size") != style.to_pixels(size_em):
		label.add_theme_font_size_override(&"font_size", style.to_pixels(size_em))
	return label


func add_note(key: String, text: String) -> Label:
	return add_label(key, text, style.muted_color, 0.875)


func add_heading(key: String, text: String) -> Label:
	return add_label(key, OutriggerText.to_line(text), style.accent_color)


func add_button(key: String, text: String, on_pressed: Callable) -> Button:
	var button: Button = add_control(key, Button)
	var is_long := text.length() > MAX_UNWRAPPED_LENGTH
	button.text = OutriggerText.to_line(text)
	button.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART if is_long else TextServer.AUTOWRAP_OFF
	var text_width := style.font_size * 12.0 if is_long else style.get_text_width(button.text)
	button.custom_minimum_size = Vector2(text_width + style.to_pixels(1.5), style.to_pixels(2.0))
	button.size_flags_horizontal = Control.SIZE_SHRINK_BEGIN
	button.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	OutriggerNodes.bind_signal(button.pressed, on_pressed)
	return button


func add_toggle(key: String, text: String, is_on: bool, on_toggled: Callable) -> CheckButton:
	var toggle: CheckButton = add_control(key, CheckButton)
	toggle.text = OutriggerText.to_line(text)
	toggle.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	toggle.set_pressed_no_signal(is_on)
	OutriggerNodes.bind_signal(toggle.toggled, on_toggled)
	return toggle


func add_line_edit(key: String, placeholder: String, max_length: int) -> LineEdit:
	var line_edit: LineEdit = add_control(key, LineEdit)
	line_edit.placeholder_text = placeholder
	# The setter resets the caret.
	if line_edit.max_length != max_length:
		line_edit.max_length = max_length
	return line_edit


## Adds a progress bar. A negative [param ratio] stands for an unknown amount.
func add_progress(key: String, ratio: float) -> void:
	var bar: ProgressBar = add_control(key, ProgressBar)
	bar.show_percentage = false
	bar.indeterminate = ratio < 0.0
	bar.custom_minimum_size.y = style.to_pixels(0.5)
	bar.ratio = maxf(ratio, 0.0)


## Adds a tab for each of [param titles], and calls [param on_selected] with a chosen tab's key.
func add_tab_bar(
	key: String, titles: Dictionary[String, String], current_key: String, on_selected: Callable
) -> TabBar:
	var tab_bar: TabBar = add_control(key, TabBar)
	var tab_keys := titles.keys()
	tab_bar.set_block_signals(true)
	tab_bar.tab_count = tab_keys.size()
	for index in tab_keys.size():
		tab_bar.set_tab_title(index, OutriggerText.to_line(titles[tab_keys[index]]))
	if tab_bar.current_tab != tab_keys.find(current_key):
		tab_bar.current_tab = tab_keys.find(current_key)
	tab_bar.set_block_signals(false)
	OutriggerNodes.bind_signal(
		tab_bar.tab_changed, func(index: int) -> void: on_selected.call(tab_keys[index])
	)
	return tab_bar


func _keep_children() -> void:
	_children = _stale_children
	_stale_children = {}
	_is_open = false


func _render_children(render: Callable) -> void:
	begin()
	render.call(self)
	end()
