import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.text.large.joining import LexiconJoiner

TEXTS = [
    "The banks raised rates, and the bank rates its clients.",
    "",
    "Центральный банк повысил ставки, и банки стали богаче.",
    "Rates fell. Clients of the Bank of England left.",
    "Die Bank hat die Zinsen nicht erhöht und wird es auch nicht tun.",
    "Цена стали выросла. The bank left.",
]


def rows(lexicon):
    terms = [lexicon.terms[term] for term in lexicon.term_ids]
    grammars = [lexicon.grammars[grammar] for grammar in lexicon.grammar_ids]
    columns = lexicon.forms, lexicon.lemmas, lexicon.tags, lexicon.flags, lexicon.kept
    return list(zip(*columns, terms, grammars, strict=True))


@given(st.lists(st.lists(st.sampled_from(TEXTS), max_size=3), max_size=4))
def test_the_joined_parts_are_the_whole(parts):
    analyzer = ps.Analyzer(main_language="en")
    corpora = [ps.Corpus.from_texts(part, analyzer=analyzer) for part in parts]
    whole = ps.Corpus.from_texts([text for part in parts for text in part], analyzer=analyzer)
    joiner = LexiconJoiner()
    numbers = [joiner.add(corpus.lexicon) for corpus in corpora]
    lexicon = joiner.finish()
    table, expected = rows(lexicon), rows(whole.lexicon)
    assert table == list(dict.fromkeys(row for corpus in corpora for row in rows(corpus.lexicon)))
    assert all(new.dtype == np.int32 for new in numbers)
    found = [table[i] for new, part in zip(numbers, corpora, strict=True) for i in new[part.tokens]]
    assert found == [expected[i] for i in whole.tokens]
    assert sorted(lexicon.terms) == sorted(whole.lexicon.terms)
