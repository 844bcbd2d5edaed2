"""The pipeline's steps driven by hand, for what only a live stream can do to them."""

from tagdrift.geo import load_geography
from tagdrift.pipeline import Packer, Steps
from tagdrift.pipeline.archive import ALL_SHARDS
from tagdrift.posts import read
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules
from tagdrift.store.embedded import EmbeddedStore


class Stepper:
    def __init__(self, folder, **settings):
        folder.mkdir(exist_ok=True)
        self.store = EmbeddedStore(folder / "frames.sqlite", folder / "spill.sqlite")
        self.restart(**settings)

    def restart(self, **settings):
        rules, geography = Rules(measures="alerts", **settings), load_geography("us")
        self.packer, self.steps = Packer(geography, rules), Steps(self.store, geography, rules)
        self.archive = self.steps.archive

    def feed(self, table, ended=None):
        for batch in read([table], Reading()):
            self.store.append(self.packer.pack(batch, ended).writes)

    def close(self, shard_sets=(ALL_SHARDS,)):
        """Every open day. Each set of shards is one worker's."""
        alerts = []
        for day in self.store.open_days():
            for period in self.steps.periods(day):
                for shards in shard_sets:
                    self.steps.fold(period, shards)
                self.steps.record(period)
                for shards in shard_sets:
                    self.steps.test(period, shards)
                    self.steps.measure(period, shards)
                alerts += self.steps.tell(period)
            self.steps.close(day)
        return alerts
