"""A question is what a study is asked, which its problem and its result both carry."""

from dataclasses import dataclass

from leanfit.data.table import Dataset
from leanfit.design.sizing import Sizing
from leanfit.families.catalogue import family_of
from leanfit.families.family import Family
from leanfit.metrics.metric import Metric
from leanfit.settings import Settings
from leanfit.study.classic import Classic
from leanfit.study.protocol import Protocol

PROTOCOLS = {"default": Protocol(), "classic": Classic()}


@dataclass(frozen=True)
class Question:
    dataset: Dataset
    settings: Settings

    @property
    def family(self) -> Family:
        return family_of(self.dataset.outcome)

    @property
    def metric(self) -> Metric:
        return self.family.scoring.metric(self.settings.metric)

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.settings.protocol]

    @property
    def needs_signal(self) -> bool:
        """Say whether a model is recommended only if it beats no model."""
        return self.protocol.needs_signal and not self.dataset.is_fixed

    @property
    def sizing(self) -> Sizing:
        return Sizing.of(self.dataset, self.protocol.size_unit)
