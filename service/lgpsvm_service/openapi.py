"""The parts of the OpenAPI document that FastAPI cannot see, since we read bodies ourselves."""

from typing import Any

from fastapi import FastAPI

from lgpsvm.options import Options
from lgpsvm_service.access import is_open
from lgpsvm_service.problems import MEDIA_TYPE
from lgpsvm_service.schemas import JsonBody, Problem, Sample

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
_FILES = {
    "data": "The expression matrix, in any supported format.",
    "labels": "The classes, where they are in a second file.",
}
_EXAMPLE = {
    "genes": ["ESR1", "GATA3", "KRT5", "EGFR"],
    "samples": [
        {"id": f"s{number}", "label": label, "values": values}
        for number, (label, values) in enumerate(
            [
                ("ER+", [11.4, 10.2, 5.1, 6.0]),
                ("ER+", [12.0, 9.6, 4.4, 6.7]),
                ("ER+", [10.7, 10.9, 5.9, 5.2]),
                ("ER+", [11.1, 11.3, 4.0, 5.8]),
                ("ER+", [12.3, 10.5, 6.2, 4.9]),
                ("ER-", [5.2, 6.4, 10.8, 9.1]),
                ("ER-", [6.1, 5.0, 11.5, 8.4]),
                ("ER-", [4.6, 7.1, 9.7, 9.9]),
                ("ER-", [5.8, 5.7, 10.1, 10.6]),
                ("ER-", [6.6, 6.0, 11.9, 9.5]),
            ],
            start=1,
        )
    ],
}


def data_body(kind: type[Options]) -> Schema:
    """A request body of data and the options of `kind`, as a form or as JSON."""
    options = kind.model_json_schema()["properties"]
    files = {
        name: {"type": "string", "format": "binary", "description": description}
        for name, description in _FILES.items()
    }
    form = {name: _without_null(schema) for name, schema in options.items()}
    data = JsonBody.model_json_schema(ref_template=_REFERENCE)["properties"]
    content = {
        "multipart/form-data": {"schema": _object(files | form, required="data")},
        "application/json": {
            "schema": _object(data | options, required="samples"),
            "example": _EXAMPLE,
        },
    }
    return {"requestBody": {"required": True, "content": content}}


def _object(properties: Schema, required: str) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": [required],
        "additionalProperties": False,
    }


def _without_null(schema: Schema) -> Schema:
    """In a form, unset is empty. The example keeps /docs from filling in a made-up value."""
    if "anyOf" not in schema:
        return schema
    plain: Schema = schema["anyOf"][0] | {"description": schema["description"]}
    if "enum" in plain:
        plain["enum"] = ["", *plain["enum"]]
    return plain | {"example": ""}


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
    for model in (Problem, Sample):
        components["schemas"][model.__name__] = model.model_json_schema()
    content = {MEDIA_TYPE: {"schema": {"$ref": _REFERENCE.format(model="Problem")}}}
    for path, operations in document["paths"].items():
        for operation in operations.values():
            responses = operation["responses"]
            responses.pop("422", None)
            responses["4XX"] = {"description": "The request cannot be used.", "content": content}
            responses["5XX"] = {"description": "The server is in trouble.", "content": content}
            if not is_open(path):
                operation["security"] = [{"key": []}, {}]
    return document
