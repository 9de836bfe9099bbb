# The fault campaign: see docs/reliability.md.
.PHONY: faults faults-proof fuzz fixture

SEED   ?= 1
ROUNDS ?= $(if $(REAL),30,1000)
# A machine of stand-ins mostly waits, so several run side by side.
LANES  ?= $(if $(REAL),1,6)

faults: test-tools ## Kill parts of a busy team at random instants; takes SEED, ROUNDS and REAL=1
	go test -count 1 -timeout 0 -v -parallel $(LANES) -run '^TestCampaign$$' ./cmd/regroup \
		-args -faults.seed $(SEED) -faults.rounds $(ROUNDS) $(if $(REAL),-faults.real)

faults-proof: test-tools ## Take out one safeguard at a time, and see the campaign catch it
	packaging/faults-proof.sh $(SEED)

fuzz: test-tools ## Run each fuzzer for FUZZTIME, 30s unless given
	git grep -oE '^func Fuzz\w+' | sed -E 's|/[^/]*:func | |' | while read -r folder name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),30s) ./$$folder || exit; done

fixture: test-tools ## Store this version's database and vault as the fixture NAME, which later versions must open
	go test -count 1 -run '^TestEveryStoredFixtureOpensWhole$$' ./cmd/regroup -args -fixture.make $(or $(NAME),$(error give NAME, such as NAME=0.2.0))
