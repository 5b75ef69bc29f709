// The recorder asks a stock Go toolchain what is true about inlined frames, and
// what its own profile builder makes of them. `build` beside this file builds
// it.
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"time"
)

const usage = `usage: recorder COMMAND [OPTIONS] FOLDER

  record    write NAME.json for each case: its stacks, their inline trees, and
            the profiles that Go's builder makes of them in each order
  sweep     write sweep.json: a one-PC stack for every 16th byte of the code
  faults    write split.pb.gz and false_merge.pb.gz through Go's public API
  workload  write CPU and heap profiles of a real workload, likewise
  bench     given a vector file for FOLDER, time Go's builder on it when warm

`

func main() {
	flags := flag.NewFlagSet("recorder", flag.ExitOnError)
	orders := flags.String("orders", "forward,reverse,1,2", "record: each is forward, reverse, or the seed of a shuffle")
	duration := flags.Duration("time", time.Second, "record, workload: how long one run of the workload takes")
	count := flags.Int("count", 1, "workload: how many runs to profile")
	flags.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flags.PrintDefaults()
		os.Exit(2)
	}
	if len(os.Args) < 2 {
		flags.Usage()
	}
	must(flags.Parse(os.Args[2:]))
	if flags.NArg() != 1 {
		flags.Usage()
	}
	if os.Args[1] == "bench" {
		benchmark(flags.Arg(0))
		return
	}
	folder := flags.Arg(0)
	must(os.MkdirAll(folder, 0o777))
	switch os.Args[1] {
	case "record":
		recordAll(folder, strings.Split(*orders, ","), *duration)
	case "sweep":
		record(folder, "sweep", nil, sweep)
	case "faults":
		profileFaults(folder)
	case "workload":
		profileWorkload(folder, *count, *duration)
	default:
		flags.Usage()
	}
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "recorder:", err)
		os.Exit(2)
	}
}

// onGoroutine gives work a short stack of its own.
func onGoroutine(work func()) {
	done := make(chan struct{})
	go func() {
		work()
		close(done)
	}()
	<-done
}
