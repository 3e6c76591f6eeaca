"""`to_onnx`."""

import json
from os import PathLike
from typing import Any

import numpy as np
import onnx
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from encadvisor.atomic import replacing
from encadvisor.backends.onnx import Graph, Tensor, feeds_of, write_outputs
from encadvisor.backends.onnx.graph import Shape
from encadvisor.errors import ExportError, Inexpressible
from encadvisor.export.classes import step_names
from encadvisor.export.onnx.models import Answer, written
from encadvisor.export.onnx.trial import Trial

_LARGEST_FILE = 2**31 - 1


def to_onnx(pipeline: Pipeline, path: str | PathLike[str]) -> pd.DataFrame:
    """Write an advised pipeline, or one that was refitted since. See `Advice.to_onnx`."""
    check_is_fitted(transformer := pipeline[0])
    feeds = feeds_of(transformer.program_)
    if not feeds:
        raise ExportError("This pipeline reads no column, and predicts the same for every row, so ONNX has no input.")
    with replacing(path) as draft, draft.open("wb") as file:  # a wrong path fails before the work
        graph = Graph({feed.name: feed.declared for feed in feeds.values()})
        features = write_outputs(graph, transformer.program_, step_names(transformer))
        file.write(_with_model(features, pipeline).SerializeToString())
    return pd.DataFrame(
        [("string" if each.is_text else "double", each.parsed, each.description) for each in feeds.values()],
        index=pd.Index([each.name for each in feeds.values()], name="input"),
        columns=["type", "parsed", "supply"],
    )


def _with_model(features: Tensor, pipeline: Pipeline) -> onnx.ModelProto:
    """A converter is asked for doubles first, and then for float32, which is all that some operators take."""
    model, trial = pipeline[1] if len(pipeline) == 2 else pipeline[1:], Trial(features, pipeline)
    for precision in (np.float64, np.float32):
        try:
            whole = features.graph.finish(_outputs(written(model, features, trial.width, precision), model))
            if whole.ByteSize() > _LARGEST_FILE:
                raise ExportError(
                    "This pipeline is larger than the 2 GiB that an ONNX file holds. Use a smaller model."
                )
            trial.check(whole, model)
        except Inexpressible as error:
            obstacle = error
        else:
            if is_classifier(model):
                onnx.helper.set_model_props(whole, {"classes": json.dumps(_labels(model).tolist(), ensure_ascii=False)})
            return whole
    raise ExportError(
        f"ONNX cannot express {type(model).__name__}: {obstacle}. Choose another model, or serve it from a pickle."
    ) from obstacle


def _outputs(answer: Answer, model: Any) -> dict[str, tuple[Tensor, Shape]]:
    if not is_classifier(model):
        return {"prediction": (answer.prediction.op("Reshape", [-1, 1]), ["n", 1])}
    outputs: dict[str, tuple[Tensor, Shape]] = {"label": (answer.prediction.pick(_labels(model)), ["n"])}
    if answer.probabilities is not None:
        outputs["probabilities"] = answer.probabilities, ["n", len(model.classes_)]
    return outputs


def _labels(model: Any) -> np.ndarray:
    """The classes as booleans, integers or doubles if they are such, and else as strings."""
    classes = np.array(np.asarray(model.classes_).tolist())
    return classes if classes.dtype.kind in "bif" else np.array(list(map(str, model.classes_)), dtype=object)
