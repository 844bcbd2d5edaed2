import tempfile
from pathlib import Path

import click

from tagdrift.cli.replay import out_folder, replay_and_print
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules


@click.command()
@out_folder("out/demo")
def command(out: Path) -> None:
    """Replay a simulated fortnight, print its stories and write the report."""
    from tagdrift.simulate import DEMO, write

    click.echo(f"Replaying {DEMO.days} days of simulated posts. None of this really happened.\n")
    with tempfile.TemporaryDirectory() as scratch:
        posts = Path(scratch, "simulated.jsonl")
        write(posts, DEMO)
        replay_and_print([str(posts)], out, Rules(), Reading(), title="Demo", simulated=True)
