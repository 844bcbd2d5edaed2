"""Looks into each input before any work starts: what is it, and is it of any use?"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tagdrift.errors import TagdriftError
from tagdrift.posts.detect import json_files, tables
from tagdrift.posts.detect.plan import HEAD_BYTES, NotPostsError, Plan
from tagdrift.posts.detect.refusals import other_format
from tagdrift.posts.inputs import inputs
from tagdrift.posts.tables import columnar, delimited, roles
from tagdrift.posts.times import Clock
from tagdrift.settings.reading import Reading

_ACADEMIC = re.compile(r"(.*?)(data|users)(_\d+\.json(?:\.\w+)?)")


def detect(files: Sequence[Any], reading: Reading, timezone: str, *, located: bool) -> list[Plan]:
    """A plan for each input, or an error that names the first that cannot be used."""
    chosen = roles.checked(reading.column)
    day_first = {"auto": None, "day-first": True, "month-first": False}[reading.date_order]
    clock = Clock(
        reading.input_timezone or timezone, day_first, stated=bool(reading.input_timezone)
    )
    plans = [Plan(each, clock, chosen, located) for each in inputs(files)]
    for plan in _with_includes(plans):
        try:
            _inspect(plan)
        except NotPostsError as error:
            if plan.input.named:
                raise TagdriftError(f"{plan.input.source} {error}") from None
            plan.kind, plan.lacks, plan.reported = "", str(error), plan.input.looks_like_archive
    if plans and all(plan.lacks for plan in plans):
        first = max(plans, key=lambda plan: (bool(plan.kind), plan.reported))
        raise TagdriftError(f"{first.input.source} {first.lacks}")
    numbered = [(plan, plan.layout) for plan in plans if plan.layout and plan.layout.numbered]
    for plan, layout in numbered if len(numbered) > 1 else ():  # each file has its own row 1
        layout.vague_ids, plan.chosen = True, (*plan.chosen, ("id", ""))
    return plans


def _with_includes(plans: list[Plan]) -> list[Plan]:
    """academictwitteR saves a page as data_1.json and users_1.json. Gives all other plans."""
    by_source = {plan.input.source: plan for plan in plans}
    for plan in plans:
        if (name := _ACADEMIC.fullmatch(plan.input.source)) and name[2] == "data":
            if users := by_source.get(source := f"{name[1]}users{name[3]}"):
                plan.includes, users.lacks = users.input, "holds users, and no posts"
            elif Path(source).is_file():
                plan.includes = inputs([source])[0]
    return [plan for plan in plans if not plan.lacks]


def _inspect(plan: Plan) -> None:
    each = plan.input
    head = b"" if each.table is not None else b"".join(each.first(HEAD_BYTES))
    kinds = [kind for magic, kind in columnar.MAGIC.items() if head.startswith(magic)]
    if each.table is not None or kinds:
        plan.kind = kinds[0] if kinds else "a table"
        return tables.inspect_columnar(plan)
    if not head.lstrip(b"\xef\xbb\xbf").strip():
        plan.lacks, plan.reported = (
            f"holds no posts: {each.damage or 'it is empty'}",
            bool(each.damage),
        )
        return None
    if other := other_format(head):
        raise NotPostsError(f"seems to be {other}")
    if not json_files.declared(plan, head):
        dialect = delimited.find_dialect(head, plan.column)
        headed = dialect and "time" in roles.by_name(dialect.names, {})[1]
        if headed or not json_files.prefaced(plan, head):
            if not dialect:
                raise NotPostsError("holds no posts: it is neither JSON nor a table")
            return tables.inspect_delimited(plan, dialect, head)
    json_files.inspect_rows(plan)
    return json_files.inspect_records(plan)
