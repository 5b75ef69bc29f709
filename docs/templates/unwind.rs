// An adapter for `plumbline conform --subject unwind`. As it stands, it follows frame pointers,
// and passes with --frame-pointers.
use std::convert::TryInto;
use std::io::BufRead;

const RBP: usize = 6;
const RIP: usize = 16;

struct Sample<'a> {
    registers: Vec<u64>, // In DWARF's order.
    stack_address: u64,
    stack: Vec<u8>,
    _maps_path: &'a str, // It changes only when the process does.
}

impl Sample<'_> {
    fn read_stack(&self, address: u64) -> Option<u64> {
        let rest = self.stack.get(address.wrapping_sub(self.stack_address) as usize..)?;
        Some(u64::from_le_bytes(rest.get(..8)?.try_into().ok()?))
    }
}

/// Adds each frame, leaf first. It returns `Some` if it reached the root.
fn unwind(sample: &Sample, frames: &mut Vec<u64>) -> Option<()> {
    // YOUR UNWINDER HERE
    frames.push(sample.registers[RIP]);
    let mut frame = sample.registers[RBP];
    while frame != 0 && frames.len() < 256 {
        frames.push(sample.read_stack(frame.checked_add(8)?)?);
        frame = sample.read_stack(frame)?;
    }
    (frame == 0).then_some(())
}

fn number(hex: &str) -> u64 {
    u64::from_str_radix(hex.trim_start_matches("0x"), 16).unwrap()
}

fn main() {
    for line in std::io::stdin().lock().lines().map(Result::unwrap) {
        if let ["unwind", registers, address, stack, path] = line.splitn(5, ' ').collect::<Vec<_>>()[..] {
            let sample = Sample {
                registers: registers.split(',').map(number).collect(),
                stack_address: number(address),
                stack: (0..stack.len()).step_by(2).map(|i| number(&stack[i..i + 2]) as u8).collect(),
                _maps_path: path,
            };
            let mut frames = Vec::new();
            let ending = unwind(&sample, &mut frames).map_or("cut", |()| "end");
            let addresses: String = frames.iter().map(|address| format!("{:#x} ", address)).collect();
            println!("{}{}", addresses, ending);
        } else {
            println!("unsupported");
        }
    }
}
