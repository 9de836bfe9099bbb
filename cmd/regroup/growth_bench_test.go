//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"regroup/harness/harnesstest"
)

// part is the steps of one entrance.
type part struct {
	name   string
	steps  []step
	way    way
	rounds int
	// connect starts the process that answers, whose command line matches server.
	connect func(*world)
	server  string
}

var parts = []part{
	{"commands", commandSteps, asCommand, 5, nil, ""},
	{"tools", toolSteps, asTool, 9, (*world).connectTools, "^regroup mcp"},
	{"bridge", bridgeSteps, asOperation, 5, (*world).connectBridge, "regroup bridge"},
	{"whole", wholeSteps, asCommand, 3, nil, ""},
}

// figures are one step's on one data set.
type figures struct {
	// cpu is that of the command, tool server or bridge, which a busy machine changes less than the times.
	times, cpu []time.Duration
	bytes      int
}

// BenchmarkGrowth times every command, tool and bridge operation on each data set, and prints
// one table. The pattern Growth//tools picks a part, and Growth/odd a set. It needs 5 GB of disk.
func BenchmarkGrowth(b *testing.B) {
	sets, all := []dataSet{smallSet, largeSet, oddSet}, map[string][3][]figures{}
	for i, set := range sets {
		b.Run(set.name, func(b *testing.B) {
			w := set.build(b)
			for _, p := range parts {
				b.Run(p.name, func(sub *testing.B) {
					// A failure ends this part, while the set's own clean-up stays with the set.
					w.T, w.desk.t = sub, sub
					defer func() { w.T = b }()
					bySet := all[p.name]
					bySet[i] = p.measure(w)
					all[p.name] = bySet
					sub.ReportMetric(0, "ns/op")
					sub.ReportMetric(sub.Elapsed().Seconds(), "s")
				})
			}
		})
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, p := range parts {
		if bySet, ran := all[p.name]; ran {
			fmt.Fprintf(table, "\n%s, in ms\tsmall\tlarge\todd\tlarge/small\tCPU\toutput\todd/small\tCPU\toutput\t\n", p.name)
			for i, s := range p.steps {
				fmt.Fprintln(table, clip(s.line, 44)+"\t"+row(bySet, i))
			}
		}
	}
	fmt.Fprintln(table, "\n! grows faster than what it returns")
	_ = table.Flush()
}

func (p part) measure(w *world) []figures {
	var servers []int
	if p.connect != nil {
		p.connect(w)
		servers = w.PIDs(p.server)
	}
	all, resident := make([]figures, len(p.steps)), w.PIDs("regroup (serve|bridge)")
	for round := range p.rounds {
		w.values["n"] = fmt.Sprint(round)
		for i, s := range p.steps {
			if s.before != nil {
				s.before(w)
			}
			if s.way == nil {
				s.way = p.way
			}
			line := os.Expand(s.line, func(name string) string { return w.values[name] })
			rest(resident)
			used, began := cpuTime(servers)+endedCPU(), time.Now()
			f := &all[i]
			f.bytes += s.way(w, line)
			f.times = append(f.times, time.Since(began))
			if f.cpu = append(f.cpu, cpuTime(servers)+endedCPU()-used); s.after != nil {
				s.after(w)
			}
		}
	}
	return all
}

func row(bySet [3][]figures, step int) string {
	cells := make([]string, 9)
	for i, set := range bySet {
		if set == nil {
			continue
		}
		cells[i] = harnesstest.SpreadOf(set[step].times).String()
		if i > 0 && bySet[0] != nil {
			from, to := bySet[0][step], set[step]
			output := float64(max(to.bytes, 1)) / float64(max(from.bytes, 1))
			copy(cells[3*i:], []string{growth(from.times, to.times, output), growth(from.cpu, to.cpu, output), fmt.Sprintf("%.1f×", output)})
		}
	}
	return strings.Join(cells, "\t") + "\t"
}

// growth marks what has grown by a quarter more than the output, and by more than the spreads and a millisecond explain.
func growth(from, to []time.Duration, output float64) string {
	before, after, mark := harnesstest.SpreadOf(from), harnesstest.SpreadOf(to), ""
	if allowed := max(1, output); after.Median > 1.25*allowed*before.Median && after.Low > allowed*before.High+1 {
		mark = " !"
	}
	return fmt.Sprintf("%.1f×%s", after.Median/before.Median, mark)
}

func TestEachCommandToolAndOperationIsTimed(t *testing.T) {
	want := func(steps []step, name string) {
		if !slices.ContainsFunc(steps, func(s step) bool { return strings.HasPrefix(s.line+" ", name+" ") }) {
			t.Errorf("BenchmarkGrowth has no step for %q", name)
		}
	}
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		if name := strings.TrimPrefix(cmd.CommandPath(), "regroup "); cmd.Runnable() && cmd.HasParent() && untimed[name] == "" {
			want(commandSteps, name)
		}
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	walk(rootCommand())

	d := emptyDesk(t, "")
	for tool, err := range d.tools().Tools(t.Context(), nil) {
		d.Must(err)
		want(toolSteps, tool.Name)
	}

	files, err := filepath.Glob(harnesstest.Source() + "/app/api/*.go")
	d.Must(err)
	var source string
	for _, file := range files {
		source += d.Read(file)
	}
	operations := regexp.MustCompile(`= Op\[.+\]\{.*?"(\w+)"`).FindAllStringSubmatch(source, -1)
	d.Want(len(operations) > 0, "app/api seems to have no operation")
	for _, op := range operations {
		want(bridgeSteps, op[1])
	}
}
