package main

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"fmt"
	"go/parser"
	"go/printer"
	"go/token"
	"io"
	"math/rand"
	"regexp"
	"sort"
	"strings"
	"time"
)

func randomExpression(random *rand.Rand, depth int) string {
	if depth == 0 {
		return fmt.Sprintf("v%d", random.Intn(1000))
	}
	forms := []string{"(%s + %s)", "f(%s, %s)", "m[%s][%s]", "T{%s, %s}", "(%s && !%s)"}
	return fmt.Sprintf(forms[random.Intn(len(forms))],
		randomExpression(random, depth-1), randomExpression(random, random.Intn(depth)))
}

// workOnce parses, prints, searches, sorts, encodes and compresses a program.
func workOnce(random *rand.Rand) {
	var source strings.Builder
	source.WriteString("package p\n")
	for i := 0; i < 20; i++ {
		fmt.Fprintf(&source, "func f%d() int { return %s }\n", i, randomExpression(random, 1+i%6))
	}
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, "p.go", source.String(), 0)
	must(err)
	var printed bytes.Buffer
	must(printer.Fprint(&printed, files, tree))

	names := regexp.MustCompile(`[fv][0-9]+`).FindAllString(printed.String(), -1)
	sort.Slice(names, func(i, j int) bool { return names[i] < names[j] })
	uses := map[string][]int{}
	for i, name := range names {
		uses[name] = append(uses[name], i)
	}
	text, err := json.Marshal(uses)
	must(err)
	var decoded interface{}
	must(json.Unmarshal(text, &decoded))

	var packed bytes.Buffer
	writer, err := flate.NewWriter(&packed, flate.DefaultCompression)
	must(err)
	_, err = writer.Write(text)
	must(err)
	must(writer.Close())
	_, err = io.Copy(io.Discard, flate.NewReader(&packed))
	must(err)
}

// workFor works at least once.
func workFor(duration time.Duration, seed int64) {
	onGoroutine(func() {
		random := rand.New(rand.NewSource(seed))
		start := time.Now()
		for workOnce(random); time.Since(start) < duration; {
			workOnce(random)
		}
	})
}
