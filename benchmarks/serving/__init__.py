"""Drift and ONNX on real tables."""
