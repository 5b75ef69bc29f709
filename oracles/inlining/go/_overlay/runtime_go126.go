// Added to package runtime of Go 1.26 by `go build -overlay`.

package runtime

import "internal/abi"

// PlumblineFrame describes the logical frame at pc, an instruction's address
// plus 1. parent is 0 unless the frame was inlined.
func PlumblineFrame(pc uintptr) (name, file string, line, startLine int, entry, parent uintptr, wrapper bool) {
	f := findfunc(pc - 1)
	if !f.valid() {
		return
	}
	unwinder, frame := newInlineUnwinder(f, pc-1)
	source := unwinder.srcFunc(frame)
	file, line = unwinder.fileLine(frame)
	if caller := unwinder.next(frame); caller.valid() {
		parent = caller.pc + 1
	}
	return source.name(), file, line, int(source.startLine), f.entry(), parent, source.funcID == abi.FuncIDWrapper
}
