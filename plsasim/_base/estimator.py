"""The base of the estimators that use scikit-learn's own code."""

from sklearn.base import BaseEstimator

from plsasim._base.parameters import StoredParameters


class Estimator(BaseEstimator, StoredParameters):
    pass
