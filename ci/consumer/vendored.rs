//! A `conform` adapter on the vendored crate.
use plumbline::{linetable, pclntab};

fn lines(words: &[&str]) -> Option<String> {
    let (major, minor) = words[0].split_once('.')?;
    let python = 100 * major.parse::<u16>().ok()? + minor.parse::<u16>().ok()?;
    let first_line = words[1].parse().ok()?;
    let byte = |i| u8::from_str_radix(&words[2][2 * i..2 * i + 2], 16).unwrap();
    let table: Vec<u8> = (0..words[2].len() / 2).map(byte).collect();
    let offsets = words[3..].iter().map(|word| word.parse().unwrap());
    let query = |offset| linetable::Query::new(&table, first_line, offset);
    let mut queries: Vec<_> = offsets.clone().map(query).collect();
    linetable::lookup_lines(python, &mut queries);
    let answers = queries.iter().zip(offsets).map(|(query, offset)| {
        assert_eq!(
            query.line(),
            linetable::lookup_line(python, &table, first_line, offset)
        );
        match query.line() {
            Ok(line) => line.to_string(),
            Err(linetable::Error::Malformed) => "error".into(),
            Err(_) => "none".into(),
        }
    });
    Some(answers.collect::<Vec<_>>().join(" "))
}

fn frames(address: &str, path: &str) -> Result<String, pclntab::Error> {
    let file = std::fs::read(path).unwrap();
    let mut table = pclntab::Table::open(&file)?;
    table.build_index();
    let chain = table.lookup(u64::from_str_radix(&address[2..], 16).unwrap())?;
    let fields = chain.iter().map(|frame| {
        let kind = if frame.wrapper { "wrapper" } else { "plain" };
        let [function, file] =
            [frame.function, frame.file].map(|text| text.to_string_lossy().replace('\n', " "));
        format!("{function}\t{file}\t{}:{kind}", frame.line)
    });
    Ok(fields.reduce(|a, b| a + "\t" + &b).unwrap_or("none".into()))
}

fn main() {
    for request in std::io::stdin().lines().map_while(Result::ok) {
        let reply = match request.split(' ').collect::<Vec<_>>()[..] {
            ["pclntab", address, path] => frames(address, path).unwrap_or("error".into()),
            ref words => lines(words).unwrap_or("unsupported".into()),
        };
        println!("{reply}");
    }
}
