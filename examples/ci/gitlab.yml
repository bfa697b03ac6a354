# Copy to .gitlab-ci.yml, and point `your-org/qagate` at qagate's repository.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_TAG

stages: [test, gate]

default:
  before_script:
    - pip install pytest "qagate @ git+https://github.com/your-org/qagate"

test:
  stage: test
  image: python:$PYTHON_VERSION
  parallel:
    matrix:
      - PYTHON_VERSION: ["3.12", "3.13"]
  script:
    - qagate run unit --env "python=$PYTHON_VERSION" --ledger "evidence/$PYTHON_VERSION.jsonl"
  artifacts:
    # A ledger that holds a failure is evidence too.
    when: always
    paths: [evidence]

gate:
  stage: gate
  image: python:3.13
  when: always
  variables:
    # All history: the merge base, `Drops-Tests` lines, the last release's tag, and the commits that people tested.
    GIT_DEPTH: "0"
  script:
    # QAGATE_TOKEN is a project access token with `write_repository`. A fork's pipeline does not have it.
    # A merge request is judged by the policy of its target, and compared with it.
    - |
      if [ -n "$QAGATE_TOKEN" ]; then
        qagate sync --keep 90d "https://qagate:$QAGATE_TOKEN@$CI_SERVER_FQDN/$CI_PROJECT_PATH.git"
      else
        qagate sync --pull-only
      fi
      set --
      if [ -n "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" ]; then
        git fetch --quiet origin "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
        set -- --policy-from FETCH_HEAD --base FETCH_HEAD
      fi
      qagate verify "$@" --out junit=qagate.xml --out html=qagate.html
  artifacts:
    when: always
    paths: [qagate.html]
    reports:
      junit: qagate.xml
