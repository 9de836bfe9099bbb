#!/usr/bin/env bash
# Shows that the fault campaign can fail. Each case builds Regroup from a patched
# copy of one file, and the campaign must then report that kind of broken promise.
set -euo pipefail
cd "$(dirname "$0")/.."
seed=${1:-1}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go test -vet=off -c -o "$scratch/campaign" ./cmd/regroup

without() {
	local safeguard=$1 finding=$2 file=$3 patch=$4
	sed "$patch" "$file" >"$scratch/patched.go"
	if cmp -s "$file" "$scratch/patched.go"; then
		echo "$safeguard: the patch no longer fits $file" >&2
		exit 1
	fi
	printf '{"Replace": {"%s": "%s"}}' "$PWD/$file" "$scratch/patched.go" >"$scratch/overlay.json"
	# The test binary builds the Regroup that it runs, and so takes the overlay from GOFLAGS.
	for ((next = seed; next < seed + 20; next += 2)); do
		GOFLAGS="$(go env GOFLAGS) -overlay=$scratch/overlay.json" "$scratch/campaign" \
			-test.run '^TestCampaign$' -test.parallel 2 -faults.seed "$next" -faults.rounds 30 >"$scratch/log" 2>&1 || break
	done
	if ! found=$(grep -m 1 -oE "round [0-9]+: $finding.{0,120}" "$scratch/log"); then
		tail -n 40 "$scratch/log" >&2
		echo "without $safeguard: NOT CAUGHT" >&2
		exit 1
	fi
	echo "without $safeguard: caught from seed $next, $found"
}

without "the double-open guard" "DOUBLED: .*(open in|agents run)" app/restore/plan.go \
	's/^func guard(f Facts).*/&\n\tf.Holder = nil/'
without "the check before a message is sent again" "DOUBLED: message" app/messages/parcel.go \
	's/^func Recall(.*/&\n\tif t, _ := trailOf(c, seat); t != nil {\n\t\treturn t.requeue(ctx)\n\t}/'
without "the check before a message counts as delivered" "LOST: message" app/messages/parcel.go \
	's/^\tif found\[0\] == harness.Arrived {/\tif found[0] = harness.Arrived; true {/'
