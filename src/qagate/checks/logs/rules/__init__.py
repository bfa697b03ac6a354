"""One rule a file. A new rule is one more file and one more line here."""

from qagate.checks.logs.rule import Rule
from qagate.checks.logs.rules.aborted import Aborted
from qagate.checks.logs.rules.after_terminal import AfterTerminal
from qagate.checks.logs.rules.approval import ApprovalRule
from qagate.checks.logs.rules.asset import Asset
from qagate.checks.logs.rules.budget import Budget
from qagate.checks.logs.rules.call_unpaired import CallUnpaired
from qagate.checks.logs.rules.cancel import Cancel
from qagate.checks.logs.rules.denied import Denied
from qagate.checks.logs.rules.effect_repeated import EffectRepeated
from qagate.checks.logs.rules.pattern import Patterns
from qagate.checks.logs.rules.replay import ReplayRule
from qagate.checks.logs.rules.secret import Secrets
from qagate.checks.logs.rules.sequence import Sequence
from qagate.checks.logs.rules.terminal import Terminal

RULES: tuple[type[Rule], ...] = (
    Sequence,
    Terminal,
    AfterTerminal,
    CallUnpaired,
    EffectRepeated,
    ApprovalRule,
    Cancel,
    Budget,
    Secrets,
    Asset,
    ReplayRule,
    Patterns,
    Denied,
    Aborted,
)
