"""Every setting, declared once as a struct field.

A field is at once a flag (`--min-count`), a variable (`TAGDRIFT_MIN_COUNT`) and a key of the TOML
file (`min_count`), in that order of precedence. Modules here import nothing heavy, so that
`--help` stays quick.
"""
