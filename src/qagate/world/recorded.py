"""A `World`'s answers as a bundle holds them, so that the same decision can be made with no repository."""

from collections.abc import Mapping
from typing import Any, NoReturn, get_type_hints

from qagate.engine.world import QUESTIONS, Answers, Source, World, remembering, world_of
from qagate.model.errors import InputError
from qagate.model.fields import type_adapter

# For each question, rows of a `question` and its `answer`. A lone argument is written bare.
WrittenAnswers = Mapping[str, list[dict[str, Any]]]


def written(answers: Answers) -> WrittenAnswers:
    return {
        question: [
            {"question": arguments if len(arguments) > 1 else arguments[0], "answer": answer}
            for arguments, answer in answers.get(question, {}).items()
        ]
        for question in QUESTIONS
    }


def read_answers(rows: WrittenAnswers) -> Answers:
    """Raises ValueError if a row does not have the types of its question."""
    answers: Answers = {}
    for question in rows.keys() & QUESTIONS:
        *argument_types, answer_type = get_type_hints(getattr(World, question)).values()
        pair = type_adapter(tuple[tuple[*argument_types], answer_type])  # type: ignore[valid-type]
        answers[question] = dict(
            pair.validate_python(
                (row.get("question") if len(argument_types) > 1 else [row.get("question")], row.get("answer"))
            )
            for row in rows[question]
        )
    return answers


def recorded_world(answers: Answers) -> World:
    """It never guesses: a question that was not asked then is an error."""
    return remembering(world_of(_refuse), answers)


def _refuse(question: str, *arguments: Any) -> NoReturn:
    about = (
        f"commit {source.commit[:7]}"
        if isinstance(source := arguments[0], Source)
        else str(arguments[-1])[:80]
    )
    raise InputError(
        f"the decision cannot be reproduced: the bundle records nothing about {about} (`{question}`)",
        fix="replay it with the version of qagate that sealed it; if that fails, do not trust it",
    )
