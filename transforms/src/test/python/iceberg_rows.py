"""Usage: iceberg_rows.py TABLE_FOLDER. Prints `id|data` of each row that PyIceberg reads, by id."""

import sys
from pathlib import Path

from pyiceberg.table import StaticTable

metadata = Path(sys.argv[1], "metadata")
version = (metadata / "version-hint.text").read_text().strip()
table = StaticTable.from_metadata(str(metadata / f"v{version}.metadata.json"))
for row in table.scan().to_arrow().sort_by("id").to_pylist():
    print(f"{row['id']}|{row['data']}")
