"""One measurement in each format: of src/a.x, lines 1, 2 and 5 ran, and 3 did not."""

import json

PATH = "src/a.x"
LINES = {1: 1, 2: 7, 3: 0, 5: 1}


def each(template):
    return "".join(template.format(n=n, count=count) for n, count in LINES.items())


def lcov(files):
    """Each file has a mark for each line: 1 if it ran, 0 if it did not, and - if it is not measured."""
    return "".join(
        f"SF:{path}\n"
        + "".join(f"DA:{n},{mark}\n" for n, mark in enumerate(marks, 1) if mark != "-")
        + "end_of_record\n"
        for path, marks in files.items()
    )


def cobertura(classes, attributes=""):
    return f'<coverage line-rate="1"{attributes}><packages><classes>{classes}</classes></packages></coverage>'


def a_class(lines, methods=""):
    return f'<class filename="{PATH}"><methods>{methods}</methods><lines>{lines}</lines></class>'


def istanbul(statements):
    places = {str(key): {"start": {"line": line}} for key, (line, _) in enumerate(statements)}
    return {"path": PATH, "statementMap": places, "s": dict(enumerate(count for _, count in statements))}


def coverage_py(**file):
    return json.dumps({"meta": {"branch_coverage": False}, "files": {PATH: file}})


COVERAGE = {
    "cobertura": cobertura(a_class(each('<line number="{n}" hits="{count}"/>'))),
    "lcov": f"TN:\nSF:{PATH}\n" + each("DA:{n},{count}\n") + "LF:99\nLH:99\nend_of_record\n",
    "jacoco": '<report name="r"><package name="src"><sourcefile name="a.x">'
    + each('<line nr="{n}" mi="1" ci="{count}"/>')
    + "</sourcefile></package></report>",
    "clover": f'<coverage generated="1"><project><file name="a.x" path="{PATH}">'
    + each('<line num="{n}" type="stmt" count="{count}"/>')
    + "</file></project></coverage>",
    "go-cover": "mode: count\n" + each(PATH + ":{n}.2,{n}.9 1 {count}\n"),
    "coverage-py": coverage_py(executed_lines=[1, 2, 5], missing_lines=[3]),
    "istanbul": json.dumps({"C:\\shop\\a.x": istanbul(LINES.items())}),
}
