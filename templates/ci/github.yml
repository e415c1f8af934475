# Written by `hooks init --ci github`. Make the `rolegate` job a required status check, and protect
# this file: a pull request runs its own copy of it.
name: rolegate

on:
  pull_request:
    # `edited` covers a change of the target branch.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  push:
    branches: {{trunks}}

permissions:
  contents: read

jobs:
  verdict:
    runs-on: ubuntu-latest
    outputs:
      checks: ${{ steps.matrix.outputs.checks }}
    steps:
      # Built before the checkout and never cached, so that a pull request cannot supply its judge.
      - run: cargo install rolegate --locked --version {{version}} --bin hooks
      - uses: actions/upload-artifact@v4
        with:
          name: rolegate
          path: ~/.cargo/bin/hooks
          overwrite: true
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: hooks ci --no-checks
      - id: matrix
        run: |
          checks=$(hooks ci --matrix)
          echo "checks=$checks" >>"$GITHUB_OUTPUT"

  check:
    needs: verdict
    if: needs.verdict.outputs.checks != '[]'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        check: ${{ fromJSON(needs.verdict.outputs.checks) }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: rolegate
          path: ${{ runner.temp }}/rolegate
      - run: |
          chmod +x "$RUNNER_TEMP/rolegate/hooks"
          echo "$RUNNER_TEMP/rolegate" >>"$GITHUB_PATH"
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # Install here the tools that your checks need.
      - run: hooks ci --check "$CHECK"
        env:
          CHECK: ${{ matrix.check }}

  rolegate:
    needs: [verdict, check]
    # GitHub counts a skipped job as a pass.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - run: |
          test "$VERDICT" = success
          test "$CHECKS" = success || test "$CHECKS" = skipped
        env:
          VERDICT: ${{ needs.verdict.result }}
          CHECKS: ${{ needs.check.result }}
