# Written by `hooks init --ci gitlab`. Turn on "Pipelines must succeed", and protect this file: a
# merge request runs its own copy of it.

.rolegate:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - if: $CI_COMMIT_BRANCH

rolegate:
  extends: .rolegate
  image: rust:latest
  needs: []
  variables:
    GIT_DEPTH: "0"
  before_script: []
  script:
    # Built outside the checkout and never cached, so that a merge request cannot supply its judge.
    - (cd / && cargo install rolegate --locked --version {{version}} --bin hooks)
    - rm -rf .rolegate-ci && mkdir .rolegate-ci && cp "$(command -v hooks)" .rolegate-ci/
    - hooks ci --no-checks --format junit >.rolegate-ci/verdict.xml
    - checks=$(hooks ci --matrix)
    # The child pipeline: a job for each check. Give it an image with the tools that they need.
    - |
      if [ "$checks" = "[]" ]; then checks='[""]'; fi
      cat >.rolegate-ci/checks.yml <<END
      workflow:
        rules:
          - when: always
      check:
        image: rust:latest
        needs:
          - pipeline: "$CI_PIPELINE_ID"
            job: rolegate
        variables:
          GIT_DEPTH: "0"
        parallel:
          matrix:
            - CHECK: $checks
        script:
          - tools=\$(mktemp -d) && mv .rolegate-ci "\$tools" && PATH=\$tools/.rolegate-ci:\$PATH
          - hooks ci \${CHECK:+--check "\$CHECK"} --format junit >"\$tools/check.xml" || status=\$?
          - mv "\$tools/check.xml" . && exit "\${status:-0}"
        artifacts:
          when: always
          reports:
            junit: check.xml
      END
  artifacts:
    when: always
    expire_in: 1 day
    paths: [.rolegate-ci]
    reports:
      junit: .rolegate-ci/verdict.xml

rolegate-checks:
  extends: .rolegate
  needs: [rolegate]
  trigger:
    include:
      - artifact: .rolegate-ci/checks.yml
        job: rolegate
    strategy: depend
