//! An adapter for `plumbline conform --subject frames`.
#![allow(dead_code, unused_variables)]
use std::collections::BTreeMap;

/// The process during one sample. It may change after so many reads.
struct Memory {
    states: [BTreeMap<u64, Vec<u8>>; 2], // Pages, by their numbers.
    reads_left: u64,
}

impl Memory {
    fn parse(text: &str) -> Memory {
        let mut memory = Memory { states: Default::default(), reads_left: u64::MAX };
        for (first, second) in text.lines().filter_map(|line| line.split_once(' ')) {
            let Ok(start) = u64::from_str_radix(first, 16) else {
                memory.reads_left = second.parse().unwrap(); // "after READS"
                continue;
            };
            let pages = &mut memory.states[usize::from(memory.reads_left != u64::MAX)];
            let page = &mut pages.entry(start / 4096).or_insert(vec![0; 4096])[start as usize % 4096..];
            for i in 0..second.len() / 2 {
                page[i] = u8::from_str_radix(&second[2 * i..2 * i + 2], 16).unwrap();
            }
        }
        memory
    }

    fn read(&mut self, address: u64, size: u64) -> Option<Vec<u8>> {
        let pages = &self.states[usize::from(self.reads_left == 0)];
        self.reads_left = self.reads_left.saturating_sub(1);
        pages.get(&(address / 4096))?;
        let byte = |at: u64| pages.get(&(at / 4096)).map_or(0, |page| page[at as usize % 4096]);
        Some((0..size).map(|i| byte(address.wrapping_add(i))).collect())
    }
}

fn frame(function: &[u8], file: &[u8], line: Option<i32>) -> String {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    format!("{}:{}:{}", hex(function), hex(file), line.map_or("none".into(), |line| line.to_string()))
}

/// For each sample: "thread=ID", that thread's frames and so on, and then "end".
fn walk(python: &str, runtime: u64, samples: Vec<Memory>) -> Vec<String> {
    // YOUR WALKER HERE
    vec!["unsupported".into()]
}

/// That thread's frames among the indexes of the other native frames; or "error".
fn interleave(python: &str, runtime: u64, memory: Memory, thread: u64, native: Vec<&str>) -> Vec<String> {
    // YOUR MERGE HERE, if you have one
    vec!["unsupported".into()]
}

fn main() {
    let address = |word: &str| u64::from_str_radix(word.trim_start_matches("0x"), 16).unwrap();
    let samples = |path: &str| -> Vec<Memory> {
        std::fs::read_to_string(path).unwrap().split("sample\n").skip(1).map(Memory::parse).collect()
    };
    for request in std::io::stdin().lines().map_while(Result::ok) {
        let words: Vec<_> = request.splitn(if request.starts_with("native ") { 6 } else { 4 }, ' ').collect();
        let reply = match words[..] {
            ["frames", python, runtime, path] => walk(python, address(runtime), samples(path)),
            ["native", python, runtime, thread, names, path] => {
                let native = names.split(',').collect();
                interleave(python, address(runtime), samples(path).remove(0), thread.parse().unwrap(), native)
            }
            _ => vec!["unsupported".into()],
        };
        println!("{}", reply.join(" "));
    }
}
