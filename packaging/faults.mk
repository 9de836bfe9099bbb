# The fault campaign: see docs/reliability.md.
.PHONY: faults faults-proof

SEED   ?= 1
ROUNDS ?= $(if $(REAL),30,1000)
# A machine of stand-ins mostly waits, so several run side by side.
LANES  ?= $(if $(REAL),1,6)

faults: test-tools ## Kill parts of a busy team at random instants; takes SEED, ROUNDS and REAL=1
	go test -count 1 -timeout 0 -v -parallel $(LANES) -run '^TestCampaign$$' ./cmd/regroup \
		-args -faults.seed $(SEED) -faults.rounds $(ROUNDS) $(if $(REAL),-faults.real)

faults-proof: test-tools ## Take out one safeguard at a time, and see the campaign catch it
	packaging/faults-proof.sh $(SEED)
