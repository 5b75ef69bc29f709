//! The functions that docs/templates/vectors.rs calls. SKEW makes each wrong.
use super::{line, HashMap, Line, Value};

fn skewed((function, file, line): Line) -> Line {
    let skew = i64::from(std::env::var_os("SKEW").is_some());
    (function, file, line + skew)
}

pub fn line_at(python: u16, first_line: i32, table: &[u8], offset: i32) -> Option<i32> {
    let line = plumbline::linetable::lookup_line(python, table, first_line, offset).ok()?;
    Some(line + skewed(Line::default()).2 as i32)
}

pub fn frames_at(elf: &[u8], address: u64) -> Vec<Line> {
    let table = plumbline::pclntab::Table::open(elf).unwrap();
    let text = |name: &std::ffi::CStr| name.to_string_lossy().into();
    let frames = table.lookup(address).unwrap().into_iter();
    frames
        .map(|frame| skewed((text(frame.function), text(frame.file), frame.line.into())))
        .collect()
}

pub fn group<'a>(symbols: &HashMap<&str, &'a Value>, mut stack: &[&'a str]) -> Vec<Vec<Line>> {
    let mut locations = Vec::new();
    while let Some(&first) = stack.first() {
        let mut lines = Vec::new();
        for pc in std::iter::successors(Some(first), |pc| symbols[pc]["parent"].as_str()) {
            stack = &stack[usize::from(stack.first() == Some(&pc))..];
            if lines.is_empty() || symbols[pc]["wrapper"] != true {
                lines.push(skewed(line(symbols[pc])));
            }
        }
        if lines[0].0 != "runtime.goexit" {
            locations.push(lines);
        }
    }
    locations
}
