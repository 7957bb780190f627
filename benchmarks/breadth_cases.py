"""What breadth.py times: a line of Python, or a command, and the peers' lines for the same work.

A line that assigns a name also makes that name for every line that uses it.
"""

from typing import NamedTuple


class Case(NamedTuple):
    code: str
    peers: tuple[tuple[str, str], ...] = ()  # name and line
    short_only: bool = False


def short(*lines: str | Case) -> list[Case]:
    return [as_case(line)._replace(short_only=True) for line in lines]


def against(code: str, **peers: str) -> Case:
    return Case(code, tuple(peers.items()))


def as_case(line: str | Case) -> Case:
    return Case(line) if isinstance(line, str) else line


# Made on demand, and not timed. breadth_inputs.py has the rest of the names.
SETUP = """
tokens = list(corpus)
topics = plain.top_terms(10, distinct=False)
docs = spacy_docs(tokens)
drawn = model.sample(len(texts), 1 + counts.sum() // len(texts))
frame = pandas.DataFrame(wide_shares)
wide_shares = hundred.transform(corpus)
hundred = ps.TopicModel(100, max_iter=3, min_count=rare).fit(corpus)
usual_corpus = ps.Corpus.from_texts(usual_texts)
lowered = [text.lower().split() for text in texts]
words = (vectors.words_ * 100)[:100]
word = vectors.words_[len(vectors) // 50]
sense_word = adagram.words_[0]
part = next(iter(tematic.vectors_))
part_word = tematic.vectors_[part].words_[0]
seeds = {f"list {i}": terms[:3] for i, terms in enumerate(topics[:3])}
firsts, seconds = map(list, zip(*pairs))
queries = usual_texts[:30]

texts_file = table("texts.csv", text=texts, label=labels)
messages_file = table("messages.csv", text=messages, label=intents)
pairs_file = table("pairs.csv", text_a=firsts, text_b=seconds, label=same)
queries_file = table("queries.csv", text=queries)
seeds_file = lines("seeds.txt", [f"{name}: {', '.join(w)}" for name, w in seeds.items()])
similarity_file = lines("pairs.txt", [f"{a} {b} {len(a)}" for a, b in zip(words, words[1:])])
analogy_file = lines("analogies.txt", [": all", *map(" ".join, rotations(words, 4))])
sheet_file, key_file = rated_sheet(model)
corpus_file = saved(ps.Corpus.read(texts_file), "corpus")
model_file = saved(model, "model")
plain_file = saved(plain, "plain")
hundred_file = saved(hundred, "hundred")
vectors_file = saved(vectors, "vectors")
adagram_file = saved(adagram, "adagram")
starspace_file = saved(starspace, "starspace")
tematic_file = saved(tematic, "tematic")
intent_file = saved(intent, "intent")
paraphrase_file = saved(paraphrase, "paraphrase")
index_file = saved(index, "index")
text_vectors = exported(vectors, "vectors.vec")
binary_vectors = exported(vectors, "vectors.bin")

dictionary = gensim.corpora.Dictionary(tokens)
bags = list(gensim.matutils.Sparse2Corpus(counts, documents_columns=False))
all_bags = list(map(dictionary.doc2bow, tokens))
gensim_lda = gensim.models.LdaModel(bags, 20, dict(enumerate(plain.terms_)), eval_every=None)
gensim_file = saved(gensim_lda, "gensim")
sklearn_lda = decomposition.LatentDirichletAllocation(20, max_iter=3).fit(counts)
tomotopy_lda = trained_tomotopy(tokens, 20)
tomotopy_file = saved(tomotopy_lda, "tomotopy")
tomotopy_wide = trained_tomotopy(tokens, 100)
tomotopy_docs = [tomotopy_lda.make_doc(document) for document in tokens if document]
frozen = gensim.models.Phrases(tokens, min_count=rare).freeze()
keyed = vector_queries.to_gensim(vectors)
svm = intent_peers.svm().fit(messages, intents)
fasttext = intent_peers.FastText((3, 5), 1, wordNgrams=2, dim=64, epoch=1).fit(messages, intents)
"""

GENSIM_COHERENCE = (
    "gensim.models.CoherenceModel(topics=topics, texts=tokens, corpus=all_bags, "
    "dictionary=dictionary, coherence={!r}, processes=1).get_coherence()"
)

TEXT = [
    "corpus = ps.Corpus.from_texts(texts)",
    "ps.Corpus.from_texts(texts, analyzer=ps.Analyzer(mail=True))",
    "ps.Corpus.read(texts_file)",
    against(
        "ps.Corpus.from_tokens(tokens).to_matrix()",
        sklearn="sklearn_text.CountVectorizer(analyzer=list).fit_transform(tokens)",
    ),
    "ps.Corpus.from_spacy(docs)",
    "ps.analyze(' '.join(texts))",
    "ps.analyze(texts[0])",
    "counts, columns = corpus.to_matrix(rare)",
    "list(corpus)",
    "corpus.terms(0)",
    "corpus.lengths()",
    "corpus[::2]",
    "corpus.save(out)",
    "ps.load(corpus_file)",
    "ps.instruction_set()",
]
TOPICS = [
    "model = ps.TopicModel(max_iter=20, min_count=rare).fit(corpus)",
    "plain = ps.TopicModel(phrases=None, max_iter=20).fit(counts, terms=columns)",
    "ps.TopicModel(phrases='iter', max_iter=5, min_count=rare).fit(corpus)",
    *short("ps.TopicModel(algorithm='wntm', max_iter=5, min_count=rare).fit(corpus)"),
    "ps.TopicModel(seeds=seeds, max_iter=5, min_count=rare).fit(corpus)",
    "ps.TopicModel(regularizers=[ps.Smooth(), ps.Sparse(), ps.Decorrelate()], max_iter=5)"
    ".fit(counts)",
    "ps.TopicModel(min_count=rare).partial_fit(corpus)",
    "copy(model).partial_fit(queries)",
    "model.check_parameters()",
    against(
        "plain.transform(counts)",
        sklearn="sklearn_lda.transform(counts)",
        gensim="gensim_lda.inference(bags)",
        tomotopy="tomotopy_lda.infer(tomotopy_docs, 30, workers=1)",
    ),
    "model.transform(corpus)",
    "model.transform(texts[:1])",
    "model.known_share(corpus)",
    "model.transform_with_known_share(corpus)",
    against(
        "plain.perplexity(counts)",
        sklearn="sklearn_lda.perplexity(counts)",
        gensim="gensim_lda.log_perplexity(bags)",
    ),
    "plain.score(counts)",
    "model.sample(len(texts))",
    "drawn.token_lists()",
    "model.to_pyldavis(corpus)",
    against(
        "plain.save(out)", gensim="synced(gensim_lda.save)", tomotopy="synced(tomotopy_lda.save)"
    ),
    against(
        "ps.load(plain_file)",
        gensim="gensim.models.LdaModel.load(gensim_file)",
        tomotopy="tomotopy.LDAModel.load(tomotopy_file)",
    ),
]
MANY_TOPICS = [
    "wide = ps.TopicModel(n_topics, max_iter=3, min_count=rare).fit(usual_corpus)",
    "wide.transform(usual_corpus)",
    "wide.perplexity(usual_corpus)",
    "wide.sample(1000)",
    against(
        "wide.top_terms(distinct=False)",
        tomotopy="[tomotopy_wide.get_topic_words(topic) for topic in range(100)]",
    ),
    "wide.top_terms()",
    "wide.top_columns()",
    "wide.topic_names_",
    "copy(wide).rename_topic(0, 'name').reset_topics()",
    "copy(wide).merge_topics([0, 1]).hide_topics([2]).components_",
    "copy(wide).bar_term(0, wide.terms_[0]).components_",
    "ps.diversity(wide)",
    "ps.agreement(wide, wide)",
    "ps.coherence(wide, usual_corpus)",
    "ps.write_report(wide, usual_corpus, out)",
]
PHRASES = [
    "ps.collocations(corpus, 'log_likelihood', min_count=rare)",
    against(
        "ps.collocations(tokens, 'mi', min_count=rare)",
        gensim="gensim.models.Phrases(tokens, min_count=rare).export_phrases()",
    ),
    "ps.collocation_table(corpus, rare)",
    "phraser = ps.Phraser(min_count=rare).fit(corpus)",
    "ps.Phraser('nc_value', min_count=rare).fit(corpus)",
    "ps.Phraser('significance', min_count=rare).fit(corpus)",
    against("phraser.transform(corpus)", gensim="[frozen[document] for document in tokens]"),
    "phraser.mine_groups(corpus, [i % 5 for i in range(len(corpus))])",
]
EVALUATION = [
    "ps.evaluate(model, corpus)",
    against("ps.coherence(topics, corpus, 'npmi')", gensim=GENSIM_COHERENCE.format("c_npmi")),
    against("ps.coherence(topics, corpus, 'umass')", gensim=GENSIM_COHERENCE.format("u_mass")),
    "ps.coherence_table(model, corpus)",
    "ps.word_perplexity([model], corpus)",
    "ps.stability(plain, counts, n_seeds=1)",
    "ps.choose_n_topics(counts, [5, 10], model=ps.TopicModel(max_iter=5))",
    "ps.write_rating_sheet({'a': model}, fresh('.xlsx'), fresh('.csv'))",
    "ps.read_ratings([sheet_file], key_file)",
    "ps.write_report(model, corpus, out)",
]
VECTORS = [
    "vectors = ps.WordVectors(epochs=1, min_count=rare).fit(corpus)",
    "ps.WordVectors('cbow', epochs=1, min_count=rare).fit(corpus)",
    "ps.WordVectors('fasttext', epochs=1, min_count=rare).fit(corpus)",
    "ps.WordVectors('glove', epochs=1, min_count=rare).fit(corpus)",
    against(
        "vectors.embed(corpus)",
        gensim="[keyed.get_mean_vector(w, None, False) for w in lowered if w]",
    ),
    "vectors.transform(texts[:1])",
    "copy(vectors).learn_idf(corpus)",
    against("vectors[word], vectors.index(word)", gensim="keyed[word], keyed.get_index(word)"),
    against("vectors.similarity(word, words[0])", gensim="keyed.similarity(word, words[0])"),
    against("vectors.most_similar(word)", gensim="keyed.most_similar(word)"),
    against(
        "ps.WordVectors.from_arrays(vectors.words_, vectors.vectors_).most_similar(word)",
        gensim="vector_queries.to_gensim(vectors).most_similar(word)",
    ),
    against("vectors.neighbours(words)", gensim="[keyed.most_similar(w) for w in words]"),
    against("vectors.analogy(*words[:3])", gensim="keyed.most_similar(words[1:3], words[:1])"),
    against(
        "vectors.evaluate_similarity(similarity_file)",
        gensim="keyed.evaluate_word_pairs(similarity_file, ' ')",
    ),
    against(
        "vectors.evaluate_analogies(analogy_file)",
        gensim="keyed.evaluate_word_analogies(analogy_file)",
    ),
    against("vectors.export(out)", gensim="synced(keyed.save_word2vec_format)"),
    against(
        "ps.WordVectors.read(text_vectors)",
        gensim="gensim.models.KeyedVectors.load_word2vec_format(text_vectors)",
    ),
    against(
        "ps.WordVectors.read(binary_vectors)",
        gensim="gensim.models.KeyedVectors.load_word2vec_format(binary_vectors, binary=True)",
    ),
]
SENSES_AND_LABELS = [
    "adagram = ps.AdaGram(epochs=1, min_count=rare).fit(corpus)",
    "adagram.priors(sense_word), adagram.vectors(sense_word)",
    "adagram.senses(sense_word), adagram.most_similar(sense_word)",
    "adagram.disambiguate(sense_word, texts[0])",
    "adagram.disambiguate_all(sense_word, corpus)",
    "adagram.occurrences(sense_word, corpus)",
    "starspace = ps.StarSpace(epochs=1).fit(corpus, labels)",
    "starspace.embed(corpus)",
    "starspace.transform(texts[:1])",
    "starspace.predict(corpus)",
    "starspace.predict_top(corpus)",
    "starspace.predict_proba(corpus)",
    "starspace.score(corpus, labels)",
    "starspace.rank(queries, corpus)",
    *short("starspace.similarity(pairs)"),
    "tematic = ps.TematicVec(seeds, dim=100, epochs=1, min_count=rare).fit(corpus)",
    "tematic.memberships(corpus), tematic.transform(corpus)",
    "tematic.embed(corpus, part)",
    *short("tematic.pair_features(firsts, seconds)"),
    "tematic.topics_of(part_word), tematic.most_similar(part_word, part)",
    "tematic.neighbours(part_word)",
]
MATCHING = [
    *short(
        against(
            "intent = ps.IntentClassifier().fit(messages, intents)",
            sklearn="intent_peers.svm().fit(messages, intents)",
        ),
        against(
            "intent.predict(messages)",
            sklearn="svm.predict(messages)",
            fastText="fasttext.predict(messages)",
        ),
        against(
            "intent.predict(messages[:1])",
            sklearn="svm.predict(messages[:1])",
            fastText="fasttext.predict(messages[:1])",
        ),
        "intent.predict_proba(messages)",
        "intent.top_k(messages)",
        "intent.familiarity(messages)",
        "intent.score(messages, intents)",
        "intent.explain(messages[0])",
        "paraphrase = ps.ParaphraseModel().fit(pairs, same)",
        "paraphrase.predict(pairs)",
        "paraphrase.predict_proba(pairs[:1])",
        "paraphrase.score(pairs, same)",
        "paraphrase.evaluate(pairs, same)",
        "paraphrase.threshold_for(0.5)",
        "paraphrase.find_duplicates(firsts)",
        "index = paraphrase.index(firsts)",
        "index.match(seconds[0]), index.search(seconds[0])",
        "index.set_threads(1), index.search_all(queries)",
    ),
    "ps.ParaphraseModel().similarity(pairs)",
]
COMMANDS = [
    "plsasim demo",
    "plsasim fit {texts_file} --max-iter 5 --min-count {rare} -o {out}",
    "plsasim update {model_file} {texts_file} -o {out}",
    "plsasim topics {model_file}",
    "plsasim infer {model_file} {texts_file}",
    *short(
        against(
            "plsasim infer {hundred_file} {texts_file} -o {out}.xlsx",
            pandas="frame.to_excel(out + '.xlsx', engine='xlsxwriter')",
        ),
        against(
            "plsasim infer {hundred_file} {texts_file} -o {out}.csv",
            pandas="frame.to_csv(out, float_format='%.6g')",
        ),
    ),
    "plsasim report {model_file} {corpus_file} -o {out}.html",
    "plsasim phrases {corpus_file} --min-count {rare}",
    "plsasim curate {model_file} --merge 0,1 -o {out}",
    "plsasim evaluate {model_file} {corpus_file} --seeds 0",
    "plsasim sweep {corpus_file} --topics 5,10 --max-iter 5 --min-count {rare}",
    "plsasim rating-sheet {model_file} -o {new}.xlsx --key {new}.csv",
    "plsasim ratings {sheet_file} --key {key_file}",
    "plsasim vectors train {corpus_file} --method cbow --epochs 1 --min-count {rare} -o {out}",
    "plsasim vectors neighbours {vectors_file} {word}",
    "plsasim vectors similarity {vectors_file} {word} {word}",
    "plsasim vectors analogy {vectors_file} {word} {sense_word} {part_word}",
    "plsasim vectors embed {vectors_file} {corpus_file}",
    "plsasim vectors evaluate {vectors_file} {similarity_file} {analogy_file}",
    "plsasim vectors export {vectors_file} -o {out}.vec",
    "plsasim vectors senses train {corpus_file} --epochs 1 --min-count {rare} -o {out}",
    "plsasim vectors senses show {adagram_file} {sense_word}",
    "plsasim vectors senses disambiguate {adagram_file} {sense_word} {corpus_file}",
    "plsasim vectors starspace train {corpus_file} --target label --epochs 1 -o {out}",
    "plsasim vectors starspace predict {starspace_file} {corpus_file}",
    "plsasim vectors starspace rank {starspace_file} {queries_file} --candidates {texts_file}",
    "plsasim vectors starspace embed {starspace_file} {corpus_file}",
    "plsasim vectors tematicvec train {corpus_file} --seeds {seeds_file} --dim 100 --epochs 1 "
    "--min-count {rare} -o {out}",
    "plsasim vectors tematicvec show {tematic_file} {part_word}",
    *short(
        "plsasim intent train {messages_file} --epochs 2 -o {out}",
        "plsasim intent evaluate {intent_file} {messages_file}",
        "plsasim intent predict {intent_file} {messages_file} --top 3 --explain",
        "plsasim paraphrase train {pairs_file} -o {out}",
        "plsasim paraphrase evaluate {paraphrase_file} {pairs_file}",
        "plsasim paraphrase predict {paraphrase_file} {pairs_file}",
        "plsasim paraphrase similarity {pairs_file}",
        "plsasim paraphrase duplicates {messages_file}",
        "plsasim paraphrase index {messages_file} -o {out}",
        "plsasim paraphrase match {index_file} {queries_file}",
    ),
]

SECTIONS = {
    name: list(map(as_case, lines))
    for name, lines in {
        "Text": TEXT,
        "Topics": TOPICS,
        "Many topics": MANY_TOPICS,
        "Phrases": PHRASES,
        "Evaluation and the report": EVALUATION,
        "Word vectors": VECTORS,
        "Senses and labels": SENSES_AND_LABELS,
        "Intents and paraphrases": MATCHING,
        "Commands": COMMANDS,
    }.items()
}
