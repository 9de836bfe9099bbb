# Real power cuts, in a Debian guest under QEMU. CUTS, SEED and REAL set the run; docs/reliability.md has the method.

.PHONY: reboot-test

GUEST := $(CACHE)/guest
SBIN := PATH="$$PATH:/usr/sbin"

$(GUEST)/disk:
	@$(SETUP) system debootstrap e2fsprogs
	mkdir -p $(GUEST)
	$(if $(filter 0,$(shell id -u)),,sudo) cmd/regroup/reboottest/image.sh $(GUEST)

reboot-test: core $(GUEST)/disk ## Cut the power of a virtual machine, again and again, and check what comes back
	@$(SETUP) system qemu-system-x86 e2fsprogs
	@$(SETUP) npm $(CACHE)/harnesses $(HARNESSES)
	rm -rf bin/reboot
	CGO_ENABLED=0 go build -ldflags '-s -w' -o bin/reboot/ ./cmd/regroup/reboottest ./harness/harnesstest/standin
	packaging/pack.sh deb linux-amd64 bin/reboot bin/regroup
	$(SBIN) bin/reboot/reboottest -image $(GUEST) -deb bin/reboot/*.deb \
		-codex $(CACHE)/harnesses/node_modules/@openai/codex-linux-x64/vendor/*/bin/codex \
		$(if $(CUTS),-cuts $(CUTS)) $(if $(SEED),-seed $(SEED)) $(if $(REAL),-real $(REAL))
