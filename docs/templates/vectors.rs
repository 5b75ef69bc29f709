// Plumbline's vectors as Rust tests, for tests/. They need serde_json and flate2. Keep those that
// you need, and define their functions in tests/yours/mod.rs. A line is (function, file, line).
//
//   fn line_at(python: u16, first_line: i32, table: &[u8], offset: i32) -> Option<i32>
//   fn frames_at(elf: &[u8], address: u64) -> Vec<Line>
//   fn group(symbols: &HashMap<&str, &Value>, stack: &[&str]) -> Vec<Vec<Line>>
mod yours;

use serde_json::Value;
use std::{collections::HashMap, fs, io::Read};

type Line = (String, String, i64);

fn vectors(folder: &str) -> impl Iterator<Item = Value> {
    let paths = fs::read_dir(format!("testdata/plumbline/{folder}")).unwrap().map(|entry| entry.unwrap().path());
    let json: Vec<_> = paths.filter(|path| path.extension() == Some("json".as_ref())).collect();
    assert!(!json.is_empty(), "no vectors in {folder}");
    json.into_iter().map(|path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap())
}
fn items(value: &Value) -> std::slice::Iter<'_, Value> { value.as_array().unwrap().iter() }
fn text(value: &Value) -> &str { value.as_str().unwrap() }
fn number(value: &Value) -> i64 { value.as_i64().unwrap() }
fn line(value: &Value) -> Line { (text(&value["function"]).into(), text(&value["file"]).into(), number(&value["line"])) }

#[test]
fn line_tables() {
    for vector in vectors("linetable/vectors") {
        let (major, minor) = text(&vector["python"]).split_once('.').unwrap();
        let python = 100 * major.parse::<u16>().unwrap() + minor.parse::<u16>().unwrap();
        for case in items(&vector["cases"]) {
            let hex = text(&case["table"]);
            let table: Vec<u8> = (0..hex.len()).step_by(2).map(|i| u8::from_str_radix(&hex[i..i + 2], 16).unwrap()).collect();
            for range in items(&case["ranges"]) {
                for offset in (number(&range[0])..number(&range[1])).step_by(2) {
                    let got = yours::line_at(python, number(&case["first_line"]) as i32, &table, offset as i32);
                    assert_eq!(got.map(i64::from), range[2].as_i64(), "{python}: table {hex}, offset {offset}");
                }
            }
        }
    }
}

#[test]
fn go_tables() {
    for vector in vectors("pclntab/programs") {
        let path = format!("testdata/plumbline/pclntab/programs/{}", text(&vector["input"]["file"]));
        let mut elf = Vec::new();
        flate2::read::GzDecoder::new(fs::File::open(&path).unwrap()).read_to_end(&mut elf).unwrap();
        for (address, frames) in items(&vector["input"]["addresses"]).zip(items(&vector["expected"])) {
            let got = yours::frames_at(&elf, u64::from_str_radix(&text(address)[2..], 16).unwrap());
            if frames[0]["file"] != "?" {
                assert_eq!(got, items(frames).map(line).collect::<Vec<_>>(), "{path}: {address}");
            }
        }
    }
}

#[test]
fn inlining() {
    for vector in vectors("inlining/vectors") {
        let (input, expected) = (&vector["input"], &vector["expected"]);
        let symbols = items(&input["symbols"]).map(|symbol| (text(&symbol["pc"]), symbol)).collect();
        let mut surplus = HashMap::<Vec<Vec<Line>>, i64>::new();
        for sample in items(&input["samples"]) {
            let stack: Vec<_> = items(&sample["stack"]).map(text).collect();
            *surplus.entry(yours::group(&symbols, &stack)).or_default() += number(&sample["count"]);
        }
        for sample in items(&expected["samples"]) {
            let lines = |index| items(&expected["locations"][number(index) as usize]["lines"]).map(line).collect();
            *surplus.entry(items(&sample["locations"]).map(lines).collect()).or_default() -= number(&sample["count"]);
        }
        assert_eq!(surplus.iter().find(|(_, count)| **count != 0), None);
    }
}
