use rolegate::stages;

fn main() -> std::process::ExitCode {
    stages::hook::main("pre-commit", stages::commit::pre_commit)
}
