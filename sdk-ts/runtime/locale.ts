// Makes the player's language the default locale of `Intl` and of the `toLocale…` methods.
//
// The engine fixes its own default at process start, from the operating system. The language comes
// from the sidecar instead, so that it can change while a mod runs and is the same in a replay.

import { latest } from "./events.ts";
import { config } from "./config.ts";

const FALLBACK_LOCALE = "en-US";

type Callable = (...args: unknown[]) => unknown;

/** Each method that takes `locales`, with the index of that parameter. */
const METHODS: [prototype: object, name: string, localesIndex: number][] = [
  [Number.prototype, "toLocaleString", 0],
  [BigInt.prototype, "toLocaleString", 0],
  [Date.prototype, "toLocaleString", 0],
  [Date.prototype, "toLocaleDateString", 0],
  [Date.prototype, "toLocaleTimeString", 0],
  [String.prototype, "toLocaleLowerCase", 0],
  [String.prototype, "toLocaleUpperCase", 0],
  [String.prototype, "localeCompare", 1],
];
const CONSTRUCTORS = [
  "Collator",
  "DateTimeFormat",
  "DisplayNames",
  "DurationFormat",
  "ListFormat",
  "NumberFormat",
  "PluralRules",
  "RelativeTimeFormat",
  "Segmenter",
];

const { NumberFormat } = Intl;
let resolved = { language: "", locale: FALLBACK_LOCALE };

/** A game may name its languages freely, so an invalid or unsupported tag is no error. */
function resolveLocale(language: string): string {
  try {
    return NumberFormat.supportedLocalesOf(language.replaceAll("_", "-"))[0] ?? FALLBACK_LOCALE;
  } catch {
    return FALLBACK_LOCALE;
  }
}

function getLocale(loadLanguage: string | null): string {
  if (loadLanguage === null) return FALLBACK_LOCALE;
  const settings = config.phase === "load" ? undefined : latest("settings.changed");
  const language = (settings as { language: string } | undefined)?.language ?? loadLanguage;
  if (language !== resolved.language) resolved = { language, locale: resolveLocale(language) };
  return resolved.locale;
}

/**
 * `loadLanguage` applies until `settings.changed` is available. It is null for a recording that
 * has no language: that run used `FALLBACK_LOCALE` throughout.
 */
export function followPlayerLanguage(loadLanguage: string | null): void {
  const wrapFunction = (owner: object, name: string, localesIndex: number): void => {
    const functions = owner as Record<string, Callable | undefined>;
    const original = functions[name];
    if (!original) return;
    const fillLocales = (args: unknown[]): unknown[] => {
      const locales = args[localesIndex];
      if (locales === undefined || (Array.isArray(locales) && locales.length === 0)) {
        args[localesIndex] = getLocale(loadLanguage);
      }
      return args;
    };
    functions[name] = new Proxy(original, {
      apply: (target, receiver, args) => Reflect.apply(target, receiver, fillLocales(args)),
      construct: (target, args, newTarget) =>
        Reflect.construct(target, fillLocales(args), newTarget),
    });
  };
  for (const method of METHODS) wrapFunction(...method);
  for (const name of CONSTRUCTORS) wrapFunction(Intl, name, 0);
}
