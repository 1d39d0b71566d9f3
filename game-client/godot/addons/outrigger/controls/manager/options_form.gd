extends RefCounted
## Renders a mod's options as a form.

const OutriggerGamepad := preload("../common/gamepad.gd")
const OutriggerKeyButton := preload("key_button.gd")
const MAX_TEXT_LENGTH := 128


static func render(view: OutriggerView, mod: Dictionary, model: OutriggerManagerModel) -> void:
	view.add_heading("Title", OutriggerText.translate("Options"))
	for option: Dictionary in mod.options:
		var row := view.add_flow("%s %s" % [option.kind, option.id])
		row.render_later(_render_option.bind(option, mod, model))


static func _render_option(
	row: OutriggerView, option: Dictionary, mod: Dictionary, model: OutriggerManagerModel
) -> void:
	var stored_value: Variant = mod["values"].get(option.id, option.default)
	var value: Variant = model.get_mod_value(mod.info.id, "options", option.id, stored_value)
	var set_value := model.set_mod_value.bind(mod.info.id, "options", option.id)
	if option.kind == "toggle":
		row.add_toggle("Toggle", option.label, value, set_value)
		return
	var label := row.add_label("Label", OutriggerText.to_line(option.label))
	var editor := row.add_row("Editor")
	for control: Control in [label, editor.container]:
		control.custom_minimum_size.x = row.style.to_pixels(10.0)
		control.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	match option.kind:
		"number":
			_render_number(editor, option, value, set_value)
		"choice":
			_render_choice(editor, option, value, set_value)
		"text":
			_add_text_field(editor, value, set_value)
		"key":
			var button: OutriggerKeyButton = editor.add_control("Key", OutriggerKeyButton)
			button.key_name = value
			OutriggerNodes.bind_signal(button.key_chosen, set_value)
			editor.add_button("Clear", OutriggerText.translate("Clear"), set_value.bind(""))


static func _render_number(
	view: OutriggerView, option: Dictionary, value: float, set_value: Callable
) -> void:
	var slider: HSlider = view.add_control("Slider", HSlider)
	# As tall as the field, so that moving up or down focuses the slider and not the field.
	slider.size_flags_vertical = Control.SIZE_FILL
	# Otherwise scrolling the page would change the options that pass under the pointer.
	slider.scrollable = false
	slider.accessibility_name = option.label
	# A new range moves the value, which is no choice of the player's.
	slider.set_block_signals(true)
	slider.min_value = option.min
	slider.max_value = option.max
	slider.step = 1.0 if option.step == null else option.step
	slider.value = value
	slider.set_block_signals(false)
	OutriggerNodes.bind_signal(slider.value_changed, set_value)
	var set_text := func(text: String) -> void:
		var number := text.strip_edges().replace(",", ".")
		set_value.call(
			clampf(number.to_float(), option.min, option.max) if number.is_valid_float() else value
		)
	var field := _add_text_field(view, String.num(value, 9).trim_suffix(".0"), set_text)
	field.size_flags_horizontal = Control.SIZE_FILL
	field.alignment = HORIZONTAL_ALIGNMENT_RIGHT


static func _render_choice(
	view: OutriggerView, option: Dictionary, value: String, set_value: Callable
) -> void:
	var button: OptionButton = view.add_control("Choice", OptionButton)
	var labels: Array = option.choices if option.labels.is_empty() else option.labels
	button.fit_to_longest_item = false
	button.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	button.accessibility_name = option.label
	button.item_count = labels.size()
	for index in labels.size():
		button.set_item_text(index, OutriggerText.to_line(labels[index]))
	button.select(option.choices.find(value))
	OutriggerGamepad.attach_to_window(button.get_popup())
	OutriggerNodes.bind_signal(
		button.item_selected, func(index: int) -> void: set_value.call(option.choices[index])
	)


## Adds a field that calls [param set_text] when the player has finished changing it.
static func _add_text_field(view: OutriggerView, text: String, set_text: Callable) -> LineEdit:
	var field := view.add_line_edit("Text", "", MAX_TEXT_LENGTH)
	if not field.is_editing() and field.text != text:
		field.text = text
	var commit := func(is_editing: bool) -> void:
		if not is_editing and field.text != text:
			set_text.call(field.text)
	OutriggerNodes.bind_signal(field.editing_toggled, commit)
	return field
