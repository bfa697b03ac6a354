"""A bundle that is not as it was sealed is refused, with its cause."""

import hashlib
import json
import stat
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from bundles import members_of, sealed, with_fresh_manifest, write_keys, zipped
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from harness import Sandbox
from hypothesis import given, settings
from hypothesis import strategies as st

from qagate.api import Decision, InputError
from qagate.commands.replay import replay
from qagate.model import limits
from qagate.store import bundle

OTHER = "c" * 40


class Sealed(NamedTuple):
    repo: Sandbox
    decision: Decision
    plain: Path
    signed: Path
    private: str
    public: str


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    repo = Sandbox(tmp_path_factory.mktemp("replay") / "work")
    repo.git("init", "--quiet")
    shot = {"path": "a.png", "sha256": hashlib.sha256(b"picture").hexdigest()}
    row = {"scenario": "A-1", "status": "failed", "commit": repo.policy({"A-1": {}}), "artifacts": [shot]}
    decision = repo.put({"run.jsonl": [row], "a.png": "picture"}).verify()
    private, public = write_keys(ed25519.Ed25519PrivateKey.generate(), repo.path.parent / "key")
    return Sealed(
        repo, decision, sealed(repo, decision), sealed(repo, decision, "s.zip", private), private, public
    )


def edit(members, ending, old, new):
    (name,) = (name for name in members if name.endswith(ending))
    assert old.encode() in members[name]
    return members | {name: members[name].replace(old.encode(), new.encode())}


def test_a_change_to_any_member_is_noticed_with_no_key(made, tmp_path):
    members = members_of(made.signed)
    for name, content in members.items():
        with pytest.raises(InputError, match=r"altered|damaged"):
            replay(zipped(tmp_path / "b.zip", members | {name: b"x" + content[1:]}))


@pytest.mark.parametrize(
    ("ending", "old", "new", "cause"),
    [
        pytest.param("decision.json", '"BLOCK"', '"PASS"', "the verdict is BLOCK", id="verdict"),
        pytest.param("decision.json", '"state":"failed"', '"state":"passed"', "A-1 is failed", id="state"),
        pytest.param(
            "decision.json", '"effect":"block"', '"effect":"warn"', "obligation-failed", id="effect"
        ),
        pytest.param("decision.json", '"gate":"release"', '"gate":"strict"', "the gate", id="gate"),
        pytest.param("run.jsonl", "failed", "passed", "run.jsonl has changed", id="evidence"),
        pytest.param("qagate.yaml", "null", "{}", "qagate.yaml has changed", id="policy"),
        pytest.param("a.png", "picture", "other", "the artifact a.png", id="artifact"),
        pytest.param("request.json", '"compare"', '"other"', "records nothing about commit", id="no answer"),
        pytest.param(
            "request.json", '"member":"evidence', '"member":"../evidence', "is missing", id="member"
        ),
        pytest.param("request.json", '"gate":"release"', '"gate":"x"', "the gate `x`", id="unknown gate"),
        pytest.param("request.json", '"inputs"', '"other"', "damaged", id="not a request"),
    ],
)
def test_correcting_the_manifest_does_not_hide_an_edit(made, tmp_path, ending, old, new, cause):
    members = with_fresh_manifest(edit(members_of(made.plain), ending, old, new))
    with pytest.raises(InputError, match=cause):
        replay(zipped(tmp_path / "b.zip", members))


@pytest.mark.parametrize("ending", ["decision.json", "request.json"])
def test_commit_is_not_fooled_by_an_edited_candidate(made, tmp_path, ending):
    members = edit(members_of(made.plain), ending, made.decision.candidate.commit, OTHER)
    with pytest.raises(InputError, match="cannot be reproduced"):
        replay(zipped(tmp_path / "b.zip", with_fresh_manifest(members)), commit=OTHER)


def test_commit_means_that_commit_exactly(made, repo):
    head = made.decision.candidate.commit
    assert replay(made.plain, commit=head[:7].upper()).verdict == "BLOCK"
    for wanted, cause in ((OTHER, "and not for"), (head[:2], "not a git id"), ("", "not a git id")):
        with pytest.raises(InputError, match=cause):
            replay(made.plain, commit=wanted)
    dirty = repo.put({"app/cart.py": "2"}).verify()
    with pytest.raises(InputError, match="uncommitted edits"):
        replay(sealed(repo, dirty), commit=dirty.candidate.commit)


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        pytest.param("notes.txt", "notes.txt is not in its manifest", id="an added file"),
        pytest.param("decision.json", "duplicate name", id="a name twice"),
        pytest.param(link("shortcut"), "link", id="a link"),
        *(pytest.param(name, "could leave", id=name) for name in ("../x", "/x", "a/../../x", "C:x", "..\\x")),
    ],
)
def test_what_a_bundle_may_not_hold(made, tmp_path, extra, cause):
    path = zipped(tmp_path / "b.zip", members_of(made.plain))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(extra, "x")
    with pytest.raises(InputError, match=cause):
        replay(path)


@pytest.mark.parametrize("limit", ["EXPANDED_BYTES", "WHOLE_FILE_BYTES", "MOST_MEMBERS"])
def test_an_oversized_bundle(made, monkeypatch, limit):
    monkeypatch.setattr(limits if limit == "EXPANDED_BYTES" else bundle, limit, 3)
    with pytest.raises(InputError, match=r"too large.*limit"):
        replay(made.plain)


def test_a_missing_member_a_later_version_and_folders_added_by_a_zip_tool(made, tmp_path):
    members = members_of(made.plain)
    assert replay(zipped(tmp_path / "b.zip", members | {"config/": b""})).decision == made.decision
    with pytest.raises(InputError, match="upgrade"):
        replay(zipped(tmp_path / "b.zip", edit(members, "manifest.json", '"version": 1', '"version": 2')))
    del members["request.json"]
    with pytest.raises(InputError, match=r"request\.json is missing"):
        replay(zipped(tmp_path / "b.zip", members))


@settings(max_examples=150)
@given(place=st.floats(0, 1, exclude_max=True), flip=st.integers(0, 255))
def test_a_damaged_file_is_refused_or_gives_the_same_decision(made, place, flip):
    content = bytearray(made.plain.read_bytes())
    at = int(place * len(content))
    content[at] ^= flip
    path = made.plain.with_name("damaged.zip")
    path.write_bytes(content if flip else content[:at])
    with suppress(InputError):
        assert replay(path).decision == made.decision


@pytest.mark.parametrize(
    "generate",
    [
        pytest.param(ed25519.Ed25519PrivateKey.generate, id="Ed25519"),
        pytest.param(lambda: ec.generate_private_key(ec.SECP256R1()), id="ECDSA"),
        pytest.param(lambda: rsa.generate_private_key(65537, 2048), id="RSA"),
    ],
)
def test_only_the_signers_key_will_do(made, tmp_path, generate):
    private, public = write_keys(generate(), tmp_path / "own")
    path = sealed(made.repo, made.decision, "own.zip", private)
    assert (replay(path, public).signature, replay(path).signature) == ("verified", "unchecked")
    for bundle_path, key, cause in (
        (path, made.public, "no valid signature"),
        (made.plain, public, "not signed"),
        (path, private, "public key in PEM"),
        (path, "", "cannot be read"),
    ):
        with pytest.raises(InputError, match=cause):
            replay(bundle_path, key)
    with pytest.raises(InputError, match="private key in PEM"):
        sealed(made.repo, made.decision, "own.zip", public)


def test_a_signature_cannot_be_moved_to_another_bundle(made, tmp_path):
    members = with_fresh_manifest(members_of(made.signed) | {"notes.txt": b"x"})
    with pytest.raises(InputError, match="another manifest"):
        replay(zipped(tmp_path / "b.zip", members), made.public)


def test_the_envelope_verifies_with_securesystemslib_alone(made):
    script = """
import hashlib, json, sys, zipfile
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

archive, pem = zipfile.ZipFile(sys.argv[1]), open(sys.argv[2], "rb").read()
envelope = Envelope.from_dict(json.loads(archive.read("statement.dsse.json")))
envelope.verify([SSlibKey.from_crypto(load_pem_public_key(pem))], 1)
digest = hashlib.sha256(archive.read("manifest.json")).hexdigest()
print(json.dumps([envelope.payload_type, json.loads(envelope.payload), digest]))
"""
    done = made.repo.sh(sys.executable, "-c", script, made.signed, made.public)
    assert done.returncode == 0, done.stderr
    payload_type, statement, digest = json.loads(done.stdout)
    assert (payload_type, statement["_type"]) == (
        "application/vnd.in-toto+json",
        "https://in-toto.io/Statement/v1",
    )
    digests = [{"gitCommit": made.decision.candidate.commit}, {"sha256": digest}]
    assert [subject["digest"] for subject in statement["subject"]] == digests
    assert statement["predicate"]["verdict"] == "BLOCK"
