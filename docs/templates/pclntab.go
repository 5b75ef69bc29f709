// An adapter for `plumbline conform --subject pclntab`, on Go's own debug/gosym.
package main

import (
	"bufio"
	"debug/elf"
	"debug/gosym"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Before Go 1.26, a position-independent binary has no .gopclntab.
func findTable(file *elf.File) []byte {
	for _, name := range []string{".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"} {
		if section := file.Section(name); section != nil {
			for data, _ := section.Data(); len(data) >= 8; data = data[8:] {
				if data[0] >= 0xf0 && string(data[1:6]) == "\xff\xff\xff\x00\x00" && data[7] == 8 {
					return data
				}
			}
		}
	}
	return nil
}

// YOUR DECODER HERE: this opens a binary, and gives what answers for an address.
func open(path string) func(uint64) string {
	refuse := func(uint64) string { return "error" }
	file, err := elf.Open(path)
	if err != nil {
		return refuse
	}
	defer file.Close()
	data, text := findTable(file), file.Section(".text")
	if data == nil || text == nil {
		return refuse
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, text.Addr))
	if err != nil {
		return refuse
	}
	return func(address uint64) string {
		source, line, function := table.PCToLine(address)
		if function == nil {
			return "none"
		}
		// With inlined calls, more frames follow, after a tab.
		return fmt.Sprintf("%s\t%s\t%d", function.Name, source, line)
	}
}

func main() {
	var path string
	var lookup func(uint64) string
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.SplitN(lines.Text(), " ", 3)
		if len(words) < 3 || words[0] != "pclntab" {
			fmt.Println("unsupported")
			continue
		}
		if words[2] != path {
			path, lookup = words[2], open(words[2])
		}
		address, _ := strconv.ParseUint(words[1], 0, 64)
		// A damaged file may have a name with a line's end in it.
		fmt.Println(strings.ReplaceAll(lookup(address), "\n", " "))
	}
}
