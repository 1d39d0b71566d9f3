// Never finishes loading.

import { defineMod } from "@outrigger/sdk";

while (Date);

export default defineMod({ setup(): void {} });
