"""Any scikit-learn transformer as an encoder."""

from typing import Any

from encadvisor.encoders.base import Encoder


def as_encoder(transformer: Any) -> Encoder:
    assert isinstance(transformer, Encoder)
    return transformer
