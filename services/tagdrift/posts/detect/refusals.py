"""Names the files that people bring and that cannot be read, and says what to do with each."""

import re

_SAVE = "save it as CSV or Parquet"
_OTHER_FORMATS = {
    rb"\xff\xfe|\xfe\xff|(?:[^\0]\0){4}": "UTF-16 text; save it as UTF-8",
    rb"PK\x03\x04.*(?:Content_Types|mimetype|xl/)|\xd0\xcf\x11\xe0": "a workbook; save it as CSV",
    rb"PK\x03\x04|PK\x05\x06": "a zip file that is empty, cut short, piped or nested; unpack it",
    rb".{257}ustar[\0 ]": "a tar file; unpack it",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR file; unpack it",
    rb"[XB]\n\0\0\0|A\n[23]\n|RD[XA][23]\n": f"an R data file (.rds or .RData); from R, {_SAVE}",
    rb"\x80[\x02-\x05]": f"a Python pickle; from Python, {_SAVE}",
    rb"SQLite format 3|.{8}DUCK": f"a database; select the posts and {_SAVE}",
    rb"<stata_dta>|\$FL[23]": f"a Stata or SPSS file; {_SAVE}",
    rb"\0\0\x27\x0a": "a shapefile; save it as GeoJSON",
    rb"%PDF": "a PDF file",
    rb"(?i)\s*<(?:\?xml|!doctype|html)": "HTML or XML; perhaps a download's error page",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file with git lfs pull",
    rb"[\s\[]*(?:\{\s*u?'|Status\(_api)": "printed Python dicts, which are not JSON; "
    "write each with json.dumps()",
    rb'\{"[^"]*": ?\{"0":|\{"columns": ?\[': "a pandas table saved by column; "
    'save it with orient="records"',
    rb"(?:\w*\s+)?(?:\d{9,19}\s+){2}": "a list of ids; fetch the posts themselves first",
}


def other_format(head: bytes) -> str | None:
    """What a file that starts so seems to be, and what would help."""
    kinds = (
        kind for start, kind in _OTHER_FORMATS.items() if re.match(start, head[:4096], re.DOTALL)
    )
    return next(
        kinds,
        "a binary file of no known kind"
        if head.count(b"\0", 0, 512) > 4 and b"\0" in head[:64]
        else None,
    )
