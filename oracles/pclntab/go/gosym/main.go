// The peer of ci/bench: times debug/gosym on a binary, at the addresses in a file.
//
// usage: gosym BINARY ADDRESSES
package main

import (
	"debug/elf"
	"debug/gosym"
	"encoding/binary"
	"encoding/json"
	"os"
	"time"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(path string) *gosym.Table {
	file, err := elf.Open(path)
	check(err)
	defer file.Close()
	data, err := file.Section(".gopclntab").Data()
	check(err)
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, file.Section(".text").Addr))
	check(err)
	return table
}

func main() {
	start := time.Now()
	table := open(os.Args[1])
	opening := time.Since(start)

	addresses, err := os.ReadFile(os.Args[2])
	check(err)
	lines := 0
	// The first pass fills its caches of names.
	for pass := 0; pass < 2; pass++ {
		start, lines = time.Now(), 0
		for rest := addresses; len(rest) > 0; rest = rest[8:] {
			_, line, _ := table.PCToLine(binary.LittleEndian.Uint64(rest))
			lines += line
		}
	}
	check(json.NewEncoder(os.Stdout).Encode(map[string]interface{}{
		"lookups": time.Since(start).Seconds(), "opening": opening.Seconds(), "lines": lines}))
}
