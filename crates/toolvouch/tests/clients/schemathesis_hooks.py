"""Aims half of schemathesis's requests at a connector that exists, and none of its connectors at the network."""

import itertools

import schemathesis

REAL = {"name": "js", "version": 1}
turns = itertools.count()


@schemathesis.hook
def before_call(context: schemathesis.HookContext, case: schemathesis.Case, kwargs: dict[str, object]) -> None:
    if next(turns) % 2 and case.method != "DELETE":
        case.path_parameters = {key: REAL.get(key, value) for key, value in (case.path_parameters or {}).items()}
    if not isinstance(case.body, dict):
        return
    if "://" in str(case.body.get("url", "")):
        case.body["url"] = "${NO_SUCH_SECRET}"
    if isinstance(case.body.get("smtp"), dict):
        case.body["smtp"]["host"] = "127.0.0.1"
    for key in ("npm", "packageName"):
        if isinstance(case.body.get(key), str):
            case.body[key] = "no such package"
