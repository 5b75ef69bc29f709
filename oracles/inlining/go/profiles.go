package main

// Profiles as users get them: through the public API, with no help from the
// overlay.

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"time"
)

func save(profile *pprof.Profile, folder, name string) {
	var data bytes.Buffer
	must(profile.WriteTo(&data, 0))
	must(os.WriteFile(filepath.Join(folder, name), data.Bytes(), 0o666))
}

func profileFaults(folder string) {
	// Go 1.17 splits a group whose mark it has already seen as a leaf. Stacks
	// are written most frequent first, so that one is made more frequent.
	marks := pprof.NewProfile("marks")
	observe = func(skip int) { marks.Add(new(int), 3+skip) }
	onGoroutine(func() {
		for _, skip := range []int{2, 2, 0} {
			inlinedChain(skip)
		}
	})
	save(marks, folder, "split.pb.gz")

	observe = func(int) { save(pprof.Lookup("goroutine"), folder, "false_merge.pb.gz") }
	onGoroutine(func() { walk(chain(3)) })
}

func profileWorkload(folder string, count int, duration time.Duration) {
	for i := 0; i < count; i++ {
		var data bytes.Buffer
		must(pprof.StartCPUProfile(&data))
		pprof.Do(context.Background(), pprof.Labels("shard", fmt.Sprint(i%4)), func(context.Context) {
			workFor(duration, int64(i))
		})
		pprof.StopCPUProfile()
		must(os.WriteFile(filepath.Join(folder, fmt.Sprintf("cpu-%03d.pb.gz", i)), data.Bytes(), 0o666))
		runtime.GC()
		save(pprof.Lookup("heap"), folder, fmt.Sprintf("heap-%03d.pb.gz", i))
	}
}
