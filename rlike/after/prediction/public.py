"""The public names of this folder."""

import rlike.after.prediction.normal_responses  # noqa: F401
from rlike.after.prediction.predict import predict

__all__ = ["predict"]
