package main

// Times Go's builder, warm, on the stacks of a recording that another program
// made. Only its cache can know those PCs, so that is filled beforehand with
// what a first pass in that program would have left there.

import (
	"encoding/json"
	"math/rand"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"syscall"
	"unsafe"
)

// Moves the recorded PCs clear of this program's code.
const foreign = 1 << 40

func (a *address) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(string(text), 0, 64)
	*a = address(value)
	return err
}

func threadSeconds() float64 {
	const threadClock = 3
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, threadClock, uintptr(unsafe.Pointer(&now)), 0)
	return float64(now.Nano()) / 1e9
}

// localize gives the stacks in this program's terms, and the PCs of each
// Location in them.
func localize(r *recording) (stacks, locations [][]uintptr) {
	own := make([]uintptr, 64)
	goexit := own[runtime.Callers(0, own)-1]
	symbols := map[address]symbol{}
	for _, each := range r.Symbols {
		symbols[each.PC] = each
	}
	seen := map[address]bool{}
	for _, each := range r.Samples {
		var stack []uintptr
		for len(stack) < len(each.Stack) {
			head := each.Stack[len(stack)]
			group := []uintptr{uintptr(head) + foreign}
			for pc := symbols[head].Parent; pc != 0; pc = symbols[pc].Parent {
				if !symbols[pc].Wrapper {
					group = append(group, uintptr(pc)+foreign)
				}
			}
			if symbols[head].Function == "runtime.goexit" {
				group[0] = goexit
			} else if !seen[head] {
				seen[head] = true
				locations = append(locations, group)
			}
			stack = append(stack, group...)
		}
		stacks = append(stacks, stack)
	}
	return stacks, locations
}

func benchmark(path string) {
	const passes = 200
	text, err := os.ReadFile(path)
	must(err)
	var file struct{ Input recording }
	must(json.Unmarshal(text, &file))
	stacks, locations := localize(&file.Input)
	appendLocations := pprof.PlumblineWarmBuilder(locations)

	var result struct {
		Addresses [][]address `json:"addresses"`
		Passes    int         `json:"passes"`
		Seconds   float64     `json:"seconds"`
	}
	var ids []uint64
	for _, stack := range stacks {
		addresses := []address{}
		for _, id := range appendLocations(ids[:0], stack) {
			addresses = append(addresses, address(locations[id-1][0]-foreign-1))
		}
		result.Addresses = append(result.Addresses, addresses)
	}

	runtime.LockOSThread()
	for ; result.Passes < passes; result.Passes++ {
		rand.Shuffle(len(stacks), func(i, j int) { stacks[i], stacks[j] = stacks[j], stacks[i] })
		start := threadSeconds()
		for _, stack := range stacks {
			ids = appendLocations(ids[:0], stack)
		}
		result.Seconds += threadSeconds() - start
	}
	must(json.NewEncoder(os.Stdout).Encode(result))
}
