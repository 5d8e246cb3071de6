import numpy as np
import pytest
from edge_models import ModelError, large_embedding
from edge_models.embedding import open_large_embedder
from edge_models.mpnet import MAX_TOKENS, MPNet
from needs import need, need_embedder

from edge_copilot.search import meaning
from edge_copilot.search.searcher import Passage, Searcher


def test_it_gives_its_makers_published_similarities():
    model = need(open_large_embedder(), "the model all-mpnet-base-v2")
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium.", "", "Café ☃ \0"]
    vectors = model.embed(texts)
    assert list(vectors[:3] @ vectors[0]) == pytest.approx([1, 0.682, 0.049], abs=0.005)
    assert model.embed(texts[1:2])[0] == pytest.approx(vectors[1], abs=1e-4)
    assert model.embed([]).shape == (0, 768)
    assert len(model.tokens("x" * 50_000 + " word" * 9000)) <= MAX_TOKENS == len(model.tokens("word " * 9000))


def test_a_copy_cut_short_is_not_installed_and_a_damaged_one_is_named(no_model):
    folder = large_embedding.model().path
    folder.mkdir(parents=True)
    for file in large_embedding.entry().files:
        (folder / file.name).write_text("{}")
    assert open_large_embedder() is None
    with pytest.raises(ModelError, match="pull it again"):
        MPNet(folder)


class Scripted:
    """It takes a flock for sheep, and knows nothing else."""

    name, damaged = "scripted", False

    def embed(self, texts):
        if self.damaged:
            raise ModelError("damaged")
        sides = [[1, 0] if "flock" in text or "Sheep" in text else [0, 1] for text in texts]
        return np.array(sides, np.float32).reshape(-1, 2)


def test_the_larger_model_counts_once_it_has_been_filled(copilot, monkeypatch):
    need_embedder()
    large, query = Scripted(), "a flock of cheques"
    monkeypatch.setattr(meaning, "open_large_embedder", lambda: large)
    searcher = Searcher(copilot.session)
    searcher.fill_vectors()
    assert searcher.search(query) == [] and not (copilot.home / "vectors-large.db").exists()

    searcher.fill_vectors(thorough=True)
    assert "Sheep" in searcher.search(query)[0].text
    # It has no vector for a private note, so the small model judges that alone.
    assert searcher.search("secret plan", extra=[Passage("mine", "My secret plan.")])[0].score > 0.9

    large.damaged = True
    assert "Sheep" in Searcher(copilot.session).search("sheep")[0].text
