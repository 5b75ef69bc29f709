//go:build go1.21 && !go1.22
// +build go1.21,!go1.22

package runtime

import "internal/abi"

func PlumblineFrame(pc uintptr) (name, file string, line, startLine int, entry, parent uintptr, wrapper bool) {
	f := findfunc(pc - 1)
	if !f.valid() {
		return
	}
	unwinder, frame := newInlineUnwinder(f, pc-1, nil)
	source := unwinder.srcFunc(frame)
	file, line = unwinder.fileLine(frame)
	if caller := unwinder.next(frame); caller.valid() {
		parent = caller.pc + 1
	}
	return source.name(), file, line, int(source.startLine), f.entry(), parent, source.funcID == abi.FuncIDWrapper
}
