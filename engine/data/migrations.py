"""Brings a stored manifest up to today's format as it is opened. The stored file stays as it is."""

from typing import Any


def upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    """The fields of a manifest in any released format, as format 2 has them."""
    return _from_format_1(manifest) if manifest["format"] == 1 else manifest


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """It remembered one column for each role of a header. Now several columns may share a role."""
    choices = dict(manifest.get("choices", {}))
    kinds, layouts = choices.pop("kinds", {}), choices.pop("layouts", {})
    corrections = {
        signature: {"kind": kinds.get(signature), "roles": {column: role for role, column in columns.items()}}
        for signature, columns in layouts.items()
    }
    if corrections:
        choices["corrections"] = corrections
    return manifest | {"format": 2, "choices": choices}
