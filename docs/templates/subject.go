// A decoder for the fuzz kit. Put a call to your own in place of this one,
// which reads the tables of 3.6 to 3.9 and has a bug to find.
//
// For another subject, include <plumbline/plumbline_kit.h> below, and export its
// function. Go has no const, so give each const type a typedef there.
package main

// #include <stdint.h>
import "C"
import "unsafe"

// plumbline_status. The others are NO_LINE = 1, NOT_COVERED = 2 and MALFORMED = 3.
const ok, unsupported = 0, 4

func decode(table []byte, line, offset int32) int32 {
	var address int64
	for i := 0; i < len(table); i += 2 { // BUG: should be i+1 < len(table)
		if address += int64(table[i]); address > int64(offset) {
			break
		}
		line += int32(int8(table[i+1]))
	}
	return line
}

// Optional: any of conform's conventions, and --nul-terminated.
var conventions = C.CString("--versions 3.6-3.9")

//export plumbline_subject_conventions
func plumbline_subject_conventions() *C.char { return conventions }

//export plumbline_subject_lookup_line
func plumbline_subject_lookup_line(python int32, table *byte, size uintptr, firstLine, offset int32, line *int32) int32 {
	if python < 306 || python > 309 {
		return unsupported
	}
	*line = decode(unsafe.Slice(table, size), firstLine, offset)
	return ok
}

func main() {}
