// Added to package runtime by `go build -overlay`, with the one of the files
// beside it that suits the release. Each of those has this function:
//
//	PlumblineFrame(pc) (name, file, line, startLine, entry, parent, wrapper)
//
// It describes the logical frame at pc, an instruction's address plus 1. parent
// is 0 unless the frame was inlined.

package runtime

// PlumblineText gives the bounds of Go's code, and the name at offset 0 of the
// table, which the runtime takes for no name.
func PlumblineText() (first, end uintptr, firstName string) {
	module := &firstmoduledata
	return module.minpc, module.maxpc, gostringnocopy(&module.funcnametab[0])
}
