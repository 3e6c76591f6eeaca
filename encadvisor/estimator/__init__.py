"""The scikit-learn face of a plan."""
