"""What the stand-in critics say."""


def verdict(**changes):
    """A script action: the critic approves, but for these fields. `text` replaces the whole reply."""
    return lambda call, work: work(**changes)


def opinion(schema, changes):
    good = {"number": 0.9, "boolean": True, "array": [], "string": ""}
    return {name: good[field["type"].lower()] for name, field in schema["properties"].items()} | changes
