"""The peer of the `word2vec` row. It answers each line of JSON on standard input with another."""

import json
import sys
import time
from pathlib import Path

from gensim.models import Word2Vec

settings = json.loads(sys.argv[1])
corpus = settings["corpusPath"]
terms = Path(settings["termsPath"]).read_text().split()


def train(seed):
    """Writes the terms' vectors. Returns the seconds, which leave out counting the words."""
    model = Word2Vec(
        vector_size=settings["dimensions"],
        window=settings["window"],
        negative=settings["negatives"],
        min_count=settings["minCount"],
        alpha=0.05,  # these two are as in polyseme
        sample=1e-4,
        workers=settings["threads"],
        seed=seed,
    )
    model.build_vocab(corpus_file=corpus)
    assert set(model.wv.index_to_key) == set(terms), "the two sides kept different words"
    start = time.perf_counter()
    model.train(corpus_file=corpus, total_words=model.corpus_total_words, epochs=settings["epochs"])
    seconds = time.perf_counter() - start
    model.wv[terms].tofile(settings["outputPath"])
    return seconds


for line in sys.stdin:
    print(json.dumps(train(**json.loads(line))), flush=True)
