// A Plumbline adapter. Run: rustc adapter.rs && plumbline conform -- ./adapter
use std::io::BufRead;

/// Returns a line as text, "none", "error" or "unsupported".
/// `python` is 207 for 2.7 and 312 for 3.12. `offset` is in bytes.
#[allow(unused_variables)]
fn lookup(python: u32, table: &[u8], first_line: i32, offset: i32) -> String {
    // YOUR DECODER HERE
    "unsupported".into()
}

fn reply(request: &str) -> Option<String> {
    let mut words = request.split_whitespace();
    let (major, minor) = words.next()?.split_once('.')?;
    let python = 100 * major.parse::<u32>().ok()? + minor.parse::<u32>().ok()?;
    let first_line = words.next()?.parse().ok()?;
    let hex = words.next()?;
    let table: Vec<u8> = (0..hex.len() / 2)
        .map(|i| u8::from_str_radix(&hex[2 * i..2 * i + 2], 16).ok())
        .collect::<Option<_>>()?;
    let answers: Vec<String> = words
        .map(|offset| Some(lookup(python, &table, first_line, offset.parse().ok()?)))
        .collect::<Option<_>>()?;
    (!answers.iter().any(|answer| answer == "unsupported")).then(|| answers.join(" "))
}

fn main() {
    for request in std::io::stdin().lock().lines() {
        // println! flushes each line.
        println!("{}", reply(&request.unwrap()).unwrap_or("unsupported".into()));
    }
}
