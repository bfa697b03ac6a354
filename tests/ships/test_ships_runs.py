"""Built files on a real disk: capturing them, `auto`, `sync`, bundles and the attestation."""

import base64
import hashlib
import json
import os
import re
import shutil
import zipfile

import pytest
from harness import Sandbox, codes
from sharing.clones import Clone

from qagate.agents.marks import marks_of
from qagate.commands.replay import replay
from qagate.commands.run import run_suite
from qagate.commands.seal import seal
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.render import formats

WHEEL = "dist/shop.whl"
ONE = hashlib.sha256(b"one").hexdigest()
BUILD = f"mkdir -p dist && printf one > {WHEEL}"


def configure(repo, build=(), smoke=(), gate=(), **keys):
    """Each suite runs an ignored script, so that what it does can change while the source does not."""
    suites = {
        "build": {"command": "sh build.sh", "produces": "dist/*"} | dict(build),
        "smoke": {"command": "sh smoke.sh", "uses": "dist/*.whl", "needs": "build"} | dict(smoke),
    }
    gate = {"suites": ["build", "smoke"], "ships": "dist/*"} | dict(gate)
    repo.policy(gate=gate, suites=suites, files={".gitignore": "*.sh\ndist/\nrun.jsonl\n"}, **keys)
    return repo.put({"build.sh": BUILD, "smoke.sh": f"grep -q one {WHEEL}"})


def run(repo, suite, script=None, **options):
    repo.put({f"{suite}.sh": script} if script else {})
    return run_suite(open_project(Options(), repo.path), suite, **options)


def auto(repo):
    outcome = json.loads(repo.cli("auto", "--format", "json").stdout)
    return outcome["status"], [step["suite"] for step in outcome["steps"]]


@pytest.fixture
def release(repo):
    run(configure(repo), "build")
    run(repo, "smoke")
    return repo


# What a build does to a file that holds `old`, and whether that is writing it.
WRITES = {
    "nothing": ("true", False),
    "chmod": (f"chmod +x {WHEEL}", False),
    "a rename": (f"mv {WHEEL} dist/other.whl", False),
    "the same bytes again": (f"printf old > {WHEEL}", True),
    "other bytes with the same date": (f"printf new > {WHEEL} && touch -d @1500000000 {WHEEL}", True),
}


@pytest.mark.parametrize(("script", "is_written"), WRITES.values(), ids=WRITES)
def test_a_run_produces_only_what_it_wrote(repo, script, is_written):
    os.utime(configure(repo).put({WHEEL: "old"}).path / WHEEL, (1_500_000_000, 1_500_000_000))
    error = run(repo, "build", script).error
    assert error is None if is_written else "left from before this run" in error
    assert ("build-unknown" not in codes(repo.verify())) == is_written


def test_a_build_that_skips_its_work_keeps_its_files_only_on_the_same_source(release):
    assert run(release, "build", "true").error is None
    assert release.verify().passed
    release.commit({"app/cart.py": "v2"})
    assert "wrote no file at dist/*" in run(release, "build").error


def test_testing_before_building_is_a_slip(repo):
    outcome = run(configure(repo), "smoke", f"touch started.sh; grep -q one {WHEEL}")
    assert (outcome.status, "build it first" in outcome.error) == (1, True)
    assert not (repo.path / "started.sh").exists()
    assert "run-incomplete" in codes(repo.verify())
    assert auto(repo) == ("satisfied", ["build", "smoke"])


def test_a_shard_that_had_nothing_to_use_is_missing(repo):
    configure(repo).cli("run", "smoke", "--shard", "1/2", expect=1)
    run(repo, "build")
    repo.cli("run", "smoke", "--shard", "2/2", expect=0)
    assert ["shard 1/2" in one.message for one in repo.verify().having("block")] == [True]


@pytest.mark.parametrize("script", [f"printf x >> {WHEEL}", f"rm {WHEEL}"])
def test_a_used_file_must_hold_still(release, script):
    assert "changed while it ran" in run(release, "smoke", script).error


def test_testing_another_build_is_no_retry(release):
    assert run(release, "smoke").retries
    run(release, "build", f"printf 'one more' > {WHEEL}")
    assert run(release, "smoke").retries is None


def test_a_folder_ships_with_all_that_is_in_it(repo):
    configure(repo, {"produces": "dist"}, gate={"ships": "./dist/", "suites": "build"})
    run(repo, "build", "mkdir -p dist/node_modules && touch dist/.env dist/node_modules/a.js")
    assert [file.path for file in repo.verify().ships] == ["dist/.env", "dist/node_modules/a.js"]
    os.mkfifo(repo.path / "dist/pipe")
    (repo.path / "dist/link").symlink_to("nowhere")
    found = {one.subject for one in repo.verify().findings if "not a plain file" in one.message}
    assert found == {"dist/pipe", "dist/link"}


def test_paths_start_at_the_policy_wherever_the_command_is_typed(release):
    decision = Sandbox(release.path / "app").verify()
    assert (decision.passed, decision.ships[0].path) == (True, WHEEL)


def test_auto_builds_and_tests_each_cell(repo):
    matrix = {"matrix": {"cpu": ["arm", "x86"]}}
    build = {"command": "sh build.sh {env.cpu}", "produces": "dist/{env.cpu}.whl"} | matrix
    configure(repo, build, {"command": "grep -q . dist/{env.cpu}.whl", "uses": "dist/{env.cpu}.whl"} | matrix)
    repo.put({"build.sh": "mkdir -p dist && printf $1 > dist/$1.whl"})
    assert auto(repo) == ("satisfied", ["build", "build", "smoke", "smoke"])
    (repo.path / "dist/x86.whl").write_text("altered")
    assert auto(repo) == ("satisfied", ["build"])


def test_auto_tests_a_build_that_has_a_new_name(release):
    shutil.rmtree(release.path / "dist")
    release.put({"build.sh": "mkdir dist && printf two > dist/next.whl", "smoke.sh": "true"})
    assert auto(release) == ("satisfied", ["build", "smoke"])


def test_auto_tests_again_what_was_rebuilt_after_its_tests(repo):
    configure(repo, {"cost": 5}, {"needs": []}).put({WHEEL: "one, left over"})
    assert auto(repo) == ("satisfied", ["smoke", "build", "smoke"])


def test_auto_does_not_rebuild_for_a_leftover_or_a_failure(release):
    assert auto(release.put({"dist/old.zip": "old"})) == ("blocked", [])
    (release.path / "dist/old.zip").unlink()
    run(release, "smoke", "false")
    assert auto(release) == ("blocked", [])


def test_a_watcher_sees_a_built_file_change(release):
    project = open_project(Options(), release.path)
    before = marks_of(project)
    release.put({WHEEL: "altered"})
    assert marks_of(project) != before


@pytest.mark.parametrize(
    ("here", "reused", "blockers"),
    [
        pytest.param({WHEEL: "one"}, ["build", "smoke"], set(), id="the files were downloaded"),
        pytest.param({}, ["build", "smoke"], {"build-missing"}, id="they were not"),
        pytest.param(
            {WHEEL: "two"},
            ["build"],
            {"build-unknown", "build-untested", "suite-missing"},
            id="another build",
        ),
    ],
)
def test_reused_runs_vouch_for_the_same_bytes_only(release, here, reused, blockers):
    remote = Sandbox(release.path.parent / "remote.git")
    remote.git("clone", "--quiet", "--bare", release.path, ".")
    Clone(release.path).sync(remote.path.as_uri(), ci=True)
    job = Clone.of(remote).put(here)
    synced = job.sync(reuses=True, pull_only=True)
    assert sorted(one.suite for one in synced.reused) == reused
    assert len(synced.not_reused) == 2 - len(reused)
    assert codes(job.verify()) == blockers


def test_a_bundle_names_its_files_and_replays_without_them(release):
    away = Sandbox(release.path.parent / "away").put({"same.bin": "one", "shop.whl": "two"})
    away.sh("openssl", "genpkey", "-algorithm", "ed25519", "-out", "key.pem")
    seal(release.verify(), "../away/b.zip", "../away/key.pem", release.path)
    shutil.rmtree(release.path)
    with zipfile.ZipFile(away.path / "b.zip") as bundle:
        statement = json.loads(base64.b64decode(json.loads(bundle.read("statement.dsse.json"))["payload"]))
    assert statement["subject"][2:] == [{"name": WHEEL, "digest": {"sha256": ONE}}]
    assert replay("b.zip", cwd=away.path, files=["same.bin"]).verdict == "PASS"
    for name, cause in (("shop.whl", "not a file that was judged"), (".", "there is no file")):
        with pytest.raises(InputError, match=cause):
            replay("b.zip", cwd=away.path, files=["same.bin", name])


def test_a_decision_is_not_sealed_once_a_file_is_another(release):
    decision = release.put({WHEEL: "two"}).verify()
    with pytest.raises(InputError, match=f"{WHEEL} has changed"):
        seal(decision, "b.zip", cwd=release.put({WHEEL: "three"}).path)


def attested(box, **options):
    return json.loads(formats.render(box.verify(**options), "attestation"))


def test_the_attestation_is_a_verification_summary(release):
    policy = hashlib.sha256((release.path / "qagate.yaml").read_bytes()).hexdigest()
    statement = attested(Sandbox(release.path / "app"))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", statement["predicate"].pop("timeVerified"))
    assert statement == {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [
            {"name": "commit", "digest": {"gitCommit": release.git("rev-parse", "HEAD")}},
            {"name": WHEEL, "digest": {"sha256": ONE}},
        ],
        "predicateType": "https://slsa.dev/verification_summary/v1",
        "predicate": {
            "verifier": {"id": "urn:qagate:verifier"},
            "resourceUri": "urn:qagate:gate:release",
            "policy": {"uri": "urn:qagate:policy:qagate.yaml", "digest": {"sha256": policy}},
            "verificationResult": "PASSED",
            "verifiedLevels": ["SLSA_BUILD_LEVEL_UNEVALUATED"],
        },
    }


def test_an_attestation_claims_no_more_than_was_judged(release):
    edited = attested(release.put({"app/cart.py": "edited"}))
    assert [subject["name"] for subject in edited["subject"]] == [WHEEL]
    assert edited["predicate"]["verifiedLevels"] == ["FAILED"]
    shutil.rmtree(release.path / "dist")
    with pytest.raises(InputError, match="nothing to attest"):
        attested(release)


def test_a_slices_attestation_is_not_the_gates(repo):
    repo.policy({"PAY-1": {"slices": ["pay ments"]}})
    assert attested(repo, slice="pay ments")["predicate"]["resourceUri"].endswith("release:slice:pay%20ments")


def test_an_attestation_among_the_evidence_is_passed_over(release):
    release.put({"out/vsa.json": formats.render(release.verify(), "attestation")})
    (release.path / "run.jsonl").rename(release.path / "out/run.jsonl")
    decision = release.verify("out")
    assert (decision.passed, decision.passed_over) == (True, ("out/vsa.json",))


def test_explain_shows_one_file_that_ships_with_only_its_own_findings(release):
    release.put({"dist/old.txt": "left over"}).cli("verify", expect=1)
    shown = release.cli("explain", WHEEL, expect=0).stdout
    assert f"{WHEEL}  sha256:{ONE[:12]}  built by build  used by smoke" in shown
    assert "old.txt" not in shown
    assert "build-unknown" in release.cli("explain", "dist/old.txt", expect=0).stdout
