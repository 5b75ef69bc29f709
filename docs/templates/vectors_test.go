// Plumbline's vectors as Go tests. Keep those that you need, and define their
// functions in another file:
//
//	lineAt(python, firstLine int, table []byte, offset int) (line int, ok bool)
//	framesAt(elf []byte, address uint64) []Line
//	group(symbols map[string]Symbol, stack []string) [][]Line
package yours

import (
	"compress/gzip"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

type Line struct {
	Function, File string
	Line           int
}

type Symbol struct {
	PC, Parent, Function, File string
	Line                       int
	Wrapper                    bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func each[T any](t *testing.T, folder string, check func(path string, vector T)) {
	paths := must(filepath.Glob("testdata/plumbline/" + folder + "/*.json"))
	if len(paths) == 0 {
		t.Fatal("no vectors in", folder)
	}
	for _, path := range paths {
		var vector T
		check(path, *must(&vector, json.Unmarshal(must(os.ReadFile(path)), &vector)))
	}
}

func TestLineTables(t *testing.T) {
	each(t, "linetable/vectors", func(path string, vector struct {
		Python string
		Cases  []struct {
			FirstLine int `json:"first_line"`
			Table     string
			Ranges    [][]*int
		}
	}) {
		var major, minor int
		must(fmt.Sscanf(vector.Python, "%d.%d", &major, &minor))
		for _, c := range vector.Cases {
			table := must(hex.DecodeString(c.Table))
			for _, r := range c.Ranges {
				for offset := *r[0]; offset < *r[1]; offset += 2 {
					line, ok := lineAt(100*major+minor, c.FirstLine, table, offset)
					if ok != (r[2] != nil) || ok && line != *r[2] {
						t.Fatalf("%s: table %s, offset %d: got line %d", path, c.Table, offset, line)
					}
				}
			}
		}
	})
}

func TestGoTables(t *testing.T) {
	each(t, "pclntab/programs", func(path string, vector struct {
		Input struct {
			File      string
			Addresses []string
		}
		Expected [][]Line
	}) {
		zipped := must(os.Open(filepath.Join(filepath.Dir(path), vector.Input.File)))
		defer zipped.Close()
		elf := must(io.ReadAll(must(gzip.NewReader(zipped))))
		for i, address := range vector.Input.Addresses {
			got, want := framesAt(elf, must(strconv.ParseUint(address, 0, 64))), vector.Expected[i]
			if fmt.Sprint(got) != fmt.Sprint(want) && (len(want) == 0 || want[0].File != "?") {
				t.Fatalf("%s: %s: got %v, want %v", path, address, got, want)
			}
		}
	})
}

func TestInlining(t *testing.T) {
	each(t, "inlining/vectors", func(path string, vector struct {
		Input, Expected struct {
			Symbols   []Symbol
			Locations []struct{ Lines []Line }
			Samples   []struct {
				Stack     []string
				Locations []int
				Count     int
			}
		}
	}) {
		symbols, got, want := map[string]Symbol{}, map[string]int{}, map[string]int{}
		for _, symbol := range vector.Input.Symbols {
			symbols[symbol.PC] = symbol
		}
		for _, sample := range vector.Input.Samples {
			got[fmt.Sprint(group(symbols, sample.Stack))] += sample.Count
		}
		for _, sample := range vector.Expected.Samples {
			var locations [][]Line
			for _, index := range sample.Locations {
				locations = append(locations, vector.Expected.Locations[index].Lines)
			}
			want[fmt.Sprint(locations)] += sample.Count
		}
		for stack, count := range want {
			if got[stack] != count {
				t.Fatalf("%s: got %d of %s, want %d", path, got[stack], stack, count)
			}
		}
	})
}
