"""Write the chart file's JSON Schema: python -m tools.chart_schema"""

import json
from pathlib import Path

from chartkit.formats.chartfile.schema import json_schema

PATH = Path(__file__).parents[1] / "docs" / "chart.schema.json"

if __name__ == "__main__":
    PATH.write_bytes(json.dumps(json_schema(), indent=2).encode() + b"\n")
