// A Plumbline adapter. Run: go build adapter.go && plumbline conform -- ./adapter
package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
)

// lookup returns a line as text, "none", "error" or "unsupported".
// python is 207 for 2.7 and 312 for 3.12. offset is in bytes.
func lookup(python int, table []byte, firstLine, offset int) string {
	// YOUR DECODER HERE
	return "unsupported"
}

func main() {
	in := bufio.NewReader(os.Stdin)
	for request, _ := in.ReadString('\n'); request != ""; request, _ = in.ReadString('\n') {
		var major, minor, firstLine, offset int
		var digits, reply string
		if n, _ := fmt.Sscanf(request, "%d.%d %d %s", &major, &minor, &firstLine, &digits); n == 4 {
			table, _ := hex.DecodeString(strings.Trim(digits, "-"))
			for _, word := range strings.Fields(request)[3:] {
				fmt.Sscan(word, &offset)
				reply += " " + lookup(100*major+minor, table, firstLine, offset)
			}
		}
		if reply == "" || strings.Contains(reply, "unsupported") {
			reply = " unsupported"
		}
		fmt.Println(reply[1:]) // os.Stdout has no buffer to flush.
	}
}
