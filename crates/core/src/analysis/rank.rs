//! What slurm, mpirun, torchrun and the like put before each line of a process's output.

/// The rank's prefix, or an empty one, and the rest of the line.
pub fn split(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let mut rest = line;
    // torchrun under srun gives two.
    while let Some(after) = after_prefix(rest) {
        rest = after.trim_start();
    }
    (line[..line.len() - rest.len()].trim_end(), rest)
}

fn after_prefix(text: &str) -> Option<&str> {
    const LONGEST: usize = 100;
    let enclosed = |close: char| {
        let (inside, rest) = text[1..].split_once(close)?;
        (inside.len() < LONGEST && inside.ends_with(|c: char| c.is_ascii_digit()))
            .then_some((inside, rest))
    };
    match text.bytes().next()? {
        // `[rank0]:`, `[1,0]<stderr>:` and `[0] `. HIP's own `[pid:7 tid: 0x7]` has blanks.
        b'[' => {
            let (_, rest) =
                enclosed(']').filter(|(inside, _)| !inside.contains([' ', ':', '.']))?;
            let rest = ["<stderr>", "<stdout>"]
                .iter()
                .find_map(|it| rest.strip_prefix(it))
                .unwrap_or(rest);
            rest.strip_prefix([':', ' '])
        }
        // Ray's and vLLM's `(Worker pid=7)`.
        b'(' => enclosed(')').filter(|(inside, _)| inside.contains("pid=")).map(|(_, rest)| rest),
        b'0'..=b'9' => text.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(": "),
        _ => None,
    }
}
