"""Holds recorded exchanges against config/openapi/.

Usage: check_replies.py OPENAPI EXCHANGES. Each line of EXCHANGES is a JSON object with method,
target, request, status, content_type and reply. Exits with 1 if any disagrees with the file.
"""

import json
import re
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from jsonschema import Draft202012Validator, RefResolver


def merge(whole, part):
    for name, value in part.items():
        if name in whole:
            merge(whole[name], value)
        else:
            whole[name] = value


DOCUMENT = {}
for file in Path(sys.argv[1]).glob("*.json"):
    merge(DOCUMENT, json.loads(file.read_text(encoding="utf-8")))
RESOLVER = RefResolver.from_schema(DOCUMENT)


def resolved(item):
    return RESOLVER.resolve(item["$ref"])[1] if "$ref" in item else item


def faults_in(value, schema):
    for error in Draft202012Validator(schema, resolver=RESOLVER).iter_errors(value):
        yield f"{'.'.join(map(str, error.absolute_path))}: {error.message}"


def find_operation(method, path):
    for pattern in sorted(DOCUMENT["paths"], key=lambda pattern: pattern.count("{")):
        operation = DOCUMENT["paths"][pattern].get(method.lower())
        if operation and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path):
            return operation
    return None


def faults_in_request(exchange, operation):
    """What the server accepted must be allowed by the file."""
    known = {resolved(parameter)["name"] for parameter in operation.get("parameters", [])}
    for name, _ in parse_qsl(urlsplit(exchange["target"]).query):
        if name not in known:
            yield f"the parameter {name} is not described"
    body = operation.get("requestBody", {}).get("content", {}).get("application/json")
    if body:
        yield from faults_in(json.loads(exchange["request"].lstrip("\ufeff")), body["schema"])


def faults_in_exchange(exchange):
    status = str(exchange["status"])
    operation = find_operation(exchange["method"], urlsplit(exchange["target"]).path)
    responses = {"4XX": DOCUMENT["components"]["responses"]["Refused"]}
    if operation:
        responses = operation["responses"]
    response = responses.get(status) or responses.get(status[0] + "XX")
    if status == "202" and '"id":"apr_' in exchange["reply"]:
        # The server adds this to each route that needs a second operator.
        response = DOCUMENT["components"]["responses"]["AwaitsApproval"]
    media_type = exchange["content_type"].split(";")[0]
    content = resolved(response)["content"].get(media_type) if response else None
    if not content:
        yield f"a reply of {media_type} with this status is not described"
        return
    if media_type == "application/json":
        yield from faults_in(json.loads(exchange["reply"]), content["schema"])
    elif media_type == "application/x-ndjson":
        for line in exchange["reply"].splitlines():
            yield from faults_in(json.loads(line), content["schema"])
    if status.startswith("2"):
        yield from faults_in_request(exchange, operation)


def main():
    failed = False
    with open(sys.argv[2], encoding="utf-8") as lines:
        for exchange in map(json.loads, dict.fromkeys(lines)):
            for fault in faults_in_exchange(exchange):
                print(exchange["method"], exchange["target"], exchange["status"], fault)
                failed = True
    return int(failed)


sys.exit(main())
