"""The project's own JSON Schemas for ledger rows."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import orjson

from qagate.config.text import Fetched
from qagate.model.errors import InputError
from qagate.model.location import Location


def parse_schema(file: Fetched) -> Any:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry, Resource
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    try:
        schema = orjson.loads(file.text())
        validator_for(schema, Draft202012Validator).check_schema(schema)
        resource = Resource.from_contents(schema, default_specification=DRAFT202012)
        list(_resolved(resource, Registry().resolver_with_root(resource)))
    except orjson.JSONDecodeError as error:
        at = Location(file.path, error.lineno)
        raise InputError(f"it is not JSON: {error.msg}", fix="correct it", at=at) from None
    except (SchemaError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it is not a JSON Schema: {getattr(error, 'message', error)}"
        raise InputError(cause, fix="correct it", at=Location(file.path)) from None
    except Unresolvable as error:
        cause = f"its $ref `{error.ref}` leads nowhere in this file, and qagate fetches nothing"
        raise InputError(cause, fix="copy what it refers to into `$defs`", at=Location(file.path)) from None
    return schema


def row_check(schemas: Mapping[str, Any]) -> Callable[[str, dict[str, Any]], str | None]:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for
    from referencing import Registry

    # An empty registry has no way to retrieve anything.
    validators = {
        name: validator_for(schema, Draft202012Validator)(schema, registry=Registry())
        for name, schema in schemas.items()
    }

    def check(name: str, row: dict[str, Any]) -> str | None:
        error = best_match(validators[name].iter_errors(row)) if name in validators else None
        return f"it breaks the project's schema for a {name}: {error.message}" if error else None

    return check


def _resolved(resource: Any, resolver: Any) -> Iterator[object]:
    if isinstance(resource.contents, dict) and "$ref" in resource.contents:
        yield resolver.lookup(resource.contents["$ref"])
    for inner in resource.subresources():
        yield from _resolved(inner, resolver.in_subresource(inner))
