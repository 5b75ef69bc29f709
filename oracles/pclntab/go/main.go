// Prints what its own runtime says of every address in its code. Each line holds
// until the next one's address, and the last line has only the end:
//
//	ADDRESS  FUNCTION  FILE  LINE  START-LINE  PARENT'S-MARK  WRAPPER
//
// Tabs separate them. Addresses are as linked, in hex, and no mark is 0.
package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"strings"
)

func must(bytes []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return bytes
}

// The kernel says where the entry point is, and the file where it was linked.
func loadBias() uintptr {
	const atEntry = 9
	word := binary.LittleEndian.Uint64
	auxv := must(os.ReadFile("/proc/self/auxv"))
	for word(auxv) != atEntry {
		auxv = auxv[16:]
	}
	return uintptr(word(auxv[8:]) - word(must(os.ReadFile(os.Args[0]))[24:]))
}

type frame struct {
	name, file      string
	line, startLine int
	parent          uintptr
	wrapper         bool
}

func main() {
	if len(os.Args) > 1 {
		shapes(len(os.Args))
	}
	bias := loadBias()
	first, end, firstName := runtime.PlumblineText()
	var out strings.Builder
	var last, f frame
	for address := first; address < end; address++ {
		f.name, f.file, f.line, f.startLine, _, f.parent, f.wrapper = runtime.PlumblineFrame(address + 1)
		if f.name == "" {
			f.name = firstName
		}
		if f.parent != 0 {
			f.parent -= bias + 1
		}
		if f != last {
			fmt.Fprintf(&out, "%x\t%s\t%s\t%d\t%d\t%x\t%t\n", address-bias, f.name, f.file, f.line, f.startLine, f.parent, f.wrapper)
		}
		last = f
	}
	fmt.Printf("%s%x\n", out.String(), end-bias)
}
