"""Settings for watching the services."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Monitoring(Struct, kw_only=True):
    """Logs, health and metrics."""

    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], Meta(description="Least level logged.")
    ] = "info"
    stall_s: Annotated[
        float, Meta(gt=0, description="Seconds of backlog without progress that fail health.")
    ] = 120
    probe_host: Annotated[str, Meta(description="Address of a worker's /healthz and /metrics.")] = (
        "127.0.0.1"
    )
    probe_port: Annotated[
        int, Meta(ge=0, le=65535, description="Port of a worker's /healthz and /metrics; 0 is off.")
    ] = 0
