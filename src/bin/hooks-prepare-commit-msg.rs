use rolegate::stages;

fn main() -> std::process::ExitCode {
    stages::hook::main("prepare-commit-msg", stages::commit::prepare_message)
}
