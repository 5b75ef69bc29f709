// The functions that docs/templates/vectors_test.go calls. SKEW makes each wrong.
package yours

import (
	"os"

	"plumbline/linetable"
	"plumbline/pclntab"
)

var skew = len(os.Getenv("SKEW"))

func lineAt(python, firstLine int, table []byte, offset int) (int, bool) {
	line, err := linetable.LookupLine(uint16(python), table, int32(firstLine), int32(offset))
	return int(line) + skew, err == nil
}

func framesAt(elf []byte, address uint64) (lines []Line) {
	table := must(pclntab.Open(elf))
	defer table.Close()
	for _, frame := range must(table.Lookup(address))[0] {
		lines = append(lines, Line{frame.Function, frame.File, int(frame.Line) + skew})
	}
	return lines
}

func group(symbols map[string]Symbol, stack []string) (locations [][]Line) {
	for len(stack) > 0 {
		var lines []Line
		for pc := stack[0]; pc != ""; pc = symbols[pc].Parent {
			if len(stack) > 0 && stack[0] == pc {
				stack = stack[1:]
			}
			if symbol := symbols[pc]; lines == nil || !symbol.Wrapper {
				lines = append(lines, Line{symbol.Function, symbol.File, symbol.Line + skew})
			}
		}
		if lines[0].Function != "runtime.goexit" {
			locations = append(locations, lines)
		}
	}
	return locations
}
