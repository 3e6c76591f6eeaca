"""The scikit-learn face of a plan: a `ColumnTransformer`, and a `Pipeline` that ends in the model."""

from encadvisor.estimator.pipeline import AdvisedPipeline
from encadvisor.estimator.transformer import EncodingTransformer

__all__ = ["AdvisedPipeline", "EncodingTransformer"]
