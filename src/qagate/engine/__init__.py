"""The verdict: records and a policy in, a decision out. Start at `decide.py`, which calls `case.py`.

The steps, in order:

1. `tally.py` streams every record once. Results that will be judged alike become one `Group`, and `links.py`
   says which scenarios each is about. Runs and their ends are noted. Nothing is judged yet.
2. `validity.py` says how far a record counts for the candidate. It is *stale* if it tested other code
   (`freshness.py` works that out from the files that differ), *aged* if time has run out on it, and
   *unverified* if it lacks the provenance that the gate asks for. Each reason is a `Shortfall`.
3. `checks.py` has each kind of check judge its own records. A check comes back as one more result.
4. `runs.py` relates runs to one another: which are whole, which retry which, and which replace older ones.
   `results.py` puts all this behind one object, so that no rule works it out again.
5. `outcomes.py` gives each test one state from its results. A test is an id at a level and in an env.
6. `demand.py` says which scenarios are required, `specs.py` which obligations each creates, and
   `obligations.py` gives each obligation the worst state among its tests, once `conditions.py` has held each
   pass to what its scenario and the policy's `rules` ask of it.
7. Each function in `rules/` turns some of that into findings, and `waivers.py` marks those that are waived.
   The verdict is BLOCK if any finding still blocks.
8. `retained.py` picks the evidence that the decision keeps, and secrets are redacted.

So a failed `<testcase>` becomes a `Result` in its adapter, and joins a `Group` in step 1. If it is linked to
a scenario, it makes an obligation `failed` in step 6, and `rules/obligations.py` gives `obligation-failed`.
If not, it is a failed `Outcome` in step 5, and `rules/tests.py` gives `test-failed`.

The invariants:

- It is pure. It reads no file, clock or process: the time is in the `Request`, and all else is asked of the
  `World`. The same request and answers give the same decision, which is what lets a bundle be replayed.
- Only a pass that is fresh, not aged and verified proves anything. A failure needs none of that to block.
- A failure stands until the code changes and its test, or its whole suite, runs again. A pass on the same
  code undoes it only in the ways that `runs.py` lists.
- Time takes away what a pass proves, and lifts no blocker.
- The order of inputs changes nothing, and no output depends on the order of digests.
- A waiver changes a finding's effect, and never a state.
- Findings that are too many to keep still count towards the verdict.
"""
