// The types of `ctx.rule`.

/** The values that a rule reads besides its message, by name. */
export type RuleParameters = { readonly [name: string]: boolean | number | string };

/** Replaces literal types, since a parameter may take any value of its initial type. */
export type WidenedParameters<Parameters> = {
  readonly [Name in keyof Parameters]: Parameters[Name] extends boolean ? boolean
    : Parameters[Name] extends number ? number
    : string;
};

/** New values for some of the writable fields of a rule's message. */
export type RuleResult<Argument, Writable> = {
  readonly [Field in keyof Argument]?: Field extends Writable ? Argument[Field] : never;
};

/** A pure function that the game evaluates in its own frame. */
export type RuleFunction<Definition, Parameters> = Definition extends
  { argument: infer Argument; writable: infer Writable }
  ? (message: Readonly<Argument>, parameters: Parameters) => RuleResult<Argument, Writable> | void
  : never;

/** A rule that the mod has declared. */
export interface Rule<Parameters = RuleParameters> {
  /** Changes some of its parameters. Each must keep the type that it was declared with. */
  update(parameters: Partial<Parameters>): void;
}
