use std::process::ExitCode;

fn main() -> ExitCode {
    kernarg::main(std::env::args_os(), None).into()
}
