// Awaits at the top level what never comes.

import { defineMod } from "@outrigger/sdk";

await new Promise(() => {});

export default defineMod({ setup(): void {} });
