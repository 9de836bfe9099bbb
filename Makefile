# Bare `make` lists the targets.
.DEFAULT_GOAL := help
.PHONY: help build core run test test-tools race build-tools lint demo bench screenshots latest-harnesses clean

CACHE     ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/regroup-test
HARNESSES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 opencode-ai@1.19.5
LINT      := $(CACHE)/lint/bin/golangci-lint
LINT_VERSION := 2.12.2
SETUP     := packaging/setup.sh

BUILD_PACKAGES := tmux git gcc libc6-dev pkg-config libgl-dev libx11-dev libxcursor-dev libxrandr-dev libxinerama-dev libxi-dev libxxf86vm-dev
TEST_PACKAGES  := tini zsh fish procps util-linux jq sqlite3 xvfb x11-utils dbus-daemon dbus-bin systemd openbox xfce4-panel xfconf dunst xdotool \
	imagemagick libgl1-mesa-dri libglx-mesa0 fonts-dejavu-core fonts-noto-cjk xterm $(shell cat packaging/test-packages.txt 2>/dev/null)

help:
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 18

core: ## Build bin/regroup alone, which needs only Go
	CGO_ENABLED=0 go build -ldflags '-s -w' -o bin/regroup ./cmd/regroup

build: core build-tools ## Build bin/regroup and bin/regroup-desktop
	go build -ldflags '-s -w' -o bin/regroup-desktop ./cmd/regroup-desktop

run: build ## Install what is missing, build, and start the tray and the window
	bin/regroup-desktop

build-tools:
	@$(SETUP) system $(BUILD_PACKAGES)

test-tools: ## Install what the tests need
	@$(SETUP) system $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(SETUP) npm $(CACHE)/harnesses $(HARNESSES)
	@$(SETUP) npm $(CACHE)/inspector @modelcontextprotocol/inspector-cli@1.0.5

test: test-tools ## Run every test, in a sandbox, with no API key
	go test -timeout 30m -parallel 3 ./...

# The tests of the packages ask for a static program, which the detector cannot give.
race: test-tools ## Run the tests with the race detector, in Regroup's own processes too; takes RUN
	go test -race -timeout 60m -parallel 3 -run '$(or $(RUN),.)' $$(go list ./... | grep -v '/packaging$$')

# Compiling it takes minutes, so conda-forge's build is taken where micromamba is at hand.
$(LINT):
	command -v micromamba && micromamba create -qy -p $(CACHE)/lint -c conda-forge golangci-lint=$(LINT_VERSION) || \
		GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)

lint: build-tools $(LINT) ## Run go vet and golangci-lint
	go vet ./...
	$(LINT) run ./...

demo: test-tools ## Play a power cut and a restore in a sandbox, with no account
	go run ./harness/harnesstest/demo

screenshots: test-tools ## Draw every view of the window into bin/screenshots
	go run ./ui/window/gallery

latest-harnesses: test-tools ## Run the conformance suite against the newest published harnesses
	rm -f $(CACHE)/latest/installed
	@$(SETUP) npm $(CACHE)/latest $(foreach h,$(HARNESSES),$(shell echo $(h) | sed 's/@[0-9.]*$$/@latest/'))
	REGROUP_TEST_HARNESSES=$(CACHE)/latest go test -count 1 -timeout 30m ./harness/...

bench: test-tools ## Measure each figure beside its floor
	go test -p 1 -timeout 0 -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x ./...

clean: ## Delete what was built
	rm -rf bin dist

include packaging/*.mk
