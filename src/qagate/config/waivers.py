"""The waivers file."""

from qagate.config.text import Fetched
from qagate.config.validation import validated
from qagate.config.yaml_tree import parse_yaml
from qagate.model.codes import CODES
from qagate.model.errors import Problem, nearest, raise_if_any
from qagate.model.location import Location
from qagate.model.waivers import QUARANTINE, Waiver


def parse_waivers(file: Fetched) -> tuple[tuple[Waiver, Location], ...]:
    tree = parse_yaml(file.text(), file.path)
    waivers = () if tree.data is None else validated(tuple[Waiver, ...], tree, "waivers")
    codes = [*CODES, QUARANTINE]
    raise_if_any(
        Problem(f"`{waiver.code}` is not a finding code", nearest(waiver.code, codes), tree.at(index, "code"))
        for index, waiver in enumerate(waivers)
        if waiver.code not in codes
    )
    return tuple((waiver, tree.at(index)) for index, waiver in enumerate(waivers))
