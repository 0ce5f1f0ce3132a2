"""The model card of an exported encoder. It holds counts and figures, and no author name or local path."""

from collections.abc import Mapping
from typing import Any

import yaml

BODY = """\
# LUAR author encoder

Maps a set of texts by one author to {dimensions} numbers, whose cosine is high for sets by the same author.
The architecture is that of Rivera-Soto et al., "Learning Universal Authorship Representations" (EMNLP 2021).

## Use

With `authorship-lab` installed, and MODEL being this folder or its Hub id:

```
authorship evaluate --task retrieval --checkpoint MODEL --data.path YOUR_CORPUS
```

## Settings

| | |
|---|---|
{settings}

## Limits

An encoder learns topic, genre and era along with style, and is weaker outside the kind of text that it was
trained on. A high score is evidence and not proof. Linking a person's accounts or writings can harm them.
Before you share these weights, check that the terms of the training data allow it.
"""


def model_card(config: Mapping[str, Any], training: Mapping[str, Any] | None) -> str:
    base, excerpts = config["backbone_name"], config["excerpts"]
    header = {"library_name": "authorship-lab", "pipeline_tag": "feature-extraction", "tags": ["authorship", "luar"]}
    settings = {
        "Backbone": base or f"a local {config['backbone']['model_type']} model",
        "Tokens in an excerpt": excerpts["tokens"],
        "Excerpts read": f"{excerpts['at_least']} where the texts allow, at most {excerpts['at_most'] or 'all'}",
        "Excerpts averaged into each": f"up to {excerpts['averaged']}",
        **(training or {}),
    }
    rows = "\n".join(f"| {name} | {value} |" for name, value in settings.items())
    front = yaml.safe_dump(header | ({"base_model": base} if base else {}))
    return f"---\n{front}---\n\n" + BODY.format(dimensions=config["dimensions"], settings=rows)
