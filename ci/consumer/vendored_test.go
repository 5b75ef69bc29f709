// Times the vendored module on the tables of a part of Python's standard library.
package main

import (
	"bytes"
	"fmt"
	"math/rand"
	"os/exec"
	"testing"

	"plumbline/linetable"
)

const listTables = `
import glob, os, sys
def show(code):
    print(100 * sys.version_info[0] + sys.version_info[1], len(code.co_code), code.co_linetable.hex())
    for inner in code.co_consts:
        if isinstance(inner, type(code)):
            show(inner)
for path in sorted(glob.glob(os.path.dirname(os.__file__) + "/[a-e]*.py")):
    show(compile(open(path, "rb").read(), path, "exec"))
`

type frame struct {
	bytes  []byte
	table  *linetable.Table
	offset int32
}

func BenchmarkFrame(b *testing.B) {
	listing, err := exec.Command("python3", "-c", listTables).Output()
	if err != nil {
		b.Fatal(err)
	}
	var python uint16
	var all []frame
	for _, line := range bytes.Split(listing, []byte("\n")) {
		var size int32
		var table []byte
		if _, err := fmt.Sscanf(string(line), "%d %d %x", &python, &size, &table); err == nil {
			all = append(all, frame{table, linetable.NewTable(table, 1), 2 * rand.Int31n(size/2)})
		}
	}
	// A negative offset needs no work.
	b.Run("the call alone", func(b *testing.B) {
		for i := 0; i < b.N; i++ {
			linetable.LookupLine(python, all[i%len(all)].bytes, 1, -1)
		}
	})
	b.Run("one at a time", func(b *testing.B) {
		for i := 0; i < b.N; i++ {
			each := all[i%len(all)]
			linetable.LookupLine(python, each.bytes, 1, each.offset)
		}
	})
	b.Run("32 at a time", func(b *testing.B) {
		var batch linetable.Batch
		for i := 0; i < b.N; i++ {
			each := all[i%len(all)]
			if batch.Add(each.table, each.offset); i%32 == 31 {
				batch.Lookup(python)
				batch.Reset()
			}
		}
	})
}
