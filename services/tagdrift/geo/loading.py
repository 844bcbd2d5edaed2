"""From the setting `--geography`, or from stored bytes, to a Geography."""

from pathlib import Path

from tagdrift.errors import TagdriftError
from tagdrift.geo.geography import Geography
from tagdrift.geo.us import united_states
from tagdrift.geo.world import country, world


def load_geography(name_or_path: str | Path = "us") -> Geography:
    """`us`, `world`, a country's ISO code, or the path of a GeoJSON file. Each loads once."""
    name = str(name_or_path)
    if name.lower() == "us":
        return united_states()
    if name.lower() == "world":
        return world()
    if len(name) == 2 and name.upper() in world().tree.index:
        return country(name.upper())
    raise TagdriftError(f"geography: {name_or_path} is not known")


def restore(stored: bytes) -> Geography:
    return load_geography(stored.decode())
