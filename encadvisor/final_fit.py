"""Fits a plan, and the model behind it, on all rows."""

from typing import Any

import numpy as np

from encadvisor.estimator import AdvisedPipeline, EncodingTransformer
from encadvisor.leakage.training import Training
from encadvisor.recommend import Plan
from encadvisor.request import Request
from encadvisor.search.fold import one_thread


class FinalFit:
    """It keeps its work on the last plan, so a core that is idle during the search can make a start."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._encoded: tuple[Plan, EncodingTransformer, Any, Training] | None = None
        self._pipeline: AdvisedPipeline | None = None

    def prepare(self, plan: Plan, with_model: bool) -> None:
        if self._request.source:  # too much work to spend on a plan that may yet lose
            return
        with one_thread():
            self.pipeline(plan) if with_model else self._encode(plan)

    def pipeline(self, plan: Plan, n_threads: int = 1) -> AdvisedPipeline:
        transformer, inputs, training = self._encode(plan)
        if self._pipeline is None:
            with self._request.model.spread_over(n_threads):
                self._pipeline = AdvisedPipeline.of(transformer, inputs, self._request.model, training)
        return self._pipeline

    def _encode(self, plan: Plan) -> tuple[EncodingTransformer, Any, Training]:
        if self._encoded is None or self._encoded[0] != plan:
            request, self._encoded, self._pipeline = self._request, None, None
            transformer = EncodingTransformer(plan.transformers(), output=plan.output, **request.transformer_options())
            places = None if request.has_target.all() else np.flatnonzero(request.has_target)
            inputs, training = transformer.learn(request.table, request.training, places, request.source)
            transformer.keep_outputs()
            self._encoded = plan, transformer, inputs, training
        return self._encoded[1:]
