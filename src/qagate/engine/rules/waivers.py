"""Waivers that did nothing. Nobody should believe that an exception is in force when it is not."""

from collections.abc import Iterator

from qagate.engine.case import Case
from qagate.model.finding import Finding


def idle_waivers(case: Case) -> Iterator[Finding]:
    for index, waiver in enumerate(case.waivers.records()):
        if waiver.state == "used":
            continue
        if waiver.state == "refused":
            refusal = case.waivers.refused[index]
            cause, fix = f"is refused: {refusal.why}", refusal.fix
        elif waiver.state == "expired":
            cause, fix = f"was good until {waiver.expires}", "remove the waiver, or have its owner renew it"
        else:
            cause = "matches no finding"
            fix = "remove the waiver, or correct its code and subject, which must match exactly"
        yield Finding(
            code=f"waiver-{waiver.state}",
            effect="warn",
            subject=waiver.subject,
            message=f"the waiver of {waiver.code} by {waiver.owner} {cause}",
            fix=fix,
            sources=(waiver.source,),
        )
