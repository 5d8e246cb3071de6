import random
import tomllib

import pytest
from edge_bench import recall
from edge_models.library import embedding_model
from needs import need_embedder

from edge_copilot.search import stored
from edge_copilot.search.searcher import Passage, Searcher


def test_the_converted_model_gives_its_makers_published_similarities():
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium.", "word " * 9000, ""]
    vectors = need_embedder().embed(texts)
    assert list(vectors[0] @ vectors[:3].T) == pytest.approx([1, 0.666, 0.105], abs=0.01)
    assert list((vectors**2).sum(axis=1)) == pytest.approx([1] * 5, abs=1e-4)


def test_filling_resumes_and_asking_writes_nothing(copilot):
    need_embedder()
    vectors, generation = copilot.home / "vectors.db", copilot.store.generation
    searcher, paraphrase = Searcher(copilot.session), "lambs and ewes"
    assert searcher.search(paraphrase) == [] and not vectors.exists()

    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        searcher.fill_vectors(stop)
    left = []
    assert 0 < searcher.fill_vectors(lambda done, total: left.append(total)) < 300
    assert left[0] == len(searcher._stored.items) - 100
    assert searcher.fill_vectors(stop) == 0

    assert "Sheep" in searcher.search("lambs and ewes got through the fencing")[0].text
    before = vectors.read_bytes()
    assert searcher.search("secret plan", extra=[Passage("mine", "My secret plan.")])[0].citation == "mine"
    assert (vectors.read_bytes(), copilot.store.generation) == (before, generation)

    vectors.write_bytes(b"damaged" * 1000)
    assert Searcher(copilot.session).search("sheep")


def test_a_look_alike_ranks_below_a_paraphrase(demo):
    need_embedder()
    rivals = [
        Passage("garbled", "flwlnie presrue tset aftr rpeair"),
        Passage("clean", "Hydrotest the pipe once it is fixed."),
    ]
    hits = Searcher(demo.session).search("flowline pressure test after repair", within=["none"], extra=rivals)
    assert hits[0].citation == "clean"


def test_similar(demo):
    need_embedder()
    near, far = Searcher(demo.session).similar("oil leak", ["crude spill", "staff rota"])
    assert near > far + 0.3


def test_an_absent_or_damaged_model_leaves_keywords(demo, no_model):
    searcher = Searcher(demo.session)
    assert searcher.similar("a", ["b"]) is None and searcher.fill_vectors() is None
    embedding_model().path.parent.mkdir(parents=True)
    embedding_model().path.write_bytes(b"GGUF cut short")
    assert Searcher(demo.session).search("sheep")


def test_the_benchmark_counts_hits_and_misses(demo):
    queries = tomllib.loads(recall.QUERIES.read_text(encoding="utf-8"))
    queries = {name: cases[:4] for name, cases in queries.items()}
    queries["searches"][0][2] = "not in any passage"
    tally = recall.measure(Searcher(demo.session, "keywords"), queries, None)
    assert tally.outcomes["clean"] == [False, True, True, True]
    assert recall.garbled("wellhead pressure", random.Random(0)).split() != ["wellhead", "pressure"]


def test_a_search_that_starts_from_one_assets_pieces_finds_what_one_from_all_would(copilot, monkeypatch):
    need_embedder()
    searcher, queries = Searcher(copilot.session), ("oil on the ground", "waste manifest", "pump repair")
    searcher.fill_vectors()
    narrowed = [searcher.search(query, within=["WELL-0005"]) for query in queries]
    assert any(narrowed) and searcher._stored.pieces_of(["WELL-0005"])
    monkeypatch.setattr(stored, "_FEW_PIECES", 0)
    assert narrowed == [searcher.search(query, within=["WELL-0005"]) for query in queries]
