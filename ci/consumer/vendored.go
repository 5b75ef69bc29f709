// A `conform` adapter on the vendored module.
package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"strings"

	"plumbline/linetable"
	"plumbline/pclntab"
)

func lines(words []string) (answers []string) {
	var major, minor uint16
	var firstLine int32
	fmt.Sscanf(words[0]+" "+words[1], "%d.%d %d", &major, &minor, &firstLine)
	table, _ := hex.DecodeString(strings.Trim(words[2], "-"))
	var batch linetable.Batch
	kept := linetable.NewTable(table, firstLine)
	offsets := make([]int32, len(words)-3)
	for i := range offsets {
		fmt.Sscan(words[3+i], &offsets[i])
		batch.Add(kept, offsets[i])
	}
	batch.Lookup(100*major + minor)
	for i, offset := range offsets {
		line, err := batch.Line(i)
		if alone, itsErr := linetable.LookupLine(100*major+minor, table, firstLine, offset); alone != line || itsErr != err {
			panic("the batch differs")
		}
		switch err {
		case nil:
			answers = append(answers, fmt.Sprint(line))
		case linetable.ErrMalformed:
			answers = append(answers, "error")
		default:
			answers = append(answers, "none")
		}
	}
	return answers
}

func frames(word, path string) (fields []string) {
	var address uint64
	fmt.Sscan(word, &address)
	file, _ := os.ReadFile(path)
	table, err := pclntab.Open(file)
	if err != nil {
		return []string{"error"}
	}
	defer table.Close()
	chains, err := table.Lookup(address, address, 0)
	if len(chains) != 3 {
		panic("an address has no answer")
	}
	if err != nil {
		return []string{"error"}
	}
	for _, frame := range chains[1] {
		kind := map[bool]string{true: "wrapper", false: "plain"}[frame.Wrapper]
		fields = append(fields, strings.ReplaceAll(fmt.Sprintf("%s\t%s\t%d:%s", frame.Function, frame.File, frame.Line, kind), "\n", " "))
	}
	if fields == nil {
		return []string{"none"}
	}
	return fields
}

func main() {
	in := bufio.NewReader(os.Stdin)
	for request, _ := in.ReadString('\n'); request != ""; request, _ = in.ReadString('\n') {
		if words := strings.Fields(request); words[0] == "pclntab" {
			fmt.Println(strings.Join(frames(words[1], words[2]), "\t"))
		} else {
			fmt.Println(strings.Join(lines(words), " "))
		}
	}
}
