package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"sort"
	"strconv"
	"time"
)

type address uintptr

func (a address) MarshalText() ([]byte, error) {
	return []byte(fmt.Sprintf("%#x", uintptr(a))), nil
}

type symbol struct {
	PC        address `json:"pc"`
	Function  string  `json:"function"`
	Entry     address `json:"entry"`
	File      string  `json:"file"`
	Line      int     `json:"line"`
	StartLine int     `json:"start_line"`
	Parent    address `json:"parent,omitempty"`
	Wrapper   bool    `json:"wrapper,omitempty"`
}

type sample struct {
	Stack []address `json:"stack"`
	Count int64     `json:"count"`
}

// A run of Go's builder ends in either a profile or a panic.
type run struct {
	Name    string `json:"name"`
	Order   []int  `json:"order"`
	Profile string `json:"profile,omitempty"`
	Panic   string `json:"panic,omitempty"`
}

// A recording is also an input of `plumbline compress`.
type recording struct {
	Version int      `json:"version"`
	Name    string   `json:"name"`
	Go      string   `json:"go"`
	Symbols []symbol `json:"symbols"`
	Samples []sample `json:"samples"`
	Runs    []run    `json:"runs"`

	stacks  [][]uintptr
	indexOf map[string]int
}

func (r *recording) add(stack []uintptr) {
	key := fmt.Sprint(stack)
	if i, seen := r.indexOf[key]; seen {
		r.Samples[i].Count++
		return
	}
	r.indexOf[key] = len(r.Samples)
	r.stacks = append(r.stacks, stack)
	added := sample{Stack: []address{}, Count: 1}
	for _, pc := range stack {
		added.Stack = append(added.Stack, address(pc))
	}
	r.Samples = append(r.Samples, added)
}

func (r *recording) symbolize() {
	seen := map[uintptr]bool{0: true}
	for _, stack := range r.stacks {
		for _, pc := range stack {
			for !seen[pc] {
				seen[pc] = true
				name, file, line, start, entry, parent, wrapper := runtime.PlumblineFrame(pc)
				if entry != 0 {
					r.Symbols = append(r.Symbols,
						symbol{address(pc), name, address(entry), file, line, start, address(parent), wrapper})
				}
				pc = parent
			}
		}
	}
	sort.Slice(r.Symbols, func(i, j int) bool { return r.Symbols[i].PC < r.Symbols[j].PC })
}

func permutation(name string, size int) []int {
	if name != "forward" && name != "reverse" {
		seed, err := strconv.ParseInt(name, 10, 64)
		if err != nil {
			must(fmt.Errorf("-orders: %q is not forward, reverse or a number", name))
		}
		return rand.New(rand.NewSource(seed)).Perm(size)
	}
	order := make([]int, size)
	for i := range order {
		order[i] = i
		if name == "reverse" {
			order[i] = size - 1 - i
		}
	}
	return order
}

func (r *recording) runBuilder(folder, orderName string) (result run) {
	result = run{Name: orderName, Order: permutation(orderName, len(r.stacks))}
	var stacks [][]uintptr
	var counts []int64
	for _, i := range result.Order {
		stacks = append(stacks, r.stacks[i])
		counts = append(counts, r.Samples[i].Count)
	}
	defer func() {
		if cause := recover(); cause != nil {
			result.Panic = fmt.Sprint(cause)
		}
	}()
	var profile bytes.Buffer
	pprof.PlumblineBuild(&profile, stacks, counts)
	result.Profile = r.Name + "." + orderName + ".pb.gz"
	must(os.WriteFile(filepath.Join(folder, result.Profile), profile.Bytes(), 0o666))
	return result
}

func record(folder, name string, orders []string, collect func(add func([]uintptr))) {
	r := recording{Version: 1, Name: name, Go: runtime.Version(), Runs: []run{}, indexOf: map[string]int{}}
	collect(r.add)
	if len(r.stacks) == 0 {
		must(fmt.Errorf("case %s gave no stack", name))
	}
	r.symbolize()
	for _, order := range orders {
		r.Runs = append(r.Runs, r.runBuilder(folder, order))
	}
	text, err := json.Marshal(r)
	must(err)
	must(os.WriteFile(filepath.Join(folder, name+".json"), text, 0o666))
}

func recordAll(folder string, orders []string, duration time.Duration) {
	for name, shape := range shapes {
		shape := shape
		record(folder, name, orders, func(add func([]uintptr)) {
			observe = func(skip int) {
				stack := make([]uintptr, stackLimit)
				// Leave out Callers, this function and probe.
				add(stack[:runtime.Callers(3+skip, stack)])
			}
			onGoroutine(shape)
		})
	}
	record(folder, "sigprof", orders, func(add func([]uintptr)) {
		pprof.PlumblineSample(1000, func() { workFor(duration, 1) }, add)
	})
	record(folder, "allocations", orders, func(add func([]uintptr)) {
		runtime.MemProfileRate = 1
		workFor(0, 1)
		runtime.MemProfileRate = 0
		runtime.GC()
		var records []runtime.MemProfileRecord
		size, whole := 0, false
		for !whole {
			records = make([]runtime.MemProfileRecord, size)
			size, whole = runtime.MemProfile(records, true)
		}
		for i := range records[:size] {
			add(records[i].Stack())
		}
	})
}

// sweep visits the code of every package in the program, run or not.
func sweep(add func([]uintptr)) {
	const step = 16
	start, _, _, _ := runtime.Caller(0)
	for runtime.FuncForPC(start-step) != nil {
		start -= step
	}
	for pc := start; runtime.FuncForPC(pc) != nil; pc += step {
		// The padding between functions has no line.
		if _, _, line, _, _, _, _ := runtime.PlumblineFrame(pc); line > 0 {
			add([]uintptr{pc})
		}
	}
}
