"""Annotations that tell pydantic how to read a field, without importing pydantic until it asks."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, TypeVar

from qagate.model.values import parse_duration

T = TypeVar("T")


@cache
def type_adapter(model: Any) -> Any:
    # pydantic takes longer to import than a verdict on one report does.
    from pydantic import TypeAdapter

    return TypeAdapter(model)


class Parsed:
    """The field is whatever `parse` returns; `schema` describes what it accepts."""

    def __init__(self, parse: Callable[[Any], object], schema: dict[str, Any]) -> None:
        self.parse, self.schema = parse, schema

    def __get_pydantic_core_schema__(self, _source: Any, _handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(self.parse)

    def __get_pydantic_json_schema__(self, _schema: Any, _handler: Any) -> Any:
        return dict(self.schema)


class OneOrMany:
    """One value may stand for a list of one."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_before_validator_function(as_list, handler(source))

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        many = handler(schema)
        return {"anyOf": [many, many["items"]]}


class OnlyIfStated:
    """The field's validator is built when a file first has its key. Most policies have few of their keys."""

    def __get_pydantic_core_schema__(self, source: Any, _handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(
            lambda value: type_adapter(source).validate_python(value), metadata={"model": source}
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(type_adapter(schema["metadata"]["model"]).core_schema)


class Section:
    """A mapping in a configuration file: an unknown key is an error, and a blank value is absent."""

    __slots__ = ()
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        known = source.__dataclass_fields__

        def without_blanks(value: object) -> object:
            if isinstance(value, dict):
                return {key: item for key, item in value.items() if item is not None or key not in known}
            return {} if value is None else value

        return core_schema.no_info_before_validator_function(without_blanks, handler(source))


def as_list(value: object) -> list[Any] | tuple[Any, ...]:
    return value if isinstance(value, list | tuple) else [value]


def parse_name(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("expected one value, as text that is not empty")
    if "\0" in value:
        raise ValueError("it holds a NUL character; in double quotes, write a backslash as \\\\")
    return value.strip()


def at_least(minimum: int) -> Parsed:
    def parse(value: object) -> int:
        text = str(value).strip()
        if not text.isdecimal() or int(text) < minimum:
            raise ValueError(f"`{value}` is not a whole number of {minimum} or more")
        return int(text)

    return Parsed(parse, {"type": "integer", "minimum": minimum})


def one_of(*words: str, twins: Mapping[str, str] | None = None) -> Parsed:
    """One of some lower-case words, in any letter case. Each of `twins` stands for one of them."""
    meanings = {word: word for word in words} | dict(twins or {})

    def parse(value: object) -> str:
        word = str(value).strip().casefold()
        if word not in meanings:
            raise ValueError(f"`{value}` is not one of {', '.join(words)}")
        return meanings[word]

    return Parsed(parse, {"enum": list(meanings)})


def _parse_version(value: object) -> int:
    if str(value) != "1":
        raise ValueError(f"`{value}` is not a version that this qagate reads: write 1, or upgrade qagate")
    return 1


# YAML gives `1.10` or `007` a type; qagate keeps what was written, so its schemas accept both.
SCALAR = {"type": ["string", "number", "boolean"]}

Many = Annotated[tuple[T, ...], OneOrMany()]
Rare = Annotated[T, OnlyIfStated()]
Name = Annotated[str, Parsed(parse_name, SCALAR)]
Names = Many[Name]
Duration = Annotated[float, Parsed(parse_duration, {"type": "string", "examples": ["90s", "14d"]})]
Version = Annotated[int, Parsed(_parse_version, {"const": 1})]
