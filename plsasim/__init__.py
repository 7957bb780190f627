"""Readable topics and phrases from raw English or Russian text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Loads the OpenMP runtime, since threadpoolctl limits only the libraries that are loaded.
from plsasim._base.runtime import forks as _forks  # noqa: F401

if TYPE_CHECKING:
    from plsasim._base.runtime.simd import instruction_set as instruction_set
    from plsasim._base.storage.file_format import load as load
    from plsasim.evaluation.coherence import coherence as coherence
    from plsasim.evaluation.coherence import coherence_table as coherence_table
    from plsasim.evaluation.perplexity import word_perplexity as word_perplexity
    from plsasim.evaluation.ratings import read_ratings as read_ratings
    from plsasim.evaluation.ratings import write_rating_sheet as write_rating_sheet
    from plsasim.evaluation.summary import evaluate as evaluate
    from plsasim.evaluation.sweep import choose_n_topics as choose_n_topics
    from plsasim.evaluation.variety import agreement as agreement
    from plsasim.evaluation.variety import diversity as diversity
    from plsasim.evaluation.variety import stability as stability
    from plsasim.matching.intents.model import IntentClassifier as IntentClassifier
    from plsasim.matching.paraphrases.index import ParaphraseIndex as ParaphraseIndex
    from plsasim.matching.paraphrases.model import ParaphraseModel as ParaphraseModel
    from plsasim.phrases.collocations import collocation_table as collocation_table
    from plsasim.phrases.collocations import collocations as collocations
    from plsasim.phrases.measures import MEASURES as MEASURES
    from plsasim.phrases.measures import PairCounts as PairCounts
    from plsasim.phrases.phrase import Phrase as Phrase
    from plsasim.phrases.phraser import Phraser as Phraser
    from plsasim.report.rendering import write_report as write_report
    from plsasim.text.analyzer import Analyzer as Analyzer
    from plsasim.text.corpus import Corpus as Corpus
    from plsasim.text.tokens import Token as Token
    from plsasim.text.tokens import analyze as analyze
    from plsasim.topics.model import TopicModel as TopicModel
    from plsasim.topics.regularizers import Decorrelate as Decorrelate
    from plsasim.topics.regularizers import Regularizer as Regularizer
    from plsasim.topics.regularizers import Smooth as Smooth
    from plsasim.topics.regularizers import Sparse as Sparse
    from plsasim.topics.regularizers import TrainingState as TrainingState
    from plsasim.vectors.adagram.model import AdaGram as AdaGram
    from plsasim.vectors.model import WordVectors as WordVectors
    from plsasim.vectors.starspace.model import StarSpace as StarSpace
    from plsasim.vectors.tematicvec.model import TematicVec as TematicVec

__version__ = "0.4.0"

# Imported on first use, so that a command loads only the libraries that it needs.
_MODULES = {
    "MEASURES": "phrases.measures",
    "PairCounts": "phrases.measures",
    "collocation_table": "phrases.collocations",
    "AdaGram": "vectors.adagram.model",
    "StarSpace": "vectors.starspace.model",
    "Analyzer": "text.analyzer",
    "Corpus": "text.corpus",
    "IntentClassifier": "matching.intents.model",
    "ParaphraseIndex": "matching.paraphrases.index",
    "ParaphraseModel": "matching.paraphrases.model",
    "Phrase": "phrases.phrase",
    "Phraser": "phrases.phraser",
    "Decorrelate": "topics.regularizers",
    "Regularizer": "topics.regularizers",
    "Smooth": "topics.regularizers",
    "Sparse": "topics.regularizers",
    "TrainingState": "topics.regularizers",
    "TematicVec": "vectors.tematicvec.model",
    "Token": "text.tokens",
    "TopicModel": "topics.model",
    "WordVectors": "vectors.model",
    "analyze": "text.tokens",
    "coherence": "evaluation.coherence",
    "coherence_table": "evaluation.coherence",
    "agreement": "evaluation.variety",
    "choose_n_topics": "evaluation.sweep",
    "diversity": "evaluation.variety",
    "evaluate": "evaluation.summary",
    "read_ratings": "evaluation.ratings",
    "stability": "evaluation.variety",
    "word_perplexity": "evaluation.perplexity",
    "write_rating_sheet": "evaluation.ratings",
    "collocations": "phrases.collocations",
    "instruction_set": "_base.runtime.simd",
    "load": "_base.storage.file_format",
    "write_report": "report.rendering",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'plsasim' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"plsasim.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
