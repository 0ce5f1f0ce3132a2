import json

from benchmarks import inputs, osst_peer, osst_total


def test_the_peer_does_the_same_work(language_model, monkeypatch):
    """A random model's rewrites stray, so the retries are compared too."""
    monkeypatch.delenv("AUTHORSHIP_TEST_DATA", raising=False)
    monkeypatch.setattr("authorship.methods.llm.causal.best_precision", lambda device: "32-true")
    monkeypatch.setattr("authorship.methods.osst.neutralizer.LONGEST_REWRITE", 0.05)
    monkeypatch.setattr(osst_peer, "REWRITTEN_TOKENS", 150)
    for name in ("SCORER", "REWRITER"):
        monkeypatch.setattr(osst_total, name, language_model)
    found = json.loads(json.dumps(osst_total.measure(pairs=4)))
    assert (found["text"], found["pairs"], found["equal_rewrites"]) == (inputs.BUILT_IN_CORPUS, 4, 1)
    assert found["max_error"] < 1e-4 and found["auc"]["default"] == found["auc"]["peer"]
    assert found["speedup_over_peer"] == found["seconds"]["peer"] / found["seconds"]["default"]
