use rolegate::stages;

fn main() -> std::process::ExitCode {
    stages::hook::main("commit-msg", stages::commit::commit_message)
}
