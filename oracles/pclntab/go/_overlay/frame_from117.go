//go:build !go1.20
// +build !go1.20

package runtime

func PlumblineFrame(pc uintptr) (name, file string, line, startLine int, entry, parent uintptr, wrapper bool) {
	f := findfunc(pc - 1)
	if !f.valid() {
		return
	}
	// f.entry is a field in Go 1.17, and a method later.
	entry = f._Func().Entry()
	file, line32 := funcline1(f, pc-1, false)
	name, wrapper = funcname(f), f.funcID == funcID_wrapper
	if tree := funcdata(f, _FUNCDATA_InlTree); tree != nil {
		if i := pcdatavalue1(f, _PCDATA_InlTreeIndex, pc-1, nil, false); i >= 0 {
			call := (*[1 << 20]inlinedCall)(tree)[i]
			name, wrapper = funcnameFromNameoff(f, call.func_), call.funcID == funcID_wrapper
			parent = entry + uintptr(call.parentPc) + 1
		}
	}
	return name, file, int(line32), 0, entry, parent, wrapper
}
