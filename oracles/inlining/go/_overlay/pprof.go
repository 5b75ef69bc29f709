// Added to package runtime/pprof by `go build -overlay`. It calls the stock
// builder and changes nothing in it.

package pprof

import (
	"io"
	"runtime"
)

// PlumblineBuild writes the profile that Go's builder makes of the stacks, fed
// in the order given. Sample i of the profile is stack i.
func PlumblineBuild(w io.Writer, stacks [][]uintptr, counts []int64) {
	b := newProfileBuilder(w)
	b.pbValueType(tagProfile_SampleType, "samples", "count")
	for i, stack := range stacks {
		// The builder writes past the end of the stack that it is given.
		own := append([]uintptr(nil), stack...)
		b.pbSample(counts[i:i+1], b.appendLocsForStack(nil, own), nil)
	}
	b.build()
}

// PlumblineSample runs work under SIGPROF, and reports each raw stack.
func PlumblineSample(hz int, work func(), report func(stack []uintptr)) {
	runtime.SetCPUProfileRate(hz)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for eof := false; !eof; {
			var data []uint64
			data, _, eof = readProfile()
			// A record is its length, a time, a count and the stack. One with no
			// stack gives the rate, and one with no count tells of lost samples.
			for ; len(data) > 0; data = data[data[0]:] {
				var stack []uintptr
				for _, pc := range data[3:data[0]] {
					stack = append(stack, uintptr(pc))
				}
				if len(stack) > 0 && data[2] > 0 {
					report(stack)
				}
			}
		}
	}()
	work()
	runtime.SetCPUProfileRate(0)
	<-done
}

// PlumblineWarmBuilder gives the grouping step of a builder whose cache already
// holds these Locations, each as its PCs. Their ids count from 1.
func PlumblineWarmBuilder(locations [][]uintptr) func(ids []uint64, stack []uintptr) []uint64 {
	b := newProfileBuilder(io.Discard)
	for i, pcs := range locations {
		b.locs[pcs[0]] = locInfo{id: uint64(i + 1), pcs: pcs}
	}
	return b.appendLocsForStack
}
