use rolegate::stages;

fn main() -> std::process::ExitCode {
    stages::hook::main("pre-receive", stages::receive::pre_receive)
}
