# Each target fetches the tools that it needs into target/tools, by the scripts in .ci/tools.

DENO_VERSION := 2.9.11
GRPCURL_VERSION := 1.9.3
CBINDGEN_VERSION := 0.29.4
DOTNET_VERSION := 10
PYTHON_PACKAGES := grpcio==1.86.1 grpcio-reflection==1.86.1 ruff==0.17.9 gdtoolkit==4.8.0

# `make test ONLY=walls` runs the tests with that word in their name.
ONLY :=
SOAK_SECONDS := 600
# What `make embedded` runs JavaScript on: v8 or quickjs.
ENGINE := v8

CARGO := .ci/tools/cargo
TARGET := $(or $(CARGO_TARGET_DIR),target)
TOOLS := $(TARGET)/tools
ORCHARD := game-client/host/examples/orchard/orchard
PEER := integration-tests/benches/peer
EXAMPLE_PACKAGES := $(patsubst %/package-lock.json,%/node_modules,$(wildcard sdk-ts/examples/*/package-lock.json))
FETCHED_DENO := $(TOOLS)/deno-$(DENO_VERSION)
DENO := $(TARGET)/debug/deno
WINDOWS := x86_64-pc-windows-gnu
HOST = $(shell rustc --print host-tuple)
CROSS := .ci/tools/cross
WINDOWS_DEBUG := $(TARGET)/$(WINDOWS)/debug
LINTED := RUSTC_WORKSPACE_WRAPPER="$(abspath .ci/tools/clippy-rustc)"
WINDOWS_TESTS := --test end_to_end --test library
EMBEDDED_TARGET := $(TARGET)/embedded
WORKER := $(TARGET)/release/outrigger-worker

# Every cargo command selects the same packages and features, so that dependencies build once.
# The `etterna` feature is on where it can be built.
WORKSPACE = --workspace --exclude outrigger-godot --locked $(shell .ci/tools/system has libclang && echo --all-features)
WITH_GODOT = $(filter-out --exclude outrigger-godot,$(WORKSPACE))
# A test gives the examples to `outrigger check`, which knows their packages and library mods.
TYPESCRIPT = $(shell find sdk-ts -name '*.ts' ! -name '*.d.ts' ! -name '*[._]test.ts' ! -path '*/tests/*' ! -path '*/examples/*')
GODOT := .ci/tools/godot
GODOT_DEMO := game-client/godot/demo
# The demo's addon is a copy, and `outrigger bindings` writes the files that end in _mods.gd.
GDSCRIPT = $(shell find game-client/godot integration-tests -name '*.gd' ! -name '*_mods.gd' ! -path '$(GODOT_DEMO)/addons/*')

.PHONY: help demo test lint build small-library generate soak bench binaries grpcurl chromium libclang
.PHONY: embedded test-embedded test-browser dist test-install
.PHONY: demo-arena test-engines engines cbindgen love
.PHONY: dist-windows test-windows mingw wine tools
.PHONY: demo-godot test-godot dist-godot godot godot-binaries
.NOTPARALLEL:

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

demo: binaries ## Run example mods in the reference game; on a terminal, keep serving its screen
	"$(TARGET)/debug/outrigger-game" demo

demo-arena: love binaries ## Play Arena, a LÖVE game on the C library, with its example mods
	@[ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || { echo "Arena needs a display. make test-engines plays it on a virtual one." >&2; exit 1; }
	OUTRIGGER_LIBRARY="$(abspath $(TARGET))/debug/liboutrigger.so" \
	  OUTRIGGER_SIDECAR="$(abspath $(TARGET))/debug/outrigger" love game-client/arena

demo-godot: godot godot-binaries ## Play the Godot demo, with its example mods
	@[ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || { echo "The demo needs a display. make test-godot plays it on a virtual one." >&2; exit 1; }
	.ci/dist/godot-addon $(GODOT_DEMO)
	$(GODOT_DEMO)/tools/build-index "$(TARGET)/debug/outrigger" >/dev/null
	@# Godot 4.6 crashes at the end of a headless import in which it first finds an extension.
	@mkdir -p $(GODOT_DEMO)/.godot && echo res://addons/outrigger/outrigger.gdextension > $(GODOT_DEMO)/.godot/extension_list.cfg
	$(GODOT) --headless --quiet --path $(GODOT_DEMO) --import
	$(GODOT) --path $(GODOT_DEMO)

test: grpcurl cbindgen chromium libclang binaries ## Run every test
	@.ci/tools/system install utilities
	$(CARGO) test $(WORKSPACE) --no-fail-fast -- $(ONLY)
	$(if $(ONLY),,$(MAKE) test-browser)

test-browser: grpcurl chromium binaries ## Run the screens' tests in Chromium
	cd integration-tests/browser && npm ci --no-audit --no-fund && npm test

test-engines: engines binaries ## Lint and test the games in C#, Lua and Python, and grpcio
	luacheck --quiet game-client/arena integration-tests/engines integration-tests/benches/lua
	"$(TOOLS)/python/bin/ruff" check --quiet --no-cache integration-tests/engines
	$(CARGO) test $(WORKSPACE) --test end_to_end -- --ignored engines::$(ONLY)

test-godot: godot godot-binaries ## Lint the Godot addon, and test it headless, in a window and in an export
	@for tool in xvfb zip; do .ci/tools/system install $$tool || exit; done
	@.ci/tools/python "$(TOOLS)" $(PYTHON_PACKAGES)
	"$(TOOLS)/python/bin/gdformat" --check $(GDSCRIPT)
	"$(TOOLS)/python/bin/gdlint" $(GDSCRIPT)
	$(CARGO) clippy $(WITH_GODOT) --all-targets -- -D warnings
	$(CARGO) test $(WITH_GODOT) --test end_to_end -- --ignored godot::$(ONLY)

lint: libclang $(DENO) ## Check format, lints and types
	cargo fmt --all --check
	cargo fmt --manifest-path sidecar/embedded/Cargo.toml --check
	$(CARGO) clippy $(WORKSPACE) --all-targets -- -D warnings
	$(CARGO) clippy -p outrigger-c -p outrigger-host -p outrigger-progression --no-default-features -- -D warnings
	! cargo tree -p outrigger-c --no-default-features --edges normal --prefix none | grep -E '^[a-z-]*(rhythm|progression|rules|scoring|sled|nbt)'
	$(CROSS) aarch64-apple-darwin clippy --locked -p outrigger-host -- -D warnings
	"$(DENO)" fmt --config .deno.json --check
	"$(DENO)" lint --config .deno.json
	"$(DENO)" check --config .deno.json --quiet $(TYPESCRIPT)

build: libclang $(TARGET)/release/deno ## Put both programs, the C library and Deno in target/release
	$(CARGO) build $(WORKSPACE) --release --lib --bins

small-library: ## Put the C library without kits, stripped and linked with LTO, in target/small
	$(CARGO) build --locked --profile small -p outrigger-c --no-default-features

dist: $(FETCHED_DENO).LICENSE $(FETCHED_DENO).NOTICES build ## Pack both programs, the C library, Deno, examples and licences into target/dist
	.ci/dist/pack "$(TARGET)" $(HOST) "$(FETCHED_DENO)" $(filter --all-features,$(WORKSPACE))

dist-windows: mingw $(FETCHED_DENO).exe $(FETCHED_DENO).exe.NOTICES ## The same for Windows, as a zip
	$(CROSS) $(WINDOWS) build --workspace --exclude outrigger-godot --locked --release --lib --bins
	.ci/dist/pack "$(TARGET)" $(WINDOWS) "$(FETCHED_DENO).exe"

dist-godot: mingw $(FETCHED_DENO).LICENSE $(FETCHED_DENO).NOTICES $(FETCHED_DENO).exe $(FETCHED_DENO).exe.NOTICES $(TARGET)/release/deno $(EXAMPLE_PACKAGES) ## Pack the Godot addon for Linux and Windows into target/dist
	$(CARGO) build --locked --release -p outrigger -p outrigger-godot --lib --bins
	$(CROSS) $(WINDOWS) build --locked --release -p outrigger -p outrigger-godot --lib --bins
	@ln -f "$(FETCHED_DENO).exe" "$(TARGET)/$(WINDOWS)/release/deno.exe"
	.ci/dist/pack-godot "$(TARGET)/dist" release "$(abspath $(FETCHED_DENO))"

test-windows: mingw wine $(FETCHED_DENO).exe ## Lint and build for Windows, and run its tests under Wine
	$(LINTED) $(CROSS) $(WINDOWS) build --workspace --locked --lib --bins --examples $(WINDOWS_TESTS)
	@ln -f "$(FETCHED_DENO).exe" "$(WINDOWS_DEBUG)/deno.exe"
	for name in dungeon game kits process unload; do \
	  x86_64-w64-mingw32-gcc -std=gnu11 -Wall -Wextra -Werror -Igame-client/c/include -o "$(WINDOWS_DEBUG)/$$name.exe" \
	    integration-tests/engines/$$name.c "$(WINDOWS_DEBUG)/outrigger.dll" || exit; \
	done
	$(LINTED) $(CROSS) $(WINDOWS) test --workspace --locked $(WINDOWS_TESTS) -- $(ONLY)

test-install: dist ## Install from the archive, cargo, a git dependency and npm, and use each
	integration-tests/install/run "$(TARGET)" $(ONLY)

embedded: ## Put outrigger-worker, which embeds deno_runtime, in target/release; ENGINE=v8 or quickjs
	sidecar/embedded/build $(ENGINE) "$(EMBEDDED_TARGET)"
	install -D "$(EMBEDDED_TARGET)/release/outrigger-worker" "$(WORKER)"

test-embedded: embedded grpcurl binaries ## Run the API and containment tests on outrigger-worker
	OUTRIGGER_ENGINE="$(abspath $(WORKER))" $(CARGO) test $(WORKSPACE) --test end_to_end -- $(or $(ONLY),api:: containment::)

generate: cbindgen ## Write the SDK's types from the contract, and the C header
	cd game-client/c && "$(abspath $(TOOLS))/bin/cbindgen" --quiet --config cbindgen.toml --output include/outrigger.h src/lib.rs
	$(CARGO) build $(WORKSPACE) --example typescript --example prost_types
	"$(TARGET)/debug/examples/typescript" > sdk-ts/src/contract.ts
	"$(TARGET)/debug/examples/prost_types" $(ORCHARD).proto orchard > $(ORCHARD).rs

soak: binaries ## Run 32 mods with random faults for SOAK_SECONDS, and check for leaks
	SOAK_SECONDS=$(SOAK_SECONDS) $(CARGO) test $(WORKSPACE) --test end_to_end -- --ignored --nocapture soak

bench: libclang $(TARGET)/release/deno $(PEER)/node_modules $(if $(filter bindings,$(or $(ONLY),bindings)),engines godot) $(if $(filter lua,$(ONLY)),love) ## Measure speed against the floor and a Node sidecar; ONLY picks sections
	$(CARGO) build $(WITH_GODOT) --release --lib --bins --bench speed
	OUTRIGGER_CACHE_DIR="$(abspath $(TARGET))/bench-cache" $(CARGO) bench $(WORKSPACE) --bench speed -- $(ONLY)
	$(if $(ONLY),,$(CARGO) run $(filter --locked --all-features,$(WORKSPACE)) --release --example measure -- speed $(wildcard ../shared/corpus))

%/node_modules: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund --ignore-scripts

# The demo carries the examples, so their packages come before it is built.
binaries build bench dist-windows test-windows: $(EXAMPLE_PACKAGES)

# With the examples, cargo resolves features as it does for the tests.
binaries: $(DENO)
	$(CARGO) build $(WORKSPACE) --lib --bins --examples

godot-binaries: $(DENO) $(EXAMPLE_PACKAGES)
	$(CARGO) build $(WITH_GODOT) --lib --bins --example typescript

$(FETCHED_DENO) $(FETCHED_DENO).LICENSE:
	@.ci/tools/deno $(DENO_VERSION) "$(FETCHED_DENO)"

$(FETCHED_DENO).exe:
	@.ci/tools/deno $(DENO_VERSION) "$@"

$(FETCHED_DENO).NOTICES: $(FETCHED_DENO)
	@.ci/dist/deno-notices "$<" $(HOST) "$@"

$(FETCHED_DENO).exe.NOTICES: $(FETCHED_DENO)
	@.ci/dist/deno-notices "$<" x86_64-pc-windows-msvc "$@"

# The sidecar looks for its engine beside itself.
$(TARGET)/debug/deno $(TARGET)/release/deno: $(FETCHED_DENO)
	@mkdir -p "$(@D)"
	@ln -f "$<" "$@" 2>/dev/null || cp "$<" "$@"

grpcurl:
	@.ci/tools/grpcurl $(GRPCURL_VERSION) "$(TOOLS)"

cbindgen:
	@.ci/tools/cbindgen $(CBINDGEN_VERSION) "$(TOOLS)"

engines: love
	@for tool in xvfb luacheck mono; do .ci/tools/system install $$tool || exit; done
	@.ci/tools/dotnet $(DOTNET_VERSION) "$(TOOLS)"
	@.ci/tools/python "$(TOOLS)" $(PYTHON_PACKAGES)

love:
	@.ci/tools/system install love

godot:
	@$(GODOT) install

wine:
	@.ci/tools/wine install

# What the tests need beyond Rust, in one step.
tools: grpcurl chromium engines mingw wine godot $(FETCHED_DENO).exe

mingw:
	@.ci/tools/system install mingw

chromium:
	@.ci/tools/system install chromium

libclang:
	@.ci/tools/system install libclang || echo "Going on without the Etterna calculator." >&2
