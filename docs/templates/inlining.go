// An adapter for `plumbline conform --subject inlining`.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// PCs are in hex, with 0x: strconv.ParseUint(pc, 0, 64) reads one.
type stacks struct {
	Symbols []struct {
		PC, Function, File string
		Line               int64
		Parent             string // The PC of the call, if this was inlined.
		Wrapper, Exit      bool
	}
	Samples []struct {
		Stack []string // Leaf first.
		Count uint64
	}
}

// It writes a pprof profile to the path, and gives "ok"; or it gives "error".
func compress(input stacks, path string) string {
	// YOUR BUILDER HERE
	return "unsupported"
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var input stacks
		if word, folder, _ := strings.Cut(lines.Text(), " "); word != "inlining" {
			fmt.Println("unsupported")
		} else if text, _ := os.ReadFile(folder + "/stacks.json"); json.Unmarshal(text, &input) != nil {
			fmt.Println("error")
		} else {
			fmt.Println(compress(input, folder+"/out.pb.gz"))
		}
	}
}
