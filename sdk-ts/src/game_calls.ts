// `@outrigger/game`. The sidecar replaces this file with the functions of the game's own contract.

export {};
