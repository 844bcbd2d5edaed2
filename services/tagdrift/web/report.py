"""`report.html`: the front end, with the API's answers for one replay written into it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tagdrift.web import page


def write_report(
    archive: Any, path: Path, *, title: str, totals: Mapping[str, Any], simulated: bool = False
) -> None:
    """Write one self-contained page."""
    overview = {"title": title, "totals": totals, "simulated": simulated}
    path.write_bytes(page.render(title, {"overview": overview}))
