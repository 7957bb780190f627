"""An estimator's parameters in a file."""

import inspect
from collections.abc import Collection, Mapping, Set
from functools import cache
from typing import Any, TypeVar

import numpy as np

from plsasim._base.seeds import is_generator
from plsasim._base.storage.file_format import State, Storable, expect

P = TypeVar("P", bound="StoredParameters")


_OF_THE_MACHINE = "n_threads", "memory"


class StoredParameters(Storable):
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        raise NotImplementedError

    def _check_fitted(self, attribute: str) -> None:
        if attribute not in vars(self):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not trained yet: call fit first")

    def _stored_parameters(self) -> State:
        """The constructor's arguments as data. Threads and memory belong to the machine."""
        parameters = self.get_params(deep=False)
        return {
            name: _as_data(value)
            for name, value in parameters.items()
            if name not in _OF_THE_MACHINE
        }

    @classmethod
    def _from_parameters(cls: type[P], parameters: State) -> P:
        expect(isinstance(parameters, dict), "parameters")
        values = {n: dict(v["items"]) if isinstance(v, dict) else v for n, v in parameters.items()}
        values = {name: value for name, value in values.items() if name not in _OF_THE_MACHINE}
        for name, default in cls._defaults().items():
            if isinstance(default, tuple) and values.get(name) == list(default):
                values[name] = default  # JSON has no tuples
        return cls(**values)

    @classmethod
    @cache  # a signature takes longer to read than a small model does
    def _defaults(cls) -> Mapping[str, Any]:
        entries = inspect.signature(cls).parameters.values()
        return {entry.name: entry.default for entry in entries if entry.kind != entry.VAR_KEYWORD}


def _as_data(value: Any) -> Any:
    if is_generator(value):
        return None
    if callable(value):  # a file holds no code, and only training needs it
        return f"<function {getattr(value, '__name__', type(value).__name__)}>"
    if isinstance(value, Mapping):  # as pairs, so that a user's key is never read as one of ours
        return {"items": [[str(key), _as_data(entry)] for key, entry in value.items()]}
    if isinstance(value, Collection) and not isinstance(value, str):
        return list(map(_as_data, sorted(value) if isinstance(value, Set) else value))
    if isinstance(value, str | int | float | np.generic | Storable | None):
        return value
    return f"<{type(value).__name__}, which a file cannot hold>"
