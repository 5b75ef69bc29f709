// Allocates, then prints its heap profile's raw stacks as `plumbline compress` reads
// them. Given a file name, it also writes the runtime's own profile there.
package main

import (
	"encoding/json"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
)

var kept [][]byte

func keep(size int) { kept = append(kept, make([]byte, size)) }
func twice(n int)   { keep(n); keep(2 * n) }

type object = map[string]interface{}

func main() {
	runtime.MemProfileRate = 1
	for i := 0; i < 100; i++ {
		twice(512 << (i % 3))
	}
	runtime.GC()
	debug.SetGCPercent(-1) // The next collection would update the profile.

	records := make([]runtime.MemProfileRecord, 1000)
	count, _ := runtime.MemProfile(records, true)
	samples := []object{}
	for i := range records[:count] {
		if r := &records[i]; r.AllocObjects > 0 {
			samples = append(samples, object{"stack": r.Stack(),
				"values": []int64{r.AllocObjects, r.AllocBytes},
				"labels": object{"bytes": r.AllocBytes / r.AllocObjects}})
		}
	}
	json.NewEncoder(os.Stdout).Encode(object{"samples": samples, "sample_types": []object{
		{"type": "alloc_objects", "unit": "count"}, {"type": "alloc_space", "unit": "bytes"}}})

	if len(os.Args) > 1 {
		file, _ := os.Create(os.Args[1])
		if err := pprof.WriteHeapProfile(file); err != nil {
			panic(err)
		}
	}
}
