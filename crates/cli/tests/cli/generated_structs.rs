//! Seeded C++ structs, and where a compiler puts their members.

use std::collections::BTreeSet;
use std::process::Command;

use fastrand::Rng;

use crate::compilers::output_of;

const SCALARS: [&str; 12] = [
    "char",
    "bool",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long long",
    "float",
    "double",
    "void *",
    "const float *",
    "Mode",
];

pub struct Generated {
    /// Definitions of `S0`, `S1` and so on.
    pub source: String,
    /// For each, the paths of its leaves, and whether each is a bit-field.
    pub leaves: Vec<Vec<(String, bool)>>,
}

/// A leaf's path, first bit and number of bits.
pub type Leaf = (String, u64, u64);

impl Generated {
    pub fn new(seed: u64, count: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut all =
            Self { source: "enum Mode : unsigned short { A, B };\n".into(), leaves: Vec::new() };
        let mut may_be_base = Vec::new();
        for index in 0..count {
            let small: Vec<_> = (0..index).filter(|&at| all.leaves[at].len() < 12).collect();
            let is_union = rng.u8(..7) == 0;
            let base = rng
                .choice(&small)
                .copied()
                .filter(|&at| !is_union && may_be_base[at] && rng.u8(..4) == 0);
            let mut leaves = base.map(|at| all.leaves[at].clone()).unwrap_or_default();
            let body: String = (0..rng.usize(1..6))
                .map(|place| {
                    all.member(&mut rng, &format!("m{index}_{place}"), &small, &mut leaves)
                })
                .collect();
            let (push, pop) = match rng.u8(..8) {
                0 => (format!("#pragma pack(push, {})\n", 1 << rng.u8(..3)), "#pragma pack(pop)\n"),
                _ => (String::new(), ""),
            };
            let keyword = if is_union { "union" } else { "struct" };
            let base = base.map(|at| format!(" : S{at}")).unwrap_or_default();
            all.source += &format!("{push}{keyword} S{index}{base} {{\n{body}}};\n{pop}");
            all.leaves.push(leaves);
            may_be_base.push(!is_union);
        }
        all
    }

    fn member(
        &self,
        rng: &mut Rng,
        name: &str,
        records: &[usize],
        leaves: &mut Vec<(String, bool)>,
    ) -> String {
        let scalar = rng.choice(SCALARS).unwrap();
        let mut add = |path: String, is_bit_field| leaves.push((path, is_bit_field));
        match (rng.u8(..10), rng.choice(records)) {
            (0, Some(&at)) => {
                self.leaves[at]
                    .iter()
                    .for_each(|(path, bits)| add(format!("{name}.{path}"), *bits));
                format!("  S{at} {name};\n")
            }
            (1, Some(&at)) => {
                for index in 0..2 {
                    self.leaves[at]
                        .iter()
                        .for_each(|(path, bits)| add(format!("{name}[{index}].{path}"), *bits));
                }
                format!("  S{at} {name}[2];\n")
            }
            (2, _) => {
                add(name.into(), false);
                format!("  {scalar} {name}[{}][{}];\n", rng.u8(1..4), rng.u8(1..4))
            }
            (3 | 4, _) => {
                let (unit, bits) = rng
                    .choice([("unsigned char", 8), ("unsigned", 32), ("long long", 64)])
                    .unwrap();
                add(name.into(), true);
                format!("  {unit} {name} : {};\n", rng.u8(1..=bits))
            }
            (5, _) => {
                ["a", "b"].iter().for_each(|end| add(format!("{name}{end}"), false));
                format!("  union {{ {scalar} {name}a; short {name}b; }};\n")
            }
            (6, _) if rng.bool() => {
                add(name.into(), false);
                format!("  alignas(16) {scalar} {name};\n")
            }
            _ => {
                add(name.into(), false);
                format!("  {scalar} {name};\n")
            }
        }
    }

    /// Each struct's size and leaves, from a program that `compiler` builds. A bit-field has no
    /// `offsetof`, so the program sets it and looks for the bits.
    pub fn measured(&self, compiler: &mut Command) -> Vec<(u64, BTreeSet<Leaf>)> {
        const BITS: &str = "extern \"C\" int printf(const char *, ...);
void bits(const char *path, void *bytes, int size) {
  int first = -1, count = 0;
  for (int bit = 0; bit < 8 * size; bit++)
    if (((unsigned char *)bytes)[bit / 8] >> bit % 8 & 1 && !count++) first = bit;
  printf(\" %s,%d,%d\", path, first, count);
}";
        let mut program = format!("{}{BITS}\nint main() {{\n", self.source);
        for (index, leaves) in self.leaves.iter().enumerate() {
            program += &format!("{{ typedef S{index} S; printf(\"\\n%zu\", sizeof(S));\n");
            for (path, is_bit_field) in leaves {
                program += &match is_bit_field {
                    true => format!(
                        "{{ static S s; s.{path} = -1; bits(\"{path}\", &s, sizeof s); }}\n"
                    ),
                    false => format!(
                        "printf(\" {path},%zu,%zu\", 8 * __builtin_offsetof(S, {path}), 8 * sizeof(((S *)0)->{path}));\n"
                    ),
                };
            }
            program += "}\n";
        }
        let folder = crate::support::folder_of(&[("measure.cpp", (program + "}\n").as_bytes())]);
        output_of(compiler.args(["-w", "measure.cpp", "-o", "measure"]).current_dir(&folder));
        let leaf = |word: &str| {
            let parts: Vec<_> = word.split(',').collect();
            (parts[0].into(), parts[1].parse().unwrap(), parts[2].parse().unwrap())
        };
        let of_struct = |line: &str| {
            let (size, leaves) = line.split_once(' ').unwrap();
            (size.parse().unwrap(), leaves.split(' ').map(leaf).collect())
        };
        output_of(&mut Command::new(folder.path().join("measure")))
            .lines()
            .skip(1)
            .map(of_struct)
            .collect()
    }
}

/// Ours, in the form of [`Generated::measured`].
pub fn leaves(members: &[kernarg_core::Member]) -> BTreeSet<Leaf> {
    let leaf = |member: &kernarg_core::Member| {
        let (first, count) = member
            .bits
            .map_or((0, 8 * u64::from(member.size)), |bits| (bits.first.into(), bits.count.into()));
        (member.name.clone(), 8 * u64::from(member.offset) + first, count)
    };
    members.iter().map(leaf).collect()
}
