"""Requirements and risks that scenarios do not answer, and defects that are not closed."""

from collections.abc import Iterator

from qagate.engine.case import Case
from qagate.engine.demand import in_slice
from qagate.model.finding import Finding
from qagate.model.values import some_of


def requirement_gaps(case: Case) -> Iterator[Finding]:
    if case.gate.requirements:
        for requirement in case.catalog.requirements:
            if not requirement.criteria:
                yield Finding(
                    code="requirement-gap",
                    subject=requirement.id,
                    message="the requirement has no acceptance criteria",
                    fix="add `criteria` to it, each with the scenarios that prove it",
                    sources=(case.catalog.place("requirement", requirement.id),),
                )
            for criterion in requirement.criteria:
                if not criterion.scenarios:
                    yield Finding(
                        code="requirement-gap",
                        subject=criterion.id,
                        message=f"this criterion of {requirement.id} has no scenario",
                        fix="list the scenarios that prove it",
                        sources=(case.catalog.place("criterion", criterion.id),),
                    )


def unverified_risks(case: Case) -> Iterator[Finding]:
    slice_name, scenarios = case.request.basis.options.slice, case.catalog.scenarios
    for risk in case.catalog.risks:
        judged = [name for name in risk.scenarios if in_slice(scenarios[name.casefold()], slice_name)]
        unproven = [name for name in judged if not case.verified((name,))]
        if risk.level in case.gate.risks and (unproven or not risk.scenarios):
            lack = f"lacks proof of {some_of(unproven)}" if unproven else "has no scenario"
            yield Finding(
                code="risk-unverified",
                subject=risk.id,
                message=f"a {risk.level} risk {lack}" + (risk.title and f": {risk.title}"),
                fix="prove its scenarios, or accept the risk with a waiver",
                sources=(case.catalog.place("risk", risk.id),),
            )


def open_defects(case: Case) -> Iterator[Finding]:
    for defect, at in case.setup.defects:
        if not defect.closed:
            fixed = defect.status.casefold() == "fixed"
            title = f": {defect.title}" if defect.title else ""
            yield Finding(
                code="defect-open",
                effect="block" if defect.severity in case.gate.defects else "warn",
                subject=defect.id,
                message=f"a {defect.severity} defect is {defect.status}{title}",
                fix=f"{'' if fixed else 'fix it, '}verify the fix, and set its status to closed",
                sources=(at,),
                scenarios=defect.scenarios,
            )
