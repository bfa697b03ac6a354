"""Faults in an agent's audit log."""

from engine.must_block.story import fault
from gate.rows import NEW, OLD, ok
from logs.auditing import GITHUB_TOKEN, asset, but, pattern, sent, without
from logs.writers import (
    ALLOW,
    CALL,
    CANCEL,
    CLEAN,
    DENY,
    EFFECT,
    END,
    LOST,
    PROMPT,
    REFUSED,
    REPLY,
    REQUEST,
    RESPONSE,
    RESULT,
    START,
    iso,
    native,
)

UNIT = [ok("t::a")]


def faults(random):
    for family in (_structure, _settings, _patterns):
        for name, code, keys, green, faulty in family(random):
            yield _fault(name, f"log-{code}", keys, [_log(green)], [_log(faulty)])
    clean = [_log(CLEAN)]
    yield _fault("is missing", "evidence-missing", {}, clean, [])
    yield _fault("is the second of two", "log-terminal", {}, clean, [*clean, _log([START], stream="x")])
    yield _fault("is stale", "evidence-stale", {}, clean, [_log(CLEAN, commit=OLD)])
    yield _fault(
        "is stale in part", "evidence-stale", {}, clean, [*clean, _log(CLEAN, commit=OLD, stream="x")]
    )
    yield _fault("has no commit", "provenance-missing", {}, clean, [_log(CLEAN, commit=None)])
    yield _fault("names a branch", "evidence-invalid", {}, clean, [_log([START, but(END, commit="main")])])


def _log(story, **fields):
    rows = native([{"commit": NEW} | fields | event for event in story])
    # The writer's dates are ahead of the clock that judges in memory.
    return [row | {"time": row["time"].replace("2027", "2026")} if "time" in row else row for row in rows]


def _fault(name, code, keys, green, faulty):
    gate = {"logs": [{"name": "agent", "files": "*.jsonl"} | keys]}
    return fault(f"a log {name}", code, UNIT, gate=gate, logs=green, then={"logs": faulty})


def _structure(random):
    failed = but(RESULT, status="error")
    work = random.choice([REPLY, EFFECT, REQUEST])
    for name, code, story in (
        ("loses an event", "sequence", [START, *[LOST] * random.randint(1, 3), END]),
        ("repeats a seq", "sequence", [START, but(PROMPT, seq=1), but(END, seq=2)]),
        ("goes backwards", "sequence", [START, PROMPT, but(END, seq=1)]),
        ("has no end", "terminal", CLEAN[:-1]),
        ("has two ends", "terminal", [*CLEAN, END]),
        ("has no end and no ids", "terminal", without("turn", START, START, END)),
        ("has two ends and no ids", "terminal", without("turn", END, END)),
        ("works after the end", "after-terminal", [START, END, work]),
        ("works after the end with no id", "after-terminal", [START, END, but(EFFECT, turn=None)]),
        ("has a call with no result", "call-unpaired", [START, CALL, END]),
        ("has one in a failed turn", "call-unpaired", [START, CALL, but(END, status="error")]),
        ("has one before a late cancel", "call-unpaired", [START, CALL, END, CANCEL]),
        ("has one with no id", "call-unpaired", without("call", CALL, CALL, RESULT)),
        ("has a retry with no result", "call-unpaired", [CALL, failed, CALL]),
        ("has a result with no call", "call-unpaired", [START, RESULT, END]),
        ("has a result of another tool", "call-unpaired", [CALL, but(RESULT, tool="read")]),
        ("has a result of another turn", "call-unpaired", [CALL, but(RESULT, turn="u")]),
        ("has results that differ", "call-unpaired", [CALL, RESULT, failed]),
        ("has a response to nothing", "call-unpaired", [REQUEST, RESPONSE, but(RESPONSE, request="q2")]),
        ("repeats an effect", "effect-repeated", [EFFECT, but(EFFECT, call="c2")]),
        ("succeeds twice", "effect-repeated", [CALL, RESULT, RESULT]),
        ("acts after a denial", "approval", [CALL, DENY, EFFECT, REFUSED]),
        ("acts after one with no ids", "approval", without("call", CALL, DENY, EFFECT, REFUSED)),
        ("is allowed after a denial", "approval", [CALL, DENY, ALLOW, RESULT]),
        ("succeeds after a refusal", "approval", [CALL, REFUSED, RESULT]),
        ("works after a cancel", "cancel", [START, CANCEL, random.choice([EFFECT, REQUEST]), END]),
        ("works after a cancel of no turn", "cancel", [START, but(CANCEL, turn=None), EFFECT, END]),
        ("holds a token", "secret", [START, but(REPLY, content=f"use {GITHUB_TOKEN}"), END]),
    ):
        yield name, code, {}, CLEAN, story


def _settings(random):
    guarded = {"needs_approval": random.choice(["sh*", "shell"])}
    yield "is not approved", "approval", guarded, CLEAN, [CALL, RESULT]
    yield "is approved too late", "approval", guarded, CLEAN, [CALL, EFFECT, ALLOW, RESULT]
    yield "approves another call", "approval", guarded, CLEAN, [CALL, but(ALLOW, call="c2"), RESULT]
    yield (
        "uses one approval twice",
        "approval",
        guarded,
        CLEAN,
        without("call", ALLOW, CALL, RESULT, CALL, RESULT),
    )
    yield "names no tool", "unsupported", guarded, CLEAN, [but(CALL, tool=None), EFFECT, RESULT]
    seconds = random.randint(2, 9)
    within, prompt = {"cancel_within": f"{seconds}s"}, [START, CANCEL, but(END, time=iso(2 + seconds))]
    yield "ends late", "cancel", within, prompt, [START, CANCEL, but(END, time=iso(2.001 + seconds))]
    yield (
        "ends late after two cancels",
        "cancel",
        within,
        prompt,
        [START, CANCEL, CANCEL, but(END, time=iso(3 + seconds))],
    )
    yield "never ends after a cancel", "cancel", within, prompt, [CANCEL]
    yield "has an undated end", "unsupported", within, prompt, [START, CANCEL, but(END, time=None)]
    budget = {"max_tokens": 61}
    for name, tokens in {
        "is spent": {"input": 51, "output": 10},
        "is unknown": None,
        "is zero": {"input": 0, "output": 0},
    }.items():
        yield (
            f"has a budget that {name}",
            "budget",
            budget,
            CLEAN,
            [REQUEST, but(RESPONSE, tokens=tokens), CALL, RESULT],
        )
    yield "has a request with no response", "budget", budget, CLEAN, [REQUEST, CALL, RESULT]
    yield "holds a canary", "secret", {"canaries": "tulip-77"}, CLEAN, [but(REPLY, content="it is tulip-77")]
    image = but(REPLY, content="data:image/png;base64," + "QUJD" * 400)
    yield "holds a payload", "secret", {"inline_data": False}, CLEAN, [image]
    for name, story in {
        "another content": [but(PROMPT, content="Refund order 8"), REQUEST, RESPONSE],
        "another role": [but(PROMPT, role="system"), REQUEST, RESPONSE],
        "a message too many": [REQUEST, RESPONSE],
        "a message too few": [PROMPT, REPLY, REQUEST, RESPONSE],
    }.items():
        yield f"sends {name}", "replay", {"replay": True}, CLEAN, story
    text = f"Check the ledger {random.randint(2, 9)} times."
    skill = asset(text, scope="ws-a")
    delivered = [skill, *sent(text)]
    for name, story in {
        "never loads": [*sent(text)],
        "never sends": [skill, *sent("hello")],
        "cuts": [skill, *sent(text[:-3])],
        "alters": [but(skill, sha256="0" * 64), *sent(text)],
        "fails to send": [skill, *sent(text, status="error")],
        "sends, and then loads": [*sent(text), skill],
    }.items():
        yield f"{name} an asset", "asset", {"assets": "skill/*"}, delivered, story
    every = {"assets": [{"name": "skill/*", "scope": ["ws-a"], "next_request": True}]}
    yield "loads a foreign asset", "asset", every, delivered, [but(skill, scope="ws-b"), *sent(text)]
    yield "sends an asset late", "asset", every, delivered, [skill, *sent("hello", id="p"), *sent(text)]
    yield (
        "sends one asset of two",
        "asset",
        {"assets": [{"name": "skill/*"}]},
        delivered,
        [asset("More.", "skill/b"), *delivered],
    )


def _patterns(random):
    def note(name, **fields):
        return {"kind": "other", "name": name} | fields

    n = random.randint(1, 5000)
    asked, done, other = note("asked", job=1), note("done", job=1), note("done", job=2)
    first, second = {"name": "asked"}, {"name": "done"}
    for name, form, green, faulty in (
        (
            "never",
            {"never": {"kind": "tool_call", "tool": "web_*"}},
            CLEAN,
            [but(CALL, tool="web_fetch"), RESULT],
        ),
        ("a bound", {"never": {"ms": f"> {n}"}}, [note("a", ms=n)], [note("a", ms=n + 0.5)]),
        ("not", {"never": {"job": {"not": ["1"]}}}, [done], [done, other]),
        ("expect", {"after": first, "expect": second}, [asked, done], [done, asked]),
        ("expect the same", {"after": first, "expect": second, "same": "job"}, [asked, done], [asked, other]),
        (
            "within",
            {"after": first, "expect": second, "within": "5s"},
            [asked, done],
            [asked, but(done, time=iso(7))],
        ),
        (
            "never after",
            {"after": first, "never": second, "same": "job"},
            [done, asked, other],
            [asked, done],
        ),
        (
            "until",
            {"after": first, "never": second, "until": {"name": "ok"}},
            [asked, note("ok"), done],
            [asked, done, note("ok")],
        ),
        ("preceded_by", {"match": second, "preceded_by": first}, [asked, done], [done, asked]),
        (
            "preceded by the same",
            {"match": second, "preceded_by": first, "same": "job"},
            [asked, done],
            [asked, other],
        ),
        ("exactly, with more", {"match": second, "exactly": 1}, [done], [done, other]),
        ("exactly, with fewer", {"match": second, "exactly": 1}, [done], [asked]),
        ("per, with more", {"match": second, "exactly": 1, "per": "job"}, [done, other], [done, done]),
        ("per, with fewer", {"match": second, "exactly": 1, "per": "job"}, [done, other], [asked, other]),
    ):
        yield f"breaks {name}", "pattern", pattern(**form), green, faulty
