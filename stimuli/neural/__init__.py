"""Pretrained models. The modules here import torch, so call `require_models` before importing one."""

from importlib.util import find_spec

from analysis.errors import InputError


def models_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def require_models() -> None:
    if not models_installed():
        raise InputError(
            "This needs the optional “models” extra (PyTorch and Transformers). "
            "In the project's folder, run `make models` or `pip install '.[models]'`."
        )
