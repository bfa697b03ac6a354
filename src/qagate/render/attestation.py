"""A decision as an unsigned in-toto Statement, whose predicate is SLSA's verification summary."""

import posixpath
from urllib.parse import quote

from qagate.model.decision import Decision
from qagate.model.errors import InputError
from qagate.render.json import pretty
from qagate.views.subjects import STATEMENT_TYPE, Descriptor, subjects

_PREDICATE_TYPE = "https://slsa.dev/verification_summary/v1"


def render(decision: Decision) -> str:
    about = subjects(decision)
    if not about:
        raise InputError(
            "--out attestation: there is nothing to attest, neither a whole commit nor a file that ships",
            fix="judge a commit with no uncommitted edits, or list the built files under the gate's `ships`",
        )
    predicate = {
        "verifier": {"id": "urn:qagate:verifier"},
        "timeVerified": decision.evaluated_at,
        "resourceUri": _resource(decision),
        "policy": _policy(decision),
        "verificationResult": "PASSED" if decision.passed else "FAILED",
        # A gate says nothing of how the build was isolated, which is what SLSA's levels are about.
        "verifiedLevels": ["SLSA_BUILD_LEVEL_UNEVALUATED" if decision.passed else "FAILED"],
    }
    return pretty(
        {"_type": STATEMENT_TYPE, "subject": about, "predicateType": _PREDICATE_TYPE, "predicate": predicate}
    )


def _resource(decision: Decision) -> str:
    """A consumer must check this, so the pass of a lesser gate, or of one slice, is never a release's."""
    gate = f"urn:qagate:gate:{quote(decision.gate, safe='')}"
    return f"{gate}:slice:{quote(decision.slice, safe='')}" if decision.slice else gate


def _policy(decision: Decision) -> Descriptor:
    if decision.policy is None:
        return {"uri": "urn:qagate:no-policy"}
    path = posixpath.normpath(posixpath.join(decision.basis.folder, decision.policy.path))
    return {"uri": f"urn:qagate:policy:{quote(path)}", "digest": {"sha256": decision.policy.sha256}}
