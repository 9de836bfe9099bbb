# Packages, installing and cross-builds. The compiler's flags are those of `make build`, so that its cache serves.

.PHONY: dist dist-linux dist-macos dist-windows cross install uninstall test-sshd

PREFIX ?= $(HOME)/.local
PACK := NATIVE_CORE=bin/regroup packaging/pack.sh
PLATFORM = $(shell go env GOOS)-$(shell go env GOARCH)
STRIP = -s -w $(if $(VERSION),-X regroup/app/api.Version=$(VERSION))
MINGW := x86_64-w64-mingw32
WINDOWS := GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=$(MINGW)-gcc
MAC_CORES := dist-core-darwin-arm64 dist-core-darwin-amd64
LINUX_CORES := dist-core-linux-amd64 dist-core-linux-arm64

# Go decides what is out of date.
FORCE:

.PRECIOUS: bin/%/regroup
bin/%/regroup: FORCE
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) CGO_ENABLED=0 go build -ldflags '$(STRIP)' -o $@ ./cmd/regroup

bin/native/regroup-desktop: build-tools FORCE
	CGO_ENABLED=1 go build -ldflags '$(STRIP)' -o $@ ./cmd/regroup-desktop

bin/windows-amd64/resources.o: packaging/windows/app.rc assets/icons/app.ico
	mkdir -p $(@D)
	$(MINGW)-windres $< $@

bin/windows-amd64/regroup-desktop.exe: bin/windows-amd64/resources.o FORCE
	$(WINDOWS) go build -ldflags '$(STRIP) -H=windowsgui -linkmode=external -extldflags "$(CURDIR)/$<"' -o $@ ./cmd/regroup-desktop

cross: bin/windows-amd64/regroup-desktop.exe bin/darwin-arm64/regroup ## Cross-build the Windows desktop, and cross-build and vet the macOS core
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go vet ./cmd/regroup ./app/host/... ./packaging/autostart

dist: ## Build every package that this machine can, with checksums, in dist/
	rm -rf dist
	$(MAKE) $(if $(filter darwin-%,$(PLATFORM)),dist-macos,dist-linux dist-windows $(LINUX_CORES)) $(MAC_CORES)
	cd dist && shasum -a 256 -- * >SHA256SUMS

dist-core-%: bin/%/regroup core
	for format in tar $(if $(filter linux-%,$*),deb rpm); do $(PACK) $$format $* dist $< || exit; done

dist-linux: bin/$(PLATFORM)/regroup bin/native/regroup-desktop core
	for format in tar deb rpm; do $(PACK) $$format $(PLATFORM) dist $(wordlist 1,2,$^) || exit; done

dist-macos: bin/$(PLATFORM)/regroup bin/native/regroup-desktop
	$(PACK) app $(PLATFORM) dist $^

dist-windows: bin/linux-amd64/regroup bin/windows-amd64/regroup-desktop.exe
	for format in zip setup; do $(PACK) $$format windows-amd64 dist $^ || exit; done

install uninstall: export INTO = $(PREFIX)

install: build ## Install for this user, in PREFIX (~/.local)
	rm -rf bin/tree
	$(PACK) tree $(PLATFORM) bin/tree bin/regroup bin/regroup-desktop
	bin/tree/install.sh "$$INTO"

uninstall: ## Remove what install put there; data and agents stay
	packaging/install.sh --uninstall "$$INTO"

# Unpacked rather than installed, which would open a port on this machine.
SSHD := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/regroup-test/sshd
test-sshd: test-tools
	@[ -x /usr/sbin/sshd ] || [ -x "$(SSHD)/usr/sbin/sshd" ] || \
		{ mkdir -p "$(SSHD)" && cd "$(SSHD)" && apt-get -qq download openssh-server && dpkg-deb -x openssh-server_*.deb . && rm openssh-server_*.deb; }

test: test-sshd
