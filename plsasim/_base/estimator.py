"""The bases of all estimators: scikit-learn's conventions, without importing it.

That import takes about 100 MB and most of a second, which is more than some training does.
"""

import inspect
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from plsasim._base.storage.parameters import StoredParameters

E = TypeVar("E", bound="Estimator")
T = TypeVar("T")

LONGEST_REPR = 200  # of one parameter
_ROUTED_METHODS = "fit", "partial_fit", "score"  # no other takes more than X


class Estimator(StoredParameters):
    """Learns from texts. The constructor only stores its arguments, under their own names."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments; with `deep`, also those of estimators among them."""
        parameters = {name: getattr(self, name) for name in sorted(self._defaults())}
        for name, value in list(parameters.items()) if deep else ():
            if hasattr(value, "get_params") and not isinstance(value, type):
                parameters |= {f"{name}__{key}": v for key, v in value.get_params().items()}
        return parameters

    def set_params(self: E, **parameters: Any) -> E:
        """Change arguments. `phraser__top` is `top` of the estimator that is `phraser`."""
        names = self._defaults()
        if unknown := {key.partition("__")[0] for key in parameters} - names.keys():
            raise ValueError(
                f"{type(self).__name__} has no parameter {min(unknown)!r}: "
                f"it has {', '.join(names)}"
            )
        for key in sorted(parameters):  # so an estimator is replaced before it is changed
            name, nested, rest = key.partition("__")
            if not nested:
                setattr(self, name, parameters[key])
            elif hasattr(inner := getattr(self, name), "set_params"):
                inner.set_params(**{rest: parameters[key]})
            else:
                raise ValueError(f"cannot set {key}, as {name} is {inner!r:.80}: set {name} itself")
        return self

    def get_metadata_routing(self) -> Any:
        """Which arguments scikit-learn's meta-estimators pass on, when routing is enabled."""
        from sklearn.utils.metadata_routing import MetadataRequest

        if "_metadata_request" in vars(self):
            return deepcopy(self._metadata_request)
        request = MetadataRequest(owner=type(self).__name__)
        for method in _ROUTED_METHODS:
            for name in self._metadata(method):
                getattr(request, method).add_request(param=name, alias=None)
        return request

    def set_fit_request(self: E, **aliases: bool | str | None) -> E:
        """Ask scikit-learn's metadata routing for arguments of `fit`."""
        return self._request("fit", aliases)

    def set_partial_fit_request(self: E, **aliases: bool | str | None) -> E:
        """The same for `partial_fit`."""
        return self._request("partial_fit", aliases)

    def set_score_request(self: E, **aliases: bool | str | None) -> E:
        """The same for `score`."""
        return self._request("score", aliases)

    def _request(self: E, method: str, aliases: dict[str, bool | str | None]) -> E:
        if unknown := aliases.keys() - set(self._metadata(method)):
            raise TypeError(f"{type(self).__name__}.{method} takes no {min(unknown)!r}")
        request = self.get_metadata_routing()
        for name, alias in aliases.items():
            getattr(request, method).add_request(param=name, alias=alias)
        self._metadata_request: Any = request
        return self

    def _metadata(self, method: str) -> list[str]:
        if not hasattr(self, method):
            return []
        entries = inspect.signature(getattr(self, method)).parameters.values()
        return [e.name for e in entries if e.name not in ("X", "y") and e.kind != e.VAR_KEYWORD]

    def __repr__(self) -> str:
        defaults, changed = self._defaults(), []
        for name, value in self.get_params(deep=False).items():
            if (text := repr(value)) != repr(defaults[name]):
                changed.append(f"{name}={text[:LONGEST_REPR]}{'...' * (len(text) > LONGEST_REPR)}")
        return f"{type(self).__name__}({', '.join(changed)})"

    @property
    def _repr_html_(self) -> Callable[[], str]:
        if _setting("display", "diagram") != "diagram":
            raise AttributeError("_repr_html_ needs scikit-learn's display='diagram'")
        return self._repr_html_inner

    def _repr_html_inner(self) -> str:
        from sklearn.utils import estimator_html_repr

        return estimator_html_repr(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        page = {"text/html": self._repr_html_()} if hasattr(self, "_repr_html_") else {}
        return {"text/plain": repr(self), **page}

    def __sklearn_clone__(self: E) -> E:
        parameters = self.get_params(deep=False)
        twin = type(self)(**{name: self._cloned(name, value) for name, value in parameters.items()})
        for name in vars(self).keys() & {"_metadata_request", "_sklearn_output_config"}:
            setattr(twin, name, deepcopy(getattr(self, name)))
        return twin

    def _cloned(self, name: str, value: Any) -> Any:
        """What a clone gets for one of the parameters."""
        return clone(value)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags() if hasattr(self, "transform") else None,
            input_tags=InputTags(two_d_array=False, string=True),
        )


class Classifier(Estimator):
    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags


class Transformer(Estimator):
    """Its `transform` and `fit_transform` return an array, which becomes a table on request."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in vars(cls).keys() & {"transform", "fit_transform"}:
            setattr(cls, name, _with_tables(getattr(cls, name)))

    def set_output(self: E, *, transform: str | None = None) -> E:
        """Have `transform` give a "pandas" or "polars" table, or the "default" array."""
        if transform is not None:
            vars(self)["_sklearn_output_config"] = {"transform": transform}
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        raise NotImplementedError


def clone(value: T) -> T:
    """An untrained estimator with the same parameters, or a copy of anything else."""
    if hasattr(value, "__sklearn_clone__") and not isinstance(value, type):
        return value.__sklearn_clone__()
    return deepcopy(value)


def _with_tables(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def wrapper(self: Transformer, X: Any, *arguments: Any, **options: Any) -> Any:
        rows = method(self, X, *arguments, **options)
        own = vars(self).get("_sklearn_output_config", {})
        if (kind := own.get("transform") or _setting("transform_output", "default")) == "default":
            return rows
        from sklearn.preprocessing import FunctionTransformer

        rows, names = np.asarray(rows), self.get_feature_names_out()
        framing = FunctionTransformer(lambda _: rows, feature_names_out=lambda *_: names)
        return framing.set_output(transform=kind).transform(X)

    return wrapper


def _setting(name: str, default: str) -> str:
    """scikit-learn's configuration, which nobody can have changed unless it is imported."""
    get_config = getattr(sys.modules.get("sklearn"), "get_config", None)
    return default if get_config is None else get_config()[name]
