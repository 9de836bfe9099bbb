//go:build linux

// Command reboottest cuts the power of a virtual machine while a team works in it, and
// checks what comes back against its own record of what was acknowledged. Run it by
// `make reboot-test`. The same program serves the host's calls inside the guest.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

type options struct {
	image, deb, codex string
	cuts, real        int
	seed              uint64
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == "guest" {
		log.Fatal(serveHost())
	}
	var o options
	flag.StringVar(&o.image, "image", "", "the folder that image.sh filled")
	flag.StringVar(&o.deb, "deb", "", "the package to install")
	flag.StringVar(&o.codex, "codex", "", "Codex's native program")
	flag.IntVar(&o.cuts, "cuts", 20, "how many power cuts")
	flag.IntVar(&o.real, "real", 20, "Codex is in the team for this many of the last cuts")
	flag.Uint64Var(&o.seed, "seed", 1, "chooses the work and the instants")
	flag.Parse()
	log.SetFlags(log.Ltime)

	// Beside the program, so that a failed run's disk and console stay until the next.
	dir := filepath.Dir(os.Args[0])
	r := &run{options: o, vm: &vm{dir: dir, kernel: filepath.Join(o.image, "kernel")}, dice: rand.New(rand.NewPCG(o.seed, 0))}
	began := time.Now()
	err := r.play()
	if err != nil {
		r.diagnose()
	}
	r.vm.cut()
	log.Printf("seed %d, %s\n%s", o.seed, time.Since(began).Round(time.Second), r.summary())
	if err != nil {
		log.Fatalf("FAIL: %v\nThe guest's disk and console are in %s.", err, dir)
	}
	_ = os.Remove(r.vm.disk())
	fmt.Println("PASS")
}
