use rolegate::stages;

fn main() -> std::process::ExitCode {
    stages::hook::main("pre-push", stages::push::pre_push)
}
