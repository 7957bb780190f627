"""An estimator's parameters, kept by scikit-learn's conventions without importing it.

That import takes about 100 MB and most of a second, which is more than some training does.
"""

import inspect
import sys
from collections.abc import Collection, Mapping, Set
from typing import Any, TypeVar

import numpy as np

from plsasim._base.storage import State, Storable, expect

P = TypeVar("P", bound="StoredParameters")
T = TypeVar("T", bound="LightTransformer")


class StoredParameters(Storable):
    """What all estimators share."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        raise NotImplementedError

    def _check_fitted(self, attribute: str) -> None:
        if attribute not in vars(self):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not trained yet: call fit first")

    def _stored_parameters(self) -> State:
        """The constructor's arguments as data. The thread count belongs to the machine."""
        parameters = self.get_params(deep=False)
        return {name: _as_data(value) for name, value in parameters.items() if name != "n_threads"}

    @classmethod
    def _from_parameters(cls: type[P], parameters: State) -> P:
        expect(isinstance(parameters, dict), "parameters")
        return cls(
            **{n: dict(v["items"]) if isinstance(v, dict) else v for n, v in parameters.items()}
        )


class LightTransformer(StoredParameters):
    """A transformer of texts, with no estimator among its parameters, for scikit-learn's tools."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in sorted(self._defaults())}

    def set_params(self: T, **parameters: Any) -> T:
        if unknown := parameters.keys() - (names := self._defaults()):
            raise ValueError(
                f"{type(self).__name__} has no parameter {min(unknown)!r}: "
                f"it has {', '.join(names)}"
            )
        for name, value in parameters.items():
            setattr(self, name, value)
        return self

    def set_output(self: T, *, transform: str | None = None) -> T:
        """Have `transform` give a "pandas" or "polars" table, or the "default" array."""
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # `clone` copies this
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        raise NotImplementedError

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.get_params().items()}
        defaults = self._defaults()
        changed = (f"{name}={text}" for name, text in shown.items() if text != repr(defaults[name]))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(),
            input_tags=InputTags(two_d_array=False, string=True),
        )

    def _as_output(self, rows: Any, X: Any) -> Any:
        """The rows for X, as `set_output` or scikit-learn's configuration asks."""
        config = getattr(self, "_sklearn_output_config", {})
        if not config and "sklearn" not in sys.modules:
            return rows
        from sklearn import get_config

        if (kind := config.get("transform", get_config()["transform_output"])) == "default":
            return rows
        from sklearn.preprocessing import FunctionTransformer

        names = self.get_feature_names_out()
        framing = FunctionTransformer(lambda _: rows, feature_names_out=lambda *_: names)
        return framing.set_output(transform=kind).transform(X)

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: entry.default for name, entry in inspect.signature(cls).parameters.items()}


def _as_data(value: Any) -> Any:
    if isinstance(value, np.random.RandomState | np.random.Generator):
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
