import json
from pathlib import Path

[PLACE] = json.loads(Path("weights.json").read_text())
