"""The boosted model that shows what a black box would gain."""

from tests.tables import clinic, kinds, quick


def test_boosting_is_mentioned_only_when_it_clearly_wins():
    table = clinic(600, "regression")
    assert "non-linear" not in kinds(quick(table, reference=True))
    bent = table.assign(y=table.y + 2 * table.noise**2)
    assert "non-linear" not in kinds(quick(bent, reference=True))
    curved = quick(bent, reference=True, shape="line")
    assert "non-linear" in kinds(curved)
    assert curved.model().method != "boosting"
