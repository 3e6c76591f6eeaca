"""A fitted pipeline as one ONNX file."""

from encadvisor.errors import ExportError

try:
    from encadvisor.export.onnx.pipeline import to_onnx
except ModuleNotFoundError as error:
    raise ExportError(f'ONNX needs {error.name}, which comes with an extra: pip install "encadvisor[onnx]"') from error

__all__ = ["to_onnx"]
