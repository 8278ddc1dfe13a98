"""The OpenAPI and AsyncAPI documents, generated from the code."""

import inspect
from typing import Any, get_args

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from ..collector.schemas import EstimateView
from ..common.http.problems import Problem
from ..domain.messages import AnyMessage
from ..sampler.importing.options import ImportOptions
from .field_docs import describe_fields

Document = dict[str, Any]


def publish_schema(app: FastAPI) -> None:
    """Add to the OpenAPI document the models that no route declares."""
    generate = app.openapi

    def openapi() -> Document:
        document = generate()
        schemas = document["components"]["schemas"]
        schemas |= _schemas(Problem, ImportOptions) | schemas
        describe_fields(schemas)
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def asyncapi(app: FastAPI) -> Document:
    messages = get_args(AnyMessage)
    channels: Document = {
        "estimates": {
            "address": "/v1/estimates/{audit_id}/stream",
            "description": "The estimate now, and again at every change. A slow reader gets the latest.",
            "servers": [{"$ref": "#/servers/api"}],
            "parameters": {"audit_id": {"description": "The audit's id", "examples": ["9b2e6d0c41f7a385"]}},
            "messages": {"estimate": _message(EstimateView)},
        }
    }
    operations: Document = {
        "stream_estimate": {"action": "send", "channel": {"$ref": "#/channels/estimates"}},
    }
    for message in messages:
        topic = message.model_fields["topic"].default
        channels[topic] = {
            "address": topic,
            "description": f"From the {message.sender} to the {' and the '.join(message.recipients)}.",
            "servers": [{"$ref": "#/servers/bus"}],
            "messages": {topic: _message(message)},
        }
        operations[f"send_{topic.replace('.', '_')}"] = {"action": "send", "channel": {"$ref": f"#/channels/{topic}"}}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": app.title, "version": app.version},
        "defaultContentType": "application/json",
        "servers": {
            "api": {"host": "127.0.0.1:8000", "protocol": "ws", "security": [{"type": "http", "scheme": "bearer"}]},
            "bus": {
                "host": "127.0.0.1:4222",
                "protocol": "nats",
                "description": "Internal. Each message travels in a numbered envelope, and is acknowledged.",
            },
        },
        "channels": channels,
        "operations": operations,
        "components": {"schemas": _schemas(EstimateView, *messages)},
    }


def _message(model: type[BaseModel]) -> Document:
    summary = inspect.cleandoc(model.__doc__ or model.__name__)
    return {"name": model.__name__, "summary": summary, "payload": {"$ref": f"#/components/schemas/{model.__name__}"}}


def _schemas(*models: type[BaseModel]) -> Document:
    _, document = models_json_schema([(m, "validation") for m in models], ref_template="#/components/schemas/{model}")
    schemas: Document = document["$defs"]
    describe_fields(schemas)
    return schemas
