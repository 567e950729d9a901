//! Demangling. Expected types are those of the source, spelled as `c++filt` does.

use kernarg_core::abi::ValueKind;
use kernarg_core::names::Demangled;
use kernarg_core::{Arg, Layout};

use crate::support::{fixture, kernels};

#[test]
fn each_argument_gets_its_own_type_or_none() {
    let lambda = "launch<float>(float, int)::{lambda(int, float)#1}";
    let expected = [
        (
            "halves",
            "_Float16|std::bfloat16_t|_Float16*|std::bfloat16_t*|_Float16 const*|std::bfloat16_t*",
        ),
        (
            "wide",
            "__int128|unsigned __int128|float __vector(4)|float __vector(4)*|_BitInt(24)|Mode*|Mode",
        ),
        (
            "declarators",
            "int (*)(int, char)|int (*) [4]|int Empty::*|int const&|Empty|std::nullptr_t",
        ),
        ("nested", "Pair<int, Pair<char, long> >|Pair<char, long>|float*"),
        ("spaces", "float AS1*|float AS1*|Empty*|Empty*"),
        (
            "(anonymous namespace)::unnamed",
            "(anonymous namespace)::Local|(anonymous namespace)::Local*",
        ),
        ("pack<>", "int"),
        ("pack<char, double*>", "int|char|double*"),
        ("pointers<float, char>", "?|?"),
        ("pairs<char, long>", "?|?"),
        ("tuple<short, float>", "Tuple<short, float>|short|float"),
        ("references<Empty, Mode>", "?|?"),
        ("compares<3>", "If<(3)<(4), int>::type|Int<((3)>(2))>|Int<(3)>>(1)>|Int<(3)<<(1)>"),
        ("literals<(char)44, -1>", "Int<-1>"),
        ("trailing<float>", "float|float*"),
        (&format!("apply<{lambda}>"), &format!("{lambda}|int")),
    ];
    let kernels = kernels(&fixture("signatures.co"));
    assert_eq!(kernels.len(), expected.len());
    for (mut kernel, (name, types)) in kernels.into_iter().zip(expected) {
        let demangled = Demangled::new(&kernel.name);
        demangled.label(&mut kernel.layout);
        let labels: Vec<_> = kernel
            .layout
            .explicit_args()
            .map(|arg| arg.type_name.as_deref().unwrap_or("?"))
            .collect();
        assert_eq!((demangled.name.as_str(), labels.join("|").as_str()), (name, types));
    }
}

#[test]
fn parameters_are_split_and_spelled_as_declared() {
    let cases: [(&str, &[&str]); 9] = [
        ("_Z1kv", &[]),
        ("_Z1kPi.intern.5a1f", &["int*"]),
        // template <class T> void k(typename T::value *, const typename T::key &, Box<typename T::size *, int>)
        (
            "_Z1kI5StateEvPNT_5valueERKNS1_3keyE3BoxIPNS1_4sizeEiE",
            &["State::value*", "State::key const&", "Box<State::size*, int>"],
        ),
        ("_Z1k4ViewIPfJEEi", &["View<float*>", "int"]),
        ("_Z1k4ViewIJEiES_I3BoxIiEJEE", &["View<int>", "View<Box<int> >"]),
        ("_Z1kILi3EEv4PairI3IntIXrsT_Li1EEEiEc", &["Pair<Int<(3)>>(1)>, int>", "char"]),
        ("_Z1kILi3EEv2IfIXgeT_Li1EEiEc", &["If<(3)>=(1), int>", "char"]),
        ("_Z1k15binary_operatorIiiEc", &["binary_operator<int, int>", "char"]),
        ("_Z1kIZNK1AltERKS0_EUlvE_EvT_i", &["A::operator<(A const&) const::{lambda()#1}", "int"]),
    ];
    for (mangled, params) in cases {
        assert_eq!(Demangled::new(mangled).params.expect(mangled), params, "{mangled}");
    }
}

#[test]
fn a_name_splits_into_scope_name_and_template_arguments() {
    let cases = [
        ("_ZN4blas4axpyIN2ns4HalfELi64EEEvT_", ("blas::", "axpy", "<ns::Half, 64>")),
        ("_ZN12_GLOBAL__N_11kEi", ("(anonymous namespace)::", "k", "")),
        ("_ZN4demo6kernel17h0123456789abcdefE", ("demo::", "kernel", "")),
        ("plain_name", ("", "plain_name", "")),
        ("_Z9cut", ("", "_Z9cut", "")),
    ];
    for (mangled, parts) in cases {
        assert_eq!(Demangled::new(mangled).split(), parts);
    }
}

#[test]
fn a_signature_that_does_not_fit_the_arguments_labels_none() {
    for mangled in ["_Z1ki", "_Z1kiii", "_Z1kPfi", "_Z1kid", "_Z1kiDF16_"] {
        let mut layout = Layout::default();
        layout.args = vec![Arg::new(0, 4, ValueKind::ByValue), Arg::new(4, 4, ValueKind::ByValue)];
        let untouched = layout.clone();
        Demangled::new(mangled).label(&mut layout);
        assert_eq!(layout, untouched, "{mangled}");
    }
}

#[test]
fn a_name_past_a_limit_stays_mangled() {
    let deep = format!("_Z1k{}i", "P".repeat(100_000));
    // Each parameter is a pair of the one before.
    let doubling: String = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        .chars()
        .map(|id| format!("S_IS{id}_S{id}_E"))
        .collect();
    for mangled in [deep, format!("_Z1k1PIiiE{doubling}")] {
        assert!(Demangled::new(&mangled) == Demangled::of_parts(mangled, None));
    }
}

#[test]
fn changed_names_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for kernel in kernels(&fixture("signatures.co")) {
        for _ in 0..500 {
            let mut name = kernel.name.clone();
            let at = random.usize(2..name.len());
            let letter = if random.u8(..8) == 0 {
                random.choice(['é', '<', '>', '(', ')', ',', ':']).unwrap()
            } else {
                random.alphanumeric()
            };
            name.replace_range(at..=at, &letter.to_string());
            let demangled = Demangled::new(&name);
            let (scope, own, arguments) = demangled.split();
            assert_eq!([scope, own, arguments].concat(), demangled.name);
        }
    }
}
