"""The parts of the OpenAPI document that FastAPI cannot see, since we read bodies ourselves."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

from lgpsvm.options import NameOption, Options
from lgpsvm_service.http.accept import JSON
from lgpsvm_service.http.access import is_open
from lgpsvm_service.http.problems import MEDIA_TYPE
from lgpsvm_service.schemas import (
    BUNDLE_FILES,
    DATA_FILES,
    FileFields,
    JsonBody,
    ProblemDetails,
    Sample,
)

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
# The genes are among those of the bundled cohort, so NEW_SAMPLE runs on a model of that cohort
# as well as on one of COHORT. The values are made up.
_GENES = ["G0001", "G0002", "G0003", "G0004"]
COHORT = {
    "genes": _GENES,
    "samples": [
        {"id": f"s{number}", "label": label, "values": values}
        for number, (label, values) in enumerate(
            [
                ("A", [11.4, 10.2, 5.1, 6.0]),
                ("A", [12.0, 9.6, 4.4, 6.7]),
                ("A", [10.7, 10.9, 5.9, 5.2]),
                ("A", [11.1, 11.3, 4.0, 5.8]),
                ("A", [12.3, 10.5, 6.2, 4.9]),
                ("B", [5.2, 6.4, 10.8, 9.1]),
                ("B", [6.1, 5.0, 11.5, 8.4]),
                ("B", [4.6, 7.1, 9.7, 9.9]),
                ("B", [5.8, 5.7, 10.1, 10.6]),
                ("B", [6.6, 6.0, 11.9, 9.5]),
            ],
            start=1,
        )
    ],
}
NEW_SAMPLE = {"genes": _GENES, "samples": [{"id": "new", "values": [11.6, 10.4, 5.3, 5.7]}]}


def data_body(kind: type[Options], example: Schema = COHORT) -> Schema:
    """A request body of data and the options of `kind`, as a form or as JSON."""
    data = JsonBody.model_json_schema(ref_template=_REFERENCE)["properties"]
    schema = _object(data | kind.model_json_schema()["properties"], ["samples"])
    return _body(_form(DATA_FILES, kind) | {JSON: {"schema": schema, "example": example}})


def bundle_body() -> Schema:
    return _body(_form(BUNDLE_FILES, NameOption))


def options_body(kind: type[Options]) -> Schema:
    return _body({JSON: {"schema": kind.model_json_schema()}})


def answer_body(kind: type[BaseModel]) -> Schema:
    """A request body that is another route's answer."""
    return _body({JSON: {"schema": {"$ref": _REFERENCE.format(model=kind.__name__)}}})


def _body(content: Schema) -> Schema:
    return {"requestBody": {"required": True, "content": content}}


def _form(files: FileFields, kind: type[Options]) -> Schema:
    properties: Schema = {}
    for name, field in files.items():
        file = {"type": "string", "format": "binary"}
        schema: Schema = {"type": "array", "items": file} if field.repeats else file
        properties[name] = schema | {"description": field.description}
    for name, schema in kind.model_json_schema()["properties"].items():
        properties[name] = _without_null(schema)
    required = [name for name, field in files.items() if field.is_required]
    return {"multipart/form-data": {"schema": _object(properties, required)}}


def _object(properties: Schema, required: list[str]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def _without_null(schema: Schema) -> Schema:
    """In a form, unset is empty. The example keeps /docs from filling in a made-up value."""
    if "anyOf" not in schema:
        return schema
    plain: Schema = schema["anyOf"][0] | {"description": schema["description"]}
    if "enum" in plain:
        plain["enum"] = ["", *plain["enum"]]
    return plain | {"example": [] if plain["type"] == "array" else ""}


def complete_document(app: FastAPI) -> None:
    """Adds the bearer key, and our errors in place of FastAPI's."""
    generate = app.openapi

    def openapi() -> Schema:
        return app.openapi_schema or _completed(generate())

    app.openapi = openapi  # type: ignore[method-assign]


def _completed(document: Schema) -> Schema:
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for name in ("HTTPValidationError", "ValidationError"):
        del components["schemas"][name]
    for model in (ProblemDetails, Sample):
        components["schemas"][model.__name__] = model.model_json_schema()
    content = {MEDIA_TYPE: {"schema": {"$ref": _REFERENCE.format(model="ProblemDetails")}}}
    for path, operations in document["paths"].items():
        for operation in operations.values():
            responses = operation["responses"]
            responses.pop("422", None)
            responses["4XX"] = {"description": "The request cannot be used.", "content": content}
            responses["5XX"] = {"description": "The server is in trouble.", "content": content}
            if not is_open(path):
                operation["security"] = [{"key": []}, {}]
    return document
