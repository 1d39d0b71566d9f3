class_name OutriggerText
extends RefCounted
## Internal to Outrigger's controls. Translates the controls' own strings, and formats mods' text.

## The context under which a game's translations replace the included ones.
const CONTEXT := &"Outrigger"
const TRANSLATIONS: Array[Translation] = [
	preload("../../locales/fr.po"), preload("../../locales/zh.po")
]


## Translates one of the controls' own strings, and fills each %s with one of [param arguments].
static func translate(message: String, ...arguments: Array) -> String:
	var text := String(TranslationServer.translate(message, CONTEXT))
	if text == message:
		var locale := TranslationServer.get_locale()
		for translation in TRANSLATIONS:
			if TranslationServer.compare_locales(locale, translation.locale) > 0:
				text = translation.get_message(message, CONTEXT)
	if text.is_empty():
		text = message
	return text if arguments.is_empty() else text % arguments


## Returns the entry of [param texts] whose language is nearest to the locale, or [param fallback].
static func choose_language(texts: Dictionary, fallback: String) -> String:
	var best_text := fallback
	var best_score := 0
	for language: String in texts:
		var score := TranslationServer.compare_locales(TranslationServer.get_locale(), language)
		if score > best_score:
			best_score = score
			best_text = texts[language]
	return best_text


## Replaces line breaks, with which a mod could make a button or a row as tall as the screen.
static func to_line(text: String) -> String:
	return text.replace_chars("\n\r\t\v\f\u0085\u2028\u2029", 0x20)


## Returns the value of a ResolvedField as the player reads it.
static func format_field(field: Dictionary) -> String:
	if field.availability == "ready":
		return to_line(field.text)
	return "…" if field.availability == "pending" else "–"


## Joins the strings that are not empty into one line.
static func join_facts(facts: Array) -> String:
	return to_line(" · ".join(facts.filter(func(fact: String) -> bool: return not fact.is_empty())))


## Returns the whole key, in groups: a prefix would be easy to imitate.
static func format_publisher(publisher_key: String) -> String:
	if publisher_key.is_empty():
		return translate("Not signed")
	var groups := PackedStringArray()
	for offset in range(0, publisher_key.length(), 8):
		groups.append(publisher_key.substr(offset, 8))
	return translate("Signed with the key %s", " ".join(groups))
