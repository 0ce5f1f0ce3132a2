"""What counts toward a recipe's hash, which must stay the same from release to release for `compare`."""

from typing import Any

# Options that the first releases lacked, by their section, each with the value that does what those releases did.
LATER_OPTIONS: dict[str | None, dict[str, Any]] = {
    "init_args": {"single_documents": False},
    "model": {"activation_memory": 4.0},  # it leaves the gradients alone
    "osst": {"token_weights": "equal", "mix_anchors": False, "server": None},
    "sketch": {"learned": False, "across_topics": False},
}


def without_later_defaults(value: Any, section: str | None = None) -> Any:
    if not isinstance(value, dict):
        return value
    later = LATER_OPTIONS.get(section, {}).items()
    return {key: without_later_defaults(own, key) for key, own in value.items() if (key, own) not in later}
