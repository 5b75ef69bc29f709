// A decoder for the fuzz kit. Put a call to your own in place of this one,
// which reads the tables of 3.6 to 3.9 and has a bug to find.
use std::os::raw::c_char;

// plumbline_status. The others are NO_LINE = 1 and NOT_COVERED = 2.
const OK: i32 = 0;
const MALFORMED: i32 = 3;
const UNSUPPORTED: i32 = 4;

fn decode(table: &[u8], first_line: i32, offset: i32) -> Option<i32> {
    let (mut address, mut line) = (0i64, first_line);
    for pair in table.chunks_exact(2) {
        address += i64::from(pair[0]);
        if address > i64::from(offset) {
            break;
        }
        let delta = i32::from(pair[1] as i8);
        line = Some(line + delta)?; // BUG: should be line.checked_add(delta)?
    }
    Some(line)
}

/// Optional: any of conform's conventions, and --nul-terminated.
#[no_mangle]
pub extern "C" fn plumbline_subject_conventions() -> *const c_char {
    b"--versions 3.6-3.9\0".as_ptr().cast()
}

/// # Safety
/// `table` points to `size` bytes and is never null; `line` is writable.
#[no_mangle]
pub unsafe extern "C" fn plumbline_subject_lookup_line(
    python: i32,
    table: *const u8,
    size: usize,
    first_line: i32,
    offset: i32,
    line: *mut i32,
) -> i32 {
    if !(306..=309).contains(&python) {
        return UNSUPPORTED;
    }
    match decode(std::slice::from_raw_parts(table, size), first_line, offset) {
        Some(found) => {
            *line = found;
            OK
        }
        None => MALFORMED,
    }
}
