"""From the setting `--geography`, or from stored bytes, to a Geography."""

from functools import lru_cache
from pathlib import Path

from tagdrift.errors import TagdriftError
from tagdrift.geo.geography import Geography
from tagdrift.geo.us import united_states
from tagdrift.geo.world import country, world

MAX_FILE_BYTES = 256 * 2**20


def load_geography(name_or_path: str | Path = "us") -> Geography:
    """`us`, `world`, a country's ISO code, or the path of a GeoJSON file. Each loads once."""
    if isinstance(name_or_path, str) and (built_in := _built_in(name_or_path)):
        return built_in
    path = Path(name_or_path).expanduser()
    try:
        found = path.stat()
        return _read(path.resolve(), found.st_mtime_ns, found.st_size)
    except FileNotFoundError:
        raise TagdriftError(f"geography: {name_or_path} {_advice(str(name_or_path))}") from None
    except OSError as error:
        raise TagdriftError(f"geography: {name_or_path}: {error.strerror}") from None
    except TagdriftError as error:
        raise TagdriftError(f"geography: {name_or_path}: {error}") from None


@lru_cache(8)
def restore(stored: bytes) -> Geography:
    """The inverse of `Geography.to_bytes`."""
    if stored.isalpha():
        return load_geography(stored.decode())
    from tagdrift.geo.custom import Custom

    return Custom.from_stored(stored)


def _built_in(name: str) -> Geography | None:
    if name.lower() == "us":
        return united_states()
    if name.lower() == "world":
        return world()
    if len(name) == 2 and name.upper() in world().tree.index:
        return country(name.upper())
    return None


@lru_cache(8)
def _read(path: Path, *_version: int) -> Geography:
    from tagdrift.geo.custom import Custom  # shapely is slow to import

    with path.open("rb") as file:
        geojson = file.read(MAX_FILE_BYTES + 1)
    if len(geojson) > MAX_FILE_BYTES:
        raise TagdriftError(f"it is over {MAX_FILE_BYTES // 2**20} MB: simplify its polygons")
    return Custom.from_geojson(path.name, geojson)


def _advice(name: str) -> str:
    codes = {r.name.lower(): r.country for r in world().tree.regions if r.level == "country"}
    if code := (codes | {"uk": "GB", "usa": "US"}).get(name.lower()):
        return f"is not a country's ISO code; use {code}"
    return "is not us, world, a country's two-letter ISO code or a file"
