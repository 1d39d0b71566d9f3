// `Temporal` for mods: the engine's classes, with a `Now` that reads the recorded clock.

/**
 * Defines the global, if the engine has it. Reading the engine's own global would add a
 * millisecond to every start, so the classes are taken from instances, on first use.
 */
export function defineTemporal(): void {
  if (!("toTemporalInstant" in Date.prototype)) return;
  const RecordedDate = Date;
  const set = (value: unknown): unknown => {
    Object.defineProperty(globalThis, "Temporal", { value, writable: true });
    return value;
  };
  const get = (): unknown => set(createTemporal(RecordedDate));
  Object.defineProperty(globalThis, "Temporal", { get, set, configurable: true });
}

function createTemporal(RecordedDate: DateConstructor): object {
  const instant = (): Temporal.Instant => new RecordedDate().toTemporalInstant();
  const timeZoneId = (): string => new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zonedDateTimeISO = (zone: Temporal.TimeZoneLike = timeZoneId()): Temporal.ZonedDateTime =>
    instant().toZonedDateTimeISO(zone);
  const Now = {
    instant,
    timeZoneId,
    zonedDateTimeISO,
    plainDateTimeISO: (zone?: string): unknown => zonedDateTimeISO(zone).toPlainDateTime(),
    plainDateISO: (zone?: string): unknown => zonedDateTimeISO(zone).toPlainDate(),
    plainTimeISO: (zone?: string): unknown => zonedDateTimeISO(zone).toPlainTime(),
  };
  const epoch = new RecordedDate(0).toTemporalInstant().toZonedDateTimeISO("UTC");
  const date = epoch.toPlainDate();
  const classes = [
    epoch,
    epoch.toInstant(),
    epoch.toPlainDateTime(),
    epoch.toPlainTime(),
    date,
    date.toPlainYearMonth(),
    date.toPlainMonthDay(),
    date.until(date),
  ].map(({ constructor }) => [constructor.name, constructor]);
  return { ...Object.fromEntries(classes), Now, [Symbol.toStringTag]: "Temporal" };
}
