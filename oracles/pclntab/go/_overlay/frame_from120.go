//go:build go1.20 && !go1.21
// +build go1.20,!go1.21

package runtime

func PlumblineFrame(pc uintptr) (name, file string, line, startLine int, entry, parent uintptr, wrapper bool) {
	f := findfunc(pc - 1)
	if !f.valid() {
		return
	}
	file, line32 := funcline1(f, pc-1, false)
	call := inlinedCall{funcID: f.funcID, nameOff: f.nameOff, startLine: f.startLine}
	if tree := funcdata(f, _FUNCDATA_InlTree); tree != nil {
		if i := pcdatavalue1(f, _PCDATA_InlTreeIndex, pc-1, nil, false); i >= 0 {
			call = (*[1 << 20]inlinedCall)(tree)[i]
			parent = f.entry() + uintptr(call.parentPc) + 1
		}
	}
	name = funcnameFromNameOff(f, call.nameOff)
	return name, file, int(line32), int(call.startLine), f.entry(), parent, call.funcID == funcID_wrapper
}
